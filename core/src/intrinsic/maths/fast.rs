//! What `fast_math` gives an `f32`: shorter series, no compensation for rounding, and no slow lanes.

use super::coefficients::{FAST_EXP2, FAST_LOG2, FAST_SIN};
use super::exponential::power_of_two;
use super::logarithm::split;
use super::{Floats, Register};
use std::f64::consts::{FRAC_1_PI, LN_2, LOG2_E, LOG10_2, PI};

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn exp2<R: Register>(x: Floats<R>) -> Floats<R> {
    // At these ends, the power of two is zero or infinite.
    let x = x.at_most(128.0).at_least(-127.0);
    let k = x.floor();
    let r = x - k;
    r.mul_add(r.polynomial(&FAST_EXP2), 1.0) * power_of_two(k)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn exp<R: Register>(x: Floats<R>) -> Floats<R> {
    exp2(x * LOG2_E)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn log2<R: Register>(x: Floats<R>) -> Floats<R> {
    let (e, f) = split(x);
    f.mul_add(f.polynomial(&FAST_LOG2), e)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn ln<R: Register>(x: Floats<R>) -> Floats<R> {
    log2(x) * LN_2
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn log10<R: Register>(x: Floats<R>) -> Floats<R> {
    log2(x) * LOG10_2
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn powf<R: Register>(x: Floats<R>, y: Floats<R>) -> Floats<R> {
    exp2(y * log2(x))
}

/// `sin(x - k π)`. Far from zero that is inexact, so it is held to where the series is a sine.
#[cfg_attr(not(debug_assertions), inline(always))]
fn sin_less<R: Register>(x: Floats<R>, k: Floats<R>) -> Floats<R> {
    const HIGH: f64 = PI as f32 as f64;
    k.mul_add(HIGH - PI, k.mul_add(-HIGH, x)).at_most(1.6).at_least(-1.6).odd_series(&FAST_SIN)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn sin<R: Register>(x: Floats<R>) -> Floats<R> {
    let rounded = x.mul_add(FRAC_1_PI, Floats::<R>::ROUNDER);
    sin_less(x, rounded - Floats::<R>::ROUNDER).xor(rounded.bit_as_sign(0))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn cos<R: Register>(x: Floats<R>) -> Floats<R> {
    let rounded = x.mul_add(FRAC_1_PI, 0.5) + Floats::<R>::ROUNDER;
    sin_less(x, rounded - Floats::<R>::ROUNDER - 0.5).xor(rounded.bit_as_sign(0))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tan<R: Register>(x: Floats<R>) -> Floats<R> {
    sin(x) / cos(x)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tanh<R: Register>(x: Floats<R>) -> Floats<R> {
    1.0 - 2.0 / (exp2(x * (2.0 * LOG2_E)) + 1.0)
}
