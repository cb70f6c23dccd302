//! How well a solution satisfies its system. This runs on the host, in `f64`, apart from the kernels that it checks.

use super::scaling::{Wide, exponent, times_two_to};
use crate::{Number, Real};

/// `‖a·x − b‖∞ / (‖a‖∞ ‖x‖∞ + ‖b‖∞)`: by what fraction the system must change for `x` to solve it exactly. A good
/// solution has about the epsilon of its precision.
///
/// # Panics
/// Unless `a` is row-major with `b.len()` rows and `x.len()` columns.
pub fn backward_error<T: Real>(a: &[T], x: &[T], b: &[T]) -> f64 {
    assert_eq!(a.len(), b.len() * x.len(), "the matrix must have a row for each b and a column for each x");
    if [a, x, b].iter().any(|numbers| numbers.iter().any(|number| !number.is_finite())) {
        return f64::NAN;
    }
    Residual::of(a, x, b).normwise
}

pub struct Residual {
    /// `b − a·x`.
    pub rows: Vec<Wide>,
    /// The largest backward error of one equation taken alone, which no other equation's scale can hide.
    pub worst_row: f64,
    normwise: f64,
}

fn largest<T: Real>(numbers: &[T]) -> f64 {
    f64::of(
        numbers
            .iter()
            .fold(T::zero(), |largest, number| if number.abs() > largest { number.abs() } else { largest }),
    )
}

/// A power of two, as its exponent, that brings `size` near 1 and whose reciprocal is finite.
fn shift_for(size: f64) -> i32 {
    exponent(size).clamp(-1000, 1000)
}

impl Residual {
    pub fn of_zero<T: Real>(b: &[T]) -> Self {
        Self {
            rows: b.iter().map(|&b| Wide { value: f64::of(b), shift: 0 }).collect(),
            worst_row: 1.0,
            normwise: 1.0,
        }
    }

    /// Each row and `x` are scaled by a power of two first, so that no product overflows.
    pub fn of<T: Real>(a: &[T], x: &[T], b: &[T]) -> Self {
        let x_shift = shift_for(largest(x));
        let x: Vec<f64> = x.iter().map(|&x| times_two_to(f64::of(x), -x_shift)).collect();
        let x_size = largest(&x);
        let (mut rows, mut reaches, mut worst_row) = (Vec::new(), Vec::new(), 0.0f64);
        for (at, &b) in b.iter().enumerate() {
            let row = &a[at * x.len()..][..x.len()];
            let row_shift = shift_for(largest(row));
            let (scale, mut product, mut row_sum) = (times_two_to(1.0, -row_shift), 0.0, 0.0);
            for (&entry, x) in row.iter().zip(&x) {
                product += f64::of(entry) * scale * x;
                row_sum += f64::of(entry).abs() * scale;
            }
            let reach = Wide { value: row_sum * x_size, shift: row_shift + x_shift };
            let b = Wide { value: f64::of(b), shift: 0 };
            let shift = Wide::common_shift([reach, b]);
            let residual = b.at(shift) - Wide { value: product, ..reach }.at(shift);
            // An equation that is all zeros gives NaN, which `max` passes over.
            worst_row = worst_row.max(residual.abs() / (reach.at(shift) + b.at(shift).abs()));
            rows.push(Wide { value: residual, shift });
            reaches.push(reach);
        }
        let b = Wide { value: largest(b), shift: 0 };
        let shift = Wide::common_shift(reaches.iter().copied().chain([b]));
        let norm =
            |numbers: &[Wide]| numbers.iter().fold(0.0f64, |norm, number| norm.max(number.at(shift).abs()));
        let normwise = (norm(&rows) / (norm(&reaches) + b.at(shift))).max(0.0);
        Self { rows, worst_row, normwise }
    }
}
