//! The worst error of each function over many samples.

use crate::Case;
use crate::accuracy::Samples;
use anyhow::Result;
use guanaco::prelude::*;
use rayon::prelude::*;

const BATCH: usize = 125_000;

/// An error in ulps, and its operands.
type Worst<T> = (f64, T, T);

pub fn report(cases: &[Case], millions: u64) -> Result<()> {
    let mut devices = vec![AnyDevice::from(Threaded::open(0)?)];
    devices.extend(AnyDevice::all().into_iter().filter(|device| device.is_gpu()));
    println!("function,type,device,ulps,x,y");
    for (case, device) in cases.iter().flat_map(|&case| devices.iter().map(move |device| (case, device))) {
        line::<f32>(case, device, millions)?;
        if !case.is_fast {
            line::<f64>(case, device, millions)?;
        }
    }
    Ok(())
}

fn line<T: Real>(case: Case, device: &AnyDevice, millions: u64) -> Result<()> {
    let seeds = 0..millions * 1_000_000 / BATCH as u64;
    let batches: Vec<Worst<T>> =
        seeds.into_par_iter().map(|seed| batch(case, device, seed)).collect::<Result<_>>()?;
    if let Some((ulps, x, y)) = batches.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
        println!("{},{},{device},{ulps},{x:?},{y:?}", case.name(), std::any::type_name::<T>());
    }
    Ok(())
}

fn batch<T: Real>(case: Case, device: &AnyDevice, seed: u64) -> Result<Worst<T>> {
    let draw = if case.is_fast { Samples::<T>::usual } else { Samples::<T>::everywhere };
    let (samples, queue) = (draw(case.function, BATCH, seed), Queue::new(device)?);
    let mut out = queue.zeros(samples.xs.len())?;
    case.launch(&queue, &mut out, &[queue.upload(&samples.xs)?, queue.upload(&samples.ys)?])?;
    let (ulps, at) = samples.worst(case.function, &queue.download(&out)?);
    Ok((ulps, samples.xs[at], samples.ys[at]))
}
