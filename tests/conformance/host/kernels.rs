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
