//! Seeded operands for a function, and its worst error on them. The bench `maths` shares this.

use super::functions::Function;
use fastrand::Rng;
use guanaco::prelude::*;
use std::f64::consts::FRAC_PI_2;

pub struct Samples<T> {
    pub xs: Vec<T>,
    pub ys: Vec<T>,
}

fn between(rng: &mut Rng, (low, high): (f64, f64)) -> f64 {
    low + (high - low) * rng.f64()
}

/// The ends of the type, and small numbers at which some function is exact or changes its method.
pub fn special<T: Real>() -> Vec<T> {
    let (least, one) = (T::min_positive_value(), T::one());
    let ends =
        [least * T::epsilon(), least, T::max_value(), T::infinity(), one + T::epsilon(), one / T::epsilon()];
    let sizes = [0.0, 0.5, 1.0, 2.0, 3.0, 5.0, 1000.0].map(T::of).into_iter().chain(ends);
    sizes.flat_map(|size| [size, -size]).chain([T::nan()]).collect()
}

fn anywhere<T: Real>(rng: &mut Rng, usual: (f64, f64)) -> T {
    let (sign, overflow) = (if rng.bool() { 1.0 } else { -1.0 }, f64::of(T::max_value()).ln());
    let number = match rng.u8(..8) {
        0 if size_of::<T>() == 4 => f32::from_bits(rng.u32(..)).into(),
        0 => f64::from_bits(rng.u64(..)),
        1 => sign * between(rng, (-30.0, 45.0)).exp2(),
        2 => sign * (1.0 + between(rng, (-1.0, 1.0)) * between(rng, (-50.0, 0.0)).exp2()),
        3 => sign * between(rng, (0.0, 45.0)).exp2().round() * FRAC_PI_2,
        4 => sign * between(rng, (0.0, 1.7)) * [overflow, overflow.sqrt()][rng.usize(..2)],
        5 => sign * between(rng, (0.0, 2.0)),
        _ => between(rng, usual),
    };
    // Libraries differ on signalling NaNs.
    if number.is_nan() { T::nan() } else { T::of(number) }
}

impl<T: Real> Samples<T> {
    pub fn usual(function: &Function, count: usize, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let [xs, ys] =
            function.usual.map(|range| (0..count).map(|_| T::of(between(&mut rng, range))).collect());
        Self { xs, ys }
    }

    /// Each pair of special values, and `count` pairs from the whole domain.
    pub fn everywhere(function: &Function, count: usize, seed: u64) -> Self {
        let (mut rng, special, [first, second]) = (Rng::with_seed(seed), special::<T>(), function.usual);
        let random = (0..count).map(|_| {
            let x: T = anywhere(&mut rng, first);
            let y = match rng.u8(..8) {
                // A power that is anywhere in range, an integer, and a number of the same size.
                0 | 1 => T::of(
                    between(&mut rng, (-1.2, 1.1)) * f64::of(T::max_value()).ln() / f64::of(x).abs().ln(),
                ),
                2 => T::of(rng.i32(-40..40)),
                3 => x * T::of(between(&mut rng, (-3.0, 3.0))),
                _ => anywhere(&mut rng, second),
            };
            (x, y)
        });
        let (xs, ys) =
            special.iter().flat_map(|&x| special.iter().map(move |&y| (x, y))).chain(random).unzip();
        Self { xs, ys }
    }

    /// The most ulps by which a result misses, and the first sample at which it does.
    pub fn worst(&self, function: &Function, results: &[T]) -> (f64, usize) {
        let errors = results.iter().zip(self.xs.iter().zip(&self.ys)).map(|(&got, (&x, &y))| {
            ulps(got, T::of((function.reference)(f64::of(x), f64::of(y))), T::of(function.least_scale))
        });
        errors
            .enumerate()
            .fold((0.0, 0), |worst, (at, error)| if error > worst.0 { (error, at) } else { worst })
    }
}

/// A wrong sign, even of zero, or a wrong NaN is infinitely far.
fn ulps<T: Real>(got: T, exact: T, least_scale: T) -> f64 {
    if got.is_nan() || exact.is_nan() {
        if got.is_nan() && exact.is_nan() { 0.0 } else { f64::INFINITY }
    } else if least_scale > exact.abs() {
        f64::of(((got - exact) / (least_scale * T::epsilon())).abs().ceil())
    } else if got.is_sign_negative() != exact.is_sign_negative() {
        f64::INFINITY
    } else {
        let place =
            |x: T| if size_of::<T>() == 4 { f32::of(x).to_bits().into() } else { f64::of(x).to_bits() };
        place(got).abs_diff(place(exact)) as f64
    }
}
