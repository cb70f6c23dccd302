//! How a block finds its best row.

use crate::linalg::Entry;
use crate::linalg::pivot::rank;
use crate::prelude::*;
use guanaco_macros::device_for_gpus;

pub const MOST_WARPS: usize = 16;
/// The most rows that a block holds.
const HOLDERS: u32 = 1 << 12;

/// Whether the row at this position exists, and is still to be eliminated at `step`.
#[device]
pub fn is_left(position: u32, step: usize, n: usize) -> bool {
    position.wrapping_sub(step as u32) < (n as u32).wrapping_sub(step as u32)
}

/// A row that may become the pivot's. No two have one position.
#[derive(Clone, Copy, Value)]
pub struct Candidate {
    /// Zero if the row is not left.
    pub rank: u32,
    /// Of two that rank alike, the lower wins.
    pub position: u32,
}

#[device]
impl Candidate {
    pub fn at(entry: impl Entry, position: u32, step: usize, n: usize) -> Self {
        Self { rank: if is_left(position, step, n) { rank(entry) } else { 0 }, position }
    }

    pub fn beats(self, other: Self) -> bool {
        self.rank > other.rank || self.rank == other.rank && self.position < other.position
    }

    /// What a warp's best leaves in shared memory for [`choose`]. `holder` says where in the block the row is.
    pub fn offer(self, holder: usize) -> u64 {
        (self.rank as u64) << 32 | (self.position.wrapping_mul(HOLDERS) | holder as u32) as u64
    }
}

#[device_for_gpus]
pub fn best_of_warp<A: Acc>(acc: &A, own: Candidate) -> Candidate {
    let rank = acc.warp_max(own.rank);
    Candidate { rank, position: acc.warp_min(if own.rank == rank { own.position } else { u32::MAX }) }
}

/// Waits for the block, and gives the best of the `offers` from `first` on, and that one's holder. A kernel has room for two
/// turns' offers, so that one barrier a turn is enough.
#[device_for_gpus]
pub fn choose<A: Acc>(acc: &A, offers: &[u64], first: usize) -> (Candidate, usize) {
    acc.sync_block();
    let offer = offers[first + acc.thread_idx() % MOST_WARPS];
    let best = best_of_warp(acc, Candidate { rank: (offer >> 32) as u32, position: offer as u32 });
    (Candidate { rank: best.rank, position: best.position / HOLDERS }, (best.position % HOLDERS) as usize)
}
