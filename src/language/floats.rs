//! The methods of floats that are not intrinsics.

use crate::{Number, Real};
use guanaco_macros::{device, library};
use std::cmp::Ordering;

pub mod in_scope {
    #[cfg(feature = "half")]
    pub use super::{OfBf16 as _, OfF16 as _};
    pub use super::{OfF32 as _, OfF64 as _, OfReals as _};
}

/// Rust rounds the factor for each type, and a half goes by way of `f32`.
#[device]
fn scaled<T: Real>(value: T, single: f32, double: f64) -> T {
    if size_of::<T>() == 8 { value * T::of(double) } else { T::of(f32::of(value) * single) }
}

#[library(OfReals)]
impl<T: Real> T {
    /// By squaring, from the lowest bit of the exponent up.
    fn powi(self, exponent: i32) -> Self {
        let (mut power, mut square, mut bits) = (T::one(), self, exponent.wrapping_abs() as u32);
        while bits != 0 {
            if bits & 1 != 0 {
                power *= square;
            }
            (square, bits) = (square * square, bits >> 1);
        }
        if exponent < 0 { T::one() / power } else { power }
    }

    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    fn log(self, base: Self) -> Self {
        if const { T::KIND.is_half() } {
            T::of(f32::of(self).ln() / f32::of(base).ln())
        } else {
            self.ln() / base.ln()
        }
    }

    fn to_degrees(self) -> Self {
        scaled(self, const { 1f32.to_degrees() }, const { 1f64.to_degrees() })
    }

    fn to_radians(self) -> Self {
        scaled(self, const { 1f32.to_radians() }, const { 1f64.to_radians() })
    }

    fn is_normal(self) -> bool {
        (self.abs() >= T::min_positive_value()) & self.is_finite()
    }

    fn is_subnormal(self) -> bool {
        (self.abs() < T::min_positive_value()) & (self != T::zero())
    }
}

macro_rules! floats {
    ($($name:ident $ty:ident $bits:ident $signed:ident;)*) => {$(
        #[library($name)]
        impl $ty {
            fn to_bits(self) -> $bits {
                $bits::with_bits_of(self)
            }

            fn total_cmp(&self, other: &Self) -> Ordering {
                // Below the sign, the bits of a negative number count the wrong way.
                let (a, b) = (self.to_bits() as $signed, other.to_bits() as $signed);
                if a & b < 0 { b.cmp(&a) } else { a.cmp(&b) }
            }

            fn next_up(self) -> Self {
                // Adding zero makes a negative zero positive.
                let bits = (self + 0.0).to_bits();
                let next = $ty::from_bits(if self < 0.0 { bits.wrapping_sub(1) } else { bits.wrapping_add(1) });
                if self < $ty::INFINITY { next } else { self }
            }

            fn next_down(self) -> Self {
                -(-self).next_up()
            }

            fn midpoint(self, other: Self) -> Self {
                let sum = self + other;
                if sum.is_infinite() { self * 0.5 + other * 0.5 } else { sum * 0.5 }
            }
        }
    )*};
}

floats! {
    OfF32 f32 u32 i32;
    OfF64 f64 u64 i64;
}

#[cfg(feature = "half")]
macro_rules! halves {
    ($($name:ident $ty:ident),*) => {$(
        #[library($name)]
        impl half::$ty {
            fn to_bits(self) -> u16 {
                u16::with_bits_of(self)
            }

            fn to_f32(self) -> f32 {
                f32::of(self)
            }

            fn to_f64(self) -> f64 {
                f64::of(self)
            }
        }
    )*};
}

#[cfg(feature = "half")]
halves!(OfF16 f16, OfBf16 bf16);
