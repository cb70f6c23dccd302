//! The cases for what surrounds a kernel: launches, allocation, and a program's start.

use crate::case::{Case, Launch, checker};
use crate::contenders::{CKernel, Cudarc, HandWritten, Host, OnPocl, OnQueue, Output, Pocl};
use crate::race::Contender;
use anyhow::{Result, ensure};
use guanaco::prelude::*;
use std::process::Command;

#[kernel]
fn tick<A: Acc>(acc: &A, count: &mut [u32]) {
    if acc.global_idx() == 0 {
        count[0] += 1;
    }
}

fn ticks<'a>(device: &AnyDevice, output: &'a Output<u32>, launches: usize) -> Result<Launch<'a, u32>> {
    let division = WorkDiv::new([1], [1], [1]);
    let ours = Box::new(OnQueue::new(Queue::new(device)?, output, move |queue, out| {
        (0..launches).try_for_each(|_| queue.launch(division, tick(out)))
    })?);
    Ok(Launch { output, ours, c: CKernel { launches, ..tick_in_c() } })
}

fn tick_in_c() -> CKernel<'static> {
    CKernel::new("tick", WorkDiv::new([1], [1], [1]), Vec::new(), Vec::new())
}

/// That many launches of one thread, and then a wait. The loops hand as many jobs to rayon.
pub fn launches(case: Case<'_>, count: usize) -> Result<()> {
    let output = &Output::in_place(vec![0]);
    let loops = |out: &mut [u32]| (0..count).for_each(|_| rayon::scope(|_| out[0] += 1));
    case.against_peers(ticks(case.device, output, count)?, &loops, <[u32]>::eq)
}

/// Makes a zeroed buffer, reads its last element, and frees it.
pub fn allocation(case: Case<'_>, bytes: usize) -> Result<()> {
    let (queue, last) = (Queue::new(case.device)?, &Output::in_place(vec![1u8]));
    let ours = |last: &mut [u8]| {
        let read = queue.zeros(bytes).and_then(|zeros| queue.read(last, &zeros.view(bytes - 1..)?));
        read.expect("there is room");
    };
    let stream = case.is_on_gpu().then(Cudarc::open).transpose()?;
    let theirs = |last: &mut [u8]| match &stream {
        Some(Cudarc(stream)) => {
            let read = stream
                .alloc_zeros(bytes)
                .and_then(|zeros| stream.memcpy_dtoh(&zeros.slice(bytes - 1..), last));
            read.and_then(|()| stream.synchronize()).expect("there is room");
        }
        None => last[0] = std::hint::black_box(vec![0; bytes])[bytes - 1],
    };
    let (peer, check) =
        (if case.is_on_gpu() { "cuda" } else { "vec" }, checker(last, &|last| last[0] = 0, <[u8]>::eq));
    case.race(&mut Host::new(last, &ours), (peer, &mut Host::new(last, &theirs)), &check)
}

/// What `compare --once NAME` does: opens that device or peer, and runs one kernel.
pub fn once(name: &str) -> Result<()> {
    let (output, c) = (&Output::in_place(vec![0]), &tick_in_c());
    let run = |contender: &mut dyn Contender<u32>| {
        contender.run()?;
        ensure!(contender.result()? == [1], "the kernel did not run");
        Ok(())
    };
    let only_these = concat!(include_str!("contenders/prelude.c"), include_str!("overheads.c"));
    match name {
        "pocl" => run(&mut OnPocl::new(&Pocl::open()?, output, c, only_these)?),
        "cudarc" => run(&mut HandWritten::compiled_from(only_these, output, c)?),
        device => run(&mut *ticks(&device.parse()?, output, 1)?.ours),
    }
}

/// A whole process that does `once`. The first fills the caches of compiled kernels, and is not timed.
pub fn first_launch(case: Case<'_>, _: usize) -> Result<()> {
    let (program, output) = (std::env::current_exe()?, &Output::in_place(vec![0u8]));
    let process = |name: String| {
        let program = &program;
        move |has_run: &mut [u8]| {
            has_run[0] =
                Command::new(program).args(["--once", &name]).status().is_ok_and(|it| it.success()).into();
        }
    };
    let (peer, name) = match case.pocl {
        _ if case.is_on_gpu() => ("cuda", "cudarc"),
        Some(_) => ("pocl", "pocl"),
        None => return Ok(()),
    };
    let (ours, theirs) = (process(case.device.to_string()), process(name.into()));
    let check = checker(output, &|has_run| has_run[0] = 1, <[u8]>::eq);
    case.race(&mut Host::new(output, &ours), (peer, &mut Host::new(output, &theirs)), &check)
}
