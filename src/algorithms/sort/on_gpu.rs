//! A block sorts a tile by one digit in shared memory, so that the keys of each digit leave it side by side.
//!
//! Its threads work in teams, each on a stretch of the tile, a row of neighbouring keys at a time. A team has a counter for
//! each digit. The low half says how many such keys the team has, and later where in the tile the next goes. The high half
//! has a bit for each member, by which those that hold one digit find each other.

#![allow(clippy::too_many_arguments)]

use super::key::{DIGITS, Digit, SortKey};
use crate::algorithms::spans::{THREADS, own_span};
use crate::prelude::*;
use crate::together::combine::plus;
use guanaco_macros::device_for_gpus;

const _: () = assert!(THREADS == DIGITS, "each thread looks after one digit");
const TEAM: usize = u16::BITS as usize;
const TEAMS: usize = THREADS / TEAM;
const COUNTERS: usize = TEAMS * DIGITS;
/// The keys or values whose loads are under way at once.
const BATCH: usize = 8;

/// What each key of a tile takes of shared memory.
pub const fn tile_bytes<K, const HAS_VALUES: bool>() -> usize {
    size_of::<K>() + if HAS_VALUES { size_of::<u16>() } else { 0 }
}

/// Moves each key of a span to the next place for its digit, a tile at a time. A thread holds `HELD` keys of the `TILE`.
/// `ORIGINS` is as many if there are values, and otherwise 0.
#[kernel(for_gpus, threads = THREADS)]
pub fn scatter_tiles<
    A: Acc,
    K: SortKey,
    V: Element,
    const HELD: usize,
    const TILE: usize,
    const ORIGINS: usize,
>(
    acc: &A,
    keys_out: &mut [K],
    values_out: &mut [V],
    keys: &[K],
    values: &[V],
    starts: &[usize],
    span: usize,
    digit: Digit,
) {
    let mut sorted = acc.shared::<K, TILE>();
    let mut origins = acc.shared::<u16, ORIGINS>();
    let mut counters = acc.shared::<u32, COUNTERS>();
    // For each digit, how far its keys move from the tile to the output.
    let mut moves = acc.shared::<usize, DIGITS>();
    let mut padding_start = acc.shared::<u32, 1>();
    let (own, (first, end)) = (acc.thread_idx(), own_span(acc, span, keys.len()));
    let (own_first, team) = (own / TEAM * TEAM * HELD + own % TEAM, own / TEAM * DIGITS);
    let mut next = starts[own * acc.block_count() + acc.block_idx()];
    let (mut held, last_key) = (load::<K, HELD, TILE>(&keys[first..end], own_first), keys[end - 1]);
    for start in (first..end).step_by(TILE) {
        for row in 0..HELD {
            acc.atomic_add::<Block>(&mut counters[team + digit.of_key(held[row]) as usize], 1);
        }
        let (place, count) = counts_to_places(acc, &mut counters);
        (moves[own], next) = (next.wrapping_sub(place as usize), next + count as usize);
        // The copies that pad the last tile will follow all other keys of their digit.
        let padding = (TILE - (end - start).min(TILE)) as u32;
        if own == digit.of_key(last_key) as usize {
            padding_start[0] = place + count - padding;
        }
        for row in 0..HELD {
            let place = take_place(acc, &mut counters, team + digit.of_key(held[row]) as usize) % TILE;
            sorted[place] = held[row];
            if ORIGINS > 0 {
                origins[place] = (own_first + row * TEAM) as u16;
            }
        }
        // The next tile arrives while this one leaves.
        if start + TILE < end {
            held = load::<K, HELD, TILE>(&keys[start + TILE..end], own_first);
        }
        acc.sync_block();
        for team in 0..TEAMS {
            counters[team * DIGITS + own] = 0;
        }
        let (padding_start, rows) = (padding_start[0], HELD.min(BATCH));
        for batch in 0..HELD / rows {
            let (mut batch_keys, mut places) = ([last_key; BATCH], [0; BATCH]);
            for row in 0..rows {
                let at = (batch * rows + row) * THREADS + own;
                batch_keys[row] = sorted[at];
                let place = moves[digit.of_key(batch_keys[row])].wrapping_add(at);
                places[row] =
                    if (at as u32).wrapping_sub(padding_start) < padding { usize::MAX } else { place };
            }
            for row in 0..rows {
                if places[row] < keys_out.len() {
                    keys_out[places[row]] = batch_keys[row];
                }
            }
            if ORIGINS > 0 {
                let (mut batch_values, last) = ([values[start]; BATCH], values.len() - 1);
                for row in 0..rows {
                    let origin = origins[(batch * rows + row) * THREADS + own];
                    batch_values[row] = values[(start + origin as usize).min(last)];
                }
                for row in 0..rows {
                    if places[row] < values_out.len() {
                        values_out[places[row]] = batch_values[row];
                    }
                }
            }
        }
        acc.sync_block();
    }
}

/// A thread's keys of the tile that `keys` starts with. Copies of the last key make up a short tile.
#[device_for_gpus]
fn load<K: SortKey, const HELD: usize, const TILE: usize>(keys: &[K], first: usize) -> [K; HELD] {
    let mut held = [keys[0]; HELD];
    if keys.len() >= TILE {
        let tile = &keys[..TILE];
        for row in 0..HELD {
            held[row] = tile[first + row * TEAM];
        }
    } else {
        for row in 0..HELD {
            held[row] = keys[(first + row * TEAM).min(keys.len() - 1)];
        }
    }
    held
}

/// The block lays the digits end to end, and within each the teams. Gives where this thread's digit starts, and its count.
#[device_for_gpus]
fn counts_to_places<A: Acc>(acc: &A, counters: &mut [u32]) -> (u32, u32) {
    let (own, mut count) = (acc.thread_idx(), 0);
    acc.sync_block();
    for team in 0..TEAMS {
        count += counters[team * DIGITS + own];
    }
    let start = acc.block_exclusive_scan(count, 0, plus);
    let mut place = start;
    for team in 0..TEAMS {
        let of_team = counters[team * DIGITS + own];
        counters[team * DIGITS + own] = place;
        place += of_team;
    }
    acc.sync_block();
    (start, count)
}

/// Gives the members of a team that name one counter its next places, in their order.
#[device_for_gpus]
fn take_place<A: Acc>(acc: &A, counters: &mut [u32], counter: usize) -> usize {
    let own = 1u32 << (TEAM + acc.thread_idx() % TEAM);
    acc.atomic_or::<Block>(&mut counters[counter], own);
    acc.sync_warp();
    let found = counters[counter];
    let place = found as u16 as u32 + ((found & (own - 1)) >> TEAM).count_ones();
    acc.sync_warp();
    let is_last = found <= own | (own - 1);
    if is_last {
        counters[counter] = place + 1;
    }
    acc.sync_warp();
    place as usize
}
