//! Runs a batch of generated kernels on every device. The fuzzer copies this file into the batch's crate.

use guanaco::prelude::*;
use guanaco::{Cause, Error, InstructionSet, Result};
use std::cell::LazyCell;

/// Each thread owns this many elements of each output.
const ROW: usize = 48;

type Buffers<'a> = (&'a mut Buffer<u64, AnyDevice>, &'a mut Buffer<f64, AnyDevice>, &'a Buffer<u32, AnyDevice>, &'a Buffer<f32, AnyDevice>);
type Launch = fn(&Queue<AnyDevice>, WorkDiv<U2>, Buffers<'_>, usize) -> Result<()>;

macro_rules! launch {
    ($module:ident) => {
        |queue, division, (out, reals, input, floats), n| queue.launch(division, $module::kernel(out, reals, input, floats, n))
    };
}

/// The outputs' bits, with all NaNs alike, or `None` after a fault.
fn outcome(device: &AnyDevice, launch: Launch, division: WorkDiv<U2>, n: usize) -> Result<Option<Vec<u64>>> {
    let edges = [0, 1, u32::MAX, 1 << 31, (1 << 31) - 1, 255, 256, 7];
    let input: Vec<u32> = (0..256u32).map(|i| if i % 3 == 0 { edges[i as usize % 8] } else { i.wrapping_mul(2_654_435_761) >> (i % 32) }).collect();
    let specials = [0.0, -0.0, f32::NAN, f32::INFINITY, -1.5, 5e9, 1e-40, 2.5];
    let floats: Vec<f32> = (0..64).map(|i| if i % 5 == 0 { specials[i % 8] } else { i as f32 * 0.37 - 9.0 }).collect();
    let (queue, len) = (Queue::new(device)?, ROW * division.blocks.iter().chain(&*division.threads).product::<usize>());
    let (mut out, mut reals) = (queue.zeros(len)?, queue.zeros(len)?);
    match launch(&queue, division, (&mut out, &mut reals, &queue.upload(&input)?, &queue.upload(&floats)?), n).and_then(|()| queue.wait()) {
        // The generator means to write neither, so each is a finding.
        Err(Error::Fault(fault)) if !matches!(fault.cause, Cause::Race { .. } | Cause::DivergentBarrier) => return Ok(None),
        other => other?,
    }
    let reals = queue.download(&reals)?.into_iter().map(|real: f64| if real.is_nan() { 1 } else { real.to_bits() });
    Ok(Some(queue.download(&out)?.into_iter().chain(reals).collect()))
}

pub fn all(kernels: &[(u64, Launch)]) {
    let serial = Serial::open(0).unwrap();
    let mut devices: Vec<(String, AnyDevice)> = InstructionSet::available().into_iter().map(|set| (format!("{set:?}"), serial.limited_to(set).into())).collect();
    // In a debug build, only a device that is limited runs lane code. `serial` itself then runs the scalar body.
    devices.push(("threaded".into(), Threaded::open(0).unwrap().limited_to(InstructionSet::Avx512).into()));
    devices.extend(AnyDevice::all().into_iter().filter(|device| !matches!(device, AnyDevice::Threaded(_) | AnyDevice::Checked(_))).map(|device| (device.to_string(), device)));
    let blocks = [[1, 1], [1, 3], [1, 37], [3, 5], [2, 16], [1, 64], [4, 8]];
    let (mut runs, mut faults, mut findings) = (0, 0, 0);
    for &(seed, launch) in kernels {
        for round in 0..3 {
            let pick = seed as usize + round * 3;
            let (division, n) = (WorkDiv::new([1, 2], blocks[pick % blocks.len()], [1, 1 + pick % 2 * 6]), [5, 19, 0, 40][pick % 4]);
            let oracle = |warp_size| outcome(&Checked::open(0)?.with_warp_size(warp_size)?.into(), launch, division, n);
            let (narrow, wide) = (oracle(32), LazyCell::new(|| oracle(64)));
            (runs, faults) = (runs + 1, faults + usize::from(narrow == Ok(None)));
            for (name, device) in &devices {
                let (got, expected) = (outcome(device, launch, division, n), if device.properties().warp_size == 32 { &narrow } else { &*wide });
                if got != *expected || got.is_err() {
                    let brief = |outcome: &Result<Option<Vec<u64>>>| format!("{:?}", outcome.as_ref().map(|bits| bits.as_ref().map(Vec::len)));
                    println!("seed {seed}, {division}, n = {n}: {name} gives {}, and checked {}", brief(&got), brief(expected));
                    findings += 1;
                }
            }
        }
    }
    let names: Vec<_> = devices.iter().map(|(name, _)| &**name).collect();
    println!("seeds from {}: {runs} runs on {names:?}, of which {faults} fault; {findings} findings", kernels[0].0);
    assert!(findings == 0 && faults * 2 < runs);
}
