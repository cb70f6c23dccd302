//! Kernels that use guanaco's own loops, views and reductions.

use guanaco::prelude::*;

pub const BINS: usize = 256;

/// Counts the low byte of each key.
#[kernel]
pub fn bins<A: Acc<Dim = U1>>(acc: &A, counts: &mut [u32], keys: &[u32], n: usize) {
    let mut local = acc.shared::<u32, BINS>();
    for i in acc.elements(n) {
        acc.atomic_add::<Block>(&mut local[keys[i] % 256], 1);
    }
    acc.sync_block();
    for bin in acc.block_elements(BINS) {
        acc.atomic_add::<Grid>(&mut counts[bin], local[bin]);
    }
}

#[kernel]
pub fn interior<A: Acc<Dim = U2>>(acc: &A, out: ViewMut<f32, U2>, u: View<f32, U2>) {
    let [h, w] = u.extent();
    for [y, x] in acc.elements([1..h - 1, 1..w - 1]) {
        out[[y, x]] = 0.25 * (u[[y - 1, x]] + u[[y + 1, x]] + u[[y, x - 1]] + u[[y, x + 1]]);
    }
}

/// Divides each run of 32 by its sum, by shuffles.
#[kernel]
pub fn shares_by_shuffles<A: Acc<Dim = U1>>(acc: &A, out: &mut [f32], values: &[f32]) {
    let value = values[acc.global_idx()];
    let (mut sum, mut distance) = (value, 16);
    while distance > 0 {
        sum += acc.shuffle_xor(sum, distance);
        distance /= 2;
    }
    out[acc.global_idx()] = value / sum;
}

#[kernel]
pub fn shares_of_warp<A: Acc<Dim = U1>>(acc: &A, out: &mut [f32], values: &[f32]) {
    let value = values[acc.global_idx()];
    out[acc.global_idx()] = value / acc.warp_sum(value);
}

#[kernel]
pub fn shares_of_block<A: Acc<Dim = U1>>(acc: &A, out: &mut [f32], values: &[f32]) {
    let value = values[acc.global_idx()];
    out[acc.global_idx()] = value / acc.block_sum(value);
}
