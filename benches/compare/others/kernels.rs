//! Kernels of other kinds, as a CUDA programmer writes them. `kernels.c` has the same, line for line.

use crate::nine::kernels::{GROUP, TILE};
use guanaco::prelude::*;

/// A row of the tile is padded, to spread a column over a GPU's banks.
#[kernel]
pub fn transpose<A: Acc<Dim = U2>>(acc: &A, out: &mut [f32], m: &[f32], n: usize) {
    let mut tile = acc.shared::<[f32; TILE + 1], TILE>();
    let (ty, tx) = (acc.idx::<Block, Threads>()[0], acc.idx::<Block, Threads>()[1]);
    let (top, left) = (acc.idx::<Grid, Blocks>()[0] * TILE, acc.idx::<Grid, Blocks>()[1] * TILE);
    if top + ty < n && left + tx < n {
        tile[ty][tx] = m[(top + ty) * n + left + tx];
    }
    acc.sync_block();
    if left + ty < n && top + tx < n {
        out[(left + ty) * n + top + tx] = tile[tx][ty];
    }
}

/// A thread for each row of a sparse matrix.
#[kernel]
pub fn csr<A: Acc<Dim = U1>>(
    acc: &A,
    y: &mut [f32],
    starts: &[u32],
    columns: &[u32],
    entries: &[f32],
    x: &[f32],
    n: usize,
) {
    let row = acc.global_idx();
    if row < n {
        let mut sum = 0.0;
        for at in starts[row]..starts[row + 1] {
            sum += entries[at as usize] * x[columns[at as usize] as usize];
        }
        y[row] = sum;
    }
}

/// Sorts each block's keys.
#[kernel]
pub fn bitonic<A: Acc<Dim = U1>>(acc: &A, out: &mut [u32], keys: &[u32], n: usize) {
    let mut part = acc.shared::<u32, GROUP>();
    let (t, i) = (acc.thread_idx(), acc.global_idx());
    part[t] = if i < n { keys[i] } else { u32::MAX };
    acc.sync_block();
    let mut size = 2;
    while size <= GROUP {
        let mut distance = size / 2;
        while distance > 0 {
            let partner = t ^ distance;
            if partner > t {
                let (own, other) = (part[t], part[partner]);
                if (own > other) == (t & size == 0) {
                    part[t] = other;
                    part[partner] = own;
                }
            }
            acc.sync_block();
            distance /= 2;
        }
        size *= 2;
    }
    if i < n {
        out[i] = part[t];
    }
}

#[kernel]
pub fn stencil_3d<A: Acc<Dim = U3>>(acc: &A, out: &mut [f32], u: &[f32], n: usize) {
    let at = acc.idx::<Grid, Threads>();
    let (z, y, x) = (at[0], at[1], at[2]);
    if x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1 {
        let i = (z * n + y) * n + x;
        out[i] = 0.4 * u[i] + 0.1 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n]);
    }
}

/// 5 × 5 weights. Beyond the edge, the image repeats it.
#[kernel]
pub fn convolution<A: Acc<Dim = U2>>(acc: &A, out: &mut [f32], image: &[f32], weights: &[f32], n: i32) {
    let (y, x) = (acc.idx::<Grid, Threads>()[0] as i32, acc.idx::<Grid, Threads>()[1] as i32);
    if x < n && y < n {
        let mut sum = 0.0;
        for dy in -2..=2 {
            for dx in -2..=2 {
                let (row, col) = ((y + dy).max(0).min(n - 1), (x + dx).max(0).min(n - 1));
                sum += weights[((dy + 2) * 5 + dx + 2) as usize] * image[(row * n + col) as usize];
            }
        }
        out[(y * n + x) as usize] = sum;
    }
}

/// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
#[device]
fn normal(d: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.2316419 * d.abs());
    let series = k * (0.31938154 + k * (-0.35656378 + k * (1.7814779 + k * (-1.8212559 + k * 1.3302745))));
    let tail = 0.3989423 * (-0.5 * d * d).exp() * series;
    if d > 0.0 { 1.0 - tail } else { tail }
}

#[device]
pub fn call_price(spot: f32, strike: f32, years: f32, rate: f32, volatility: f32) -> f32 {
    let spread = volatility * years.sqrt();
    let d = ((spot / strike).ln() + (rate + 0.5 * volatility * volatility) * years) / spread;
    spot * normal(d) - strike * (-rate * years).exp() * normal(d - spread)
}

#[kernel]
#[allow(clippy::too_many_arguments, reason = "as in C")]
pub fn black_scholes<A: Acc<Dim = U1>>(
    acc: &A,
    calls: &mut [f32],
    spots: &[f32],
    strikes: &[f32],
    years: &[f32],
    rate: f32,
    volatility: f32,
    n: usize,
) {
    let i = acc.global_idx();
    if i < n {
        calls[i] = call_price(spots[i], strikes[i], years[i], rate, volatility);
    }
}

