//! A stream of Philox's words, and the numbers that are made of them.

use super::normal::{normals_of_32_bits, normals_of_64_bits};
use super::philox4x32;
use crate::{Number, Real, Value, device};

/// A generator that gives the same numbers, bit for bit, on the host and on every accelerator.
///
/// Making one costs next to nothing, so a thread makes its own. Each draw takes the next one, two or four words of
/// the current block. If the block has too few left, they are skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Value)]
pub struct Philox {
    key: Halves,
    stream: Halves,
    /// That of the next block.
    offset: Halves,
    /// The first `unused` of them are yet to be drawn.
    words: Words,
    unused: u32,
}

// Unlike a tuple these can be in a buffer, and unlike an array they stay in a CPU's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Value)]
pub struct Halves(u32, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Value)]
pub struct Words(u32, u32, u32, u32);

#[device]
#[inline]
fn halves(whole: u64) -> Halves {
    Halves(whole as u32, (whole >> 32) as u32)
}

#[device]
#[inline]
fn joined(low: u32, high: u32) -> u64 {
    low as u64 | (high as u64) << 32
}

#[device]
impl Philox {
    /// Each `seed` has 2⁶⁴ streams, each of 2⁶⁴ blocks of four 32-bit words. This starts at the block `offset`.
    #[inline]
    pub fn new(seed: u64, stream: u64, offset: u64) -> Self {
        Self {
            key: halves(seed),
            stream: halves(stream),
            offset: halves(offset),
            words: Words(0, 0, 0, 0),
            unused: 0,
        }
    }

    /// The first block that has not been drawn from: where a later launch can go on with the stream.
    #[inline]
    pub fn offset(&self) -> u64 {
        joined(self.offset.0, self.offset.1)
    }

    #[inline]
    fn block(&self) -> [u32; 4] {
        philox4x32([self.offset.0, self.offset.1, self.stream.0, self.stream.1], [self.key.0, self.key.1])
    }

    #[inline]
    fn advance(&mut self, blocks: u32) {
        let low = self.offset.0.wrapping_add(blocks);
        self.offset = Halves(low, self.offset.1.wrapping_add((low < blocks) as u32));
    }

    /// The next whole block.
    #[inline]
    pub fn next_block(&mut self) -> [u32; 4] {
        let block = self.block();
        self.advance(1);
        self.unused = 0;
        block
    }

    /// Words, of which the first `count` are drawn. On a CPU, each field that a branch changes costs a blend.
    #[inline]
    fn reserve(&mut self, count: u32) -> Words {
        let is_spent = self.unused < count;
        let (mut words, mut unused) = (self.words, self.unused);
        if is_spent {
            let [a, b, c, d] = self.block();
            (words, unused) = (Words(a, b, c, d), 4);
        }
        self.advance(is_spent as u32);
        self.unused = unused - count;
        words
    }

    #[inline]
    fn next_two(&mut self) -> (u32, u32) {
        let Words(first, second, third, fourth) = self.reserve(2);
        self.words = Words(third, fourth, third, fourth);
        (first, second)
    }

    /// Any `u32`, from one word.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        let Words(word, second, third, fourth) = self.reserve(1);
        self.words = Words(second, third, fourth, fourth);
        word
    }

    /// Any `u64`, from two words, the low one first.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        let (low, high) = self.next_two();
        joined(low, high)
    }

    /// An integer in `0..bound`, with no bias. It takes one word, and with a chance below `bound / 2³²` another.
    ///
    /// # Panics
    /// If `bound` is zero. In a kernel that is a fault.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        assert!(bound > 0, "no integer is below a bound of zero");
        loop {
            // Lemire's method: refusing the lowest `2³² % bound` fractions leaves each result as many as the others.
            let (fraction, whole) = self.next_u32().carrying_mul(bound, 0);
            if fraction >= bound {
                return whole;
            }
            if fraction >= bound.wrapping_neg() % bound {
                return whole;
            }
        }
    }

    /// A multiple of `T::epsilon() / 2` in `[0, 1)`. It takes one word, or two for an `f64`.
    #[inline]
    pub fn uniform<T: Real>(&mut self) -> T {
        if const { size_of::<T>() == 8 } {
            // The high 53 bits, in two parts, since AVX2 cannot convert 64-bit integers.
            let (low, high) = self.next_two();
            let steps =
                (high >> 1) as i32 as f64 * (1 << 22) as f64 + ((high & 1) << 21 | low >> 11) as i32 as f64;
            T::of(steps * (f64::EPSILON / 2.0))
        } else {
            // Any more bits than a half holds could round up to 1.
            let step = f32::of(T::epsilon()) / 2.0;
            let steps = (self.next_u32() >> 8) as i32 as f32 * (f32::EPSILON / 2.0 / step);
            T::of(if size_of::<T>() == 4 { steps } else { steps.floor() } * step)
        }
    }

    /// Two independent normal numbers, of mean 0 and variance 1. They take two words, or four for `f64`s.
    #[inline]
    pub fn normal_pair<T: Real>(&mut self) -> (T, T) {
        if const { size_of::<T>() == 8 } {
            let [a, b, c, d] = self.next_block();
            let (first, second) = normals_of_64_bits(joined(a, b), joined(c, d));
            (T::of(first), T::of(second))
        } else {
            let (radial, angular) = self.next_two();
            let (first, second) = normals_of_32_bits(radial, angular);
            (T::of(first), T::of(second))
        }
    }

    /// The first of a [`normal_pair`](Self::normal_pair).
    #[inline]
    pub fn normal<T: Real>(&mut self) -> T {
        self.normal_pair::<T>().0
    }
}
