//! A `const` or a `static` is a read-only table.

use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Cause, Result};

/// Larger than a thread's array may be.
static SQUARES: [u32; 20_000] = {
    let (mut squares, mut at) = ([0; _], 0);
    while at < squares.len() {
        squares[at] = (at * at) as u32;
        at += 1;
    }
    squares
};

const WEIGHTS: &[f32] = &[0.5, -0.0, f32::INFINITY, 4.0, 1e-40];
const STEPS: [(i8, bool, [u64; 2]); 3] = [(-1, true, [5, 6]), (2, false, [7, u64::MAX]), (-3, true, [9, 10])];

#[device]
fn total(values: &[u32]) -> u32 {
    let mut total = 0u32;
    for value in values {
        total = total.wrapping_add(*value);
    }
    total
}

#[device]
fn looked_up(g: u32) -> u32 {
    let at = g as usize;
    let (step, is_kept, _) = STEPS[at % 3];
    let weight = WEIGHTS[at % WEIGHTS.len()].to_bits() ^ WEIGHTS[3].to_bits();
    let kept = if is_kept { step as u32 } else { STEPS[at % 3].2[at % 2] as u32 };
    SQUARES[at * 9] ^ weight ^ kept ^ total(&SQUARES[at..at + 3])
}

agrees_with_host!(looked_up);

#[kernel]
fn look_up<A: Acc>(acc: &A, out: &mut [f32]) {
    out[acc.global_idx()] = WEIGHTS[acc.global_idx()];
}

fn a_table_is_checked(queue: &TestQueue) -> Result<()> {
    let fault = fault_of(queue, queue.launch(blocks_of(1, 6), look_up(&mut queue.zeros(6)?)));
    assert_eq!(fault.cause, Cause::OutOfRange { index: 5, len: 5 });
    Ok(())
}

conformance!(a_table_is_checked);
