//! Times guanaco beside its peers: `cargo bench --bench compare -- [FILTER]`.
//!
//! Each result is checked, and each line of CSV is one case on one device against one peer.

mod cases;
mod contenders;
mod division_kernels;
mod divisions;
mod graphs;
mod kernels;
mod loops;
mod overheads;
mod race;
mod solve;
mod together;

use anyhow::{Result, ensure};
use clap::Parser;
use guanaco::prelude::*;

type Case = fn(&str, &AnyDevice, usize) -> Result<()>;

/// A name without a suffix is the case's usual size.
const CASES: &[(&str, Case, usize)] = &[
    ("triad", cases::triad, 1 << 25),
    ("triad_small", cases::triad, 1 << 16),
    ("dot", cases::dot, 1 << 25),
    ("dot_small", cases::dot, 300_007),
    ("matmul", cases::matmul, 1024),
    ("matmul_small", cases::matmul, 208),
    ("matmul_large", cases::matmul, 2000),
    ("matmul_helpers", cases::matmul_helpers, 1024),
    ("stencil", cases::stencil, 4096),
    ("stencil_small", cases::stencil, 301),
    ("scan", cases::scan, 1 << 24),
    ("scan_small", cases::scan, 1 << 16),
    ("nbody", cases::nbody, 8192),
    ("nbody_small", cases::nbody, 768),
    ("histogram", cases::histogram, 1 << 25),
    ("histogram_small", cases::histogram, 300_007),
    ("mandelbrot", cases::mandelbrot, 2048),
    ("mandelbrot_small", cases::mandelbrot, 208),
    ("gauss", cases::gauss, 256),
    ("gauss_small", cases::gauss, 37),
    ("bins", together::bins, 1 << 25),
    ("bins_small", together::bins, 100_003),
    ("interior", together::interior, 4096),
    ("interior_small", together::interior, 301),
    ("shuffles", together::shares_by_shuffles, 1 << 24),
    ("shuffles_small", together::shares_by_shuffles, 1 << 16),
    ("warp_sum", together::shares_of_warp, 1 << 24),
    ("warp_sum_small", together::shares_of_warp, 1 << 16),
    ("block_sum", together::shares_of_block, 1 << 24),
    ("block_sum_small", together::shares_of_block, 1 << 16),
    ("launch", overheads::launches, 1),
    ("launch_queued", overheads::launches, 1000),
    ("upload_4k", overheads::copy::<true>, 4 << 10),
    ("upload_1m", overheads::copy::<true>, 1 << 20),
    ("upload_12m", overheads::copy::<true>, 12_000_004),
    ("upload_64m", overheads::copy::<true>, 64_000_000),
    ("upload_1g", overheads::copy::<true>, 1 << 30),
    ("download_4k", overheads::copy::<false>, 4 << 10),
    ("download_1m", overheads::copy::<false>, 1 << 20),
    ("download_12m", overheads::copy::<false>, 12_000_004),
    ("download_64m", overheads::copy::<false>, 64_000_000),
    ("download_1g", overheads::copy::<false>, 1 << 30),
    ("graph_chain", graphs::chain, 1000),
    ("graph_batched", graphs::batched, 1 << 27),
    ("graph_batched_small", graphs::batched, 10_000_003),
    ("graph_planning", graphs::planning, 10_000),
    ("solve_64", solve::solve, 64),
    ("solve_500", solve::solve, 500),
    ("solve_2003", solve::solve, 2003),
];

/// Times guanaco beside its peers, on `threaded` and on the first GPU.
#[derive(Parser)]
struct Options {
    /// Run only the lines whose `case,device` contains this
    #[arg(default_value = "")]
    filter: String,

    /// Instead, time the chosen work division beside a sweep of blocks
    #[arg(long)]
    divisions: bool,

    /// With that, print the time of every block
    #[arg(long)]
    verbose: bool,

    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Options { filter, divisions, verbose, .. } = Options::parse();
    let mut devices = vec![AnyDevice::from(Threaded::open(0)?)];
    match Cuda::open(0) {
        Ok(gpu) => devices.push(gpu.into()),
        Err(error) => eprintln!("leaving out the peer `cuda`: {error}"),
    }
    if divisions {
        divisions::header();
        return devices
            .iter()
            .try_for_each(|device| divisions::Sweep { device, filter: &filter, is_verbose: verbose }.run());
    }
    let lines = devices.iter().flat_map(|device| CASES.iter().map(move |case| (device, case)));
    let lines: Vec<_> =
        lines.filter(|(device, (name, ..))| format!("{name},{device}").contains(&filter)).collect();
    ensure!(!lines.is_empty(), "no case matches `{filter}`");
    devices.iter().for_each(|device| eprintln!("{device}: {}", device.properties().model));
    race::header();
    lines.into_iter().try_for_each(|(device, (name, case, size))| case(name, device, *size))
}
