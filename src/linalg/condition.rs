//! Estimates the condition number from the factors. Small pivots are no test: a matrix can be singular to working
//! precision with every pivot 1.

use super::factor::Lu;
use crate::{Device, Number, Real, Result};

const MOST_STEPS: usize = 4;

/// `1 / (‖A‖₁ ‖A⁻¹‖₁)`, given `‖A‖₁`; zero if the inverse is not finite. It errs on the high side, seldom by much.
///
/// This is Hager's method, which climbs towards the unit vector that `A⁻¹` stretches most, with Higham's extra
/// probe for the matrices on which the climb stalls.
pub fn reciprocal<T: Real, D: Device>(lu: &Lu<'_, T, D>, norm: f64) -> Result<f64> {
    let n = lu.order();
    let length = |vector: &[T]| {
        let length: f64 = vector.iter().map(|&entry| f64::of(entry).abs()).sum();
        if length.is_nan() { f64::INFINITY } else { length }
    };
    let mut image = lu.solve(&vec![T::of(1.0 / n as f64); n])?;
    let (mut stretch, mut last_steepest) = (length(&image), None);
    for _ in 0..MOST_STEPS {
        let signs: Vec<T> =
            image.iter().map(|&entry| if entry < T::zero() { -T::one() } else { T::one() }).collect();
        let slopes = lu.solve_transposed(&signs)?;
        let steepest = (0..n).max_by(|&a, &b| f64::of(slopes[a].abs()).total_cmp(&f64::of(slopes[b].abs())));
        if stretch.is_infinite() || steepest == std::mem::replace(&mut last_steepest, steepest) {
            break;
        }
        image = lu.solve(&(0..n).map(|at| T::of(Some(at) == steepest)).collect::<Vec<_>>())?;
        let next = length(&image);
        if next <= stretch {
            break;
        }
        stretch = next;
    }
    let probe: Vec<T> =
        (0..n).map(|at| T::of((1.0 + at as f64 / n as f64) * if at % 2 == 0 { 1.0 } else { -1.0 })).collect();
    stretch = stretch.max(length(&lu.solve(&probe)?) / length(&probe));
    Ok(if stretch.is_finite() { 1.0 / (norm * stretch) } else { 0.0 })
}
