//! Roots and remainders.

use super::coefficients::INVERSE_CBRT;
use super::exponential::power_of_two;
use super::logarithm::split;
use super::power::long_product;
use super::{Floats, Register};

const THIRD: f64 = 1.0 / 3.0;

/// Newton's method, on `x / 8ᵏ` near 1.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn cbrt<R: Register>(x: Floats<R>) -> Floats<R> {
    const CBRT_2: f64 = 1.259_921_049_894_873_2;
    let (e, f) = split(x.abs());
    let k = e.mul_add(THIRD, Floats::<R>::ROUNDER) - Floats::<R>::ROUNDER;
    let spare = k.mul_add(-3.0, e);
    let cube = (f + 1.0) * power_of_two(spare);
    let mut inverse =
        f.polynomial(&INVERSE_CBRT) * spare.lt(0.0).select(CBRT_2, spare.gt(0.0).select(1.0 / CBRT_2, 1.0));
    if R::IS_DOUBLE {
        inverse = (cube * inverse).mul_add(-(inverse * inverse), 1.0).mul_add(inverse * THIRD, inverse);
    }
    let slope = inverse * inverse;
    let root = cube * slope;
    let (square, square_low) = long_product(root, root);
    let residual = square_low.mul_add(-root, square.mul_add(-root, cube));
    let root = residual.mul_add(slope * THIRD, root) * power_of_two(k);
    e.abs().lt(f64::INFINITY).select(root.times_sign(x), x)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn hypot<R: Register>(x: Floats<R>, y: Floats<R>) -> Floats<R> {
    let (x, y) = (x.abs(), y.abs());
    let (long, short) = (x.gt(y).select(x, y), x.gt(y).select(y, x));
    // Scaling keeps the larger square a normal float.
    let (up, down) = (power_of_two(Floats::either(90.0, 600.0)), power_of_two(Floats::either(-90.0, -600.0)));
    let (is_large, is_small) = (long.gt(Floats::either(1e15, 1e150)), long.lt(Floats::either(1e-15, 1e-150)));
    let scale = is_large.select(down, is_small.select(up, 1.0));
    let (long, short) = (long * scale, short * scale);
    let length = long.mul_add(long, short * short).sqrt() * is_large.select(up, is_small.select(down, 1.0));
    (x.eq(f64::INFINITY) | y.eq(f64::INFINITY)).select(f64::INFINITY, length)
}

/// `x % y`, which is exact.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn fmod<R: Register>(x: Floats<R>, y: Floats<R>) -> Floats<R> {
    let (size, step) = (x.abs(), y.abs());
    let quotient = size / step;
    // The quotient may have been rounded up to an integer.
    let left = (-quotient.floor()).mul_add(step, size);
    let is_exact = quotient.lt(Floats::<R>::WHOLE) & step.lt(f64::INFINITY);
    left.lt(0.0)
        .select(left + step, left)
        .or_else(is_exact, [size, step], |size, step| size % step)
        .times_sign(x)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn remainder<R: Register>(x: Floats<R>, y: Floats<R>) -> Floats<R> {
    let (size, step, whole) = (x.abs(), y.abs(), Floats::<R>::WHOLE);
    let quotient = size / step;
    let left = (whole - (quotient + whole)).mul_add(step, size);
    // It is exact if the rounded quotient was the nearest integer.
    let is_exact = quotient.lt(whole / 2.0) & (left + left).abs().le(step) & step.lt(f64::INFINITY);
    left.or_else(is_exact, [size, step], long_remainder).times_sign(x)
}

/// For operands that are not negative.
fn long_remainder(size: f64, step: f64) -> f64 {
    // Taking an even number of steps leaves a tie as it was.
    let left = size % (step + step);
    if left + left <= step {
        left
    } else if 2.0 * (left - step) < step {
        left - step
    } else {
        left - step - step
    }
}
