//! A warp's strip of an input, for combining in order on a GPU. It has some rows, in each of which every lane holds a short
//! run of neighbours, so that a row is one wide load.

use super::term::Term;
use crate::Readable;
use crate::prelude::*;
use guanaco_macros::device_for_gpus;
use std::marker::PhantomData;

const MOST_ROWS: usize = 8;
pub const MOST_HELD: usize = 32;

/// What a thread holds of a strip of `T`s.
pub struct Runs<T>(PhantomData<T>);

impl<T> Runs<T> {
    /// The elements in a run: those of the widest load.
    pub const LEN: usize = Self::within(16, MOST_HELD);
    pub const HELD: usize = Self::within(16 * MOST_ROWS, MOST_HELD);
    pub const ROWS: usize = Self::HELD / Self::LEN;
    /// A thread's slots in shared memory, for runs' totals. An odd number keeps lanes in different banks.
    pub const SLOTS: usize = Self::ROWS | 1;

    /// A power of two, from 1 to `most`, of elements that have at most so many bytes.
    const fn within(bytes: usize, most: usize) -> usize {
        match bytes / size_of::<T>().next_power_of_two() {
            0 => 1,
            count if count > most => most,
            count => count,
        }
    }
}

/// Where in the strip one of this lane's elements is.
#[device_for_gpus]
pub fn place_in_strip<A: Acc, T: Value>(acc: &A, held: usize) -> usize {
    let (row, along) = (held / Runs::<T>::LEN, held % Runs::<T>::LEN);
    (row * acc.warp_size() + acc.lane_idx()) * Runs::<T>::LEN + along
}

/// This lane's part of the strip at `start`, with `identity` beyond the input's end.
#[device_for_gpus]
pub fn load_strip<A: Acc, X: Readable, Y: Readable, Z: Readable, T: Value, M: Term<X, Y, Z, T>>(
    acc: &A,
    x: &[X],
    y: &[Y],
    z: &[Z],
    term: M,
    start: usize,
    identity: T,
) -> [T; MOST_HELD] {
    let (len, mut values) = (acc.warp_size() * Runs::<T>::HELD, [identity; MOST_HELD]);
    if start + len <= x.len() {
        // With no range check between them, neighbouring loads merge.
        let x = &x[start..][..len];
        let y = &y[start..][..len];
        let z = &z[start..][..len];
        for held in 0..Runs::<T>::HELD {
            let at = place_in_strip::<A, T>(acc, held);
            values[held] = term.at(start + at, x[at], y[at], z[at]);
        }
    } else {
        for held in 0..Runs::<T>::HELD {
            let at = start + place_in_strip::<A, T>(acc, held);
            if at < x.len() {
                values[held] = term.at(at, x[at], y[at], z[at]);
            }
        }
    }
    values
}

/// The slot of this lane's run in one row.
#[device_for_gpus]
pub fn slot_in_row<A: Acc, T: Value>(acc: &A, row: usize) -> usize {
    let run = (acc.warp_idx() * Runs::<T>::ROWS + row) * acc.warp_size() + acc.lane_idx();
    run / Runs::<T>::ROWS * Runs::<T>::SLOTS + run % Runs::<T>::ROWS
}

/// Puts each run's total in its slot. A thread's own slots then hold neighbouring runs, and it gives their total.
#[device_for_gpus]
pub fn regroup<A: Acc, T: Element, F: Fn(T, T) -> T + Copy>(
    acc: &A,
    runs: &mut [T],
    values: [T; MOST_HELD],
    combine: F,
) -> T {
    for row in 0..Runs::<T>::ROWS {
        let mut total = values[row * Runs::<T>::LEN];
        for along in 1..Runs::<T>::LEN {
            total = combine(total, values[row * Runs::<T>::LEN + along]);
        }
        let slot = slot_in_row::<A, T>(acc, row);
        runs[slot] = total;
    }
    acc.sync_warp();
    let first = acc.thread_idx() * Runs::<T>::SLOTS;
    let mut total = runs[first];
    for later in 1..Runs::<T>::ROWS {
        total = combine(total, runs[first + later]);
    }
    total
}
