//! Notation for the functions: operators, constants and comparisons on any register.

use super::Register;
use crate::inlined;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

#[derive(Clone, Copy)]
pub struct Floats<R>(pub R);

/// The lanes in which a comparison holds.
#[derive(Clone, Copy)]
pub struct Which<R: Register>(R::Mask);

/// Some constants, in each precision.
pub struct Terms {
    pub single: &'static [f32],
    pub double: &'static [f64],
}

/// Floats, or a constant for every lane.
pub trait Operand<R>: Copy {
    fn register(self) -> R;
}

impl<R: Register> Operand<R> for Floats<R> {
    inlined! { fn register(self) -> R { self.0 } }
}

impl<R: Register> Operand<R> for f64 {
    inlined! { fn register(self) -> R { R::splat(self) } }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<R: Register, O: Operand<R>> $operator<O> for Floats<R> {
            type Output = Self;
            inlined! { fn $method(self, other: O) -> Self { Self(self.0.$method(other.register())) } }
        }

        impl<R: Register> $operator<Floats<R>> for f64 {
            type Output = Floats<R>;
            inlined! { fn $method(self, other: Floats<R>) -> Floats<R> { Floats(R::splat(self).$method(other.0)) } }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<R: Register> Neg for Floats<R> {
    type Output = Self;
    inlined! { fn neg(self) -> Self { Self(self.0.neg()) } }
}

impl<R: Register> Floats<R> {
    /// The bits after the binary point.
    pub const FRACTION: u32 = if R::IS_DOUBLE { 52 } else { 23 };
    pub const BIAS: f64 = if R::IS_DOUBLE { 1023.0 } else { 127.0 };
    pub const LEAST_NORMAL: f64 = if R::IS_DOUBLE { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE as f64 };
    /// From here on, every float is an integer.
    pub const WHOLE: f64 = (1u64 << Self::FRACTION) as f64;
    /// Adding this rounds a small number to an integer, which is then in the low bits.
    pub const ROUNDER: f64 = 1.5 * Self::WHOLE;

    inlined! {
        pub fn of(value: f64) -> Self { Self(R::splat(value)) }
        pub fn either(single: f64, double: f64) -> Self { Self::of(if R::IS_DOUBLE { double } else { single }) }
        pub fn term(terms: &Terms, at: usize) -> Self {
            Self::of(if R::IS_DOUBLE { terms.double[at] } else { terms.single[at].into() })
        }

        pub fn mul_add(self, factor: impl Operand<R>, term: impl Operand<R>) -> Self {
            Self(self.0.mul_add(factor.register(), term.register()))
        }
        pub fn sqrt(self) -> Self { Self(self.0.sqrt()) }
        pub fn floor(self) -> Self { Self(self.0.floor()) }

        pub fn low_bits(self, count: u32) -> Self { Self(self.0.and(R::splat_bits((1 << count) - 1))) }
        pub fn xor(self, other: Self) -> Self { Self(self.0.xor(other.0)) }
        pub fn add_bits(self, other: impl Operand<R>) -> Self { Self(self.0.add_bits(other.register())) }
        pub fn sub_bits(self, other: impl Operand<R>) -> Self { Self(self.0.sub_bits(other.register())) }
        pub fn shift_left(self, count: u32) -> Self { Self(self.0.shift_left(count)) }
        pub fn shift_right(self, count: u32) -> Self { Self(self.0.shift_right(count)) }

        pub fn abs(self) -> Self { self.low_bits(if R::IS_DOUBLE { 63 } else { 31 }) }
        /// Negated where `other` has its sign bit set.
        pub fn times_sign(self, other: Self) -> Self { self.xor(Self(other.0.and(R::splat(-0.0)))) }
        /// A float whose sign is this bit of the representation.
        pub fn bit_as_sign(self, bit: u32) -> Self { self.shift_left(if R::IS_DOUBLE { 63 } else { 31 } - bit) }

        pub fn lt(self, other: impl Operand<R>) -> Which<R> { Which(self.0.lt(other.register())) }
        pub fn le(self, other: impl Operand<R>) -> Which<R> { Which(self.0.le(other.register())) }
        pub fn gt(self, other: impl Operand<R>) -> Which<R> { Which(other.register().lt(self.0)) }
        pub fn ge(self, other: impl Operand<R>) -> Which<R> { Which(other.register().le(self.0)) }
        pub fn eq(self, other: impl Operand<R>) -> Which<R> { Which(self.0.eq(other.register())) }
        pub fn is_sign_negative(self) -> Which<R> { Self::of(1.0).times_sign(self).lt(0.0) }

        // These keep a NaN.
        pub fn at_most(self, limit: impl Operand<R>) -> Self { self.gt(limit).select(limit, self) }
        pub fn at_least(self, limit: impl Operand<R>) -> Self { self.lt(limit).select(limit, self) }

        /// Keeps some lanes, and gives the others the value of a scalar function.
        pub fn or_else(self, keep: Which<R>, [a, b]: [Self; 2], slowly: fn(f64, f64) -> f64) -> Self {
            if keep.all() { self } else { Self(self.0.or_else(keep.0, [a.0, b.0], slowly)) }
        }

        /// Horner's rule. The high terms of a long polynomial go in two chains, which halves the wait.
        pub fn polynomial(self, terms: &Terms) -> Self {
            let mut left = if R::IS_DOUBLE { terms.double.len() } else { terms.single.len() } - 1;
            let mut sum = Self::term(terms, left);
            if left > 6 {
                let (square, mut lower) = (self * self, Self::term(terms, left - 1));
                left -= 1;
                while left > 3 {
                    left -= 2;
                    sum = sum.mul_add(square, Self::term(terms, left + 1));
                    lower = lower.mul_add(square, Self::term(terms, left));
                }
                sum = sum.mul_add(self, lower);
            }
            while left > 0 {
                left -= 1;
                sum = sum.mul_add(self, Self::term(terms, left));
            }
            sum
        }

        /// `x + x³ p(x²)`.
        pub fn odd_series(self, terms: &Terms) -> Self {
            let square = self * self;
            (square * self).mul_add(square.polynomial(terms), self)
        }
    }
}

impl<R: Register> Which<R> {
    inlined! {
        pub fn select(self, chosen: impl Operand<R>, otherwise: impl Operand<R>) -> Floats<R> {
            Floats(R::select(self.0, chosen.register(), otherwise.register()))
        }
        pub fn all(self) -> bool { R::all(self.0) }
    }
}

impl<R: Register> BitAnd for Which<R> {
    type Output = Self;
    inlined! { fn bitand(self, other: Self) -> Self { Self(self.0 & other.0) } }
}

impl<R: Register> BitOr for Which<R> {
    type Output = Self;
    inlined! { fn bitor(self, other: Self) -> Self { Self(self.0 | other.0) } }
}

impl<R: Register> Not for Which<R> {
    type Output = Self;
    inlined! { fn not(self) -> Self { Self(!self.0) } }
}
