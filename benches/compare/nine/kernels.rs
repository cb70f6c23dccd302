//! Kernels as a CUDA programmer writes them, not tuned for a CPU. `kernels.c` has the same, line for line.
//! Its compilers fuse unasked, so where that counts these say `mul_add`.

use guanaco::prelude::*;
use guanaco_test_helpers::{at, position, tile_step};

pub const GROUP: usize = 256;
pub const TILE: usize = 16;

/// `n` is a multiple of `GROUP`.
#[kernel]
pub fn triad<A: Acc<Dim = U1>, T: Real>(acc: &A, a: &mut [T], b: &[T], c: &[T], scalar: T) {
    let i = acc.global_idx();
    a[i] = b[i] + scalar * c[i];
}

#[kernel]
pub fn triad_guarded<A: Acc<Dim = U1>, T: Real>(acc: &A, a: &mut [T], b: &[T], c: &[T], scalar: T, n: usize) {
    let i = acc.global_idx();
    if i < n {
        a[i] = b[i] + scalar * c[i];
    }
}

/// One partial sum for each block; the host adds them.
#[kernel]
pub fn dot_product<A: Acc<Dim = U1>, T: Real>(acc: &A, sums: &mut [T], a: &[T], b: &[T], n: usize) {
    let mut part = acc.shared::<T, GROUP>();
    let t = acc.thread_idx();
    let mut sum = T::zero();
    for i in (acc.global_idx()..n).step_by(acc.global_count()) {
        sum += a[i] * b[i];
    }
    part[t] = sum;
    let mut step = GROUP / 2;
    while step > 0 {
        acc.sync_block();
        if t < step {
            part[t] += part[t + step];
        }
        step /= 2;
    }
    if t == 0 {
        sums[acc.block_idx()] = part[0];
    }
}

/// `n` is a multiple of `TILE`.
#[kernel]
pub fn matmul<A: Acc<Dim = U2>, T: Real>(acc: &A, c: &mut [T], a: &[T], b: &[T], n: usize) {
    let mut tile_a = acc.shared::<T, { TILE * TILE }>();
    let mut tile_b = acc.shared::<T, { TILE * TILE }>();
    let (ty, tx) = (acc.idx::<Block, Threads>()[0], acc.idx::<Block, Threads>()[1]);
    let (y, x) = (acc.idx::<Grid, Threads>()[0], acc.idx::<Grid, Threads>()[1]);
    let mut sum = T::zero();
    for base in (0..n).step_by(TILE) {
        tile_a[ty * TILE + tx] = a[y * n + base + tx];
        tile_b[ty * TILE + tx] = b[(base + ty) * n + x];
        acc.sync_block();
        for k in 0..TILE {
            sum = tile_a[ty * TILE + k].mul_add(tile_b[k * TILE + tx], sum);
        }
        acc.sync_block();
    }
    c[y * n + x] = sum;
}

/// The same for any `n`, with tiles of any side that are arrays of rows.
#[kernel]
pub fn matmul_guarded<A: Acc<Dim = U2>, const SIDE: usize>(
    acc: &A,
    c: &mut [f32],
    a: &[f32],
    b: &[f32],
    n: usize,
) {
    let mut tile_a = acc.shared::<[f32; SIDE], SIDE>();
    let mut tile_b = acc.shared::<[f32; SIDE], SIDE>();
    let (ty, tx) = (acc.idx::<Block, Threads>()[0], acc.idx::<Block, Threads>()[1]);
    let (y, x) = (acc.idx::<Grid, Threads>()[0], acc.idx::<Grid, Threads>()[1]);
    let mut sum = 0.0;
    for base in (0..n).step_by(SIDE) {
        tile_a[ty][tx] = if y < n && base + tx < n { a[y * n + base + tx] } else { 0.0 };
        tile_b[ty][tx] = if base + ty < n && x < n { b[(base + ty) * n + x] } else { 0.0 };
        acc.sync_block();
        for k in 0..SIDE {
            sum = tile_a[ty][k].mul_add(tile_b[k][tx], sum);
        }
        acc.sync_block();
    }
    if y < n && x < n {
        c[y * n + x] = sum;
    }
}

/// `matmul`, with its indices, tile step and barriers in another crate's generic helpers.
#[kernel]
pub fn matmul_with_helpers<A: Acc<Dim = U2>, T: Real>(acc: &A, c: &mut [T], a: &[T], b: &[T], n: usize) {
    let mut tile_a = acc.shared::<T, { TILE * TILE }>();
    let mut tile_b = acc.shared::<T, { TILE * TILE }>();
    let (ty, tx) = position::<A, usize, Block>(acc);
    let (y, x) = position::<A, usize, Grid>(acc);
    let mut sum = T::zero();
    for base in (0..n).step_by(TILE) {
        let entries = (a[at(y, base + tx, n)], b[at(base + ty, x, n)]);
        sum = tile_step::<A, T, TILE>(acc, &mut tile_a, &mut tile_b, entries, sum);
    }
    c[at(y, x, n)] = sum;
}

