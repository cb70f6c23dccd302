use super::combine::reductions;
use super::warp::{earlier, last, warp_scan};
use super::{count, from_lane};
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
    let (warp, is_last) = (acc.warp_idx(), u32::of(acc.lane_idx()) == last(acc.active_mask()));
    if is_last {
        (totals[warp], is_new[warp]) = (scanned, 1);
    }
    acc.sync_block();
    let (mut total, mut is_some) = (scanned, false);
    for earlier in 0..end {
        if is_new[earlier] != 0 {
            total = if is_some { combine(total, totals[earlier]) } else { totals[earlier] };
            is_some = true;
        }
    }
    acc.sync_block();
    if is_last {
        is_new[warp] = 0;
    }
    acc.sync_warp();
    is_some.then_some(total)
}

#[device]
pub fn block_reduce<A: Acc<I>, I: Index, T: Element, F: Fn(T, T) -> T + Copy>(
    acc: &A,
    value: T,
    combine: F,
) -> T {
    let warps = usize::of(acc.thread_count()).div_ceil(usize::of(acc.warp_size()));
    of_warps(acc, warp_scan(acc, value, combine), warps, combine).unwrap_or(value)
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
    let (scanned, earlier) = (warp_scan(acc, value, combine), earlier(acc));
    let in_warp = from_lane(acc, scanned, last(earlier));
    let before = match of_warps(acc, scanned, usize::of(acc.warp_idx()), combine) {
        Some(before) => combine(first, before),
        None => first,
    };
    if earlier == 0 { before } else { combine(before, in_warp) }
}

reductions!(block_reduce of block_sum plus, block_min lesser, block_max greater);
