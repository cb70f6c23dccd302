//! The cases for loops over elements, views, and warp-wide and block-wide operations.

mod kernels;
mod loops;

use crate::case::*;
use crate::contenders::{CKernel, OnQueue, Output};
use crate::nine::kernels::{GROUP, TILE};
use crate::nine::{self, square};
use anyhow::Result;
use guanaco::prelude::*;

pub fn bins(case: Case<'_>, n: usize) -> Result<()> {
    let (counts, keys) = (&Output::in_place(vec![0; kernels::BINS]), random_below(n, u32::MAX));
    let division = WorkDiv::new([(n / (64 * GROUP)).min(1024)], [GROUP], [1]);
    let launch = launch!(case, division, bins(counts; keys; n));
    case.against_peers(launch, &|counts| nine::loops::bins(counts, &keys), <[u32]>::eq)
}

/// guanaco chooses the division. It always goes through a queue of `AnyDevice`.
pub fn interior(case: Case<'_>, n: usize) -> Result<()> {
    let (output, u, queue) = (&Output::zeros(n * n), random::<f32>(n * n, 1), Queue::new(case.device)?);
    let input = queue.upload(&u)?;
    let ours = Box::new(OnQueue::new(queue, output, move |queue, out| {
        queue
            .launch([n - 2, n - 2], kernels::interior(&mut out.reshape_mut([n, n])?, &input.reshape([n, n])?))
    })?);
    let c = CKernel::new("interior", square(n - 2, TILE), vec![bytemuck::cast_slice(&u)], vec![n.into()]);
    case.against_peers(Launch { output, ours, c }, &|out| loops::interior(out, &u, n), each_close)
}

macro_rules! shares {
    ($($kernel:ident: $len:expr, $peer:literal;)*) => {$(
        pub fn $kernel(case: Case<'_>, n: usize) -> Result<()> {
            let (out, values) = (&Output::zeros(n), random::<f32>(n, 1));
            let mut launch = launch!(case, WorkDiv::covering([n], [GROUP]), $kernel(out; values;));
            launch.c.name = $peer;
            case.against_peers(launch, &|out| loops::shares(out, &values, $len), each_close)
        }
    )*};
}

shares! {
    shares_by_shuffles: 32, "shares_of_warp";
    shares_of_warp: 32, "shares_of_warp";
    shares_of_block: GROUP, "shares_of_block";
}