/// The border is left as it is.
#[kernel]
pub fn stencil<A: Acc<Dim = U2>, T: Real>(acc: &A, out: &mut [T], u: &[T], n: usize) {
    let (y, x) = (acc.idx::<Grid, Threads>()[0], acc.idx::<Grid, Threads>()[1]);
    if x > 0 && y > 0 && x < n - 1 && y < n - 1 {
        let i = y * n + x;
        out[i] = T::of(0.2) * (u[i] + u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
    }
}

/// An inclusive scan within each block, by doubling steps.
#[kernel]
pub fn scan<A: Acc<Dim = U1>>(acc: &A, out: &mut [u32], values: &[u32]) {
    let mut part = acc.shared::<u32, GROUP>();
    let (t, i) = (acc.thread_idx(), acc.global_idx());
    part[t] = values[i];
    acc.sync_block();
    let mut step = 1;
    while step < GROUP {
        let left = if t >= step { part[t - step] } else { 0 };
        acc.sync_block();
        part[t] += left;
        acc.sync_block();
        step *= 2;
    }
    out[i] = part[t];
}

/// A body is four numbers: x, y, z and mass. `n` is a multiple of `GROUP`.
#[kernel]
pub fn nbody<A: Acc<Dim = U1>>(acc: &A, pulls: &mut [f32], bodies: &[f32], softening: f32, n: usize) {
    let mut tile = acc.shared::<[f32; 4], GROUP>();
    let (t, i) = (acc.thread_idx(), acc.global_idx());
    let (x, y, z) = (bodies[4 * i], bodies[4 * i + 1], bodies[4 * i + 2]);
    let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
    for base in (0..n).step_by(GROUP) {
        let first = 4 * (base + t);
        tile[t] = [bodies[first], bodies[first + 1], bodies[first + 2], bodies[first + 3]];
        acc.sync_block();
        for j in 0..GROUP {
            let other = tile[j];
            let (dx, dy, dz) = (other[0] - x, other[1] - y, other[2] - z);
            let inverse = 1.0 / dx.mul_add(dx, dy.mul_add(dy, dz.mul_add(dz, softening))).sqrt();
            let weight = other[3] * inverse * inverse * inverse;
            ax = weight.mul_add(dx, ax);
            ay = weight.mul_add(dy, ay);
            az = weight.mul_add(dz, az);
        }
        acc.sync_block();
    }
    pulls[4 * i] = ax;
    pulls[4 * i + 1] = ay;
    pulls[4 * i + 2] = az;
    pulls[4 * i + 3] = 0.0;
}

/// A block has a thread for each bin.
#[kernel]
pub fn histogram<A: Acc<Dim = U1>>(acc: &A, counts: &mut [u32], bytes: &[u8], n: usize) {
    let mut part = acc.shared::<u32, GROUP>();
    let t = acc.thread_idx();
    part[t] = 0;
    acc.sync_block();
    for i in (acc.global_idx()..n).step_by(acc.global_count()) {
        acc.atomic_add::<Block>(&mut part[bytes[i] as usize], 1);
    }
    acc.sync_block();
    acc.atomic_add::<Grid>(&mut counts[t], part[t]);
}

#[kernel]
pub fn mandelbrot<A: Acc<Dim = U2>>(acc: &A, out: &mut [u32], n: usize, limit: u32) {
    let (y, x) = (acc.idx::<Grid, Threads>()[0], acc.idx::<Grid, Threads>()[1]);
    let step = 3.0 / n as f32;
    let (cr, ci) = (-2.0 + x as f32 * step, -1.5 + y as f32 * step);
    let (mut zr, mut zi) = (0.0f32, 0.0f32);
    let mut count = 0;
    while count < limit && zr.mul_add(zr, zi * zi) <= 4.0 {
        let next = zr.mul_add(zr, -(zi * zi)) + cr;
        zi = (2.0 * zr).mul_add(zi, ci);
        zr = next;
        count += 1;
    }
    out[y * n + x] = count;
}

/// Forward elimination of an `n` × `n + 1` matrix: one block, with a thread for each row.
#[kernel]
pub fn gauss<A: Acc<Dim = U1>, T: Real>(acc: &A, m: &mut [T], n: usize) {
    let (row, width) = (acc.thread_idx(), n + 1);
    for pivot in 0..n - 1 {
        if row > pivot {
            let factor = m[row * width + pivot] / m[pivot * width + pivot];
            for col in pivot..width {
                m[row * width + col] = (-factor).mul_add(m[pivot * width + col], m[row * width + col]);
            }
        }
        acc.sync_block();
    }
}
