//! What a Rust programmer would write instead, on rayon. Each is the reference for its case's result too.

use crate::contenders::{CHUNK, native};
use rayon::prelude::*;

pub fn triad(a: &mut [f64], b: &[f64], c: &[f64], scalar: f64) {
    a.par_chunks_mut(CHUNK).zip(b.par_chunks(CHUNK)).zip(c.par_chunks(CHUNK)).for_each(|((a, b), c)| {
        native!(for ((a, b), c) in a.iter_mut().zip(b).zip(c) {
            *a = b + scalar * c;
        });
    });
}

/// A float sum cannot be reordered, so wider vectors would not help this one.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.par_iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn matmul(c: &mut [f32], a: &[f32], b: &[f32], n: usize) {
    c.par_chunks_mut(n).zip(a.par_chunks(n)).for_each(|(row, factors)| {
        row.fill(0.0);
        native!(for (factor, other) in factors.iter().zip(b.chunks(n)) {
            for (sum, entry) in row.iter_mut().zip(other) {
                *sum = factor.mul_add(*entry, *sum);
            }
        });
    });
}

pub fn stencil(out: &mut [f32], u: &[f32], n: usize) {
    cross(out, u, n, |[own, left, right, above, below]| 0.2 * (own + left + right + above + below));
}

/// Sets each point within the border from its own value and its four neighbours'.
pub fn cross(out: &mut [f32], u: &[f32], n: usize, rule: impl Fn([f32; 5]) -> f32 + Sync) {
    out[n..].par_chunks_mut(n).zip(u.par_windows(3 * n).step_by(n)).for_each(|(row, around)| {
        let (above, own, below) = (&around[1..n], &around[n..2 * n], &around[2 * n + 1..]);
        native!(for (((out, above), below), own) in
            row[1..].iter_mut().zip(above).zip(below).zip(own.windows(3))
        {
            *out = rule([own[1], own[0], own[2], *above, *below]);
        });
    });
}

/// The running totals of each run of `len`.
pub fn scan(out: &mut [u32], values: &[u32], len: usize) {
    out.par_chunks_mut(len).zip(values.par_chunks(len)).for_each(|(out, values)| {
        let mut total = 0;
        for (out, value) in out.iter_mut().zip(values) {
            total += value;
            *out = total;
        }
    });
}

pub fn nbody(pulls: &mut [[f32; 4]], bodies: &[[f32; 4]], softening: f32) {
    pulls.par_iter_mut().zip(bodies).for_each(|(pull, [x, y, z, _])| {
        let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
        native!(for other in bodies {
            let (dx, dy, dz) = (other[0] - x, other[1] - y, other[2] - z);
            let inverse = 1.0 / dx.mul_add(dx, dy.mul_add(dy, dz.mul_add(dz, softening))).sqrt();
            let weight = other[3] * inverse * inverse * inverse;
            (ax, ay, az) = (weight.mul_add(dx, ax), weight.mul_add(dy, ay), weight.mul_add(dz, az));
        });
        *pull = [ax, ay, az, 0.0];
    });
}

pub fn mandelbrot(out: &mut [u32], n: usize, limit: u32) {
    let step = 3.0 / n as f32;
    out.par_chunks_mut(n).enumerate().for_each(|(y, row)| {
        native!(for (x, out) in row.iter_mut().enumerate() {
            let (cr, ci) = (-2.0 + x as f32 * step, -1.5 + y as f32 * step);
            let (mut zr, mut zi, mut count) = (0.0f32, 0.0f32, 0);
            while count < limit && zr.mul_add(zr, zi * zi) <= 4.0 {
                (zr, zi) = (zr.mul_add(zr, -(zi * zi)) + cr, (2.0 * zr).mul_add(zi, ci));
                count += 1;
            }
            *out = count;
        });
    });
}

/// On one thread, which at these sizes beats sharing out each pivot's rows.
pub fn gauss(m: &mut [f64], n: usize) {
    let width = n + 1;
    native!(for pivot in 0..n - 1 {
        let (done, below) = m.split_at_mut((pivot + 1) * width);
        let pivot_row = &done[pivot * width + pivot..];
        for row in below.chunks_exact_mut(width) {
            let factor = row[pivot] / pivot_row[0];
            for (entry, above) in row[pivot..].iter_mut().zip(pivot_row) {
                *entry = (-factor).mul_add(*above, *entry);
            }
        }
    });
}

pub fn bins<K: Copy + Sync + Into<u32>>(counts: &mut [u32], keys: &[K]) {
    let of_chunk = |keys: &[K]| {
        let mut local = [0u32; 256];
        keys.iter().for_each(|&key| local[key.into() as usize % 256] += 1);
        local
    };
    let sum = |a: [u32; 256], b: [u32; 256]| std::array::from_fn(|bin| a[bin] + b[bin]);
    counts.copy_from_slice(&keys.par_chunks(8 * CHUNK).map(of_chunk).reduce(|| [0; 256], sum));
}
