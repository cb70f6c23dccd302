//! Kernels that give one result under any block that covers their extent.

use guanaco::prelude::*;

#[kernel]
pub fn triad<A: Acc<Dim = U1>>(acc: &A, out: &mut [f32], a: &[f32], b: &[f32]) {
    let i = acc.global_idx();
    if i < out.len() {
        out[i] = a[i] + 0.4 * b[i];
    }
}

#[kernel]
pub fn waves<A: Acc<Dim = U1>>(acc: &A, out: &mut [f32], a: &[f32], b: &[f32]) {
    for i in acc.elements(out.len()) {
        out[i] = (-a[i]).exp() * (9.0 * b[i]).sin() + (a[i] * b[i]).erf();
    }
}

#[kernel]
pub fn stencil<A: Acc<Dim = U2>>(acc: &A, out: &mut [f32], a: &[f32], n: usize) {
    let (y, x) = (acc.idx::<Grid, Threads>()[0], acc.idx::<Grid, Threads>()[1]);
    if y > 0 && y < n - 1 && x > 0 && x < n - 1 {
        let at = y * n + x;
        out[at] = a[at - n] + a[at - 1] + a[at + 1] + a[at + n] - 4.0 * a[at];
    }
}

#[kernel]
pub fn transpose<A: Acc<Dim = U2>>(acc: &A, out: &mut [f32], a: &[f32], n: usize) {
    let (y, x) = (acc.idx::<Grid, Threads>()[0], acc.idx::<Grid, Threads>()[1]);
    if y < n && x < n {
        out[y * n + x] = a[x * n + y];
    }
}

#[kernel]
pub fn product<A: Acc<Dim = U2>>(acc: &A, out: &mut [f32], a: &[f32], b: &[f32], n: usize) {
    let (y, x) = (acc.idx::<Grid, Threads>()[0], acc.idx::<Grid, Threads>()[1]);
    if y < n && x < n {
        let mut sum = 0.0;
        for k in 0..n {
            sum += a[y * n + k] * b[k * n + x];
        }
        out[y * n + x] = sum;
    }
}

#[kernel]
pub fn mandelbrot<A: Acc<Dim = U2>>(acc: &A, out: &mut [f32], n: usize) {
    let (y, x) = (acc.idx::<Grid, Threads>()[0], acc.idx::<Grid, Threads>()[1]);
    if y < n && x < n {
        let step = 3.0 / n as f32;
        let (cr, ci) = (-2.0 + x as f32 * step, -1.5 + y as f32 * step);
        let (mut zr, mut zi, mut count) = (0.0, 0.0, 0.0);
        while count < 256.0 && zr * zr + zi * zi <= 4.0 {
            (zr, zi, count) = (zr * zr - zi * zi + cr, 2.0 * zr * zi + ci, count + 1.0);
        }
        out[y * n + x] = count;
    }
}

#[kernel]
pub fn stencil_3d<A: Acc<Dim = U3>>(acc: &A, out: &mut [f32], a: &[f32], n: usize) {
    let place = acc.idx::<Grid, Threads>();
    let (z, y, x) = (place[0], place[1], place[2]);
    if z > 0 && z < n - 1 && y > 0 && y < n - 1 && x > 0 && x < n - 1 {
        let at = (z * n + y) * n + x;
        out[at] = a[at - n * n] + a[at - n] + a[at - 1] + a[at + 1] + a[at + n] + a[at + n * n] - 6.0 * a[at];
    }
}
