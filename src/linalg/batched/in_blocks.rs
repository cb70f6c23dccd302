//! On a GPU, a larger system in a block, with a row in each thread's registers. The rows of U go to shared memory.
//!
//! Each step moves a row's entries one place down, so that the pivot's column is always the first.

use super::{Batch, LARGEST_ORDER, SIZE_BITS, Spread, Status, bid, reported};
use crate::Result;
use crate::linalg::Entry;
use crate::linalg::pivot::quotient;
use crate::prelude::*;
use guanaco_macros::device_for_gpus;

/// Entries are dealt with so many at a time, and those past the end of the row skipped.
const RUN: usize = 8;

/// Where a row of U starts. Each has whole runs, from its diagonal on.
#[device_for_gpus]
fn row_start(row: usize) -> usize {
    let (runs, rest) = (row / RUN, row % RUN);
    RUN * (runs * LARGEST_ORDER - RUN * (runs * runs.saturating_sub(1) / 2))
        + rest * (LARGEST_ORDER - runs * RUN)
}

#[kernel(for_gpus)]
fn solve_systems<A: Acc<Dim = U1>, T: Entry>(
    acc: &A,
    x: &mut [T],
    statuses: &mut [Status],
    a: &[T],
    b: &[T],
    n: usize,
) {
    let mut bids = acc.shared::<u32, 2>();
    let mut upper = acc.shared::<T, { LARGEST_ORDER * (LARGEST_ORDER + RUN) / 2 }>();
    let mut unknowns = acc.shared::<T, LARGEST_ORDER>();
    let (n, row, system) = (n.min(LARGEST_ORDER), acc.thread_idx(), acc.block_idx());
    let (mut held, mut right, mut size_bits, mut spread) =
        ([T::ZERO; LARGEST_ORDER], T::ZERO, 0, Spread::OF_NONE);
    if row < n {
        (size_bits, right) = (SIZE_BITS, b[system * n + row]);
        for c in 0..LARGEST_ORDER {
            if c < n {
                held[c] = a[(system * n + row) * n + c];
            }
        }
    }
    for step in 0..n {
        let own = bid(held[0], size_bits, row as u32);
        let of_warp = acc.warp_max(own);
        if acc.lane_idx() == 0 {
            bids[acc.warp_idx()] = of_warp;
        }
        acc.sync_block();
        let (best, start) = (bids[0].max(bids[1]), row_start(step));
        if own == best {
            size_bits = 0;
            unknowns[step] = right;
            for run in (0..LARGEST_ORDER).step_by(RUN) {
                if step + run < n {
                    let to = &mut upper[start + run..start + run + RUN];
                    for c in 0..RUN {
                        to[c] = held[run + c];
                    }
                }
            }
        }
        acc.sync_block();
        let multiplier = quotient(held[0], upper[start], upper[start].inverted());
        spread = spread.with(best);
        right = right.less_product(unknowns[step], multiplier);
        for run in (0..LARGEST_ORDER).step_by(RUN) {
            if step + run < n {
                let from = &upper[start + run..start + run + RUN];
                for c in 0..RUN {
                    held[(run + c).max(1) - 1] = held[run + c].less_product(from[c], multiplier);
                }
            }
        }
    }
    let (pivot, mut sum) = (upper[row_start(row)], unknowns[row]);
    let reciprocal = pivot.inverted();
    acc.sync_block();
    for step in (0..n).rev() {
        if row == step {
            unknowns[step] = quotient(sum, pivot, reciprocal);
        }
        acc.sync_block();
        if row < step {
            sum = sum.less_product(unknowns[step], upper[row_start(row) + step - row]);
        }
    }
    let status = spread.status::<T>(n, unknowns[0].size().is_finite());
    if row < n {
        x[system * n + row] = reported(unknowns[row], status);
    }
    if row == 0 {
        statuses[system] = status;
    }
}

pub(super) fn solve<T: Entry, D: Device>(
    queue: &Queue<D>,
    Batch { x, statuses, a, b, n }: Batch<'_, T, D>,
) -> Result<()> {
    queue.launch(WorkDiv::new([statuses.len()], [LARGEST_ORDER], [1]), solve_systems(x, statuses, a, b, n))
}
