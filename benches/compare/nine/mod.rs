//! The nine kernels that the targets are set on, each with its data and its check.

pub mod kernels;
pub mod loops;

use crate::case::*;
use crate::contenders::Output;
use anyhow::Result;
use guanaco::prelude::*;
use kernels::{GROUP, TILE};

pub fn triad(case: Case<'_>, n: usize) -> Result<()> {
    const SCALAR: f64 = 0.4;
    let (a, b, c) = (&Output::zeros(n), random::<f64>(n, 1), random(n, 2));
    let division = WorkDiv::covering([n], [GROUP]);
    let launch = if n.is_multiple_of(GROUP) {
        launch!(case, division, triad(a; b, c; SCALAR))
    } else {
        launch!(case, division, triad_guarded(a; b, c; SCALAR, n))
    };
    case.against_peers(launch, &|a| loops::triad(a, &b, &c, SCALAR), each_close)
}

pub fn dot(case: Case<'_>, n: usize) -> Result<()> {
    const BLOCKS: usize = 256;
    let (sums, a, b) = (&Output::zeros(BLOCKS), random::<f64>(n, 1), random(n, 2));
    let launch = launch!(case, WorkDiv::new([BLOCKS], [GROUP], [1]), dot_product(sums; a, b; n));
    let same_total: Agrees<f64> = |got, expected| (got.iter().sum::<f64>() / expected[0] - 1.0).abs() < 1e-10;
    case.against_peers(launch, &|sums| sums[0] = loops::dot(&a, &b), same_total)
}

fn matrices(n: usize) -> (Output<f32>, Vec<f32>, Vec<f32>) {
    (Output::zeros(n * n), random(n * n, 1), random(n * n, 2))
}

pub fn square(n: usize, side: usize) -> WorkDiv<U2> {
    WorkDiv::covering([n, n], [side, side])
}

pub fn matmul(case: Case<'_>, n: usize) -> Result<()> {
    let (c, a, b) = matrices(n);
    let launch = launch!(case, square(n, TILE), matmul(&c; a, b; n));
    case.against_peers(launch, &|c| loops::matmul(c, &a, &b, n), each_close)
}

pub fn matmul_guarded<const SIDE: usize>(case: Case<'_>, n: usize) -> Result<()> {
    let (c, a, b) = matrices(n);
    let launch = launch!(case, square(n, SIDE), matmul_guarded::<_, SIDE>(&c; a, b; n));
    case.against_peers(launch, &|c| loops::matmul(c, &a, &b, n), each_close)
}

/// What it costs to move a kernel's work into another crate's helpers.
pub fn matmul_helpers(case: Case<'_>, n: usize) -> Result<()> {
    let (c, a, b) = matrices(n);
    let mut helped = launch!(case, square(n, TILE), matmul_with_helpers(&c; a, b; n));
    let mut inline = launch!(case, square(n, TILE), matmul(&c; a, b; n));
    let check = checker(&c, &|c| loops::matmul(c, &a, &b, n), each_close);
    case.race(&mut *helped.ours, ("inline", &mut *inline.ours), &check)
}

pub fn stencil<const SIDE: usize>(case: Case<'_>, n: usize) -> Result<()> {
    let (out, u) = (&Output::zeros(n * n), random::<f32>(n * n, 1));
    let launch = launch!(case, square(n, SIDE), stencil(out; u; n));
    case.against_peers(launch, &|out| loops::stencil(out, &u, n), each_close)
}

pub fn scan(case: Case<'_>, n: usize) -> Result<()> {
    let (out, values) = (&Output::zeros(n), random_below(n, 1000));
    let launch = launch!(case, WorkDiv::covering([n], [GROUP]), scan(out; values;));
    case.against_peers(launch, &|out| loops::scan(out, &values, GROUP), <[u32]>::eq)
}

pub fn nbody(case: Case<'_>, n: usize) -> Result<()> {
    const SOFTENING: f32 = 0.01;
    let (pulls, bodies) = (&Output::zeros(4 * n), random::<f32>(4 * n, 1));
    let launch = launch!(case, WorkDiv::covering([n], [GROUP]), nbody(pulls; bodies; SOFTENING, n));
    let loops = |pulls: &mut [f32]| loops::nbody(pulls.as_chunks_mut().0, bodies.as_chunks().0, SOFTENING);
    case.against_peers(launch, &loops, close_to_largest)
}

pub fn histogram(case: Case<'_>, n: usize) -> Result<()> {
    let (counts, bytes) = (&Output::in_place(vec![0; GROUP]), random_bytes(n));
    let launch = launch!(case, WorkDiv::new([256], [GROUP], [1]), histogram(counts; bytes; n));
    case.against_peers(launch, &|counts| loops::bins(counts, &bytes), <[u32]>::eq)
}

pub fn mandelbrot<const SIDE: usize>(case: Case<'_>, n: usize) -> Result<()> {
    const LIMIT: u32 = 256;
    let out = &Output::zeros(n * n);
    let launch = launch!(case, square(n, SIDE), mandelbrot(out;; n, LIMIT));
    // Fusing changes the count of a few points at the edge of the set.
    let nearly_all: Agrees<u32> = |got, expected| {
        got.iter().zip(expected).filter(|(got, expected)| got != expected).count() < got.len() / 200
    };
    case.against_peers(launch, &|out| loops::mandelbrot(out, n, LIMIT), nearly_all)
}

pub fn gauss(case: Case<'_>, n: usize) -> Result<()> {
    // A heavy diagonal, since the kernel does not pivot.
    let mut start: Vec<f64> = random(n * (n + 1), 1);
    start.iter_mut().step_by(n + 2).for_each(|diagonal| *diagonal += n as f64);
    let m = &Output::in_place(start);
    let launch = launch!(case, WorkDiv::new([1], [n], [1]), gauss(m;; n));
    case.against_peers(launch, &|m| loops::gauss(m, n), each_close)
}