/// A number in `0..1`, by xorshift.
#[device]
fn uniform(state: &mut u32) -> f32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    (*state >> 8) as f32 / 16777216.0
}

/// How many of some random points lie in the unit circle.
#[device]
pub fn hits_of(seed: u32, samples: u32) -> u32 {
    let (mut state, mut hits) = (seed.wrapping_mul(2654435761) | 1, 0);
    for _ in 0..samples {
        let (x, y) = (uniform(&mut state), uniform(&mut state));
        if x * x + y * y <= 1.0 {
            hits += 1;
        }
    }
    hits
}

#[kernel]
pub fn monte_carlo<A: Acc<Dim = U1>>(acc: &A, hits: &mut [u32], samples: u32, n: usize) {
    let i = acc.global_idx();
    if i < n {
        hits[i] = hits_of(i as u32, samples);
    }
}

/// A warp for each row.
#[kernel]
pub fn softmax<A: Acc<Dim = U1>>(acc: &A, out: &mut [f32], scores: &[f32], width: usize) {
    let (first, lane) = (acc.global_idx() / 32 * width, acc.thread_idx() % 32);
    let mut greatest = f32::NEG_INFINITY;
    for col in (lane..width).step_by(32) {
        greatest = greatest.max(scores[first + col]);
    }
    for step in 0..5 {
        greatest = greatest.max(acc.shuffle_xor(greatest, 16 >> step));
    }
    let mut sum = 0.0;
    for col in (lane..width).step_by(32) {
        sum += (scores[first + col] - greatest).exp();
    }
    for step in 0..5 {
        sum += acc.shuffle_xor(sum, 16 >> step);
    }
    for col in (lane..width).step_by(32) {
        out[first + col] = (scores[first + col] - greatest).exp() / sum;
    }
}

#[derive(Clone, Copy, Value, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Particle {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub vx: f32,
    pub vy: f32,
    pub vz: f32,
}

/// A step of falling, with a bounce off the floor.
#[device]
pub fn fallen(mut p: Particle, step: f32) -> Particle {
    p.vz -= 9.81 * step;
    p.x += p.vx * step;
    p.y += p.vy * step;
    p.z += p.vz * step;
    if p.z < 0.0 {
        p.z = -p.z;
        p.vz *= -0.9;
    }
    p
}

#[kernel]
pub fn structs<A: Acc<Dim = U1>>(acc: &A, out: &mut [Particle], particles: &[Particle], step: f32, n: usize) {
    let i = acc.global_idx();
    if i < n {
        out[i] = fallen(particles[i], step);
    }
}

#[device]
pub fn steps_to_one(mut value: u64) -> u32 {
    let mut steps = 0;
    while value != 1 {
        value = if value.is_multiple_of(2) { value / 2 } else { 3 * value + 1 };
        steps += 1;
    }
    steps
}

#[kernel]
pub fn collatz<A: Acc<Dim = U1>>(acc: &A, steps: &mut [u32], n: usize) {
    let i = acc.global_idx();
    if i < n {
        steps[i] = steps_to_one(i as u64 + 1);
    }
}

/// Shares each particle's charge between the two cells beside it.
#[kernel]
pub fn scatter<A: Acc<Dim = U1>>(acc: &A, density: &mut [f32], places: &[f32], charges: &[f32], n: usize) {
    let i = acc.global_idx();
    if i < n {
        let cell = places[i] as usize;
        let beyond = places[i] - cell as f32;
        acc.atomic_add::<Grid>(&mut density[cell], charges[i] * (1.0 - beyond));
        acc.atomic_add::<Grid>(&mut density[cell + 1], charges[i] * beyond);
    }
}

#[kernel]
pub fn sobel<A: Acc<Dim = U2>>(acc: &A, edges: &mut [u8], image: &[u8], n: usize) {
    let (y, x) = (acc.idx::<Grid, Threads>()[0], acc.idx::<Grid, Threads>()[1]);
    if x > 0 && y > 0 && x < n - 1 && y < n - 1 {
        let i = y * n + x;
        let (a, b, c) = (image[i - n - 1] as i32, image[i - n] as i32, image[i - n + 1] as i32);
        let (d, e) = (image[i - 1] as i32, image[i + 1] as i32);
        let (f, g, h) = (image[i + n - 1] as i32, image[i + n] as i32, image[i + n + 1] as i32);
        let (across, down) = (c + 2 * e + h - a - 2 * d - f, f + 2 * g + h - a - 2 * b - c);
        edges[i] = (across.abs() + down.abs()).min(255) as u8;
    }
}

/// From three bytes a pixel to one.
#[kernel]
pub fn grey<A: Acc<Dim = U1>>(acc: &A, out: &mut [u8], rgb: &[u8], n: usize) {
    let i = acc.global_idx();
    if i < n {
        out[i] =
            ((77 * rgb[3 * i] as u32 + 150 * rgb[3 * i + 1] as u32 + 29 * rgb[3 * i + 2] as u32) >> 8) as u8;
    }
}
