//! Sine, cosine and tangent: `|x| = k π/2 + r`.

use super::coefficients::{COS, HALF_PI, SIN};
use super::floats::Which;
use super::{Floats, Register};
use std::f64::consts::FRAC_2_PI;

struct Reduced<R: Register> {
    /// `k`, in the low bits.
    rounded: Floats<R>,
    sin: Floats<R>,
    cos: Floats<R>,
    /// Where three parts of `π/2` are enough. The platform's library has the many more that other lanes need.
    is_accurate: Which<R>,
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn reduced<R: Register>(x: Floats<R>) -> Reduced<R> {
    let (x, rounder) = (x.abs(), Floats::<R>::ROUNDER);
    let rounded = x.mul_add(FRAC_2_PI, rounder);
    let minus_k = rounder - rounded;
    let exact = minus_k.mul_add(Floats::term(&HALF_PI, 0), x);
    let r = minus_k.mul_add(Floats::term(&HALF_PI, 1), exact);
    let tail = minus_k * Floats::term(&HALF_PI, 2);
    let square = r * minus_k.mul_add(Floats::term(&HALF_PI, 2) * 2.0, r);
    let sin = r + (square * (r + tail)).mul_add(square.polynomial(&SIN), tail);
    let cos = square.mul_add(square.polynomial(&COS), 1.0);
    Reduced { rounded, sin, cos, is_accurate: !x.gt(Floats::either(1e5, 1e12)) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn is_odd<R: Register>(rounded: Floats<R>) -> Which<R> {
    Floats::of(1.0).xor(rounded.bit_as_sign(0)).lt(0.0)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn sin<R: Register>(x: Floats<R>) -> Floats<R> {
    let Reduced { rounded, sin, cos, is_accurate } = reduced(x);
    let result = is_odd(rounded).select(cos, sin).times_sign(rounded.bit_as_sign(1).xor(x));
    result.or_else(is_accurate, [x, x], |x, _| x.sin())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn cos<R: Register>(x: Floats<R>) -> Floats<R> {
    let Reduced { rounded, sin, cos, is_accurate } = reduced(x);
    let result = is_odd(rounded).select(sin, cos).times_sign((rounded + 1.0).bit_as_sign(1));
    result.or_else(is_accurate, [x, x], |x, _| x.cos())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tan<R: Register>(x: Floats<R>) -> Floats<R> {
    let Reduced { rounded, sin, cos, is_accurate } = reduced(x);
    let is_odd = is_odd(rounded);
    let result = (is_odd.select(-cos, sin) / is_odd.select(sin, cos)).times_sign(x);
    result.or_else(is_accurate, [x, x], |x, _| x.tan())
}
