//! The methods of integers that are not intrinsics. A fault or an overflow in one names the line that called it.

use crate::{Integer, Number};
use guanaco_macros::library;

pub mod in_scope {
    pub use super::OfIntegers as _;
    pub use super::{OfI8 as _, OfI16 as _, OfI32 as _, OfI64 as _, OfIsize as _};
    pub use super::{OfU8 as _, OfU16 as _, OfU32 as _, OfU64 as _, OfUsize as _};
}

#[library(OfIntegers)]
impl<T: Integer> T {
    /// The last square is left out, since it could overflow where the power does not.
    fn pow(self, exponent: u32) -> Self {
        let (mut power, mut square, mut bits) = (T::one(), self, exponent);
        while bits > 1 {
            if bits & 1 != 0 {
                power *= square;
            }
            (square, bits) = (square * square, bits >> 1);
        }
        if bits == 0 { power } else { power * square }
    }

    fn wrapping_pow(self, exponent: u32) -> Self {
        let (mut power, mut square, mut bits) = (T::one(), self, exponent);
        while bits != 0 {
            if bits & 1 != 0 {
                power = power.wrapping_mul(&square);
            }
            (square, bits) = (square.wrapping_mul(&square), bits >> 1);
        }
        power
    }

    fn checked_pow(self, exponent: u32) -> Option<Self> {
        let (mut power, mut square, mut bits) = (T::one(), self, exponent);
        while bits > 1 {
            if bits & 1 != 0 {
                power = power.checked_mul(&square)?;
            }
            (square, bits) = (square.checked_mul(&square)?, bits >> 1);
        }
        if bits == 0 { Some(power) } else { power.checked_mul(&square) }
    }

    fn saturating_pow(self, exponent: u32) -> Self {
        let is_negative = self < T::zero() && exponent & 1 != 0;
        self.checked_pow(exponent).unwrap_or(if is_negative { T::min_value() } else { T::max_value() })
    }

    fn overflowing_add(self, other: Self) -> (Self, bool) {
        (self.wrapping_add(&other), self.checked_add(&other).is_none())
    }

    fn overflowing_sub(self, other: Self) -> (Self, bool) {
        (self.wrapping_sub(&other), self.checked_sub(&other).is_none())
    }

    fn overflowing_mul(self, other: Self) -> (Self, bool) {
        (self.wrapping_mul(&other), self.checked_mul(&other).is_none())
    }

    fn checked_neg(self) -> Option<Self> {
        T::zero().checked_sub(&self)
    }

    fn checked_shl(self, count: u32) -> Option<Self> {
        if count < 8 * size_of::<T>() as u32 { Some(self << count as usize) } else { None }
    }

    fn checked_shr(self, count: u32) -> Option<Self> {
        if count < 8 * size_of::<T>() as u32 { Some(self >> count as usize) } else { None }
    }

    fn wrapping_div(self, divisor: Self) -> Self {
        if divisor < T::zero() && divisor == !T::zero() { self.wrapping_neg() } else { self / divisor }
    }

    fn wrapping_rem(self, divisor: Self) -> Self {
        if divisor < T::zero() && divisor == !T::zero() { T::zero() } else { self % divisor }
    }

    fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }

    fn trailing_ones(self) -> u32 {
        (!self).trailing_zeros()
    }

    fn ilog2(self) -> u32 {
        assert!(self > T::zero(), "argument of integer logarithm must be positive");
        8 * size_of::<T>() as u32 - 1 - self.leading_zeros()
    }

    /// A rounded square root is at most one too large, and never too small.
    fn isqrt(self) -> Self {
        assert!(self >= T::zero(), "argument of integer square root cannot be negative");
        let root = (f64::of(self).sqrt() as u64).min(u32::MAX as u64);
        T::of(if root * root > u64::of(self) { root - 1 } else { root })
    }
}

macro_rules! by_sign {
    ($($of_signed:ident $signed:ident, $of_unsigned:ident $unsigned:ident;)*) => {$(
        #[library($of_signed)]
        impl $signed {
            fn unsigned_abs(self) -> $unsigned {
                self.wrapping_abs() as $unsigned
            }

            fn abs_diff(self, other: Self) -> $unsigned {
                self.max(other).wrapping_sub(self.min(other)) as $unsigned
            }

            fn cast_unsigned(self) -> $unsigned {
                self as $unsigned
            }

            fn is_positive(self) -> bool {
                self > 0
            }

            fn is_negative(self) -> bool {
                self < 0
            }
        }

        #[library($of_unsigned)]
        impl $unsigned {
            fn abs_diff(self, other: Self) -> Self {
                self.max(other) - self.min(other)
            }

            fn cast_signed(self) -> $signed {
                self as $signed
            }

            fn wrapping_add_signed(self, other: $signed) -> Self {
                self.wrapping_add(other as Self)
            }

            fn checked_add_signed(self, other: $signed) -> Option<Self> {
                let sum = self.wrapping_add(other as Self);
                ((sum < self) == (other < 0)).then_some(sum)
            }

            fn saturating_add_signed(self, other: $signed) -> Self {
                let size = other.wrapping_abs() as Self;
                if other < 0 { self.saturating_sub(size) } else { self.saturating_add(size) }
            }

            fn carrying_mul(self, other: Self, carry: Self) -> (Self, Self) {
                let low = self.wrapping_mul(other).wrapping_add(carry);
                (low, self.high_product(other) + (low < carry) as Self)
            }

            fn next_power_of_two(self) -> Self {
                if self <= 1 { 1 } else { ($unsigned::MAX >> (self - 1).leading_zeros()) + 1 }
            }

            fn next_multiple_of(self, factor: Self) -> Self {
                self + (factor - self % factor) % factor
            }
        }
    )*};
}

by_sign! {
    OfI8 i8, OfU8 u8;
    OfI16 i16, OfU16 u16;
    OfI32 i32, OfU32 u32;
    OfI64 i64, OfU64 u64;
    OfIsize isize, OfUsize usize;
}
