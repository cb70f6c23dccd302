//! Scales rows and columns by powers of two, which is exact, so that pivoting and the test for singularity see
//! the matrix and not the units that it was written in.

use crate::prelude::*;
use crate::{Number, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// Brings the largest entry of each row near 1.
    Rows,
    Columns,
    /// Brings the geometric mean of each row's largest and smallest entry near 1, then each column's.
    Balance,
}

/// Scalings to try until one shows that the matrix is not singular. Nearly every matrix needs just the first. The
/// second is for columns of very different sizes, and the third for rows and columns both.
pub const RECIPES: [&[Step]; 3] = {
    use Step::{Balance, Columns, Rows};
    [&[Rows, Columns], &[Columns, Rows, Columns], &[Balance, Rows, Columns]]
};

const BALANCING_ROUNDS: usize = 16;
const LINES_A_BLOCK: usize = 64;

/// For each row or column: its largest entry, its smallest that is not zero, and its sum, all by magnitude.
#[kernel]
fn measure<A: Acc<Dim = U1>, T: Real>(
    acc: &A,
    sizes: &mut [T],
    a: &[T],
    n: usize,
    (between, along): (usize, usize),
) {
    let line = acc.global_idx();
    if line < n {
        let (mut largest, mut smallest, mut sum) = (T::zero(), T::max_value(), T::zero());
        for at in 0..n {
            let size = a[line * between + at * along].abs();
            largest = largest.max(size);
            smallest = smallest.min(if size > T::zero() { size } else { smallest });
            sum += size;
        }
        sizes[line] = largest;
        sizes[n + line] = smallest;
        sizes[2 * n + line] = sum;
    }
}

/// Divides, since a tiny scale has no finite reciprocal.
#[kernel]
fn divide<A: Acc<Dim = U2>, T: Real>(acc: &A, a: &mut [T], scales: &[T], by_rows: bool) {
    let (at, n) = (acc.idx::<Grid, Threads>(), scales.len());
    if at[1] < n {
        a[at[0] * n + at[1]] /= if by_rows { scales[at[0]] } else { scales[at[1]] };
    }
}

/// Entry `(i, j)` has been divided by two to the power `rows[i] + columns[j]`.
pub struct Scaling {
    rows: Vec<i32>,
    columns: Vec<i32>,
    /// The scaled matrix's largest column sum.
    pub norm: f64,
}

impl Scaling {
    /// Each recipe ends with the columns, which gives the norm.
    pub fn apply<T: Real, D: Device>(
        queue: &Queue<D>,
        a: &mut Buffer<T, D>,
        n: usize,
        recipe: &[Step],
    ) -> Result<Self> {
        let mut scaling = Self { rows: vec![0; n], columns: vec![0; n], norm: 0.0 };
        for &step in recipe {
            match step {
                Step::Balance => (0..2 * BALANCING_ROUNDS)
                    .try_for_each(|pass| scaling.pass(queue, a, pass % 2 == 0, true))?,
                _ => scaling.pass(queue, a, step == Step::Rows, false)?,
            }
        }
        Ok(scaling)
    }

    fn pass<T: Real, D: Device>(
        &mut self,
        queue: &Queue<D>,
        a: &mut Buffer<T, D>,
        by_rows: bool,
        balance: bool,
    ) -> Result<()> {
        let n = self.rows.len();
        let (shifts, strides) = if by_rows { (&mut self.rows, (n, 1)) } else { (&mut self.columns, (1, n)) };
        let mut sizes = queue.zeros(3 * n)?;
        queue.launch(WorkDiv::covering([n], [LINES_A_BLOCK]), measure(&mut sizes, a, n, strides))?;
        let sizes = queue.download(&sizes)?;
        let (mut scales, mut norm) = (Vec::with_capacity(n), 0.0f64);
        for (line, total) in shifts.iter_mut().enumerate() {
            let [largest, smallest, sum] = [0, n, 2 * n].map(|first| f64::of(sizes[first + line]));
            let mut shift = exponent(largest);
            if balance && largest > 0.0 {
                // Not so far down that the largest entry overflows.
                shift = shift.midpoint(exponent(smallest)).max(shift - exponent(f64::of(T::max_value())));
            }
            *total += shift;
            scales.push(T::of(times_two_to(1.0, shift)));
            norm = norm.max(times_two_to(sum, -shift));
        }
        self.norm = norm;
        queue.launch(WorkDiv::covering([n, n], [1, 256]), divide(a, &queue.upload(&scales)?, by_rows))
    }

    /// Solves the original system for `b`, given a way to solve the scaled one.
    pub fn solve<T: Real>(
        &self,
        b: &[Wide],
        solve_scaled: impl FnOnce(&[T]) -> Result<Vec<T>>,
    ) -> Result<Vec<f64>> {
        let scaled = b.iter().zip(&self.rows).map(|(b, row)| Wide { shift: b.shift - row, ..*b });
        let shift = Wide::common_shift(scaled.clone());
        let solved = solve_scaled(&scaled.map(|b| T::of(b.at(shift))).collect::<Vec<_>>())?;
        Ok(solved
            .into_iter()
            .zip(&self.columns)
            .map(|(x, column)| times_two_to(f64::of(x), shift - column))
            .collect())
    }
}

/// `value` times two to the power `shift`, which may be far outside the range of a float.
#[derive(Clone, Copy)]
pub struct Wide {
    pub value: f64,
    pub shift: i32,
}

impl Wide {
    /// A shift at which the largest of these is near 1.
    pub fn common_shift(numbers: impl IntoIterator<Item = Self>) -> i32 {
        numbers
            .into_iter()
            .filter(|number| number.value != 0.0)
            .map(|number| exponent(number.value) + number.shift)
            .max()
            .unwrap_or(0)
    }

    /// The value that this number has with another shift.
    pub fn at(self, shift: i32) -> f64 {
        times_two_to(self.value, self.shift - shift)
    }
}

/// The whole part of the binary logarithm of a finite number's magnitude; 0 for zero.
pub fn exponent(number: f64) -> i32 {
    if number == 0.0 { 0 } else { libm::ilogb(number) }
}

pub fn times_two_to(number: f64, power: i32) -> f64 {
    libm::scalbn(number, power)
}
