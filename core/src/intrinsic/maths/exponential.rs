//! Exponentials: `x = k ln(2) + r`, so that `eˣ = 2ᵏ eʳ` with a small `r`.

use super::coefficients::{EXP, LN_2};
use super::{Floats, Register};
use std::f64::consts::LOG2_E;

/// `2ᵏ (1 + excess)`.
#[derive(Clone, Copy)]
pub struct Exponential<R> {
    /// `k` and twice the bias, in the low bits.
    rounded: Floats<R>,
    excess: Floats<R>,
}

impl<R: Register> Exponential<R> {
    const ROUNDER: f64 = Floats::<R>::ROUNDER + 2.0 * Floats::<R>::BIAS;
    /// Past this, every exponential has overflowed or vanished.
    pub const LIMIT: f64 = if R::IS_DOUBLE { 800.0 } else { 120.0 };

    /// `e` to the power `x`, plus a much smaller `tail`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(x: Floats<R>, tail: Option<Floats<R>>) -> Self {
        let x = x.at_most(Self::LIMIT).at_least(-Self::LIMIT);
        let rounded = x.mul_add(LOG2_E, Self::ROUNDER);
        let (minus_k, low) = (Self::ROUNDER - rounded, Floats::term(&LN_2, 1));
        let exact = minus_k.mul_add(Floats::term(&LN_2, 0), x);
        match tail {
            Some(tail) => Self::reduced(rounded, exact + minus_k.mul_add(low, tail)),
            None => Self::reduced(rounded, minus_k.mul_add(low, exact)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reduced(rounded: Floats<R>, r: Floats<R>) -> Self {
        Self { rounded, excess: (r * r).mul_add(r.polynomial(&EXP), r) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn halved(self) -> Self {
        Self { rounded: self.rounded - 1.0, ..self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value(self) -> Floats<R> {
        self.scale(self.excess + 1.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn times(self, factor: Floats<R>) -> Floats<R> {
        self.scale(self.excess.mul_add(factor, factor))
    }

    /// `2ᵏ` may be no float, so it is applied in two halves.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scale(self, value: Floats<R>) -> Floats<R> {
        let (half, places) = (self.rounded.shift_right(1), Floats::<R>::FRACTION);
        value * half.shift_left(places) * self.rounded.sub_bits(half).shift_left(places)
    }
}

/// For an integer within the range of exponents.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn power_of_two<R: Register>(k: Floats<R>) -> Floats<R> {
    (k + (Floats::<R>::ROUNDER + Floats::<R>::BIAS)).shift_left(Floats::<R>::FRACTION)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn exp<R: Register>(x: Floats<R>) -> Floats<R> {
    Exponential::of(x, None).value()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn exp2<R: Register>(x: Floats<R>) -> Floats<R> {
    let (limit, rounder) = (Exponential::<R>::LIMIT * LOG2_E, Exponential::<R>::ROUNDER);
    let x = x.at_most(limit).at_least(-limit);
    let rounded = x + rounder;
    let fraction = x - (rounded - rounder);
    let r = fraction.mul_add(Floats::term(&LN_2, 0), fraction * Floats::term(&LN_2, 1));
    Exponential::reduced(rounded, r).value()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn exp_m1<R: Register>(x: Floats<R>) -> Floats<R> {
    // Between these ends half of `2ᵏ` is a float, and past them the result no longer changes.
    let Exponential { rounded, excess } =
        Exponential::of(x.at_least(-50.0).at_most(Floats::either(89.0, 710.0)), None);
    let k = rounded - Exponential::<R>::ROUNDER;
    let half = power_of_two(k - 1.0);
    // Halving a subnormal would lose its last bit.
    k.eq(0.0).select(excess, half.mul_add(excess, half - 0.5) * 2.0).abs().times_sign(x)
}
