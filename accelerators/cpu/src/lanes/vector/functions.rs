//! Runs the float functions on vectors.

use super::{Isa, Lanes};
use fearless_simd::{f32x16, f64x8, prelude::*, u32x16, u64x8};
use guanaco_core::intrinsic::Intrinsic;
use guanaco_core::intrinsic::maths::{Register, evaluate};
use guanaco_core::{Kind, Primitive, inlined, same};

/// Only [`apply`] names it, and that is given proof of the instruction set.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Vector<V>(V);

#[inline(always)]
fn proof<S: Isa>() -> S {
    // SAFETY: a token has no bytes, and `Vector` is used only where one exists.
    unsafe { same(()) }
}

macro_rules! registers {
    ($($floats:ident $float:ident, $integers:ident $integer:ident;)*) => {$(
        impl<S: Isa> Register for Vector<$floats<S>> {
            const IS_DOUBLE: bool = size_of::<$float>() == 8;
            type Mask = <$floats<S> as SimdBase<S>>::Mask;

            inlined! {
                fn splat(value: f64) -> Self { Self($floats::splat(proof(), value as $float)) }
                fn add(self, other: Self) -> Self { Self(self.0 + other.0) }
                fn sub(self, other: Self) -> Self { Self(self.0 - other.0) }
                fn mul(self, other: Self) -> Self { Self(self.0 * other.0) }
                fn div(self, other: Self) -> Self { Self(self.0 / other.0) }
                fn mul_add(self, factor: Self, term: Self) -> Self {
                    Self(if const { cfg!(target_arch = "x86_64") && S::BITS == 128 } {
                        emulated_mul_add(self.0, factor.0, term.0)
                    } else {
                        self.0.mul_add_precise(factor.0, term.0)
                    })
                }
                fn neg(self) -> Self { Self(-self.0) }
                fn sqrt(self) -> Self { Self(self.0.sqrt()) }
                fn floor(self) -> Self { Self(self.0.floor()) }

                fn splat_bits(bits: u64) -> Self { Self($integers::splat(proof(), bits as $integer).bitcast()) }
                fn and(self, other: Self) -> Self { Self((self.0.to_bits() & other.0.to_bits()).bitcast()) }
                fn xor(self, other: Self) -> Self { Self((self.0.to_bits() ^ other.0.to_bits()).bitcast()) }
                fn add_bits(self, other: Self) -> Self { Self((self.0.to_bits() + other.0.to_bits()).bitcast()) }
                fn sub_bits(self, other: Self) -> Self { Self((self.0.to_bits() - other.0.to_bits()).bitcast()) }
                fn shift_left(self, count: u32) -> Self { Self((self.0.to_bits() << count).bitcast()) }
                fn shift_right(self, count: u32) -> Self { Self((self.0.to_bits() >> count).bitcast()) }

                fn lt(self, other: Self) -> Self::Mask { self.0.simd_lt(other.0) }
                fn le(self, other: Self) -> Self::Mask { self.0.simd_le(other.0) }
                fn eq(self, other: Self) -> Self::Mask { self.0.simd_eq(other.0) }
                fn select(mask: Self::Mask, chosen: Self, otherwise: Self) -> Self { Self(mask.select(chosen.0, otherwise.0)) }
                fn all(mask: Self::Mask) -> bool { mask.all_true() }

                fn or_else(self, keep: Self::Mask, [a, b]: [Self; 2], slowly: fn(f64, f64) -> f64) -> Self {
                    let mut lanes = self.0.to_array();
                    one_by_one(&mut lanes, keep.to_bitmask(), [a.0.to_array(), b.0.to_array()], slowly);
                    Self($floats::load_array(proof(), lanes))
                }
            }
        }
    )*};
}

registers! {
    f32x16 f32, u32x16 u32;
    f64x8 f64, u64x8 u64;
}

/// SSE2 takes dozens of instructions, which would make each function huge.
#[inline(never)]
fn emulated_mul_add<S: Isa, V: SimdFloat<S>>(a: V, b: V, c: V) -> V {
    a.mul_add_precise(b, c)
}

#[cold]
#[inline(never)]
fn one_by_one<F: Register<Mask = bool>, const N: usize>(
    lanes: &mut [F; N],
    keep: u64,
    [a, b]: [[F; N]; 2],
    slowly: fn(f64, f64) -> f64,
) {
    for (at, lane) in lanes.iter_mut().enumerate() {
        *lane = lane.or_else(keep >> at & 1 != 0, [a[at], b[at]], slowly);
    }
}

/// The function `O` of `f32`s or `f64`s. It is compiled once for each instruction set, and not at each call.
#[inline]
pub fn apply<S: Isa, O: Intrinsic, P: Primitive>(isa: S, a: &Lanes<P>, b: &Lanes<P>) -> Lanes<P> {
    isa.vectorize(
        #[cfg_attr(not(debug_assertions), inline(always))]
        // SAFETY: the lanes of an `f32` are one vector and those of an `f64` are two, and `isa` proves their token.
        || unsafe {
            if const { P::KIND.is(Kind::F32) } {
                same(evaluate::<O, Vector<f32x16<S>>>(same(*a), same(*b)))
            } else {
                let [a, b]: [[Vector<f64x8<S>>; 2]; 2] = [same(*a), same(*b)];
                same([evaluate::<O, _>(a[0], b[0]), evaluate::<O, _>(a[1], b[1])])
            }
        },
    )
}
