//! Seeded random graphs, against their tasks run one by one on the host.

use crate::harness::*;
use fastrand::Rng;
use guanaco::graph::{Action, Array, Plan, Step};
use guanaco::prelude::*;
use guanaco::{Error, Result};
use std::collections::HashMap;

#[kernel]
fn gather<A: Acc>(acc: &A, out: &mut [u32], input: &[u32], salt: u32) {
    for i in acc.elements(out.len()) {
        out[i] = out[i].wrapping_add(input[(7 * i + 3) % input.len()] ^ salt);
    }
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Affine,
    Scaled,
    Gather,
    Sum,
    Host,
}

#[derive(Clone, Copy, Debug)]
struct Task {
    kind: Kind,
    to: usize,
    from: usize,
}

impl Task {
    fn on_host(self, to: &mut [u32], from: &[u32], salt: u32) {
        for (i, out) in to.iter_mut().enumerate() {
            *out = match self.kind {
                Kind::Affine => out.wrapping_mul(3).wrapping_add(salt),
                Kind::Scaled => from[i].wrapping_mul(salt).wrapping_add(i as u32),
                Kind::Gather | Kind::Host => out.wrapping_add(from[(7 * i + 3) % from.len()] ^ salt),
                Kind::Sum if i == 0 => from.iter().fold(0, |sum, &value| value.wrapping_add(sum)),
                Kind::Sum => *out,
            };
        }
    }
}

struct Modelled {
    handle: Array<u32>,
    upload: Option<Upload>,
    is_output: bool,
    values: Vec<u32>,
}

/// Follows which places have each element's latest value.
#[derive(Default)]
struct Currency(HashMap<(String, usize), Vec<String>>);

impl Currency {
    fn only_at(&mut self, array: usize, elements: std::ops::Range<usize>, places: &[&str]) {
        self.0.extend(
            elements.map(|at| {
                ((format!("a{array}"), at), places.iter().map(|place| place.to_string()).collect())
            }),
        );
    }

    fn follow(&mut self, Step { device, action, .. }: &Step, tasks: &[Task], arrays: &[Modelled]) {
        match action {
            Action::Copy { array, from, to, elements, .. } => {
                for at in elements.clone() {
                    let places = self.0.get_mut(&(array.clone(), at)).unwrap();
                    // A host task writes to a copy of an input, so that a failure leaves the input whole.
                    assert!(
                        places.contains(from) && (!places.contains(to) || from == to),
                        "{action}, while it is on {places:?}"
                    );
                    places.push(to.clone());
                }
            }
            Action::Launch { task, batch } => {
                let written = tasks[task["g.t".len()..].parse::<usize>().unwrap()].to;
                let (len, batch) = (arrays[written].values.len(), batch.clone().unwrap_or(0..usize::MAX));
                self.only_at(written, batch.start..batch.end.min(len), &[device]);
            }
            Action::Free { array, .. } => self
                .0
                .iter_mut()
                .filter(|((of, _), _)| of == array)
                .for_each(|(_, places)| places.retain(|place| place != device)),
            _ => {}
        }
    }
}

fn build(
    rng: &mut Rng,
    devices: &[AnyDevice],
) -> (Graph, Vec<Modelled>, Vec<Task>, guanaco::graph::Scalar<u32>) {
    let (mut graph, mut tasks) = (Graph::new("g"), Vec::new());
    let salt = graph.scalar(1);
    let mut arrays = Vec::from_iter((0..rng.usize(2..6)).map(|number| {
        let (name, len) = (format!("a{number}"), [1, 7, 7, 40][rng.usize(..4)]);
        let upload = [Some(Upload::FirstRun), Some(Upload::EveryRun), None, None]
            [rng.usize(..if number == 0 { 2 } else { 4 })];
        let values = Vec::from_iter((0..len).map(|_| rng.u32(..)));
        let handle = if let Some(upload) = upload {
            graph.input(&name, values.clone(), upload)
        } else {
            graph.array(&name, len)
        };
        Modelled { handle, upload, is_output: false, values }
    }));
    let mut readable = Vec::from_iter((0..arrays.len()).filter(|&array| arrays[array].upload.is_some()));
    for number in 0..rng.usize(1..9) {
        let (to, from) = (rng.usize(..arrays.len()), readable[rng.usize(..readable.len())]);
        let (mut out, input, name) = (arrays[to].handle, arrays[from].handle, format!("t{number}"));
        let kind = match [Kind::Affine, Kind::Scaled, Kind::Gather, Kind::Sum, Kind::Host][rng.usize(..5)] {
            _ if to == from => Kind::Affine,
            Kind::Scaled if input.len() < out.len() => Kind::Gather,
            kind => kind,
        };
        let task = *tasks.push_mut(Task { kind, to, from });
        readable.push(to);
        let added = match kind {
            Kind::Affine => {
                graph.task(&name, move |t| t.launch([out.len()], affine(&mut t.get(out), 3, t.get(salt))))
            }
            Kind::Scaled => graph.task(&name, move |t| {
                t.launch([out.len()], scaled(&mut t.get(out), &t.get(input), t.get(salt), 1))
            }),
            Kind::Gather => graph.task(&name, move |t| {
                t.launch([out.len()], gather(&mut t.get(out), &t.get(input), t.get(salt)))
            }),
            Kind::Sum => graph.sum(&name, input, out),
            Kind::Host => {
                graph.host_task(&name, (&mut out, &input, salt), move |(to, from, salt)| {
                    task.on_host(to, from, salt);
                    Ok(())
                });
                continue;
            }
        };
        added.on(&devices[rng.usize(..devices.len())]);
        match (kind, rng.u8(..6)) {
            (Kind::Sum, _) | (_, 0) => {}
            (_, 1) => _ = added.batches_of(rng.usize(1..20)),
            _ => _ = added.element_wise(),
        }
    }
    for array in readable.into_iter().filter(|_| rng.bool()).collect::<std::collections::BTreeSet<_>>() {
        arrays[array].is_output = true;
        graph.output(arrays[array].handle, if rng.bool() { Download::EveryRun } else { Download::OnDemand });
    }
    (graph, arrays, tasks, salt)
}

