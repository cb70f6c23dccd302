//! The cases for task graphs.

use crate::cases::{each_close, random};
use crate::contenders::{CudaKernel, Data, Guanaco, HandWritten, Host, Launch, Loops};
use crate::race::{Contender, race};
use anyhow::{Result, ensure};
use guanaco::DeviceKind;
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

/// A plan, and its one output.
struct Planned(Plan, Array<f32>);

impl Contender<f32> for Planned {
    fn reset(&mut self) -> Result<()> {
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        Ok(self.0.run()?)
    }

    fn result(&mut self) -> Result<Vec<f32>> {
        Ok(self.0.download(self.1)?)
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

fn is_gpu(device: &AnyDevice) -> bool {
    device.properties().kind == DeviceKind::Gpu
}

fn matching(expected: &[f32]) -> impl Fn(&[f32]) -> Result<()> {
    move |got| {
        ensure!(each_close(got, expected), "the values differ");
        Ok(())
    }
}

/// A hundred small kernels, against the same launches through cudarc, or on a CPU through a queue.
pub fn chain(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    let data = Data { start: vec![0.0; n], in_place: true, inputs: vec![random(n, 1)] };
    let (graph, out) = links(device, &data.inputs[0], LINKS, Upload::FirstRun, Download::OnDemand);
    let (ours, expected) =
        (&mut Planned(graph.freeze()?, out), Vec::from_iter(data.inputs[0].iter().map(|a| 2.0 * a)));
    if is_gpu(device) {
        let scalars = [n as u64];
        let kernel = CudaKernel {
            launches: LINKS,
            ..CudaKernel::new("link", WorkDiv::covering([n], [256]), &scalars)
        };
        return race(
            (case, device, "cuda"),
            [ours, &mut HandWritten::new(&data, &kernel)?],
            &matching(&expected),
        );
    }
    let launch: Launch<'_, f32> =
        &|queue, out, inputs| (0..LINKS).try_for_each(|_| queue.launch([n], link(out, &inputs[0])));
    race((case, device, "queue"), [ours, &mut Guanaco::new(device, &data, launch)?], &matching(&expected))
}

/// A job with four times as much data as its memory limit, from the host's ordinary memory and back.
pub fn batched(case: &str, device: &AnyDevice, n: usize) -> Result<()> {
    let data = Data { start: vec![0.0; n], in_place: false, inputs: vec![random(n, 1)] };
    let (mut graph, out) = links(device, &data.inputs[0], 1, Upload::EveryRun, Download::EveryRun);
    graph.memory_limit(2 * size_of::<f32>() * n / 4);
    let (ours, check) = (&mut Planned(graph.freeze()?, out), &matching(&data.inputs[0]));
    if is_gpu(device) {
        let scalars = [n as u64];
        let kernel =
            CudaKernel { copies: true, ..CudaKernel::new("assign", WorkDiv::covering([n], [256]), &scalars) };
        return race((case, device, "cuda"), [ours, &mut HandWritten::new(&data, &kernel)?], check);
    }
    let loops: Loops<'_, f32> =
        &|out, inputs| out.par_iter_mut().zip(&inputs[0]).for_each(|(out, a)| *out = *a);
    race((case, device, "rayon"), [ours, &mut Host::new(&data, loops)], check)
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
pub fn planning(case: &str, device: &AnyDevice, tasks: usize) -> Result<()> {
    let [large, small] = &mut [tasks, tasks / 10].map(|tasks| Planning { device, tasks, plan: None });
    race((case, device, "a_tenth"), [large, small], &|ran| {
        ensure!(ran == [true], "the plan does not run");
        Ok(())
    })
}
