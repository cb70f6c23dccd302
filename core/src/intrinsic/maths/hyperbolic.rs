//! The hyperbolic functions and their inverses, in forms that do not cancel near zero or overflow early.

use super::coefficients::{SINH, TANH};
use super::exponential::{Exponential, exp};
use super::logarithm::scaled_ln_1p;
use super::{Floats, Register};

/// From here on, 1 is nothing beside a square.
const HUGE: f64 = 1e9;

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn sinh<R: Register>(x: Floats<R>) -> Floats<R> {
    let size = x.abs();
    let half = Exponential::of(size, None).halved().value();
    size.lt(1.0).select(size.odd_series(&SINH), half - 0.25 / half).times_sign(x)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn cosh<R: Register>(x: Floats<R>) -> Floats<R> {
    let half = Exponential::of(x.abs(), None).halved().value();
    half + 0.25 / half
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tanh<R: Register>(x: Floats<R>) -> Floats<R> {
    let size = x.abs();
    size.lt(0.625).select(size.odd_series(&TANH), 1.0 - 2.0 / (exp(size + size) + 1.0)).times_sign(x)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn asinh<R: Register>(x: Floats<R>) -> Floats<R> {
    let size = x.abs();
    let is_huge = size.gt(HUGE);
    let excess = size.mul_add(size / (size.mul_add(size, 1.0).sqrt() + 1.0), size);
    scaled_ln_1p(is_huge.select(size - 1.0, excess), is_huge.select(1.0, 0.0)).times_sign(x)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn acosh<R: Register>(x: Floats<R>) -> Floats<R> {
    let (above, is_huge) = (x - 1.0, x.gt(HUGE));
    let excess = x.lt(1.0).select(f64::NAN, above + above.mul_add(above, above + above).sqrt());
    scaled_ln_1p(is_huge.select(above, excess), is_huge.select(1.0, 0.0))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn atanh<R: Register>(x: Floats<R>) -> Floats<R> {
    let size = x.abs();
    let twice = size + size;
    // Below a half, `1 - size` is rounded, so it divides only the smaller term.
    let is_small = size.lt(0.5);
    let quotient = is_small.select(twice * size, twice) / (1.0 - size);
    (scaled_ln_1p(is_small.select(twice + quotient, quotient), Floats::of(-0.0)) * 0.5).times_sign(x)
}
