//! `erf` and `erfc`: a series near zero, and beyond it a smooth multiple of `exp(-x²)`.

use super::coefficients::{ERF, ERFC};
use super::exponential::Exponential;
use super::power::long_product;
use super::{Floats, Register};

#[cfg_attr(not(debug_assertions), inline(always))]
fn near_zero<R: Register>(x: Floats<R>) -> Floats<R> {
    x.mul_add((x * x).polynomial(&ERF), x)
}

/// `erfc`, from a half on.
#[cfg_attr(not(debug_assertions), inline(always))]
fn tail<R: Register>(x: Floats<R>) -> Floats<R> {
    let (square, square_low) = long_product(x, x);
    let factor = ((x - 3.0) / (x + 3.0)).polynomial(&ERFC) / (x + 0.5);
    Exponential::of(-square, Some(-square_low)).times(factor)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn erf<R: Register>(x: Floats<R>) -> Floats<R> {
    let size = x.abs();
    let (is_small, series) = (size.lt(1.0), near_zero(size));
    if is_small.all() { series } else { is_small.select(series, 1.0 - tail(size.at_most(6.0))) }.times_sign(x)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn erfc<R: Register>(x: Floats<R>) -> Floats<R> {
    let size = x.abs();
    let tail = tail(size.at_most(28.0));
    size.lt(0.5).select(1.0 - near_zero(x), x.lt(0.0).select(2.0 - tail, tail))
}
