//! Each kernel with its data, its peers and its check.

use crate::contenders::{CudaKernel, Data, Guanaco, HandWritten, Host, Launch, Loops};
use crate::kernels::{self, GROUP, TILE};
use crate::loops;
use crate::race::{Contender, race};
use anyhow::{Result, ensure};
use cudarc::driver::DeviceRepr;
use guanaco::prelude::*;

pub fn random<T: Real>(len: usize, seed: u64) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| T::of(rng.f32())).collect()
}

/// Says whether a result is near enough to the reference, for a peer that fuses or adds in another order.
type Agrees<T> = fn(&[T], &[T]) -> bool;

pub fn each_close<T: Real>(got: &[T], expected: &[T]) -> bool {
    got.iter().zip(expected).all(|(&got, &expected)| {
        (got - expected).abs() <= T::of(256) * T::epsilon() * expected.abs().max(T::one())
    })
}

fn checker<T: Number, I: Number>(
    data: &Data<T, I>,
    loops: Loops<'_, T, I>,
    agrees: Agrees<T>,
) -> Result<impl Fn(&[T]) -> Result<()> + use<T, I>> {
    let mut reference = Host::new(data, loops);
    reference.run()?;
    let expected = reference.result()?;
    Ok(move |got: &[T]| {
        ensure!(got.len() == expected.len() && agrees(got, &expected), "it disagrees with the plain loops");
        Ok(())
    })
}

/// Races a CPU against the loops, and a GPU against hand-written CUDA.
pub fn against_peer<T: Number + DeviceRepr, I: Number + DeviceRepr>(
    (case, device): (&str, &AnyDevice),
    data: &Data<T, I>,
    (launch, loops, cuda): (Launch<'_, T, I>, Loops<'_, T, I>, CudaKernel<'_>),
    agrees: Agrees<T>,
) -> Result<()> {
    let (mut ours, check) = (Guanaco::new(device, data, launch)?, checker(data, loops, agrees)?);
    match device {
        AnyDevice::Cuda(_) => {
            race((case, device, "cuda"), [&mut ours, &mut HandWritten::new(data, &cuda)?], &check)
        }
        _ => race((case, device, "rayon"), [&mut ours, &mut Host::new(data, loops)], &check),
    }
}

pub fn triad(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    const SCALAR: f64 = 0.4;
    let data = Data { start: vec![0.0; n], in_place: false, inputs: vec![random(n, 1), random(n, 2)] };
    let division = WorkDiv::covering([n], [GROUP]);
    let launch: Launch<'_, f64> =
        &|queue, a, inputs| queue.launch(division, kernels::triad(a, &inputs[0], &inputs[1], SCALAR));
    let loops: Loops<'_, f64> = &|a, inputs| loops::triad(a, &inputs[0], &inputs[1], SCALAR);
    against_peer(
        (case, device),
        &data,
        (launch, loops, CudaKernel::new("triad", division, &[SCALAR.to_bits()])),
        each_close,
    )
}

pub fn dot(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    const BLOCKS: usize = 256;
    let data = Data { start: vec![0.0; BLOCKS], in_place: false, inputs: vec![random(n, 1), random(n, 2)] };
    let division = WorkDiv::new([BLOCKS], [GROUP], [1]);
    let launch: Launch<'_, f64> =
        &|queue, sums, inputs| queue.launch(division, kernels::dot(sums, &inputs[0], &inputs[1], n));
    let loops: Loops<'_, f64> = &|sums, inputs| sums[0] = loops::dot(&inputs[0], &inputs[1]);
    let same_total: Agrees<f64> = |got, expected| (got.iter().sum::<f64>() / expected[0] - 1.0).abs() < 1e-10;
    against_peer(
        (case, device),
        &data,
        (launch, loops, CudaKernel::new("dot", division, &[n as u64])),
        same_total,
    )
}

fn matrices(n: usize) -> (Data<f32>, WorkDiv<U2>) {
    let data =
        Data { start: vec![0.0; n * n], in_place: false, inputs: vec![random(n * n, 1), random(n * n, 2)] };
    (data, WorkDiv::covering([n, n], [TILE, TILE]))
}

pub fn matmul(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    let (data, division) = matrices(n);
    let launch: Launch<'_, f32> =
        &|queue, c, inputs| queue.launch(division, kernels::matmul(c, &inputs[0], &inputs[1], n));
    let loops: Loops<'_, f32> = &|c, inputs| loops::matmul(c, &inputs[0], &inputs[1], n);
    against_peer(
        (case, device),
        &data,
        (launch, loops, CudaKernel::new("matmul", division, &[n as u64])),
        each_close,
    )
}

/// What it costs to move a kernel's work into another crate's helpers.
pub fn matmul_helpers(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    let (data, division) = matrices(n);
    let helped: Launch<'_, f32> = &|queue, c, inputs| {
        queue.launch(division, kernels::matmul_with_helpers(c, &inputs[0], &inputs[1], n))
    };
    let inline: Launch<'_, f32> =
        &|queue, c, inputs| queue.launch(division, kernels::matmul(c, &inputs[0], &inputs[1], n));
    let check = checker(&data, &|c, inputs| loops::matmul(c, &inputs[0], &inputs[1], n), each_close)?;
    race(
        (case, device, "inline"),
        [&mut Guanaco::new(device, &data, helped)?, &mut Guanaco::new(device, &data, inline)?],
        &check,
    )
}

