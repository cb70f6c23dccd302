//! How a block learns the total of the tiles before its own, while they are still being scanned.
//!
//! Tiles come in groups of a warp's size, and groups in rows of as many. Each tile has a slot for its total. So has each
//! group, except that the last of a row puts there the total of everything so far. One warp then reads the earlier tiles of
//! the group, and another the earlier groups of the row and what came before it. Which values are combined, and in what
//! order, never depends on timing, so floats give the same bits in every run.

use super::slots::{Packing, WORDS, publish, receive};
use crate::Result;
use crate::prelude::*;
use guanaco_macros::device_for_gpus;

/// The words and the values of the slots for so many tiles. One tile alone needs none. A last word counts the blocks.
pub fn new_slots<T: Element, P: Packing<T>, D: Device>(
    queue: &Queue<D>,
    tiles: usize,
) -> Result<(Buffer<u64, D>, Buffer<T, D>)> {
    let slots = if tiles > 1 { tiles + tiles / queue.device().properties().warp_size + 1 } else { 0 };
    Ok((queue.zeros(WORDS * slots)?, queue.scratch(if P::FITS { 0 } else { slots })?))
}

/// Tiles go to blocks as those start, so that none waits for a block that has not.
#[device_for_gpus]
pub fn take_tile<A: Acc>(acc: &A, words: &mut [u64]) -> usize {
    let mut taken = acc.shared::<u32, 1>();
    if acc.once_per_block() && acc.block_count() > 1 {
        let last = words.len() - 1;
        taken[0] = acc.atomic_add(&mut words[last], 1) as u32;
    }
    acc.sync_block();
    taken[0] as usize
}

/// Publishes a tile's total, and gives that of all earlier tiles. The whole block calls it.
#[device_for_gpus]
#[allow(clippy::too_many_arguments)]
pub fn total_before<A: Acc, T: Element, P: Packing<T>, F: Fn(T, T) -> T + Copy>(
    acc: &A,
    words: &mut [u64],
    values: &mut [T],
    packing: P,
    tile: usize,
    total: T,
    identity: T,
    combine: F,
) -> T {
    let mut found = acc.shared::<T, 2>();
    let (size, warp, lane) = (acc.warp_size(), acc.warp_idx(), acc.lane_idx());
    let (group_slot, in_group, in_row) = (acc.block_count() + tile / size, tile % size, tile / size % size);
    let (ends_group, ends_row) = (in_group == size - 1, in_row == size - 1);
    if warp == 2 && lane == 0 && tile + 1 < acc.block_count() {
        publish(acc, words, values, packing, tile, total);
    }
    if warp < 2 {
        let slot = if warp == 0 {
            (tile - in_group + lane, lane < in_group)
        } else {
            (group_slot - in_row + lane - 1, lane <= in_row && (lane > 0 || tile >= size * size))
        };
        let earlier = acc.warp_reduce(receive(acc, words, values, packing, slot, identity), combine);
        if lane == 0 {
            found[warp] = earlier;
            if warp == 0 && ends_group && !ends_row {
                publish(acc, words, values, packing, group_slot, combine(earlier, total));
            }
        }
    }
    acc.sync_block();
    let before = combine(found[1], found[0]);
    if acc.once_per_block() && ends_group && ends_row {
        publish(acc, words, values, packing, group_slot, combine(before, total));
    }
    before
}
