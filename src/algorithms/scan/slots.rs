//! How one block of a scan hands a total to others. A slot is filled once. It has two words, which start as zeros.
//!
//! A number travels in the words themselves, half in each beside a mark. Anything else goes in a buffer of its own, with a
//! fence on each side of the mark, which takes several times as long.

use crate::prelude::*;
use guanaco_macros::device_for_gpus;

pub const WORDS: usize = 2;
const MARK: u64 = 1 << 32;

#[device]
pub trait Packing<T: Value>: Value {
    /// Whether a `T` fits a slot's words.
    const FITS: bool;

    fn pack(self, value: T) -> u64;

    /// `any` stands in where nothing fits.
    fn unpack(self, bits: u64, any: T) -> T;
}

#[derive(Clone, Copy, Value)]
pub struct Opaque {}

#[device]
impl<T: Value> Packing<T> for Opaque {
    const FITS: bool = false;

    fn pack(self, _: T) -> u64 {
        0
    }

    fn unpack(self, _: u64, any: T) -> T {
        any
    }
}

#[derive(Clone, Copy, Value)]
pub struct Numeric {}

#[device]
impl<T: Number> Packing<T> for Numeric {
    const FITS: bool = true;

    fn pack(self, value: T) -> u64 {
        let is_float = T::of(0.5) != T::zero();
        if is_float { f64::of(value).to_bits() } else { u64::of(value) }
    }

    fn unpack(self, bits: u64, _: T) -> T {
        let is_float = T::of(0.5) != T::zero();
        if is_float { T::of(f64::from_bits(bits)) } else { T::of(bits) }
    }
}

#[device_for_gpus]
pub fn publish<A: Acc, T: Element, P: Packing<T>>(
    acc: &A,
    words: &mut [u64],
    values: &mut [T],
    packing: P,
    slot: usize,
    value: T,
) {
    if !P::FITS {
        values[slot] = value;
        acc.fence::<Grid>();
    }
    let bits = packing.pack(value);
    acc.atomic_exchange(&mut words[WORDS * slot], MARK | (bits % MARK));
    acc.atomic_exchange(&mut words[WORDS * slot + 1], MARK | (bits / MARK));
}

/// Waits until each lane of the warp has what is in its slot. One that names none gets `identity`.
#[device_for_gpus]
pub fn receive<A: Acc, T: Element, P: Packing<T>>(
    acc: &A,
    words: &mut [u64],
    values: &mut [T],
    packing: P,
    (slot, is_named): (usize, bool),
    identity: T,
) -> T {
    let (mut low, mut high) = if is_named { (0, 0) } else { (MARK, MARK) };
    while acc.warp_any(low & high < MARK) {
        if low & high < MARK {
            let pair = &mut words[WORDS * slot..][..WORDS];
            (low, high) = (acc.atomic_load(&pair[0]), acc.atomic_load(&pair[1]));
        }
    }
    if !P::FITS {
        acc.fence::<Grid>();
    }
    if !is_named {
        identity
    } else if P::FITS {
        packing.unpack((high << 32) | (low % MARK), identity)
    } else {
        values[slot]
    }
}