pub fn stencil(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    let data = Data { start: vec![0.0; n * n], in_place: false, inputs: vec![random(n * n, 1)] };
    let division = WorkDiv::covering([n, n], [TILE, TILE]);
    let launch: Launch<'_, f32> =
        &|queue, out, inputs| queue.launch(division, kernels::stencil(out, &inputs[0], n));
    let loops: Loops<'_, f32> = &|out, inputs| loops::stencil(out, &inputs[0], n);
    against_peer(
        (case, device),
        &data,
        (launch, loops, CudaKernel::new("stencil", division, &[n as u64])),
        each_close,
    )
}

pub fn scan(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    let data =
        Data { start: vec![0; n], in_place: false, inputs: vec![(0..n).map(|_| rng.u32(..1000)).collect()] };
    let division = WorkDiv::covering([n], [GROUP]);
    let launch: Launch<'_, u32> =
        &|queue, out, inputs| queue.launch(division, kernels::scan(out, &inputs[0]));
    let loops: Loops<'_, u32> = &|out, inputs| loops::scan(out, &inputs[0], GROUP);
    against_peer((case, device), &data, (launch, loops, CudaKernel::new("scan", division, &[])), <[u32]>::eq)
}

pub fn nbody(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    const SOFTENING: f32 = 0.01;
    let data = Data { start: vec![0.0; 4 * n], in_place: false, inputs: vec![random(4 * n, 1)] };
    let (division, scalars) = (WorkDiv::covering([n], [GROUP]), [SOFTENING.to_bits().into(), n as u64]);
    let launch: Launch<'_, f32> =
        &|queue, pulls, inputs| queue.launch(division, kernels::nbody(pulls, &inputs[0], SOFTENING, n));
    let loops: Loops<'_, f32> =
        &|pulls, inputs| loops::nbody(pulls.as_chunks_mut().0, inputs[0].as_chunks().0, SOFTENING);
    // Pulls cancel, so an error is measured against the largest.
    let close: Agrees<f32> = |got, expected| {
        let largest = expected.iter().fold(0.0, |largest, pull| pull.abs().max(largest));
        got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() <= 1e-4 * largest)
    };
    against_peer((case, device), &data, (launch, loops, CudaKernel::new("nbody", division, &scalars)), close)
}

pub fn histogram(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    let mut bytes = vec![0; n];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    let data = Data { start: vec![0; GROUP], in_place: true, inputs: vec![bytes] };
    let division = WorkDiv::new([256], [GROUP], [1]);
    let launch: Launch<'_, u32, u8> =
        &|queue, counts, inputs| queue.launch(division, kernels::histogram(counts, &inputs[0], n));
    let loops: Loops<'_, u32, u8> = &|counts, inputs| loops::bins(counts, &inputs[0]);
    against_peer(
        (case, device),
        &data,
        (launch, loops, CudaKernel::new("histogram", division, &[n as u64])),
        <[u32]>::eq,
    )
}

pub fn mandelbrot(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    const LIMIT: u32 = 256;
    let data = Data { start: vec![0; n * n], in_place: false, inputs: Vec::new() };
    let division = WorkDiv::covering([n, n], [TILE, TILE]);
    let launch: Launch<'_, u32> = &|queue, out, _| queue.launch(division, kernels::mandelbrot(out, n, LIMIT));
    let loops: Loops<'_, u32> = &|out, _| loops::mandelbrot(out, n, LIMIT);
    // Fusing changes the count of a few points at the edge of the set.
    let nearly_all: Agrees<u32> = |got, expected| {
        got.iter().zip(expected).filter(|(got, expected)| got != expected).count() < got.len() / 200
    };
    against_peer(
        (case, device),
        &data,
        (launch, loops, CudaKernel::new("mandelbrot", division, &[n as u64, LIMIT.into()])),
        nearly_all,
    )
}

pub fn gauss(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    // A heavy diagonal, since the kernel does not pivot.
    let mut start: Vec<f64> = random(n * (n + 1), 1);
    start.iter_mut().step_by(n + 2).for_each(|diagonal| *diagonal += n as f64);
    let (data, division) = (Data { start, in_place: true, inputs: Vec::new() }, WorkDiv::new([1], [n], [1]));
    let launch: Launch<'_, f64> = &|queue, m, _| queue.launch(division, kernels::gauss(m, n));
    let loops: Loops<'_, f64> = &|m, _| loops::gauss(m, n);
    against_peer(
        (case, device),
        &data,
        (launch, loops, CudaKernel::new("gauss", division, &[n as u64])),
        each_close,
    )
}
