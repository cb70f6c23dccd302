//! Kernels of other kinds than the nine, each with its data and its check.

mod kernels;
mod loops;
mod lorenz;

use crate::case::*;
use crate::contenders::{CHUNK, Output};
use crate::nine::kernels::{GROUP, TILE};
use crate::nine::square;
use anyhow::Result;
use bytemuck::{cast_slice, cast_vec};
use guanaco::prelude::*;

/// Elements that a task takes at a time, where each is a long loop.
const FEW: usize = 256;

fn line(n: usize) -> WorkDiv<U1> {
    WorkDiv::covering([n], [GROUP])
}

fn between(low: f32, high: f32, len: usize, seed: u64) -> Vec<f32> {
    random::<f32>(len, seed).into_iter().map(|share| low + share * (high - low)).collect()
}

pub fn transpose(case: Case<'_>, n: usize) -> Result<()> {
    let (out, m) = (&Output::zeros(n * n), random::<f32>(n * n, 1));
    let launch = launch!(case, square(n, TILE), transpose(out; m; n));
    case.against_peers(launch, &|out| loops::transpose(out, &m, n), <[f32]>::eq)
}

/// A row has 4 to 28 entries, within 2,000 columns of the diagonal.
pub fn csr(case: Case<'_>, n: usize) -> Result<()> {
    let (mut rng, mut starts, mut columns) = (fastrand::Rng::with_seed(1), vec![0], Vec::new());
    for row in 0..n {
        let near = row.saturating_sub(2000) as u32..n.min(row + 2000) as u32;
        let (first, count) = (columns.len(), rng.usize(4..=28));
        columns.extend((0..count).map(|_| rng.u32(near.clone())));
        columns[first..].sort_unstable();
        starts.push(columns.len() as u32);
    }
    let (y, entries, x) = (&Output::zeros(n), random::<f32>(columns.len(), 1), random::<f32>(n, 2));
    let launch = launch!(case, line(n), csr(y; starts, columns, entries, x; n));
    case.against_peers(launch, &|y| loops::csr(y, &starts, &columns, &entries, &x), each_close)
}

pub fn bitonic(case: Case<'_>, n: usize) -> Result<()> {
    let (out, keys) = (&Output::zeros(n), random_below(n, u32::MAX));
    let launch = launch!(case, line(n), bitonic(out; keys; n));
    case.against_peers(launch, &|out| loops::sort_runs(out, &keys, GROUP), <[u32]>::eq)
}

pub fn stencil_3d(case: Case<'_>, n: usize) -> Result<()> {
    let (out, u) = (&Output::zeros(n * n * n), random::<f32>(n * n * n, 1));
    let launch = launch!(case, WorkDiv::covering([n; 3], [2, 4, 32]), stencil_3d(out; u; n));
    case.against_peers(launch, &|out| loops::stencil_3d(out, &u, n), each_close)
}

pub fn convolution<const SIDE: usize>(case: Case<'_>, n: usize) -> Result<()> {
    let (out, image, weights) = (&Output::zeros(n * n), random::<f32>(n * n, 1), random::<f32>(25, 2));
    let launch = launch!(case, square(n, SIDE), convolution(out; image, weights; n as i32));
    case.against_peers(launch, &|out| loops::convolution(out, &image, &weights, n), each_close)
}

pub fn black_scholes(case: Case<'_>, n: usize) -> Result<()> {
    const RATE: f32 = 0.02;
    const VOLATILITY: f32 = 0.3;
    let (spots, strikes, years) =
        (between(5.0, 30.0, n, 1), between(1.0, 100.0, n, 2), between(0.25, 10.0, n, 3));
    let calls = &Output::zeros(n);
    let launch = launch!(case, line(n), black_scholes(calls; spots, strikes, years; RATE, VOLATILITY, n));
    let price = |i: usize| kernels::call_price(spots[i], strikes[i], years[i], RATE, VOLATILITY);
    case.against_peers(launch, &|calls| loops::each(calls, CHUNK / 4, price), close_to_largest)
}

