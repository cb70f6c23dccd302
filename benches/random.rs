//! Times `Philox` on one core and on a GPU, beside a plain loop: `cargo bench --bench random`. It prints CSV.

use anyhow::{Result, ensure};
use guanaco::InstructionSet;
use guanaco::prelude::*;
use guanaco::random::Philox;
use std::time::Instant;

/// Numbers that each thread draws.
const DRAWS: usize = 64;

#[device]
fn words(stream: u64) -> f64 {
    let (mut random, mut all) = (Philox::new(1, stream, 0), 0);
    for _ in 0..DRAWS / 4 {
        let [a, b, c, d] = random.next_block();
        all ^= a ^ b ^ c ^ d;
    }
    all as f64
}

#[device]
fn uniforms<T: Real>(stream: u64) -> f64 {
    let (mut random, mut sum) = (Philox::new(1, stream, 0), T::zero());
    for _ in 0..DRAWS {
        sum += random.uniform::<T>();
    }
    f64::of(sum)
}

#[device]
fn normals<T: Real>(stream: u64) -> f64 {
    let (mut random, mut sum) = (Philox::new(1, stream, 0), T::zero());
    for _ in 0..DRAWS / 2 {
        let (first, second) = random.normal_pair::<T>();
        sum += first + second;
    }
    f64::of(sum)
}

fn nanoseconds_each(streams: usize, mut run: impl FnMut() -> guanaco::Result<()>) -> Result<f64> {
    (0..30).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        run()?;
        Ok(best.min(start.elapsed().as_secs_f64() * 1e9 / (streams * DRAWS) as f64))
    })
}

macro_rules! measure {
    ($devices:ident, $name:literal, $draw:expr) => {{
        #[kernel]
        fn in_each_thread<A: Acc<Dim = U1>>(acc: &A, out: &mut [f64]) {
            out[acc.global_idx()] = $draw(acc.global_idx() as u64);
        }

        let mut expected = vec![0.0; 1 << 12];
        let plain = nanoseconds_each(expected.len(), || {
            (0..).zip(&mut expected).for_each(|(stream, out)| *out = $draw(stream));
            Ok(())
        })?;
        println!("{},plain loop,{plain:.4}", $name);
        for (name, device, streams) in &$devices {
            let queue = Queue::new(device)?;
            let (mut out, division) = (queue.zeros(*streams)?, WorkDiv::covering([*streams], [256]));
            let time = nanoseconds_each(*streams, || {
                queue.launch(division, in_each_thread(&mut out)).and_then(|()| queue.wait())
            })?;
            ensure!(
                queue.download(&out)?.starts_with(&expected),
                "{} on {name} disagrees with the host",
                $name
            );
            println!("{},{name},{time:.4}", $name);
        }
    }};
}

fn main() -> Result<()> {
    let serial = Serial::open(0)?;
    let cores = InstructionSet::available()
        .into_iter()
        .map(|set| (format!("{set:?}"), serial.limited_to(set).into(), 1 << 12));
    let gpus = Cuda::all().into_iter().take(1).map(|gpu| (gpu.to_string(), gpu.into(), 1 << 22));
    let devices: Vec<(String, AnyDevice, usize)> = cores.chain(gpus).collect();
    println!("draw,device,ns_each");
    measure!(devices, "next_block", words);
    measure!(devices, "uniform f32", uniforms::<f32>);
    measure!(devices, "uniform f64", uniforms::<f64>);
    measure!(devices, "normal_pair f32", normals::<f32>);
    measure!(devices, "normal_pair f64", normals::<f64>);
    Ok(())
}
