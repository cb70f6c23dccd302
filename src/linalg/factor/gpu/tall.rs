//! Factors a panel that is too tall for one block's registers. The blocks share its rows, and meet once for each column.

use super::Factoring;
use super::election::{Candidate, MOST_WARPS, best_of_warp, choose, is_left};
use crate::Result;
use crate::linalg::Entry;
use crate::linalg::pivot::{Divisor, exchanged};
use crate::prelude::*;
use guanaco_macros::device_for_gpus;
use std::ops::Range;

pub const WIDTH: usize = 32;
const THREADS: usize = 128;

/// A block's best row.
#[derive(Clone, Copy, Value)]
struct Bid {
    candidate: Candidate,
    row: u32,
}

pub struct Workspace<D: Device> {
    positions: Buffer<u32, D>,
    /// For two turns.
    bids: Buffer<Bid, D>,
}

/// The best of the threads' bids.
#[device_for_gpus]
fn best_bid<A: Acc>(acc: &A, turn: usize, own: Bid) -> Bid {
    let mut offers = acc.shared::<u64, { 2 * MOST_WARPS }>();
    let mut rows = acc.shared::<u32, { 2 * MOST_WARPS }>();
    let (offered, slot) = (best_of_warp(acc, own.candidate), turn * MOST_WARPS + acc.warp_idx());
    if acc.lane_idx() == 0 {
        offers[slot] = offered.offer(acc.warp_idx());
    }
    if own.candidate.rank > 0 && own.candidate.position == offered.position {
        rows[slot] = own.row;
    }
    let (candidate, warp) = choose(acc, &offers, turn * MOST_WARPS);
    Bid { candidate, row: rows[turn * MOST_WARPS + warp] }
}

#[device]
fn better(a: Bid, b: Bid) -> Bid {
    if b.candidate.beats(a.candidate) { b } else { a }
}

#[kernel(for_gpus)]
fn factor_tall<A: Acc<Dim = U1>, T: Entry>(
    acc: &A,
    a: &mut [T],
    pivots: &mut [u32],
    positions: &mut [u32],
    bids: &mut [Bid],
    start: usize,
) {
    const NO_BID: Bid = Bid { candidate: Candidate { rank: 0, position: u32::MAX }, row: 0 };
    let mut pivot_row = acc.shared::<T, WIDTH>();
    let (n, thread, blocks, mut own) = (pivots.len(), acc.thread_idx(), acc.block_count(), NO_BID);
    let (first_row, rows_apart) = (start + acc.global_idx(), acc.global_count());
    for row in (first_row..n).step_by(rows_apart) {
        positions[row] = row as u32;
        let candidate = Candidate::at(a[start * n + row], row as u32, start, n);
        own = better(own, Bid { candidate, row: row as u32 });
    }
    for step in start..start + WIDTH {
        let (bid, turn, left) = (best_bid(acc, 0, own), step % 2 * blocks, start + WIDTH - step);
        if thread == 0 {
            bids[turn + acc.block_idx()] = bid;
        }
        acc.sync_grid();
        own = NO_BID;
        for block in (thread..blocks).step_by(THREADS) {
            own = better(own, bids[turn + block]);
        }
        let pivot = best_bid(acc, 1, own);
        if thread < left {
            pivot_row[thread] = a[(step + thread) * n + pivot.row as usize];
        }
        if acc.once_per_grid() {
            pivots[step] = pivot.candidate.position;
        }
        acc.sync_block();
        own = NO_BID;
        for row in (first_row..n).step_by(rows_apart) {
            let mut entries = [T::ZERO; WIDTH];
            for c in 0..WIDTH {
                if c < left {
                    entries[c] = a[(step + c) * n + row];
                }
            }
            let position = exchanged(positions[row], step as u32, pivot.candidate.position);
            positions[row] = position;
            if is_left(position, step + 1, n) {
                entries[0] = Divisor::by(pivot_row[0]).divide(entries[0]);
                for c in 1..WIDTH {
                    entries[c] = entries[c].less_product(pivot_row[c], entries[0]);
                }
                for c in 0..WIDTH {
                    if c < left {
                        a[(step + c) * n + row] = entries[c];
                    }
                }
                own = better(
                    own,
                    Bid { candidate: Candidate::at(entries[1], position, step, n), row: row as u32 },
                );
            }
        }
    }
}

impl<T: Entry, D: Device> Factoring<'_, '_, T, D> {
    pub(super) fn factor_tall(&mut self, panel: Range<usize>) -> Result<()> {
        let Self { queue, n, .. } = *self;
        let Workspace { positions, bids } = match &mut self.workspace {
            Some(workspace) => workspace,
            none => none.insert(Workspace {
                positions: queue.zeros(n)?,
                bids: queue.zeros(2 * n.div_ceil(THREADS))?,
            }),
        };
        let a = &mut self.a.flat_mut()?;
        let kernel = factor_tall(a, &mut self.record.pivots, positions, bids, panel.start);
        queue.launch_cooperative(Request::new([n - panel.start]).block([THREADS]).strided(), kernel)
    }
}
