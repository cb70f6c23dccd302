//! The numbers that a matrix can hold, and the arithmetic that every kernel does on them.
//!
//! Elimination gives each entry one chain of `less_product`s, in the order of the pivots, however the work is cut up. So
//! every device gives the same bits. Some kernels also take off a product of zero, which can change the sign of a zero, so a
//! result has a positive zero added to it.

use crate::prelude::*;
use num_complex::{Complex, ComplexFloat};
use std::fmt::{Debug, Display};
use std::ops::Mul;

/// What a matrix can hold: `f32`, `f64`, or a `Complex` of either.
pub trait Entry: Arithmetic + PartialEq + Debug + Display {
    /// The same kind of number, in double precision.
    #[doc(hidden)]
    type Double: Double;
    #[doc(hidden)]
    fn widened(self) -> Self::Double;
    #[doc(hidden)]
    fn narrowed(double: Self::Double) -> Self;
}

/// `f64` or `Complex<f64>`, in which the host checks solutions.
pub trait Double: ComplexFloat<Real = f64> + From<f64> + Mul<f64, Output = Self> {
    fn map_parts(self, change: impl Fn(f64) -> f64) -> Self;
}

impl Double for f64 {
    fn map_parts(self, change: impl Fn(f64) -> f64) -> Self {
        change(self)
    }
}

impl Double for Complex<f64> {
    fn map_parts(self, change: impl Fn(f64) -> f64) -> Self {
        Self::new(change(self.re), change(self.im))
    }
}

#[doc(hidden)]
#[device]
pub trait Arithmetic: Element {
    const ZERO: Self;
    const ONE: Self;
    const NOT_A_NUMBER: Self;
    const BYTES: usize = size_of::<Self>();
    /// Of one part, as the next two are.
    const PRECISION: f64;
    const LEAST_NORMAL: f64;
    const GREATEST: f64;
    /// If so, `as_f64` and `of_f64` change nothing.
    const IS_F64: bool = false;

    /// The real part.
    fn as_f64(self) -> f64;
    fn of_f64(real: f64) -> Self;
    /// The high half of the bits of its size, but for the sign.
    fn leading_bits(self) -> u32;
    /// Within a factor of √2 of the magnitude, and exactly that of a real number.
    fn size(self) -> f64;
    fn magnitude(self) -> f64;
    fn negated(self) -> Self;
    fn inverted(self) -> Self;
    fn scaled(self, factor: f64) -> Self;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// `self - a * b`.
    fn less_product(self, a: Self, b: Self) -> Self;
}

macro_rules! entries {
    ($($real:ident),*) => {$(
        #[device]
        impl Arithmetic for $real {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const NOT_A_NUMBER: Self = $real::NAN;
            const PRECISION: f64 = $real::EPSILON as f64;
            const LEAST_NORMAL: f64 = $real::MIN_POSITIVE as f64;
            const GREATEST: f64 = $real::MAX as f64;
            const IS_F64: bool = size_of::<Self>() == 8;

            fn as_f64(self) -> f64 {
                f64::of(self)
            }

            fn of_f64(real: f64) -> Self {
                $real::of(real)
            }

            fn leading_bits(self) -> u32 {
                (f64::of(self).to_bits() >> 32) as u32
            }

            fn size(self) -> f64 {
                f64::of(self.abs())
            }

            fn magnitude(self) -> f64 {
                self.size()
            }

            fn negated(self) -> Self {
                -self
            }

            fn inverted(self) -> Self {
                self.recip()
            }

            fn scaled(self, factor: f64) -> Self {
                self * $real::of(factor)
            }

            fn plus(self, other: Self) -> Self {
                self + other
            }

            fn times(self, other: Self) -> Self {
                self * other
            }

            fn less_product(self, a: Self, b: Self) -> Self {
                (-a).mul_add(b, self)
            }
        }

        impl Entry for $real {
            type Double = f64;

            fn widened(self) -> f64 {
                self.into()
            }

            fn narrowed(double: f64) -> Self {
                Self::of(double)
            }
        }
    )*};
}

entries!(f32, f64);