/// The limit that was asked for, or the least above it that will do.
fn limit(plan: &mut Plan, mut limit: usize) -> Result<usize> {
    loop {
        match plan.set_memory_limit(limit) {
            Err(Error::MemoryLimit { needed, .. }) if needed > limit => limit = needed,
            other => return other.map(|()| limit),
        }
    }
}

/// Gives whether a limit made it run in batches.
fn check(seed: u64, devices: &[AnyDevice]) -> Result<bool> {
    let rng = &mut Rng::with_seed(seed);
    let (graph, mut arrays, tasks, scalar) = build(rng, devices);
    let (mut plan, mut currency, mut salt) = (graph.freeze()?, Currency::default(), 1);
    let (mut most, steps) = (usize::MAX, plan.steps().len());
    (0..arrays.len()).for_each(|array| currency.only_at(array, 0..arrays[array].values.len(), &["host"]));
    for _ in 0..3 {
        if rng.u8(..3) == 0 {
            most = limit(&mut plan, rng.usize(..400))?;
        }
        if rng.u8(..4) == 0 {
            salt = rng.u32(..);
            plan.set_scalar(scalar, salt)?;
        }
        let mut now = Vec::from_iter(arrays.iter().map(|array| {
            if array.upload.is_some() { array.values.clone() } else { vec![0; array.values.len()] }
        }));
        for task in &tasks {
            let from = now[task.from].clone();
            task.on_host(&mut now[task.to], &from, salt);
        }
        if rng.bool() { plan.run() } else { plan.start().and_then(|()| plan.wait()) }?;
        let report = plan.report().unwrap();
        assert!(
            report.peak_memory.iter().all(|(_, peak)| *peak <= most),
            "{:?} is over {most}",
            report.peak_memory
        );
        report.steps.iter().for_each(|step| currency.follow(step, &tasks, &arrays));

        for (number, (array, now)) in arrays.iter_mut().zip(now).enumerate() {
            if array.is_output || array.upload == Some(Upload::FirstRun) {
                array.values = now;
            } else {
                currency.only_at(number, 0..now.len(), &["host"]);
            }
            if array.is_output || array.upload.is_some() {
                // Reading a part leaves the values where they are.
                let mut got = vec![0; array.values.len()];
                plan.read(array.handle, 0, &mut got)?;
                assert_eq!(got, array.values, "a{number} after {tasks:?}");
            }
        }
        let (a, b) = (rng.usize(..arrays.len()), rng.usize(..arrays.len()));
        if plan.swap(arrays[a].handle, arrays[b].handle).is_ok() {
            let kept = std::mem::take(&mut arrays[a].values);
            arrays[a].values = if a == b { kept } else { std::mem::replace(&mut arrays[b].values, kept) };
            for at in 0..arrays[a].values.len() {
                let [of_a, of_b] = [a, b].map(|array| currency.0[&(format!("a{array}"), at)].clone());
                currency.0.extend([((format!("a{a}"), at), of_b), ((format!("a{b}"), at), of_a)]);
            }
        }
        if arrays[a].upload.is_some() && rng.u8(..4) == 0 {
            arrays[a].values.fill(rng.u32(..));
            plan.set(arrays[a].handle, arrays[a].values.clone())?;
            currency.only_at(a, 0..arrays[a].values.len(), &["host"]);
        }
    }
    Ok(plan.steps().len() > steps)
}

fn check_many(seeds: std::ops::Range<u64>, devices: &[AnyDevice]) -> Result<()> {
    let (count, mut batched) = (seeds.end - seeds.start, 0);
    for seed in seeds {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(seed, devices)));
        batched += u64::from(
            outcome
                .unwrap_or_else(|_| panic!("seed {seed} failed"))
                .inspect_err(|_| eprintln!("seed {seed}"))?,
        );
    }
    assert!(batched > count / 10, "limits changed only {batched} plans");
    Ok(())
}

#[test]
fn on_cpu_devices() -> Result<()> {
    // Unoptimised, all of them take two minutes.
    check_many(
        0..if cfg!(debug_assertions) { 500 } else { 10_000 },
        &["threaded:0/2".parse()?, "threaded:1/2".parse()?, "serial".parse()?],
    )
}

#[test]
fn between_the_default_device_and_another() -> Result<()> {
    check_many(10_000..10_300, &<[_; 2]>::from(pair()?))
}
