//! Blocked LU with partial pivoting. For each panel of columns: factor it in one block, exchange the rows, solve for
//! the rows of U beside it, and update all that lies below and to the right, which is nearly all of the work.
//!
//! Each entry sees the same operations in the same order under any work division, so all devices agree.

use super::triangular::{self, Triangle};
use crate::prelude::*;
use crate::{DeviceKind, Result};

const PANEL: usize = 32;
/// The side of the square that one block updates.
const TILE: usize = 64;
const TILE_THREAD_ROWS: usize = 4;
const MOST_PANEL_THREADS: usize = 1024;

/// The first row and column of the panel in hand, its width, and how far apart the columns of its copy are. The
/// copy is column-major, so that neighbouring threads take neighbouring rows.
type Panel = (usize, usize, usize);

/// Copies the panel out of the matrix, or back.
#[kernel]
fn move_panel<A: Acc<Dim = U1>, T: Real, const OUT: bool>(
    acc: &A,
    panel: &mut [T],
    a: &mut [T],
    n: usize,
    (first, width, stride): Panel,
) {
    let row = acc.global_idx();
    if first + row < n {
        let start = (first + row) * n + first;
        if OUT {
            for col in 0..width {
                panel[col * stride + row] = a[start + col];
            }
        } else {
            for col in 0..width {
                a[start + col] = panel[col * stride + row];
            }
        }
    }
}

/// The first of the rows with the largest size, in the whole block, whose thread count is a power of two.
#[device]
fn largest_in_block<A: Acc, T: Real>(acc: &A, size: T, row: usize) -> usize {
    let mut sizes = acc.shared::<T, MOST_PANEL_THREADS>();
    let mut rows = acc.shared::<usize, MOST_PANEL_THREADS>();
    let thread = acc.thread_idx();
    sizes[thread] = size;
    rows[thread] = row;
    let mut step = acc.thread_count() / 2;
    while step > 0 {
        acc.sync_block();
        if thread < step {
            let (size, other_size) = (sizes[thread], sizes[thread + step]);
            let (row, other_row) = (rows[thread], rows[thread + step]);
            if other_size > size || other_size == size && other_row < row {
                sizes[thread] = other_size;
                rows[thread] = other_row;
            }
        }
        step /= 2;
    }
    acc.sync_block();
    rows[0]
}

/// Eliminates within the panel, in one block of at least `width` threads.
#[kernel]
fn factor_panel<A: Acc<Dim = U1>, T: Real>(
    acc: &A,
    panel: &mut [T],
    pivots: &mut [usize],
    (first, width, stride): Panel,
) {
    let mut pivot_row = acc.shared::<T, PANEL>();
    let (thread, threads, height) = (acc.thread_idx(), acc.thread_count(), pivots.len() - first);
    for col in 0..width {
        let (mut largest, mut chosen) = (T::zero(), col);
        for row in (col + thread..height).step_by(threads) {
            let size = panel[col * stride + row].abs();
            if size > largest {
                (largest, chosen) = (size, row);
            }
        }
        let chosen = largest_in_block(acc, largest, chosen);
        if thread < width {
            pivot_row[thread] = panel[thread * stride + chosen];
            panel.swap(thread * stride + chosen, thread * stride + col);
        }
        if thread == 0 {
            pivots[first + col] = first + chosen;
        }
        acc.sync_block();
        for row in (col + 1 + thread..height).step_by(threads) {
            let pivot = pivot_row[col];
            // Below a pivot of zero there are only zeros.
            let factor = panel[col * stride + row] / if pivot == T::zero() { T::one() } else { pivot };
            panel[col * stride + row] = factor;
            for later in col + 1..width {
                panel[later * stride + row] =
                    (-factor).mul_add(pivot_row[later], panel[later * stride + row]);
            }
        }
        acc.sync_block();
    }
}

/// With a thread for each column, makes the panel's row exchanges, and to its right solves for the rows of U.
#[kernel]
fn exchange_and_solve<A: Acc<Dim = U1>, T: Real>(
    acc: &A,
    a: &mut [T],
    panel: &[T],
    pivots: &[usize],
    (first, width, stride): Panel,
) {
    let (col, n) = (acc.global_idx(), pivots.len());
    if col >= n {
        return;
    }
    for row in first..first + width {
        a.swap(row * n + col, pivots[row] * n + col);
    }
    if col >= first + PANEL {
        let mut solved = [T::zero(); PANEL];
        for row in 0..PANEL {
            let mut entry = a[(first + row) * n + col];
            for above in 0..row {
                entry = (-panel[above * stride + row]).mul_add(solved[above], entry);
            }
            solved[row] = entry;
            a[(first + row) * n + col] = entry;
        }
    }
}

