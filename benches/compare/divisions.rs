//! Times the chosen work division beside a sweep of blocks, on kernels that take any.

use crate::division_kernels as kernels;
use anyhow::{Context, Result, ensure};
use guanaco::Division;
use guanaco::prelude::*;
use rayon::prelude::*;
use std::time::{Duration, Instant};

/// The blocks take turns this many times, so that a slow spell of the machine falls on all of them.
const PASSES: usize = 5;
/// Then the choice and this many of the fastest others take more turns.
const RIVALS: usize = 3;
const FINAL_PASSES: usize = 30;
const TIME_IN_A_PASS: Duration = Duration::from_millis(3);
/// Launches between waits, which would otherwise be most of a small kernel's time on a GPU.
const BATCH: u32 = 8;

type Floats = Buffer<f32, AnyDevice>;
type Launch<'a, D> =
    &'a (dyn Fn(&Queue<AnyDevice>, Division<D>, &mut Floats, &Floats, &Floats) -> guanaco::Result<()> + Sync);
type Choose<'a, D> =
    &'a dyn Fn(&Queue<AnyDevice>, Division<D>, &mut Floats, &Floats, &Floats) -> guanaco::Result<WorkDiv<D>>;

pub struct Sweep<'a> {
    pub device: &'a AnyDevice,
    /// Only the cases whose `case,device` contains this are run.
    pub filter: &'a str,
    /// Whether to print the time of every block to standard error.
    pub is_verbose: bool,
}

pub fn header() {
    println!("case,device,chosen,seconds,best,best_seconds,slowdown");
}

/// Every block of 32 to 1,024 threads whose sides are powers of two, with at least 8 in a row and at most 8 planes.
fn blocks<D: Dim>(side: usize) -> impl Iterator<Item = Vector<usize, D>> {
    let block =
        |number: usize| Vector::<usize, D>::from_fn(|axis| 1 << (number / 11usize.pow(axis as u32) % 11));
    (0..11usize.pow(D::USIZE as u32)).map(block).filter(move |block| {
        let is_sensible = block[D::USIZE - 1] >= 8 && block.iter().rev().skip(2).all(|&planes| planes <= 8);
        is_sensible
            && (32..=1024).contains(&block.iter().product::<usize>())
            && block.iter().all(|&len| len < 2 * side)
    })
}

impl Sweep<'_> {
    /// Prints a line of CSV for each kernel, small and large.
    pub fn run(&self) -> Result<()> {
        use kernels::*;
        macro_rules! case {
            ($dim:ty, $side:expr, |$out:ident, $a:tt, $b:tt| $kernel:ident $arguments:tt) => {
                self.case::<$dim>(
                    (stringify!($kernel), $side),
                    &|queue, division, $out, $a, $b| queue.launch(division, $kernel $arguments),
                    &|queue, extent, $out, $a, $b| queue.division_for(extent, $kernel $arguments),
                )?
            };
        }
        for n in [50_000, 20_000_000] {
            case!(U1, n, |out, a, b| triad(out, a, b));
            case!(U1, n / 4, |out, a, b| waves(out, a, b));
        }
        for n in [250, 4000] {
            let (half, quarter) = (n / 2, (n / 4).max(100));
            case!(U2, n, |out, a, _| stencil(out, a, n));
            case!(U2, n, |out, a, _| transpose(out, a, n));
            case!(U2, half, |out, _, _| mandelbrot(out, half));
            case!(U2, quarter, |out, a, b| product(out, a, b, quarter));
        }
        for n in [40, 250] {
            case!(U3, n, |out, a, _| stencil_3d(out, a, n));
        }
        Ok(())
    }

    fn case<D: Dim>(
        &self,
        (kernel, side): (&str, usize),
        launch: Launch<'_, D>,
        choose: Choose<'_, D>,
    ) -> Result<()> {
        let (device, extent, name) =
            (self.device, Vector::from_fn(|_| side), format!("division_{kernel}_{side},{}", self.device));
        if !name.contains(self.filter) {
            return Ok(());
        }
        let (queue, len, mut rng) =
            (Queue::new(device)?, extent.iter().product(), fastrand::Rng::with_seed(1));
        let mut random = || queue.upload(&(0..len).map(|_| rng.f32()).collect::<Vec<_>>());
        let (a, b, mut out) = (random()?, random()?, queue.zeros(len)?);
        let chosen = choose(&queue, extent.into(), &mut out, &a, &b)?;
        let others =
            blocks(side).map(|block| WorkDiv::covering(extent, block)).filter(|other| *other != chosen);
        let shown: Vec<_> = [chosen].into_iter().chain(others).collect();
        // The choice is made at each launch, and is timed with it.
        let divisions: Vec<Division<D>> =
            [extent.into()].into_iter().chain(shown[1..].iter().map(|&other| other.into())).collect();

        let result = |division| {
            let (queue, mut out) =
                Queue::new(device).and_then(|queue| queue.zeros(len).map(|out| (queue, out)))?;
            launch(&queue, division, &mut out, &a, &b).and_then(|()| queue.download(&out))
        };
        // In parallel, since a GPU compiles the kernel for each block.
        let expected = result(divisions[0])?;
        divisions.par_iter().try_for_each(|&division| {
            ensure!(result(division)? == expected, "{name}: the result changes with {division:?}");
            Ok(())
        })?;

        let mut time = |divisions: &[Division<D>], passes| -> Result<Vec<f64>> {
            let mut times = vec![f64::INFINITY; divisions.len()];
            for _ in 0..passes {
                for (&division, best) in divisions.iter().zip(&mut times) {
                    let (pass, batch) = (Instant::now(), if *best < 1e-4 { BATCH } else { 1 });
                    while pass.elapsed() < TIME_IN_A_PASS {
                        let start = Instant::now();
                        (0..batch).try_for_each(|_| launch(&queue, division, &mut out, &a, &b))?;
                        queue.wait()?;
                        *best = best.min((start.elapsed() / batch).as_secs_f64());
                    }
                }
            }
            Ok(times)
        };
        let times = time(&divisions, PASSES)?;
        let block = |at: usize| shown[at].threads.iter().map(usize::to_string).collect::<Vec<_>>().join("x");
        if self.is_verbose {
            times.iter().enumerate().for_each(|(at, time)| eprintln!("{name},{},{time:.4e}", block(at)));
        }
        // The least of many noisy times is too low, so the leaders are timed afresh.
        let mut finalists = Vec::from_iter(1..times.len());
        finalists.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        finalists.truncate(RIVALS);
        finalists.insert(0, 0);
        let times = time(&Vec::from_iter(finalists.iter().map(|&at| divisions[at])), FINAL_PASSES)?;
        let (&best, least) =
            finalists.iter().zip(&times).min_by(|a, b| a.1.total_cmp(b.1)).context("no block")?;
        println!("{name},{},{:.4e},{},{least:.4e},{:.3}", block(0), times[0], block(best), times[0] / least);
        Ok(())
    }
}
