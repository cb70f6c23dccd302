//! The inverse trigonometric functions. Each is some right angles, plus an odd series of a small number.

use super::coefficients::{ASIN, ATAN, HALF_PI};
use super::floats::Which;
use super::{Floats, Register};

/// `right_angles * π/2 + lead + lead * square * series`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn angle<R: Register>(
    right_angles: Floats<R>,
    lead: Floats<R>,
    square: Floats<R>,
    series: Floats<R>,
) -> Floats<R> {
    let small = (lead * square).mul_add(series, right_angles * Floats::term(&HALF_PI, 1));
    right_angles.mul_add(Floats::term(&HALF_PI, 0), lead) + small
}

/// Where `|x|` is small; and there `|x|` and its square, elsewhere `2s` and `s²` for `acos|x| = 2 asin(s)`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn folded<R: Register>(x: Floats<R>) -> (Which<R>, Floats<R>, Floats<R>) {
    let size = x.abs();
    let is_small = size.le(0.5);
    let square = is_small.select(size * size, size.mul_add(-0.5, 0.5));
    (is_small, is_small.select(size, square.sqrt() * 2.0), square)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn asin<R: Register>(x: Floats<R>) -> Floats<R> {
    let (is_small, lead, square) = folded(x);
    angle(is_small.select(0.0, 1.0), is_small.select(lead, -lead), square, square.polynomial(&ASIN))
        .times_sign(x)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn acos<R: Register>(x: Floats<R>) -> Floats<R> {
    let (is_small, lead, square) = folded(x);
    let right_angles = is_small.select(1.0, x.lt(0.0).select(2.0, 0.0));
    angle(right_angles, is_small.select(-lead, lead).times_sign(x), square, square.polynomial(&ASIN))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn atan<R: Register>(x: Floats<R>) -> Floats<R> {
    let size = x.abs();
    let is_steep = size.gt(1.0);
    let slope = is_steep.select(-1.0 / size, size);
    let square = slope * slope;
    angle(is_steep.select(1.0, 0.0), slope, square, square.polynomial(&ATAN)).times_sign(x)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn atan2<R: Register>(y: Floats<R>, x: Floats<R>) -> Floats<R> {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise.gt(run);
    let slope = is_steep.select(-run, rise) / is_steep.select(rise, run);
    // Two zeros, or two infinities, have no quotient.
    let slope = rise.eq(run).select(run.eq(0.0).select(0.0, 1.0), slope).times_sign(x);
    let (right_angles, square) = (is_steep.select(1.0, x.is_sign_negative().select(2.0, 0.0)), slope * slope);
    angle(right_angles, slope, square, square.polynomial(&ATAN)).times_sign(y)
}
