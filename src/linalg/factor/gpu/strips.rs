//! Factors a panel in one launch. A block keeps a strip of its columns in registers, `ROWS` rows to a thread. It applies each
//! earlier strip as soon as that is done, and then factors its own, at one barrier for each column.
//!
//! A pivot's row goes to memory from where the block shares it. Its registers are then updated like the others', and never used.

use super::Factoring;
use super::election::{Candidate, MOST_WARPS, best_of_warp, choose, is_left};
use crate::Result;
use crate::linalg::Entry;
use crate::linalg::handover::{announce, wait_for};
use crate::linalg::pivot::{Divisor, exchanged};
use crate::prelude::*;
use guanaco_macros::device_for_gpus;
use std::ops::Range;

/// The most entries that a thread holds, and the most multipliers that it loads at once.
const HELD: usize = 32;
const LOADED: usize = 16;
const WIDEST: usize = 16;
const MOST_THREADS: usize = 32 * MOST_WARPS;

/// The most threads that have registers for those.
pub fn most_threads<T: Entry>(device: &impl Device) -> usize {
    let registers = device.properties().max_block_registers.unwrap_or(usize::MAX).min(1 << 16);
    1 << (registers / if T::BYTES > 8 { 256 } else { 128 }).max(32).ilog2()
}

/// The most rows of a thread.
pub const MOST_ROWS: usize = 8;

/// Up to so many rows a thread, a strip is wide enough that all the columns that are left make one panel.
pub const MOST_ROWS_OF_LAST: usize = 2;

/// Where a thread's rows are.
#[derive(Clone, Copy, Value)]
struct Rows {
    /// The matrix's order.
    n: usize,
    /// The block's first row, and the thread's.
    top: usize,
    first: usize,
    apart: usize,
}

#[device]
impl Rows {
    fn own(self, nth: usize) -> usize {
        self.first + nth * self.apart
    }

    /// Outside the matrix, it is some place within.
    fn place(self, column: usize, row: usize) -> usize {
        column.min(self.n - 1) * self.n + row.min(self.n - 1)
    }
}

/// Applies the `LOADED / ROWS` steps from `from` on to the strip at `start`.
#[device_for_gpus]
fn apply_steps<A: Acc, T: Entry, const WIDTH: usize, const ROWS: usize>(
    acc: &A,
    a: &mut [T],
    pivots: &[u32],
    (rows, start, from): (Rows, usize, usize),
    held: &mut [T; HELD],
    positions: &mut [u32; ROWS],
) {
    let mut pivot_rows = acc.shared::<T, { LOADED * WIDEST }>();
    let mut origins = acc.shared::<u32, LOADED>();
    let (mut multipliers, mut chosen) = ([T::ZERO; LOADED], [0; LOADED]);
    for k in 0..LOADED / ROWS {
        chosen[k] = pivots[(from + k).min(rows.n - 1)];
        for r in 0..ROWS {
            multipliers[k * ROWS + r] = a[rows.place(from + k, rows.own(r))];
        }
    }
    acc.sync_block();
    for k in 0..LOADED / ROWS {
        for r in 0..ROWS {
            if positions[r] == chosen[k] {
                origins[k] = rows.own(r) as u32;
                for c in 0..WIDTH {
                    pivot_rows[k * WIDTH + c] = held[r * WIDTH + c];
                }
            }
            positions[r] = exchanged(positions[r], (from + k) as u32, chosen[k]);
        }
        acc.sync_block();
        for c in 0..WIDTH {
            let upper = pivot_rows[k * WIDTH + c];
            for r in 0..ROWS {
                held[r * WIDTH + c] = held[r * WIDTH + c].less_product(upper, multipliers[k * ROWS + r]);
            }
        }
    }
    for at in (acc.thread_idx()..LOADED / ROWS * WIDTH).step_by(acc.thread_count()) {
        if start + at % WIDTH < rows.n {
            a[rows.place(start + at % WIDTH, origins[at / WIDTH] as usize)] = pivot_rows[at];
        }
    }
}

