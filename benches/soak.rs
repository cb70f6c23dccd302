//! Eight host threads launch, copy and drop on shared devices for a minute, while memory is measured. Then each device
//! works through all of a buffer of more than 2³² elements. The argument is the seconds, if not 60.

#[path = "../tests/conformance/host/churn.rs"]
mod churn;

use anyhow::{Context, Result, ensure};
use guanaco::prelude::*;
use std::time::{Duration, Instant};

const SAMPLES: u32 = 12;

/// Growth over the second half of the run that still counts as flat.
const SLACK_MEBIBYTES: usize = 32;

/// The mebibytes that the process has resident, and then that are in use on each GPU.
fn memory(devices: &[AnyDevice]) -> Result<Vec<usize>> {
    let status = std::fs::read_to_string("/proc/self/status").context("this benchmark needs Linux")?;
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    let mut used = vec![resident.context("no resident size")?.trim().parse::<usize>()? >> 10];
    for gpu in devices.iter().filter(|device| device.is_gpu()) {
        used.push((gpu.properties().total_memory - gpu.free_memory()?) >> 20);
    }
    Ok(used)
}

fn soak(devices: &[AnyDevice], time: Duration) -> Result<()> {
    println!(
        "on {}: MiB resident, and on each GPU",
        Vec::from_iter(devices.iter().map(AnyDevice::to_string)).join(", ")
    );
    let start = Instant::now();
    let (samples, rounds) = std::thread::scope(|scope| {
        let churning = scope.spawn(|| churn::churn(devices, |_| start.elapsed() < time));
        let sample = |number| {
            // The last is taken while the threads still run.
            std::thread::sleep((time * number / (SAMPLES + 1)).saturating_sub(start.elapsed()));
            memory(devices).inspect(|used| println!("{:5.0} s  {used:?}", start.elapsed().as_secs_f64()))
        };
        ((1..=SAMPLES).map(sample).collect::<Result<Vec<_>>>(), churning.join().expect("a result was wrong"))
    });
    println!("{} rounds, all right", rounds?);
    let samples = samples?;
    let (middle, last) = (&samples[samples.len() / 2], &samples[samples.len() - 1]);
    ensure!(middle.iter().zip(last).all(|(middle, last)| *last <= middle + SLACK_MEBIBYTES), "memory grew");
    Ok(())
}

#[kernel]
fn add_position<A: Acc>(acc: &A, out: &mut [u8]) {
    for i in acc.elements(out.len()) {
        out[i] += (i ^ (i >> 27)) as u8;
    }
}

fn large_buffer(device: &AnyDevice) -> Result<()> {
    const LEN: usize = (1 << 32) + 12_345;
    const PART: usize = 1 << 26;
    let queue = Queue::new(device)?;
    let mut large = queue.zeros(LEN)?;
    queue.fill(&mut large, 7)?;
    queue.launch(WorkDiv::covering([LEN], [256]), add_position(&mut large))?;
    for start in (0..LEN).step_by(PART) {
        let part = queue.download(&large.view(start..LEN.min(start + PART))?)?;
        let is_right = |(i, got): (usize, u8)| got == ((i ^ (i >> 27)) as u8).wrapping_add(7);
        ensure!((start..).zip(part).all(is_right), "wrong from {start} on {device}");
    }
    println!("{LEN} elements on {device}, all right");
    Ok(())
}

fn main() -> Result<()> {
    let seconds = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(60);
    let mut devices = AnyDevice::all();
    devices.retain(|device| !matches!(device, AnyDevice::Checked(_)));
    soak(&devices, Duration::from_secs(seconds))?;
    devices.iter().try_for_each(large_buffer)
}
