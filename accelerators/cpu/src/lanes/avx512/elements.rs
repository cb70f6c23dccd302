//! Sixteen consecutive structs or arrays, moved as whole vectors and taken apart or put together in registers. The
//! optimiser works out every index and mask.

use super::*;
use crate::lanes::mask::ALL;
use crate::lanes::{Isa, vector};
use guanaco_core::lanes::{Leaves, Offsets};
use guanaco_core::{Kind, Primitive, Value};
use std::mem::MaybeUninit;

/// The most bytes of an element for which this beats moving each primitive apart.
const LARGEST: usize = 32;
const MOST_VECTORS: usize = WIDTH * LARGEST / BYTES;

pub const fn suits<T: Value>() -> bool {
    T::AS_PRIMITIVE.is_none() && 0 < size_of::<T>() && size_of::<T>() <= LARGEST
}

/// A loop over the vectors that the elements span. It is written out, so that it folds before the optimiser's last chance.
macro_rules! each_vector {
    ($T:ty, $number:ident => $body:expr) => { each_vector!($T, $number => $body; 0 1 2 3 4 5 6 7) };
    ($T:ty, $number:ident => $body:expr; $($at:literal)*) => {$(
        if const { $at * BYTES < WIDTH * size_of::<$T>() } {
            let $number: usize = $at;
            $body;
        }
    )*};
}

/// For each byte of each vector, the lane whose element it is in, and its place in that.
const fn owners<T>() -> [[[u8; BYTES]; 2]; MOST_VECTORS] {
    let (mut owners, mut at) = ([[[0; BYTES]; 2]; MOST_VECTORS], 0);
    while at < MOST_VECTORS * BYTES && size_of::<T>() > 0 {
        let [lanes, places] = &mut owners[at / BYTES];
        (lanes[at % BYTES], places[at % BYTES]) = ((at / size_of::<T>()) as u8, (at % size_of::<T>()) as u8);
        at += 1;
    }
    owners
}

/// For each byte of the lanes of a `P` that starts its element, its place in the vectors.
const fn places<T, P>() -> [[[u16; BYTES / 2]; 2]; 2] {
    let (mut places, mut at) = ([[[0; BYTES / 2]; 2]; 2], 0);
    while at < WIDTH * size_of::<P>() {
        let place = at / size_of::<P>() * size_of::<T>() + at % size_of::<P>();
        places[at / BYTES][at % BYTES / (BYTES / 2)][at % (BYTES / 2)] = place as u16;
        at += 1;
    }
    places
}

/// The bytes of one vector that belong to these lanes.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn bytes_of<T>(number: usize, lanes: u32) -> u64 {
    // SAFETY: the module's requirement, and the sizes agree.
    unsafe {
        _mm512_movepi8_mask(_mm512_permutexvar_epi8(
            same(const { owners::<T>() }[number][0]),
            _mm512_movm_epi8(lanes.into()),
        ))
    }
}

/// The lanes that are off are zero.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn read<T: Value, A: Access>(isa: impl Isa, from: *mut u8, lanes: u32) -> T::Lanes {
    // SAFETY: the module's requirement. Each primitive's lanes are written.
    unsafe {
        let (mut vectors, mut value) =
            ([_mm512_setzero_si512(); MOST_VECTORS], MaybeUninit::<T::Lanes>::uninit());
        if lanes == ALL {
            each_vector!(T, at => vectors[at] = read_vector::<A>(from.add(at * BYTES), WIDTH * size_of::<T>() - at * BYTES));
        } else {
            each_vector!(T, at => vectors[at] = read_masked(from.wrapping_add(at * BYTES), bytes_of::<T>(at, lanes)));
        }
        T::leaves(Offsets::default(), &mut Splitter::<_, T> { isa, vectors, to: value.as_mut_ptr() });
        value.assume_init()
    }
}

