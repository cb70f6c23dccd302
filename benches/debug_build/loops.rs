//! Plain loops over slices, and the kernels that `compare` lacks.

#![allow(clippy::needless_range_loop, reason = "each is written as its kernel is")]

use guanaco::prelude::*;

pub fn triad(a: &mut [f32], b: &[f32], c: &[f32], scalar: f32) {
    for i in 0..a.len() {
        a[i] = b[i] + scalar * c[i];
    }
}

#[kernel]
pub fn saxpy_kernel<A: Acc>(acc: &A, y: &mut [f32], x: &[f32], a: f32) {
    for i in acc.elements(y.len()) {
        y[i] += a * x[i];
    }
}

pub fn saxpy(y: &mut [f32], x: &[f32], a: f32) {
    for i in 0..y.len() {
        y[i] += a * x[i];
    }
}

#[kernel]
pub fn stencil_kernel<A: Acc<Dim = U2>>(acc: &A, out: &mut [f32], u: &[f32], n: usize) {
    let at = acc.idx::<Grid, Threads>();
    let (y, x) = (at[0], at[1]);
    if y > 0 && y < n - 1 && x > 0 && x < n - 1 {
        let i = y * n + x;
        out[i] = 0.25 * (u[i - n] + u[i + n] + u[i - 1] + u[i + 1]);
    }
}

pub fn stencil(out: &mut [f32], u: &[f32], n: usize) {
    for y in 0..n {
        for x in 0..n {
            if y > 0 && y < n - 1 && x > 0 && x < n - 1 {
                let i = y * n + x;
                out[i] = 0.25 * (u[i - n] + u[i + n] + u[i - 1] + u[i + 1]);
            }
        }
    }
}

pub fn mandelbrot(out: &mut [u32], n: usize, limit: u32) {
    for i in 0..n * n {
        let step = 3.0 / n as f32;
        let (cr, ci) = (-2.0 + (i % n) as f32 * step, -1.5 + (i / n) as f32 * step);
        let (mut zr, mut zi, mut count) = (0.0, 0.0, 0);
        while count < limit && f32::mul_add(zr, zr, zi * zi) <= 4.0 {
            let next = f32::mul_add(zr, zr, -(zi * zi)) + cr;
            zi = f32::mul_add(2.0 * zr, zi, ci);
            zr = next;
            count += 1;
        }
        out[i] = count;
    }
}

/// Defines a kernel and a loop that each compute `out[i]` from `i`.
macro_rules! both {
    ($kernel:ident, $plain:ident($out:ident: $ty:ty $(, $input:ident)?), |$i:ident| $body:block) => {
        #[kernel]
        pub fn $kernel<A: Acc>(acc: &A, $out: &mut [$ty] $(, $input: &[f32])?) {
            let $i = acc.global_idx();
            $out[$i] = $body;
        }

        pub fn $plain($out: &mut [$ty] $(, $input: &[f32])?) {
            for $i in 0..$out.len() {
                $out[$i] = $body;
            }
        }
    };
}

both!(nbody_kernel, nbody(out: f32, at), |i| {
    let (x, y, mut pull) = (at[2 * i], at[2 * i + 1], 0.0);
    for j in 0..out.len() {
        let (dx, dy) = (at[2 * j] - x, at[2 * j + 1] - y);
        let inverse = 1.0 / (dx * dx + dy * dy + 0.01).sqrt();
        pull += (dx + dy) * inverse * inverse * inverse;
    }
    pull
});

both!(collatz_kernel, collatz(out: u32), |i| {
    let (mut n, mut steps) = (i as u64 + 1, 0);
    while n != 1 {
        n = if n & 1 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    steps
});

pub fn matmul(c: &mut [f32], a: &[f32], b: &[f32], n: usize) {
    for y in 0..n {
        for x in 0..n {
            let mut sum = 0.0;
            for k in 0..n {
                sum = a[y * n + k].mul_add(b[k * n + x], sum);
            }
            c[y * n + x] = sum;
        }
    }
}

/// A sum for each block of 256 threads.
pub fn dot(sums: &mut [f32], a: &[f32], b: &[f32]) {
    for first in (0..a.len()).step_by(256) {
        let mut sum = 0.0;
        for i in first..first + 256 {
            sum += a[i] * b[i];
        }
        sums[first / 256 % sums.len()] += sum;
    }
}

pub fn gauss(m: &mut [f32], n: usize) {
    let width = n + 1;
    for pivot in 0..n - 1 {
        for row in pivot + 1..n {
            let factor = m[row * width + pivot] / m[pivot * width + pivot];
            for col in pivot..width {
                m[row * width + col] = (-factor).mul_add(m[pivot * width + col], m[row * width + col]);
            }
        }
    }
}
