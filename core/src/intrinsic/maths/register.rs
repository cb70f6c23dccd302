//! The few operations that the functions are made of.

use std::ops::{BitAnd, BitOr, Not};

/// One `f32` or `f64`, or a vector of them. Each operation is exact or correctly rounded, so all widths agree.
#[allow(missing_docs, reason = "each is the float's or the integer's operation of that name")]
pub trait Register: Copy {
    const IS_DOUBLE: bool;
    /// A `bool` for each lane.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    fn splat(value: f64) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn neg(self) -> Self;
    fn sqrt(self) -> Self;
    fn floor(self) -> Self;

    // These treat the bits as an unsigned integer.
    fn splat_bits(bits: u64) -> Self;
    fn and(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn add_bits(self, other: Self) -> Self;
    fn sub_bits(self, other: Self) -> Self;
    fn shift_left(self, count: u32) -> Self;
    fn shift_right(self, count: u32) -> Self;

    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn eq(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, chosen: Self, otherwise: Self) -> Self;
    fn all(mask: Self::Mask) -> bool;

    /// Keeps the lanes of the mask, and works out the others one by one.
    fn or_else(self, keep: Self::Mask, operands: [Self; 2], slowly: fn(f64, f64) -> f64) -> Self;
}

macro_rules! scalars {
    ($($float:ident $bits:ident),*) => {$(
        impl Register for $float {
            const IS_DOUBLE: bool = size_of::<Self>() == 8;
            type Mask = bool;

            $crate::inlined! {
                fn splat(value: f64) -> Self { value as Self }
                fn add(self, other: Self) -> Self { self + other }
                fn sub(self, other: Self) -> Self { self - other }
                fn mul(self, other: Self) -> Self { self * other }
                fn div(self, other: Self) -> Self { self / other }
                fn mul_add(self, factor: Self, term: Self) -> Self { $float::mul_add(self, factor, term) }
                fn neg(self) -> Self { -self }
                fn sqrt(self) -> Self { $float::sqrt(self) }
                fn floor(self) -> Self { $float::floor(self) }

                fn splat_bits(bits: u64) -> Self { Self::from_bits(bits as $bits) }
                fn and(self, other: Self) -> Self { Self::from_bits(self.to_bits() & other.to_bits()) }
                fn xor(self, other: Self) -> Self { Self::from_bits(self.to_bits() ^ other.to_bits()) }
                fn add_bits(self, other: Self) -> Self { Self::from_bits(self.to_bits().wrapping_add(other.to_bits())) }
                fn sub_bits(self, other: Self) -> Self { Self::from_bits(self.to_bits().wrapping_sub(other.to_bits())) }
                fn shift_left(self, count: u32) -> Self { Self::from_bits(self.to_bits() << count) }
                fn shift_right(self, count: u32) -> Self { Self::from_bits(self.to_bits() >> count) }

                fn lt(self, other: Self) -> bool { self < other }
                fn le(self, other: Self) -> bool { self <= other }
                fn eq(self, other: Self) -> bool { self == other }
                fn select(mask: bool, chosen: Self, otherwise: Self) -> Self { if mask { chosen } else { otherwise } }
                fn all(mask: bool) -> bool { mask }

                fn or_else(self, keep: bool, [a, b]: [Self; 2], slowly: fn(f64, f64) -> f64) -> Self {
                    if keep { self } else { slowly(a.into(), b.into()) as Self }
                }
            }
        }
    )*};
}

scalars!(f32 u32, f64 u64);

/// Inlines each function, so that it is compiled with its caller's instruction set, and is cheap in a debug build.
#[doc(hidden)]
#[macro_export]
macro_rules! inlined {
    ($($function:item)*) => {$(
        #[inline(always)]
        $function
    )*};
}