/// Subtracts the product of the panel and the rows of U beside it. A thread keeps `ROWS` sums in registers.
#[kernel]
fn update<A: Acc<Dim = U2>, T: Real, const ROWS: usize>(
    acc: &A,
    a: &mut [T],
    panel: &[T],
    n: usize,
    (first, _, stride): Panel,
) {
    let mut lower = acc.shared::<T, { PANEL * TILE }>();
    let mut upper = acc.shared::<T, { PANEL * TILE }>();
    let (thread, block) = (acc.idx::<Block, Threads>(), acc.idx::<Grid, Blocks>());
    let (y, x) = (thread[0], thread[1]);
    let (top, col) = (first + PANEL + block[0] * TILE, first + PANEL + block[1] * TILE + x);
    for k in y * (PANEL / TILE_THREAD_ROWS)..(y + 1) * (PANEL / TILE_THREAD_ROWS) {
        if top + x < n {
            lower[k * TILE + x] = panel[k * stride + top - first + x];
        }
        if col < n {
            upper[k * TILE + x] = a[(first + k) * n + col];
        }
    }
    acc.sync_block();
    for chunk in (y * ROWS..TILE).step_by(TILE_THREAD_ROWS * ROWS) {
        let mut sums = [T::zero(); ROWS];
        for k in 0..PANEL {
            let right = upper[k * TILE + x];
            for row in 0..ROWS {
                sums[row] = lower[k * TILE + chunk + row].mul_add(right, sums[row]);
            }
        }
        for row in 0..ROWS {
            if top + chunk + row < n && col < n {
                a[(top + chunk + row) * n + col] -= sums[row];
            }
        }
    }
}

/// `P · A = L · U`, with L, less its diagonal of ones, and U in one matrix.
pub struct Lu<'a, T, D: Device> {
    queue: &'a Queue<D>,
    factors: Buffer<T, D>,
    /// Row `i` was exchanged with row `pivots[i]`, in that order.
    pivots: Vec<usize>,
}

impl<'a, T: Real, D: Device> Lu<'a, T, D> {
    pub fn factor(
        queue: &'a Queue<D>,
        mut a: Buffer<T, D>,
        n: usize,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Self> {
        let is_gpu = queue.device().properties().kind == DeviceKind::Gpu;
        // Off a power of two, so that the panel's columns do not compete for the same cache sets.
        let stride = n.next_multiple_of(16) + 8;
        let (mut panel, mut pivots) = (queue.zeros(PANEL * stride)?, queue.zeros(n)?);
        let panel_threads =
            if is_gpu { n.next_power_of_two().clamp(PANEL, MOST_PANEL_THREADS) } else { 2 * PANEL };
        for first in (0..n).step_by(PANEL) {
            let place = (first, PANEL.min(n - first), stride);
            let by_rows = WorkDiv::covering([n - first], [128]);
            queue.launch(by_rows, move_panel::<_, T, true>(&mut panel, &mut a, n, place))?;
            queue.launch(
                WorkDiv::new([1], [panel_threads], [1]),
                factor_panel(&mut panel, &mut pivots, place),
            )?;
            queue
                .launch(WorkDiv::covering([n], [128]), exchange_and_solve(&mut a, &panel, &pivots, place))?;
            queue.launch(by_rows, move_panel::<_, T, false>(&mut panel, &mut a, n, place))?;

            let rest = n.saturating_sub(first + PANEL);
            let tiles = WorkDiv::new([rest.div_ceil(TILE); 2], [TILE_THREAD_ROWS, TILE], [1, 1]);
            if is_gpu {
                queue.launch(tiles, update::<_, T, 16>(&mut a, &panel, n, place))?;
            } else {
                queue.launch(tiles, update::<_, T, 2>(&mut a, &panel, n, place))?;
            }
            queue.wait()?;
            progress(1.0 - (rest as f64 / n as f64).powi(3));
        }
        Ok(Self { queue, factors: a, pivots: queue.download(&pivots)? })
    }

    pub fn order(&self) -> usize {
        self.pivots.len()
    }

    /// Solves `A · x = b`.
    pub fn solve(&self, b: &[T]) -> Result<Vec<T>> {
        let mut b = b.to_vec();
        self.pivots.iter().enumerate().for_each(|(row, &pivot)| b.swap(row, pivot));
        triangular::solve(self.queue, &self.factors, &b, [Triangle::L, Triangle::U])
    }

    /// Solves `Aᵀ · x = b`.
    pub fn solve_transposed(&self, b: &[T]) -> Result<Vec<T>> {
        let mut x =
            triangular::solve(self.queue, &self.factors, b, [Triangle::UTransposed, Triangle::LTransposed])?;
        self.pivots.iter().enumerate().rev().for_each(|(row, &pivot)| x.swap(row, pivot));
        Ok(x)
    }
}
