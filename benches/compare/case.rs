//! One case on one device, and its races against that device's peers.

use crate::contenders::{CKernel, HandWritten, Host, Interface, OnPocl, Output, Pocl};
use crate::race::{Contender, race};
use anyhow::{Result, ensure};
use bytemuck::Pod;
use guanaco::prelude::*;

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub name: &'a str,
    pub device: &'a AnyDevice,
    pub interface: Interface,
    /// Unless it is missing.
    pub pocl: Option<&'a Pocl>,
}

/// A kernel's launch, in guanaco and in C.
pub struct Launch<'a, T> {
    pub output: &'a Output<T>,
    pub ours: Box<dyn Contender<T> + 'a>,
    pub c: CKernel<'a>,
}

/// The [`Launch`] of `kernel(output; inputs; scalars)`, where the inputs name `Vec`s.
macro_rules! launch {
    ($case:ident, $division:expr, $kernel:ident$(::<$($generic:tt),*>)?($output:expr; $($input:ident),*; $($scalar:expr),*)) => {{
        use $crate::contenders::{CKernel, Interface, Planned};
        let (division, output) = ($division, $output);
        let ours = match ($case.interface, $case.device) {
            (Interface::Typed, AnyDevice::Threaded(device)) => $crate::case::on_queue!(Queue::new(device)?, division, [kernels::$kernel$(::<$($generic),*>)?](output; $($input),*; $($scalar),*))?,
            (Interface::Typed, AnyDevice::Cuda(device)) => $crate::case::on_queue!(Queue::new(device)?, division, [kernels::$kernel$(::<$($generic),*>)?](output; $($input),*; $($scalar),*))?,
            (Interface::Graph, device) => {
                let mut graph = Graph::new($case.name);
                let array = graph.input("output", output.start.clone(), Upload::FirstRun);
                $(let $input = graph.input(stringify!($input), $input.clone(), Upload::FirstRun);)*
                graph.task("kernel", move |t| t.launch(division, kernels::$kernel$(::<$($generic),*>)?(&mut t.get(array) $(, &t.get($input))* $(, $scalar)*)));
                graph.on(device).output(array, Download::OnDemand);
                Box::new(Planned::new(graph.freeze()?, array))
            }
            (_, device) => $crate::case::on_queue!(Queue::new(device)?, division, [kernels::$kernel$(::<$($generic),*>)?](output; $($input),*; $($scalar),*))?,
        };
        let inputs = vec![$(bytemuck::cast_slice(&$input)),*];
        $crate::case::Launch { output, ours, c: CKernel::new(stringify!($kernel), division, inputs, vec![$($scalar.into()),*]) }
    }};
}

macro_rules! on_queue {
    ($queue:expr, $division:ident, [$kernel:path]($output:ident; $($input:ident),*; $($scalar:expr),*)) => {{
        let queue: Queue<_> = $queue;
        $(let $input = queue.upload(&$input)?;)*
        $crate::contenders::OnQueue::new(queue, $output, move |queue, out| queue.launch($division, $kernel(out $(, &$input)* $(, $scalar)*)))
            .map(|ours| Box::new(ours) as Box<dyn $crate::race::Contender<_>>)
    }};
}
pub(crate) use {launch, on_queue};

/// Says whether a result is near enough to the reference, for a peer that fuses or adds in another order.
pub type Agrees<T> = fn(&[T], &[T]) -> bool;

pub fn each_close<T: Real>(got: &[T], expected: &[T]) -> bool {
    got.iter().zip(expected).all(|(&got, &expected)| {
        (got - expected).abs() <= T::of(256) * T::epsilon() * expected.abs().max(T::one())
    })
}

/// For sums whose terms cancel: an error is measured against the largest value.
pub fn close_to_largest(got: &[f32], expected: &[f32]) -> bool {
    let largest = expected.iter().fold(0.0, |largest, value| value.abs().max(largest));
    got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() <= 1e-4 * largest)
}

pub fn random<T: Real>(len: usize, seed: u64) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| T::of(rng.f32())).collect()
}

pub fn random_below(len: usize, bound: u32) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..len).map(|_| rng.u32(..bound)).collect()
}

pub fn random_bytes(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

/// Checks results against that of the loops.
pub fn checker<T: Pod>(
    output: &Output<T>,
    loops: &dyn Fn(&mut [T]),
    agrees: Agrees<T>,
) -> impl Fn(&[T]) -> Result<()> + use<T> {
    let mut expected = output.start.clone();
    loops(&mut expected);
    move |got: &[T]| {
        ensure!(got.len() == expected.len() && agrees(got, &expected), "it disagrees with the plain loops");
        Ok(())
    }
}

impl Case<'_> {
    pub fn is_on_gpu(&self) -> bool {
        matches!(self.device, AnyDevice::Cuda(_))
    }

    pub fn race<T>(
        &self,
        ours: &mut dyn Contender<T>,
        (peer, theirs): (&str, &mut dyn Contender<T>),
        check: &dyn Fn(&[T]) -> Result<()>,
    ) -> Result<()> {
        race((self.name, self.device, peer), [ours, theirs], check)
    }

    /// Races a CPU against PoCL and the loops, and a GPU against hand-written CUDA.
    pub fn against_peers<T: Pod>(
        &self,
        Launch { output, mut ours, c }: Launch<'_, T>,
        loops: &dyn Fn(&mut [T]),
        agrees: Agrees<T>,
    ) -> Result<()> {
        let (check, ours) = (&checker(output, loops, agrees), &mut *ours);
        if self.is_on_gpu() {
            return self.race(ours, ("cuda", &mut HandWritten::new(output, &c)?), check);
        }
        self.race(ours, ("rayon", &mut Host::new(output, loops)), check)?;
        let Some(pocl) = self.pocl else { return Ok(()) };
        self.race(ours, ("pocl", &mut OnPocl::new(pocl, output, &c, &c.source())?), check)
    }
}
