use super::combine::reductions;
use super::count;
use super::warp::{self, is_last, previous, warp_scan};
use crate::{Acc, Element, Index, Number, device};

/// The most warps in a block.
const WARPS: usize = 32;

#[device]
pub fn sync_block_count<A: Acc<I>, I: Index>(acc: &A, condition: bool) -> I {
    I::of(count(acc, condition))
}

#[device]
pub fn sync_block_all<A: Acc<I>, I: Index>(acc: &A, condition: bool) -> bool {
    count(acc, !condition) == 0
}

#[device]
pub fn sync_block_any<A: Acc<I>, I: Index>(acc: &A, condition: bool) -> bool {
    count(acc, condition) != 0
}

/// Combines the totals of the warps before `end`, if any has a thread left. Each warp's total is its last lane's `scanned`.
#[device]
fn of_warps<A: Acc<I>, I: Index, T: Element, F: Fn(T, T) -> T + Copy>(
    acc: &A,
    scanned: T,
    end: usize,
    combine: F,
) -> Option<T> {
    let mut totals = acc.shared::<T, WARPS>();
    // A total counts only if it is of this call, since a whole warp may have returned since the last.
    let mut is_new = acc.shared::<u8, WARPS>();
    let (warp, is_last) = (acc.warp_idx(), is_last(acc));
    if is_last {
        (totals[warp], is_new[warp]) = (scanned, 1);
    }
    acc.sync_block();
    let mut total = None;
    for earlier in 0..end {
        if is_new[earlier] != 0 {
            total = Some(if let Some(before) = total {
                combine(before, totals[earlier])
            } else {
                totals[earlier]
            });
        }
    }
    acc.sync_block();
    if is_last {
        is_new[warp] = 0;
    }
    acc.sync_warp();
    total
}

#[device]
pub fn block_reduce<A: Acc<I>, I: Index, T: Element, F: Fn(T, T) -> T + Copy>(
    acc: &A,
    value: T,
    combine: F,
) -> T {
    reduce::<A, I, T, F, false>(acc, value, combine)
}

#[device]
fn reduce<A: Acc<I>, I: Index, T: Element, F: Fn(T, T) -> T + Copy, const COMMUTES: bool>(
    acc: &A,
    value: T,
    combine: F,
) -> T {
    let warps = usize::of(acc.thread_count()).div_ceil(usize::of(acc.warp_size()));
    of_warps(acc, warp::reduce::<A, I, T, F, COMMUTES>(acc, value, combine), warps, combine).unwrap()
}

#[device]
pub fn block_scan<A: Acc<I>, I: Index, T: Element, F: Fn(T, T) -> T + Copy>(
    acc: &A,
    value: T,
    combine: F,
) -> T {
    let scanned = warp_scan(acc, value, combine);
    match of_warps(acc, scanned, usize::of(acc.warp_idx()), combine) {
        Some(before) => combine(before, scanned),
        None => scanned,
    }
}

#[device]
pub fn block_exclusive_scan<A: Acc<I>, I: Index, T: Element, F: Fn(T, T) -> T + Copy>(
    acc: &A,
    value: T,
    first: T,
    combine: F,
) -> T {
    let scanned = warp_scan(acc, value, combine);
    let in_warp = previous(acc, scanned);
    let before = match of_warps(acc, scanned, usize::of(acc.warp_idx()), combine) {
        Some(before) => combine(first, before),
        None => first,
    };
    if let Some(in_warp) = in_warp { combine(before, in_warp) } else { before }
}

reductions!(block_sum, block_min, block_max);
