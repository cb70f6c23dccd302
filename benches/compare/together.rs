//! The cases for atomics, views, warps and block-wide operations.

use crate::cases::{against_peer, each_close, random};
use crate::contenders::{CudaKernel, Data, Launch, Loops};
use crate::kernels::{self, BINS, GROUP, TILE};
use crate::loops;
use anyhow::Result;
use guanaco::prelude::*;

pub fn bins(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    let data =
        Data { start: vec![0; BINS], in_place: true, inputs: vec![(0..n).map(|_| rng.u32(..)).collect()] };
    let division = WorkDiv::new([(n / (64 * GROUP)).min(1024)], [GROUP], [1]);
    let launch: Launch<'_, u32> =
        &|queue, counts, inputs| queue.launch(division, kernels::bins(counts, &inputs[0], n));
    let loops: Loops<'_, u32> = &|counts, inputs| loops::bins(counts, &inputs[0]);
    against_peer(
        (case, device),
        &data,
        (launch, loops, CudaKernel::new("bins", division, &[n as u64])),
        <[u32]>::eq,
    )
}

pub fn interior(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    let data = Data { start: vec![0.0; n * n], in_place: false, inputs: vec![random(n * n, 1)] };
    let division = WorkDiv::covering([n - 2, n - 2], [TILE, TILE]);
    let launch: Launch<'_, f32> = &|queue, out, inputs| {
        let (mut out, u) = (out.reshape_mut([n, n])?, inputs[0].reshape([n, n])?);
        queue.launch([n - 2, n - 2], kernels::interior(&mut out, &u))
    };
    let loops: Loops<'_, f32> = &|out, inputs| loops::interior(out, &inputs[0], n);
    against_peer(
        (case, device),
        &data,
        (launch, loops, CudaKernel::new("interior", division, &[n as u64])),
        each_close,
    )
}

macro_rules! shares {
    ($($kernel:ident: $len:expr, $peer:literal;)*) => {$(
        pub fn $kernel(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
            let data = Data { start: vec![0.0; n], in_place: false, inputs: vec![random(n, 1)] };
            let division = WorkDiv::covering([n], [GROUP]);
            let launch: Launch<'_, f32> = &|queue, out, inputs| queue.launch(division, kernels::$kernel(out, &inputs[0]));
            let loops: Loops<'_, f32> = &|out, inputs| loops::shares(out, &inputs[0], $len);
            against_peer((case, device), &data, (launch, loops, CudaKernel::new($peer, division, &[])), each_close)
        }
    )*};
}

shares! {
    shares_by_shuffles: 32, "shares_of_warp";
    shares_of_warp: 32, "shares_of_warp";
    shares_of_block: GROUP, "shares_of_block";
}