pub fn monte_carlo(case: Case<'_>, n: usize) -> Result<()> {
    const SAMPLES: u32 = 256;
    let hits = &Output::zeros(n);
    let launch = launch!(case, line(n), monte_carlo(hits;; SAMPLES, n));
    // Fusing moves a rare point across the circle.
    let nearly: Agrees<u32> =
        |got, expected| got.iter().zip(expected).all(|(got, &expected)| got.abs_diff(expected) <= 1);
    case.against_peers(
        launch,
        &|hits| loops::each(hits, FEW, |i| kernels::hits_of(i as u32, SAMPLES)),
        nearly,
    )
}

/// `rows` is a multiple of the warps in a block.
pub fn softmax<const WIDTH: usize>(case: Case<'_>, rows: usize) -> Result<()> {
    let (out, scores) = (&Output::zeros(rows * WIDTH), between(-8.0, 8.0, rows * WIDTH, 1));
    let launch = launch!(case, line(32 * rows), softmax(out; scores; WIDTH));
    case.against_peers(launch, &|out| loops::softmax(out, &scores, WIDTH), close_to_largest)
}

pub fn structs(case: Case<'_>, n: usize) -> Result<()> {
    const STEP: f32 = 0.0625;
    let (out, particles) =
        (&Output::zeros(n), cast_vec::<f32, kernels::Particle>(between(-0.25, 1.0, 6 * n, 1)));
    let launch = launch!(case, line(n), structs(out; particles; STEP, n));
    let loops = |out: &mut [_]| loops::each(out, CHUNK, |i| kernels::fallen(particles[i], STEP));
    case.against_peers(launch, &loops, |got, expected| {
        each_close::<f32>(cast_slice(got), cast_slice(expected))
    })
}

pub fn collatz(case: Case<'_>, n: usize) -> Result<()> {
    let steps = &Output::zeros(n);
    let launch = launch!(case, line(n), collatz(steps;; n));
    case.against_peers(
        launch,
        &|steps| loops::each(steps, FEW, |i| kernels::steps_to_one(i as u64 + 1)),
        <[u32]>::eq,
    )
}

/// There are 16 particles for each cell, in no order.
pub fn scatter(case: Case<'_>, n: usize) -> Result<()> {
    let (places, charges) = (between(0.0, (n / 16) as f32, n, 1), random::<f32>(n, 2));
    let density = &Output::in_place(vec![0.0; n / 16 + 2]);
    let launch = launch!(case, line(n), scatter(density; places, charges; n));
    case.against_peers(launch, &|density| loops::scatter(density, &places, &charges), each_close)
}

pub fn sobel<const SIDE: usize>(case: Case<'_>, n: usize) -> Result<()> {
    let (edges, image) = (&Output::zeros(n * n), random_bytes(n * n));
    let launch = launch!(case, square(n, SIDE), sobel(edges; image; n));
    case.against_peers(launch, &|edges| loops::sobel(edges, &image, n), <[u8]>::eq)
}

pub fn grey(case: Case<'_>, n: usize) -> Result<()> {
    let (out, rgb) = (&Output::zeros(n), random_bytes(3 * n));
    let launch = launch!(case, line(n), grey(out; rgb; n));
    case.against_peers(launch, &|out| loops::grey(out, rgb.as_chunks().0), <[u8]>::eq)
}

pub fn lorenz(case: Case<'_>, n: usize) -> Result<()> {
    use self::lorenz as kernels;
    const STEP: f32 = 0.005;
    const STEPS: u32 = 64;
    let (heights, starts) = (&Output::zeros(n), between(1.0, 2.0, n, 1));
    let launch = launch!(case, line(n), lorenz(heights; starts; STEP, STEPS, n));
    case.against_peers(launch, &|heights| loops::lorenz(heights, &starts, STEP, STEPS), close_to_largest)
}
