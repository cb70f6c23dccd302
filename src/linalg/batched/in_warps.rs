//! On a GPU, a system in the registers of a few lanes, which pass the pivot's row by shuffles. Rows stay where they are.
//!
//! The kernel is unrolled for an `ORDER`. A smaller system takes the last rows and columns, and skips the first steps.

use super::{Batch, SIZE_BITS, Spread, Status, bid, reported, row_of};
use crate::Result;
use crate::linalg::Entry;
use crate::linalg::pivot::quotient;
use crate::prelude::*;
use guanaco_macros::device_for_gpus;

pub const LARGEST_ORDER: usize = 32;
const THREADS: usize = 64;
/// The most entries of a thread.
const HELD: usize = LARGEST_ORDER + 2;

/// The highest among so many neighbouring lanes.
#[device_for_gpus]
fn highest<A: Acc>(acc: &A, mut bid: u32, lanes: usize) -> u32 {
    if lanes == acc.warp_size() {
        return acc.warp_max(bid);
    }
    for round in 0..lanes.trailing_zeros() {
        bid = acc.shuffle_xor(bid, 1 << round).max(bid);
    }
    bid
}

/// A thread has `ROWS` rows, 1 or 2. `STAGED` is `THREADS * ROWS * (ORDER + 1)`.
#[kernel(for_gpus)]
fn solve_systems<A: Acc<Dim = U1>, T: Entry, const ORDER: usize, const ROWS: usize, const STAGED: usize>(
    acc: &A,
    x: &mut [T],
    statuses: &mut [Status],
    a: &[T],
    b: &[T],
    n: usize,
) {
    // First the rows, with the right-hand side last. Then the pivots, and the unknowns.
    let mut staged = acc.shared::<T, STAGED>();
    let (n, lanes, width) = (n.min(ORDER), ORDER / ROWS, ORDER + 1);
    let (skipped, own, lane) = (ORDER - n, acc.thread_idx() / lanes, acc.thread_idx() % lanes);
    let wanted = acc.block_idx() * (THREADS / lanes) + own;
    // Threads that have no system solve the last again.
    let (system, corner, mut held) = (wanted.min(statuses.len() - 1), own * ORDER * width, [T::ZERO; HELD]);
    for r in 0..ROWS {
        let column = (r * lanes + lane).max(skipped) - skipped;
        for row in 0..ORDER {
            if row >= skipped {
                held[r * width + row] = a[system * n * n + (row - skipped) * n + column];
            }
        }
        held[r * width + ORDER] = b[system * n + column];
    }
    for r in 0..ROWS {
        for row in 0..ORDER {
            staged[corner + row * width + r * lanes + lane] = held[r * width + row];
        }
    }
    acc.sync_warp();
    let (mut size_bits, mut steps, mut spread) = ([0; ROWS], [u32::MAX; ROWS], Spread::OF_NONE);
    for r in 0..ROWS {
        size_bits[r] = if r * lanes + lane >= skipped { SIZE_BITS } else { 0 };
        for c in 0..ORDER {
            held[r * width + c] = staged[corner + (r * lanes + lane) * width + c];
        }
    }
    acc.sync_warp();
    for step in 0..ORDER {
        if step >= skipped {
            let (mut bids, mut best) = ([0; ROWS], 0);
            for r in 0..ROWS {
                bids[r] = bid(held[r * width + step], size_bits[r], (r * lanes + lane) as u32);
                best = bids[r].max(best);
            }
            best = highest(acc, best, lanes);
            let (chosen, second) = (row_of(best) as usize, (ROWS - 1) * width);
            let is_second = ROWS > 1 && chosen & lanes != 0;
            let pivot =
                acc.shuffle_within(if is_second { held[second + step] } else { held[step] }, chosen, lanes);
            let (reciprocal, mut multipliers) = (pivot.inverted(), [T::ZERO; ROWS]);
            spread = spread.with(best);
            for r in 0..ROWS {
                if bids[r] == best {
                    (size_bits[r], steps[r], staged[corner + step]) = (0, step as u32, pivot);
                }
                let multiplier = quotient(held[r * width + step], pivot, reciprocal);
                multipliers[r] = if size_bits[r] != 0 { multiplier } else { T::ZERO };
            }
            for c in step + 1..width {
                let upper =
                    acc.shuffle_within(if is_second { held[second + c] } else { held[c] }, chosen, lanes);
                for r in 0..ROWS {
                    held[r * width + c] = held[r * width + c].less_product(upper, multipliers[r]);
                }
            }
        }
    }
    let (mut pivots, mut reciprocals, unknowns) = ([T::ONE; ROWS], [T::ONE; ROWS], corner + width);
    for r in 0..ROWS {
        if (steps[r] as usize) < ORDER {
            pivots[r] = staged[corner + steps[r] as usize % ORDER];
        }
        reciprocals[r] = pivots[r].inverted();
    }
    for step in (0..ORDER).rev() {
        if step >= skipped {
            for r in 0..ROWS {
                let unknown = quotient(held[r * width + ORDER], pivots[r], reciprocals[r]);
                if steps[r] == step as u32 {
                    staged[unknowns + step] = unknown;
                }
            }
            acc.sync_warp();
            for r in 0..ROWS {
                held[r * width + ORDER] =
                    held[r * width + ORDER].less_product(staged[unknowns + step], held[r * width + step]);
            }
        }
    }
    // One that is not finite spreads to the last.
    let status = spread.status::<T>(n, staged[unknowns + skipped].size().is_finite());
    for r in 0..ROWS {
        let row = r * lanes + lane;
        if row < n && wanted == system {
            x[system * n + row] = reported(staged[unknowns + skipped + row], status);
            if row == 0 {
                statuses[system] = status;
            }
        }
    }
}

pub(super) fn solve<T: Entry, D: Device>(
    queue: &Queue<D>,
    Batch { x, statuses, a, b, n }: Batch<'_, T, D>,
) -> Result<()> {
    macro_rules! launch {
        ($order:literal, $rows:literal) => {{
            let blocks = WorkDiv::covering([statuses.len() * ($order / $rows)], [THREADS]);
            queue.launch(
                blocks,
                solve_systems::<_, T, $order, $rows, { THREADS * $rows * ($order + 1) }>(
                    x, statuses, a, b, n,
                ),
            )
        }};
    }
    match n {
        ..=4 => launch!(4, 2),
        5..=8 => launch!(8, 2),
        9..=16 => launch!(16, 1),
        _ => launch!(32, 1),
    }
}
