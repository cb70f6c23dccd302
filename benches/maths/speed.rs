//! The time of each function on one core, with each instruction set, beside a plain loop.

use crate::Case;
use crate::accuracy::Samples;
use crate::functions::{plain_loop, plain_loop_for_fast};
use anyhow::Result;
use guanaco::InstructionSet;
use guanaco::prelude::*;
use std::hint::black_box;
use std::time::Instant;

/// Few enough for the second-level cache, and too many for the branch predictor to learn.
const VALUES: usize = 1 << 14;
const ROUNDS: usize = 100;

pub fn report(cases: &[Case]) -> Result<()> {
    let sets: String = InstructionSet::available().iter().map(|set| format!(",{set:?}_ns")).collect();
    println!("function,type,loop_ns{sets}");
    for &case in cases {
        line::<f32>(case)?;
        if !case.is_fast {
            line::<f64>(case)?;
        }
    }
    Ok(())
}

fn nanoseconds_each(mut run: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..ROUNDS).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        run()?;
        Ok(best.min(start.elapsed().as_secs_f64() * 1e9 / VALUES as f64))
    })
}

fn line<T: Real>(case: Case) -> Result<()> {
    let (Samples { xs, ys }, mut out) =
        (Samples::<T>::usual(case.function, VALUES, 1), vec![T::zero(); VALUES]);
    let plain = if case.is_fast { plain_loop_for_fast::<T> } else { plain_loop::<T> };
    let plain = nanoseconds_each(|| {
        plain(black_box(&mut out), &xs, &ys, case.function.number);
        Ok(())
    })?;
    print!("{},{},{plain:.2}", case.name(), std::any::type_name::<T>());
    for set in InstructionSet::available() {
        let queue = Queue::new(&AnyDevice::from(Serial::open(0)?.limited_to(set)))?;
        let (mut out, operands) = (queue.zeros(VALUES)?, [queue.upload(&xs)?, queue.upload(&ys)?]);
        print!(
            ",{:.2}",
            nanoseconds_each(|| Ok(case.launch(&queue, &mut out, &operands).and_then(|()| queue.wait())?))?
        );
    }
    println!();
    Ok(())
}
