//! One pass: a block holds a tile in its registers while it learns what came before.

use super::look_back::{new_slots, take_tile, total_before};
use super::sink::Sink;
use super::slots::Packing;
use crate::algorithms::Combine;
use crate::algorithms::input::Columns;
use crate::algorithms::runs::{MOST_HELD, Runs, load_strip, place_in_strip, regroup, slot_in_row};
use crate::algorithms::spans::{MOST_WARPS, Spans, THREADS};
use crate::algorithms::term::Term;
use crate::prelude::*;
use crate::{Readable, Result};
use guanaco_macros::device_for_gpus;

#[kernel(for_gpus, threads = THREADS)]
#[allow(clippy::too_many_arguments)]
fn scan_tiles<A: Acc, X: Readable, Y: Readable, Z: Readable, T: Element, O: Element, S: Sink<X, T, O>>(
    acc: &A,
    out: &mut [O],
    total: &mut [T],
    words: &mut [u64],
    slots: &mut [T],
    packing: impl Packing<T>,
    runs: Shared<T>,
    x: &[X],
    y: &[Y],
    z: &[Z],
    term: impl Term<X, Y, Z, T>,
    identity: T,
    combine: impl Fn(T, T) -> T + Copy,
    sink: S,
) {
    let mut of_warps = acc.shared::<T, MOST_WARPS>();
    let (tile, size, warp) = (take_tile(acc, words), acc.warp_size(), acc.warp_idx());
    let (start, len) = ((tile * THREADS + warp * size) * Runs::<T>::HELD, size * Runs::<T>::HELD);
    let values = load_strip(acc, x, y, z, term, start, identity);

    let scanned = acc.warp_scan(regroup(acc, &mut runs, values, combine), combine);
    let (previous, lane) = (acc.shuffle_up(scanned, 1), acc.lane_idx());
    if lane == size - 1 {
        of_warps[warp] = scanned;
    }
    // Each slot now gets what comes before its run in the strip.
    let (mut before, first) =
        (if lane == 0 { identity } else { previous }, acc.thread_idx() * Runs::<T>::SLOTS);
    for row in 0..Runs::<T>::ROWS {
        (runs[first + row], before) = (before, combine(before, runs[first + row]));
    }
    acc.sync_block();
    let (mut before_strip, mut of_tile) = (identity, identity);
    for other in 0..THREADS / size {
        if other == warp {
            before_strip = of_tile;
        }
        of_tile = combine(of_tile, of_warps[other]);
    }
    let before_tile = total_before(acc, words, slots, packing, tile, of_tile, identity, combine);
    if acc.once_per_block() && tile == acc.block_count() - 1 && !total.is_empty() {
        total[0] = combine(before_tile, of_tile);
    }

    let before = combine(before_tile, before_strip);
    if S::IS_DENSE && start + len <= x.len() {
        // With no range check between them, neighbouring stores merge.
        write_strip(
            acc,
            &mut out[start..][..len],
            &x[start..][..len],
            0,
            values,
            before,
            &runs,
            combine,
            sink,
        );
    } else {
        write_strip(acc, out, x, start, values, before, &runs, combine, sink);
    }
}

#[device_for_gpus]
#[allow(clippy::too_many_arguments)]
fn write_strip<A: Acc, X: Readable, T: Element, O: Element, F: Fn(T, T) -> T + Copy, S: Sink<X, T, O>>(
    acc: &A,
    out: &mut [O],
    x: &[X],
    start: usize,
    values: [T; MOST_HELD],
    before_strip: T,
    runs: &[T],
    combine: F,
    sink: S,
) {
    for row in 0..Runs::<T>::ROWS {
        let mut before = combine(before_strip, runs[slot_in_row::<A, T>(acc, row)]);
        for along in 0..Runs::<T>::LEN {
            let held = row * Runs::<T>::LEN + along;
            let at = start + place_in_strip::<A, T>(acc, held);
            if at < x.len() {
                let after = combine(before, values[held]);
                let (is_written, to, value) = sink.output(at, x[at], before, after, after);
                if is_written {
                    out[to] = value;
                }
                before = after;
            }
        }
    }
}

pub fn scan<X: Readable, Y: Readable, Z: Readable, T: Element, O: Element, D: Device, P: Packing<T>>(
    queue: &Queue<D>,
    (out, total): (&mut Region<O, D>, &mut Region<T, D>),
    Columns { x, y, z, term }: Columns<'_, D, X, Y, Z, impl Term<X, Y, Z, T>>,
    (identity, combine, packing): (T, impl Combine<T>, P),
    sink: impl Sink<X, T, O>,
) -> Result<()> {
    let tiles = Spans::new(x.len(), THREADS * Runs::<T>::HELD, usize::MAX);
    let (mut words, mut slots) = new_slots::<T, P, D>(queue, tiles.count)?;
    let runs = Shared::per_thread(Runs::<T>::SLOTS);
    let kernel =
        scan_tiles(out, total, &mut words, &mut slots, packing, runs, x, y, z, term, identity, combine, sink);
    queue.launch(tiles.blocks_of(THREADS), kernel)
}
