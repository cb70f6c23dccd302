//! `xʸ = exp(y ln(x))`. The exponential magnifies the logarithm's error, so that is found to two floats' length.

use super::coefficients::{LN_2, LONG_LN, TWO_THIRDS};
use super::exponential::Exponential;
use super::logarithm::split;
use super::{Floats, Register};

/// A sum and what rounding took from it. `large` is zero, or no smaller than `small`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn long_sum<R: Register>(large: Floats<R>, small: Floats<R>) -> (Floats<R>, Floats<R>) {
    let sum = large + small;
    (sum, large - sum + small)
}

/// A product and what rounding took from it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn long_product<R: Register>(a: Floats<R>, b: Floats<R>) -> (Floats<R>, Floats<R>) {
    let product = a * b;
    (product, a.mul_add(b, -product))
}

/// `ln(2ᵉ (1 + f))`, as `e ln(2) + 2s + ⅔ s³ + s⁵ p(s²)`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn long_ln<R: Register>(e: Floats<R>, f: Floats<R>) -> (Floats<R>, Floats<R>) {
    let inverse = 1.0 / (f + 2.0);
    let s = f * inverse;
    let s_low = (-s).mul_add(f, s.mul_add(-2.0, f)) * inverse;
    let (square, square_low) = long_product(s, s);
    let (cube, cube_low) = long_product(square, s);
    let two_thirds = Floats::term(&TWO_THIRDS, 0);
    let (third_term, third_low) = long_product(cube, two_thirds);
    let rest = cube * square.mul_add(square.polynomial(&LONG_LN), Floats::term(&TWO_THIRDS, 1));
    let rest = square_low.mul_add(s, cube_low).mul_add(two_thirds, third_low) + rest;
    // The slope of `2 atanh(s)` is `2 / (1 - s²)`.
    let rest = (s_low + s_low).mul_add(square.mul_add(square, square) + 1.0, rest);

    let (whole, whole_low) = long_product(e, Floats::term(&LN_2, 0));
    let (series, series_low) = long_sum(s + s, third_term);
    let (high, low) = long_sum(whole, series);
    long_sum(high, e.mul_add(Floats::term(&LN_2, 1), whole_low) + low + series_low + rest)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn powf<R: Register>(x: Floats<R>, y: Floats<R>) -> Floats<R> {
    let size = x.abs();
    let (e, f) = split(size);
    let (ln, ln_low) = long_ln(e, f);
    let (exponent, low) = long_product(y, e.abs().lt(f64::INFINITY).select(ln, e));
    let low = exponent.abs().lt(Exponential::<R>::LIMIT).select(y.mul_add(ln_low, low), 0.0);
    let power = Exponential::of(exponent, Some(low)).value();
    if (x.gt(0.0) & exponent.eq(exponent)).all() {
        return power;
    }
    let (is_whole, half) = (y.floor().eq(y), y * 0.5);
    let power = (y.eq(0.0) | size.eq(1.0)).select(1.0, power);
    let signed = (is_whole & !half.floor().eq(half)).select(power.times_sign(x), power);
    (x.lt(0.0) & x.gt(f64::NEG_INFINITY) & !is_whole).select(f64::NAN, signed)
}