/// Padding is written as zeros. `streams` is as for a run.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn write<T: Value>(to: *mut u8, lanes: u32, value: &T::Lanes, streams: bool) {
    // SAFETY: the module's requirement, and the sizes agree.
    unsafe {
        let mut joiner = Joiner::<T> { vectors: [_mm512_setzero_si512(); _], from: value };
        T::leaves(Offsets::default(), &mut joiner);
        if lanes != ALL || const { !(WIDTH * size_of::<T>()).is_multiple_of(BYTES) } {
            each_vector!(T, at => write_masked(to.wrapping_add(at * BYTES), bytes_of::<T>(at, lanes), joiner.vectors[at]));
        } else if streams && to.addr().is_multiple_of(BYTES) {
            each_vector!(T, at => racy::stream_512_4(to.add(at * BYTES), same(joiner.vectors[at])));
        } else {
            each_vector!(T, at => racy::write_512_4(to.add(at * BYTES), same(joiner.vectors[at])));
        }
    }
}

struct Splitter<X, T: Value> {
    isa: X,
    vectors: [__m512i; MOST_VECTORS],
    to: *mut T::Lanes,
}

impl<X: Isa, T: Value> Splitter<X, T> {
    /// One register of the lanes of the `P` that is `offset` bytes into each element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn register<P>(&self, part: usize, offset: usize) -> __m512i {
        // SAFETY: the module's requirement, and the sizes agree.
        unsafe {
            let ([early, late], offset) =
                (const { places::<T, P>() }[part], _mm512_set1_epi16(offset as i16));
            let (early, late) = (_mm512_add_epi16(same(early), offset), _mm512_add_epi16(same(late), offset));
            let (places, pairs) = (
                low_bytes(early, late),
                low_bytes(_mm512_srli_epi16::<7>(early), _mm512_srli_epi16::<7>(late)),
            );
            let mut register = _mm512_setzero_si512();
            each_vector!(T, at => if at.is_multiple_of(2) {
                let picked = _mm512_permutex2var_epi8(self.vectors[at], places, self.vectors[at | 1]);
                register = _mm512_mask_blend_epi8(_mm512_cmpeq_epi8_mask(pairs, _mm512_set1_epi8(at as i8 / 2)), register, picked);
            });
            register
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn low_bytes(early: __m512i, late: __m512i) -> __m512i {
    // SAFETY: the module's requirement.
    unsafe {
        _mm512_inserti64x4::<1>(
            _mm512_castsi256_si512(_mm512_cvtepi16_epi8(early)),
            _mm512_cvtepi16_epi8(late),
        )
    }
}

impl<X: Isa, T: Value> Leaves for Splitter<X, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leaf<P: Primitive>(&mut self, at: Offsets) {
        // SAFETY: the module's requirement. `Value` promises the lanes at that offset: `Flags` for a `bool`, else an array.
        unsafe {
            let low = self.register::<P>(0, at.value);
            let lanes: P::Lanes = if const { P::KIND.is(Kind::Bool) } {
                same(vector::flags(self.isa, _mm512_test_epi8_mask(low, low) as u32 & ALL))
            } else {
                same(to_lanes::<P>([
                    low,
                    if size_of::<P>() == 8 { self.register::<P>(1, at.value) } else { low },
                ]))
            };
            self.to.byte_add(at.lanes).cast::<P::Lanes>().write(lanes);
        }
    }
}

struct Joiner<'a, T: Value> {
    vectors: [__m512i; MOST_VECTORS],
    from: &'a T::Lanes,
}

impl<T: Value> Leaves for Joiner<'_, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leaf<P: Primitive>(&mut self, at: Offsets) {
        // SAFETY: the module's requirement. `Value` promises the lanes at that offset, and a writable primitive is a
        // number, whose lanes are an array.
        unsafe {
            let [low, high] = to_registers::<P>(*std::ptr::from_ref(self.from).byte_add(at.lanes).cast());
            each_vector!(T, number => {
                let [lanes, places] = const { owners::<T>() }[number];
                let within = _mm512_sub_epi8(same(places), _mm512_set1_epi8(at.value as i8));
                let is_leaf = _mm512_cmplt_epu8_mask(within, _mm512_set1_epi8(size_of::<P>() as i8));
                let sources = _mm512_add_epi8(_mm512_mullo_epi16(same(lanes), _mm512_set1_epi16(size_of::<P>() as i16)), within);
                let moved = if size_of::<P>() == 8 { _mm512_permutex2var_epi8(low, sources, high) } else { _mm512_permutexvar_epi8(sources, low) };
                self.vectors[number] = _mm512_mask_blend_epi8(is_leaf, self.vectors[number], moved);
            });
        }
    }
}
