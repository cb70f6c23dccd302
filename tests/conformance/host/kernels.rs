//! The few kernels that these tests need, each built once.

use crate::harness::*;
use guanaco::prelude::*;

pub fn division() -> WorkDiv<U1> {
    blocks_of(3, 37)
}

#[kernel]
pub fn add<A: Acc>(acc: &A, out: &mut [u32], amount: u32) {
    for i in acc.elements(out.len()) {
        out[i] += amount;
    }
}

#[kernel]
pub fn accumulate<A: Acc>(acc: &A, out: &mut [u32], input: &[u32]) {
    for i in acc.elements(out.len()) {
        out[i] += input[i];
    }
}

/// It faults before it writes.
#[kernel]
pub fn fail<A: Acc>(acc: &A, out: &mut [u32]) {
    out[out.len() + acc.global_idx()] = 0;
}

/// Long enough that a GPU is still at it when the host goes on.
#[kernel]
pub fn slowly_increment<A: Acc>(acc: &A, out: &mut [u32], steps: u32) {
    for i in acc.elements(out.len()) {
        let mut hash = out[i];
        for _ in 0..steps {
            hash = hash.wrapping_mul(0x9e37_79b9) ^ (hash >> 7) ^ 1;
        }
        // It never is, but no compiler can tell.
        out[i] += if hash == 0x1234_5678 { 0 } else { 1 };
    }
}

/// Steps for [`slowly_increment`]: some milliseconds on a GPU.
pub fn many_steps(queue: &TestQueue) -> u32 {
    if queue.device().is_gpu() { 2_000_000 } else { 100 }
}
