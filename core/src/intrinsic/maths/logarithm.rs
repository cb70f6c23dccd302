//! Logarithms: `x = 2ᵉ (1 + f)`, and `ln(1 + f) = 2 atanh(s)` where `s = f / (2 + f)`.

use super::coefficients::{LN, LN_2, LOG2_E, LOG10_2, LOG10_E};
use super::floats::Terms;
use super::{Floats, Register};
use std::f64::consts::FRAC_1_SQRT_2;

/// `e` and `f`, with `1 + f` between `√½` and `√2`. Where the logarithm is not finite, `e` is that logarithm.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn split<R: Register>(x: Floats<R>) -> (Floats<R>, Floats<R>) {
    let (is_large, is_finite) = (x.ge(Floats::<R>::LEAST_NORMAL), x.lt(f64::INFINITY));
    if (is_large & is_finite).all() {
        return split_normal(x);
    }
    let (e, f) = split_normal(is_large.select(x, x * Floats::<R>::WHOLE));
    let e = is_large.select(e, e - f64::from(Floats::<R>::FRACTION));
    (x.gt(0.0).select(is_finite.select(e, x), x.eq(0.0).select(f64::NEG_INFINITY, f64::NAN)), f)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn split_normal<R: Register>(x: Floats<R>) -> (Floats<R>, Floats<R>) {
    let (places, whole) = (Floats::<R>::FRACTION, Floats::<R>::WHOLE);
    // This carries into the exponent from `√2` on.
    let carried = x.add_bits(Floats::of(1.0).sub_bits(FRAC_1_SQRT_2));
    let e = carried.shift_right(places).add_bits(whole) - (whole + Floats::<R>::BIAS);
    (e, carried.low_bits(places).add_bits(FRAC_1_SQRT_2) - 1.0)
}

/// `ln(1 + f) - f`, by `2s = f - s f`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn tail<R: Register>(f: Floats<R>) -> Floats<R> {
    let s = f / (f + 2.0);
    let square = s * s;
    s * square.mul_add(square.polynomial(&LN), -f)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn natural<R: Register>(e: Floats<R>, f: Floats<R>, tail: Floats<R>) -> Floats<R> {
    e.mul_add(Floats::term(&LN_2, 0), f + e.mul_add(Floats::term(&LN_2, 1), tail))
}

/// `factor * ln(1 + f)`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn scaled<R: Register>(f: Floats<R>, factor: &Terms) -> Floats<R> {
    let high = Floats::term(factor, 0);
    f.mul_add(high, tail(f).mul_add(high, f * Floats::term(factor, 1)))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn ln<R: Register>(x: Floats<R>) -> Floats<R> {
    let (e, f) = split(x);
    natural(e, f, tail(f))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn log2<R: Register>(x: Floats<R>) -> Floats<R> {
    let (e, f) = split(x);
    e + scaled(f, &LOG2_E)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn log10<R: Register>(x: Floats<R>) -> Floats<R> {
    let (e, f) = split(x);
    e.mul_add(Floats::term(&LOG10_2, 0), e.mul_add(Floats::term(&LOG10_2, 1), scaled(f, &LOG10_E)))
}

/// `ln(2ᵏ (1 + x))`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn scaled_ln_1p<R: Register>(x: Floats<R>, k: Floats<R>) -> Floats<R> {
    let sum = x + 1.0;
    let (e, f) = split(sum);
    // What rounding the sum took from its logarithm.
    let lost = e.abs().lt(f64::INFINITY).select((x - (sum - 1.0)) / sum, 0.0);
    natural(e + k, f, tail(f) + lost)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn ln_1p<R: Register>(x: Floats<R>) -> Floats<R> {
    scaled_ln_1p(x, Floats::of(-0.0)).abs().times_sign(x)
}
