//! A block has as many unknowns as threads. It takes each earlier block's off as soon as they are known, and then solves for
//! its own, a group at a time, by shuffles. The last block on the way down is also the first on the way up.

use super::source_and_target;
use crate::Result;
use crate::linalg::Entry;
use crate::linalg::handover::{announce, wait_for};
use crate::linalg::pivot::Divisor;
use crate::prelude::*;
use guanaco_macros::device_for_gpus;

const THREADS: usize = 256;
const GROUP: usize = 32;
const GROUPS: usize = THREADS / GROUP;

/// A thread's row of the factors.
#[derive(Clone, Copy, Value)]
struct Row {
    n: usize,
    start: usize,
    step: usize,
}

/// The entries in the columns of a group. Beyond the matrix they are its last, and on the way up the unknowns are zero.
#[device_for_gpus]
fn load<T: Entry>(factors: &[T], row: Row, group: usize) -> [T; GROUP] {
    let mut entries = [T::ZERO; GROUP];
    for k in 0..GROUP {
        entries[k] = factors[row.start + (group * GROUP + k).min(row.n - 1) * row.step];
    }
    entries
}

/// Gives the thread's unknown, in a group off which all others have been taken.
#[device_for_gpus]
fn solve_group<A: Acc, T: Entry, const IS_UP: bool, const DIVIDES: bool>(
    acc: &A,
    mut sum: T,
    entries: [T; GROUP],
    divisor: Divisor<T>,
) -> T {
    let mut found = T::ZERO;
    for nth in 0..GROUP {
        let k = if IS_UP { GROUP - 1 - nth } else { nth };
        let unknown = acc.shuffle_within(if DIVIDES { divisor.divide(sum) } else { sum }, k, GROUP);
        found = if acc.thread_idx() % GROUP == k { unknown } else { found };
        sum = sum.less_product(unknown, entries[k]);
    }
    found
}

/// One way, for the unknowns of a `chunk`, after the blocks before `job`. Gives the thread's unknown.
#[device_for_gpus]
fn sweep<A: Acc, T: Entry, const IS_UP: bool, const DIVIDES: bool>(
    acc: &A,
    (mut sum, row): (T, Row),
    (chunk, job): (usize, usize),
    factors: &[T],
    work: &[T],
    done: &mut [u32],
) -> T {
    let mut known = acc.shared::<T, THREADS>();
    let (n, thread, own) = (row.n, acc.thread_idx(), chunk * THREADS + acc.thread_idx());
    let divisor = Divisor::by(factors[own.min(n - 1) * (n + 1)]);
    let (all, top) = (n.div_ceil(GROUP), chunk * GROUPS);
    let count = if IS_UP { all.saturating_sub(top) } else { all.min(top + GROUPS) };
    let (mut entries, mut next) = ([T::ZERO; GROUP], load(factors, row, if IS_UP { all - 1 } else { 0 }));
    for turn in 0..count {
        let group = if IS_UP { (all - 1).saturating_sub(turn) } else { turn };
        // All wait for the group's own threads, which need no more entries.
        if own / GROUP != group {
            entries = next;
            next = load(factors, row, if IS_UP { group.saturating_sub(1) } else { group + 1 });
        }
        let (of_chunk, first) = (group / GROUPS, group % GROUPS * GROUP);
        if turn == 0 || group % GROUPS == if IS_UP { GROUPS - 1 } else { 0 } {
            acc.sync_block();
            if of_chunk != chunk {
                wait_for(acc, done, job + 1 - of_chunk.abs_diff(chunk));
                let at = of_chunk * THREADS + thread;
                known[thread] = if at < n { work[at] } else { T::ZERO };
                acc.sync_block();
            }
        }
        if of_chunk == chunk {
            if acc.warp_any(own / GROUP == group) {
                let found = solve_group::<A, T, IS_UP, DIVIDES>(acc, sum, next, divisor);
                if own / GROUP == group {
                    known[thread] = found;
                }
            }
            acc.sync_block();
        }
        for nth in 0..GROUP {
            let k = if IS_UP { GROUP - 1 - nth } else { nth };
            sum = sum.less_product(known[first + k], entries[k]);
        }
    }
    known[thread]
}

#[kernel(for_gpus)]
fn substitute<A: Acc<Dim = U1>, T: Entry, const IS_TRANSPOSED: bool, const IS_PLAIN: bool>(
    acc: &A,
    x: ViewMut<T, U2>,
    work: &mut [T],
    done: &mut [u32],
    factors: &[T],
    moves: &[u32],
    flaw: &[u32],
) {
    let (n, job) = (moves.len(), acc.block_idx());
    let last = n.div_ceil(THREADS) - 1;
    let chunk = job.min((2 * last).saturating_sub(job));
    let own = chunk * THREADS + acc.thread_idx();
    let (at, is_present) = (own.min(n - 1), own < n);
    let row =
        Row { n, start: if IS_TRANSPOSED { at * n } else { at }, step: if IS_TRANSPOSED { 1 } else { n } };
    let ((source, target), mut unknown) = (source_and_target(at, moves[at], IS_TRANSPOSED), T::ZERO);
    if flaw[0] != 0 {
        return;
    }
    if job <= last {
        unknown = sweep::<A, T, false, IS_TRANSPOSED>(
            acc,
            (x[[source, 0]], row),
            (chunk, job),
            factors,
            work,
            done,
        );
    } else {
        wait_for(acc, done, last + 1);
        unknown = if is_present { work[own] } else { unknown };
    }
    if job >= last {
        let sum = if is_present { unknown } else { T::ZERO };
        unknown = sweep::<A, T, true, IS_PLAIN>(acc, (sum, row), (chunk, job), factors, work, done);
        if is_present {
            x[[target, 0]] = unknown.plus(T::ZERO);
        }
    }
    if job < 2 * last {
        if is_present {
            work[own] = unknown;
        }
        announce(acc, done, job + 1);
    }
}

pub fn solve<T: Entry, D: Device>(
    queue: &Queue<D>,
    x: &mut Region<T, D, U2>,
    factors: &Region<T, D>,
    [moves, flaw]: [&Region<u32, D>; 2],
    is_transposed: bool,
) -> Result<()> {
    let jobs = (2 * x.len().div_ceil(THREADS)).saturating_sub(1);
    // One block hands nothing over, and is spared clearing these.
    let hands_over = usize::from(jobs > 1);
    let (work, done) = (&mut queue.zeros(hands_over * x.len())?, &mut queue.zeros(hands_over)?);
    let jobs = WorkDiv::new([jobs], [THREADS], [1]);
    if is_transposed {
        queue.launch(jobs, substitute::<_, T, true, false>(x, work, done, factors, moves, flaw))
    } else {
        queue.launch(jobs, substitute::<_, T, false, true>(x, work, done, factors, moves, flaw))
    }
}
