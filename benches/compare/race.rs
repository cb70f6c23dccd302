//! Checks two contenders, times them in turns, and prints a line of CSV.

use anyhow::{Context, Result};
use std::fmt::Display;
use std::time::{Duration, Instant};

const FEWEST_ROUNDS: usize = 7;
const LEAST_TIME: Duration = Duration::from_millis(1000);

pub trait Contender<T> {
    /// Puts back what a run changes. It is not timed.
    fn reset(&mut self) -> Result<()>;
    /// Does the work, and waits for it.
    fn run(&mut self) -> Result<()>;
    fn result(&mut self) -> Result<Vec<T>>;
}

pub fn header() {
    println!("case,device,peer,seconds,peer_seconds,speedup");
}

/// Each time is the best of the rounds. The first run, which may compile, is checked and not timed.
pub fn race<T>(
    (case, device, peer): (&str, &dyn Display, &str),
    mut contenders: [&mut dyn Contender<T>; 2],
    check: &dyn Fn(&[T]) -> Result<()>,
) -> Result<()> {
    for (contender, name) in contenders.iter_mut().zip(["guanaco", peer]) {
        contender.reset()?;
        contender.run()?;
        check(&contender.result()?).with_context(|| format!("{case} on {device}: {name} is wrong"))?;
    }
    let (start, mut best, mut rounds) = (Instant::now(), [f64::INFINITY; 2], 0);
    while rounds < FEWEST_ROUNDS || start.elapsed() < LEAST_TIME {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            contender.reset()?;
            let start = Instant::now();
            contender.run()?;
            *best = best.min(start.elapsed().as_secs_f64());
        }
        rounds += 1;
    }
    let [ours, theirs] = best;
    println!("{case},{device},{peer},{ours:.4e},{theirs:.4e},{:.3}", theirs / ours);
    Ok(())
}
