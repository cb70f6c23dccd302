//! The cases for task graphs.

use crate::case::{Case, each_close, random};
use crate::contenders::{CKernel, HandWritten, Host, OnQueue, Output, Planned};
use crate::race::Contender;
use anyhow::{Result, ensure};
use guanaco::graph::{Array, Plan};
use guanaco::prelude::*;
use rayon::prelude::*;

const LINKS: usize = 100;

#[kernel]
fn link<A: Acc>(acc: &A, out: &mut [f32], a: &[f32]) {
    let i = acc.global_idx();
    if i < out.len() {
        out[i] = 0.5 * out[i] + a[i];
    }
}

fn links(
    device: &AnyDevice,
    input: &[f32],
    count: usize,
    upload: Upload,
    download: Download,
) -> (Graph, Array<f32>) {
    let (mut graph, n) = (Graph::new("links"), input.len());
    let (a, out) = (
        graph.input("a", input.to_vec(), upload),
        if upload == Upload::EveryRun {
            graph.array("out", n)
        } else {
            graph.input("out", vec![0.0; n], upload)
        },
    );
    for number in 0..count {
        let task =
            graph.task(&format!("t{number}"), move |t| t.launch([n], link(&mut t.get(out), &t.get(a))));
        (upload == Upload::EveryRun).then(|| task.element_wise());
    }
    graph.on(device).output(out, download);
    (graph, out)
}

fn matching(expected: &[f32]) -> impl Fn(&[f32]) -> Result<()> {
    move |got| {
        ensure!(each_close(got, expected), "the values differ");
        Ok(())
    }
}

/// A hundred small kernels, against the same launches through cudarc, or on a CPU through a queue.
pub fn chain(case: Case<'_>, n: usize) -> Result<()> {
    let (output, a) = (&Output::in_place(vec![0.0; n]), random::<f32>(n, 1));
    let (graph, out) = links(case.device, &a, LINKS, Upload::FirstRun, Download::OnDemand);
    let (ours, expected) =
        (&mut Planned::new(graph.freeze()?, out), Vec::from_iter(a.iter().map(|a| 2.0 * a)));
    if case.is_on_gpu() {
        let kernel = CKernel { launches: LINKS, ..in_c("link", &a) };
        return case.race(ours, ("cuda", &mut HandWritten::new(output, &kernel)?), &matching(&expected));
    }
    let queue = Queue::new(case.device)?;
    let a = queue.upload(&a)?;
    let mut one_by_one = OnQueue::new(queue, output, |queue, out| {
        (0..LINKS).try_for_each(|_| queue.launch([n], link(out, &a)))
    })?;
    case.race(ours, ("queue", &mut one_by_one), &matching(&expected))
}

fn in_c<'a>(name: &'a str, a: &'a [f32]) -> CKernel<'a> {
    CKernel::new(
        name,
        WorkDiv::covering([a.len()], [256]),
        vec![bytemuck::cast_slice(a)],
        vec![a.len().into()],
    )
}

/// A job with four times as much data as its memory limit, from the host's ordinary memory and back.
pub fn batched(case: Case<'_>, n: usize) -> Result<()> {
    let (output, a) = (&Output::zeros(n), random::<f32>(n, 1));
    let (mut graph, out) = links(case.device, &a, 1, Upload::EveryRun, Download::EveryRun);
    graph.memory_limit(2 * size_of::<f32>() * n / 4);
    let (ours, check) = (&mut Planned::new(graph.freeze()?, out), &matching(&a));
    if case.is_on_gpu() {
        let kernel = in_c("assign", &a);
        let mut theirs = HandWritten::new(output, &kernel)?;
        theirs.copies = true;
        return case.race(ours, ("cuda", &mut theirs), check);
    }
    let loops = |out: &mut [f32]| out.par_iter_mut().zip(&a).for_each(|(out, a)| *out = *a);
    case.race(ours, ("rayon", &mut Host::new(output, &loops)), check)
}

/// Builds and freezes a graph in which each task makes an array from an earlier one, on one of two devices.
struct Planning<'a> {
    device: &'a AnyDevice,
    tasks: usize,
    plan: Option<Plan>,
}

impl Contender<bool> for Planning<'_> {
    fn reset(&mut self) -> Result<()> {
        self.plan = None;
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        let (mut graph, other) = (Graph::new("planning"), AnyDevice::from(Serial::open(0)?));
        let (mut arrays, mut rng) =
            (vec![graph.input("a", vec![1.0; 64], Upload::EveryRun)], fastrand::Rng::with_seed(1));
        for number in 0..self.tasks {
            let (from, to) = (arrays[rng.usize(..arrays.len())], graph.array(&format!("a{number}"), 64));
            let task = graph
                .task(&format!("t{number}"), move |t| t.launch([64], link(&mut t.get(to), &t.get(from))));
            task.on(if rng.bool() { self.device } else { &other });
            arrays.push(to);
        }
        self.plan = Some(graph.freeze()?);
        Ok(())
    }

    fn result(&mut self) -> Result<Vec<bool>> {
        Ok(self
            .plan
            .iter_mut()
            .map(|plan| plan.run().is_ok() && plan.steps().len() > 3 * self.tasks)
            .collect())
    }
}

/// Its peer is a graph of a tenth of the size, so growth in proportion is a speedup of 0.1.
pub fn planning(case: Case<'_>, tasks: usize) -> Result<()> {
    let [large, small] =
        &mut [tasks, tasks / 10].map(|tasks| Planning { device: case.device, tasks, plan: None });
    case.race(large, ("a_tenth", small), &|ran| {
        ensure!(ran == [true], "the plan does not run");
        Ok(())
    })
}
