use super::combine::reductions;
use super::from_lane;
use crate::{Acc, Index, Number, Value, device};

#[device]
pub fn active_mask<A: Acc<I>, I: Index>(acc: &A) -> u64 {
    acc.ballot(true)
}

#[device]
pub fn warp_all<A: Acc<I>, I: Index>(acc: &A, condition: bool) -> bool {
    acc.ballot(!condition) == 0
}

#[device]
pub fn warp_any<A: Acc<I>, I: Index>(acc: &A, condition: bool) -> bool {
    acc.ballot(condition) != 0
}

#[device]
pub fn shuffle<A: Acc<I>, I: Index, T: Value>(acc: &A, value: T, lane: I, width: I) -> T {
    let (own, within) = (u32::of(acc.lane_idx()), u32::of(width) - 1);
    from_lane(acc, value, own & !within | u32::of(lane) & within)
}

#[device]
pub fn shuffle_up<A: Acc<I>, I: Index, T: Value>(acc: &A, value: T, distance: I, width: I) -> T {
    let (own, distance) = (u32::of(acc.lane_idx()), capped(distance));
    from_lane(acc, value, if distance <= own & (u32::of(width) - 1) { own - distance } else { own })
}

#[device]
pub fn shuffle_down<A: Acc<I>, I: Index, T: Value>(acc: &A, value: T, distance: I, width: I) -> T {
    let own = u32::of(acc.lane_idx());
    from_lane(acc, value, unless_later(own + capped(distance), own, u32::of(width)))
}

#[device]
pub fn shuffle_xor<A: Acc<I>, I: Index, T: Value>(acc: &A, value: T, bits: I, width: I) -> T {
    let own = u32::of(acc.lane_idx());
    from_lane(acc, value, unless_later(own ^ capped(bits), own, u32::of(width)))
}

/// A number of lanes. One that is negative or too large leads out of every warp.
#[device]
fn capped<I: Index>(lanes: I) -> u32 {
    u64::of(lanes).min(64) as u32
}

/// `lane`, or `own` if that is in an earlier part of this width.
#[device]
fn unless_later(lane: u32, own: u32, width: u32) -> u32 {
    if lane <= own | (width - 1) { lane } else { own }
}

/// The highest of some lanes. Of none, it is any.
#[device]
pub(super) fn last(lanes: u64) -> u32 {
    (lanes | 1).leading_zeros() ^ 63
}

/// The active lanes below this one.
#[device]
pub(super) fn earlier<A: Acc<I>, I: Index>(acc: &A) -> u64 {
    acc.active_mask() & ((1u64 << u32::of(acc.lane_idx())) - 1)
}

/// Each step doubles the run of active lanes that a value stands for.
#[device]
pub fn warp_scan<A: Acc<I>, I: Index, T: Value, F: Fn(T, T) -> T + Copy>(
    acc: &A,
    mut value: T,
    combine: F,
) -> T {
    let (own, size, active) = (u32::of(acc.lane_idx()), u32::of(acc.warp_size()), acc.active_mask());
    let (mut distance, has_gaps) = (1, active & active.wrapping_add(1) != 0);
    let (mut rank, mut source) = (own, own.wrapping_sub(1));
    if has_gaps {
        let earlier = earlier(acc);
        (rank, source) = (earlier.count_ones(), last(earlier));
    }
    while distance < size {
        let theirs = from_lane(acc, value, source);
        if rank >= distance {
            value = combine(theirs, value);
        }
        if has_gaps {
            source = from_lane(acc, source, source);
        } else {
            source = source.wrapping_sub(distance);
        }
        distance *= 2;
    }
    value
}

#[device]
pub fn warp_exclusive_scan<A: Acc<I>, I: Index, T: Value, F: Fn(T, T) -> T + Copy>(
    acc: &A,
    value: T,
    first: T,
    combine: F,
) -> T {
    let (scanned, earlier) = (warp_scan(acc, value, combine), earlier(acc));
    let before = from_lane(acc, scanned, last(earlier));
    if earlier == 0 { first } else { combine(first, before) }
}

#[device]
pub fn warp_reduce<A: Acc<I>, I: Index, T: Value, F: Fn(T, T) -> T + Copy>(
    acc: &A,
    value: T,
    combine: F,
) -> T {
    from_lane(acc, warp_scan(acc, value, combine), last(acc.active_mask()))
}

reductions!(warp_reduce of warp_sum plus, warp_min lesser, warp_max greater);