/// One step of the block's own, of those up to `end`. It moves the entries that it updates one place down, so that the pivot's
/// column is always the first, and the steps need not be unrolled.
#[device_for_gpus]
fn eliminate<A: Acc, T: Entry, const WIDTH: usize, const ROWS: usize>(
    acc: &A,
    a: &mut [T],
    pivots: &mut [u32],
    (rows, step, end): (Rows, usize, usize),
    held: &mut [T; HELD],
    positions: &mut [u32; ROWS],
) {
    let mut offers = acc.shared::<u64, { 2 * MOST_WARPS }>();
    let mut offered_rows = acc.shared::<T, { 2 * MOST_WARPS * WIDEST }>();
    let mut divisors = acc.shared::<Divisor<T>, { 2 * MOST_WARPS + MOST_THREADS }>();
    let (mut own, mut entry) = (Candidate::at(held[0], positions[0], step, rows.n), held[0]);
    for r in 1..ROWS {
        let candidate = Candidate::at(held[r * WIDTH], positions[r], step, rows.n);
        (own, entry) = if candidate.beats(own) { (candidate, held[r * WIDTH]) } else { (own, entry) };
    }
    let (turn, thread) = (step % 2 * MOST_WARPS, acc.thread_idx());
    let (offered, slot) = (best_of_warp(acc, own), turn + acc.warp_idx());
    // Each thread divides as if it had won, while the warp votes. The losers store too, or that would be put off till after.
    let place = if own.position == offered.position { slot } else { 2 * MOST_WARPS + thread };
    divisors[place] = Divisor::by(if own.rank > 0 { entry } else { T::ONE });
    for r in 0..ROWS {
        if positions[r] == offered.position {
            offers[slot] = offered.offer(thread + r * rows.apart);
            for c in 0..WIDTH {
                offered_rows[slot * WIDTH + c] = held[r * WIDTH + c];
            }
        }
    }
    let (pivot, holder) = choose(acc, &offers, turn);
    let won = turn + holder % rows.apart / acc.warp_size();
    let (divisor, first, mut multipliers) = (divisors[won], won * WIDTH, [T::ZERO; ROWS]);
    for r in 0..ROWS {
        multipliers[r] = divisor.divide(held[r * WIDTH]);
    }
    for c in 1..WIDTH {
        let upper = offered_rows[first + c];
        for r in 0..ROWS {
            held[r * WIDTH + c - 1] = held[r * WIDTH + c].less_product(upper, multipliers[r]);
        }
    }
    for r in 0..ROWS {
        positions[r] = exchanged(positions[r], step as u32, pivot.position);
        if is_left(positions[r], step + 1, rows.n) {
            a[rows.place(step, rows.own(r))] = multipliers[r];
        }
    }
    if step + thread < end {
        a[rows.place(step + thread, rows.top + holder)] = offered_rows[first + thread % WIDTH];
    }
    if thread == 0 {
        pivots[step] = pivot.position;
    }
}

#[kernel(for_gpus)]
fn factor_strips<A: Acc<Dim = U1>, T: Entry, const WIDTH: usize, const ROWS: usize>(
    acc: &A,
    a: &mut [T],
    pivots: &mut [u32],
    done: &mut [u32],
    first: usize,
) {
    let (n, start) = (pivots.len(), first + acc.block_idx() * WIDTH);
    let (rows, end) = (
        Rows { n, top: first, first: first + acc.thread_idx(), apart: acc.thread_count() },
        n.min(start + WIDTH),
    );
    let (mut held, mut positions) = ([T::ZERO; HELD], [0; ROWS]);
    for r in 0..ROWS {
        positions[r] = rows.own(r) as u32;
        for c in 0..WIDTH {
            held[r * WIDTH + c] = a[rows.place(start + c, rows.own(r))];
        }
    }
    for earlier in 0..acc.block_idx() {
        wait_for(acc, done, first + (earlier + 1) * WIDTH);
        for part in 0..WIDTH * ROWS / LOADED {
            let from = first + earlier * WIDTH + part * (LOADED / ROWS);
            apply_steps::<A, T, WIDTH, ROWS>(acc, a, pivots, (rows, start, from), &mut held, &mut positions);
        }
    }
    for step in start..end {
        eliminate::<A, T, WIDTH, ROWS>(acc, a, pivots, (rows, step, end), &mut held, &mut positions);
    }
    announce(acc, done, end);
}

impl<T: Entry, D: Device> Factoring<'_, '_, T, D> {
    pub(super) fn factor_in_strips(&mut self, panel: Range<usize>) -> Result<()> {
        // Each warp pays for reading a pivot's row, so a thread takes more rows well before the threads run out.
        match (4 * (self.n - panel.start)).div_ceil(most_threads::<T>(self.queue.device())) {
            ..=1 => self.launch_strips::<16, 1>(panel),
            2..=4 => self.launch_strips::<8, 2>(panel),
            5..=16 => self.launch_strips::<8, 4>(panel),
            _ => self.launch_strips::<4, 8>(panel),
        }
    }

    fn launch_strips<const WIDTH: usize, const ROWS: usize>(&mut self, panel: Range<usize>) -> Result<()> {
        // Code is compiled for each size of block, so there are few.
        let threads = (self.n - panel.start)
            .div_ceil(ROWS)
            .next_power_of_two()
            .max(self.queue.device().properties().warp_size);
        let (a, record) = (&mut self.a.flat_mut()?, &mut self.record);
        let kernel = factor_strips::<_, T, WIDTH, ROWS>(a, &mut record.pivots, &mut record.done, panel.start);
        self.queue.launch(WorkDiv::new([panel.len().div_ceil(WIDTH)], [threads], [1]), kernel)
    }
}
