//! Element-wise tasks that run a part at a time.

use crate::harness::*;
use guanaco::Result;
use guanaco::graph::{Action, Plan};
use guanaco::prelude::*;

fn batches(plan: &Plan) -> Vec<std::ops::Range<usize>> {
    plan.steps()
        .into_iter()
        .filter_map(|step| if let Action::Launch { batch, .. } = step.action { batch } else { None })
        .collect()
}

#[kernel]
fn number<A: Acc>(acc: &A, out: &mut [usize]) {
    for i in acc.elements(out.len()) {
        out[i] = acc.global_idx() + 1000 * out.len();
    }
}

#[test]
fn a_kernel_sees_global_indices_and_lengths() -> Result<()> {
    for device in [pair()?.0, pair()?.1, Checked::open(0)?.into()] {
        let mut graph = Graph::new("s0");
        let out = graph.array("out", 10);
        graph.task("t0", move |t| t.launch([10], number(&mut t.get(out)))).batches_of(4).on(device);
        graph.output(out, Download::EveryRun);
        let mut plan = graph.freeze()?;
        plan.run()?;
        assert_eq!(
            (plan.download(out)?, batches(&plan)),
            (Vec::from_iter(10_000..10_010), vec![0..4, 4..8, 8..10])
        );
    }
    Ok(())
}

#[test]
fn a_plan_goes_from_its_short_batch_back_to_a_full_one() -> Result<()> {
    let mut graph = Graph::new("s0");
    let v = graph.input("v", (0..10).collect(), Upload::EveryRun);
    update(&mut graph, "t0", v, 1, 1).batches_of(4);
    graph.output(v, Download::EveryRun);
    let mut plan = graph.freeze()?;
    for sum in [55, 65, 75] {
        plan.run()?;
        assert_eq!(plan.inspect(v, |v| v.iter().sum::<u32>())?, sum);
    }
    Ok(())
}

#[test]
fn the_last_batch_copies_only_its_own_elements() -> Result<()> {
    let mut graph = Graph::new("s0");
    let (input, out) =
        (graph.input("in", (1..=10).collect(), Upload::EveryRun), output(&mut graph, "out", 10));
    derive(&mut graph, "t0", out, input, 2).batches_of(4);
    let (mut plan, mut guarded) = (graph.freeze()?, [u32::MAX; 12]);
    plan.run().and_then(|()| plan.read(out, 0, &mut guarded[..10]))?;
    assert_eq!(guarded, [2, 4, 6, 8, 10, 12, 14, 16, 18, 20, u32::MAX, u32::MAX]);
    assert_eq!(Vec::from_iter(copies(&plan).into_iter().map(|(.., bytes)| bytes)), [16, 16, 16, 16, 8, 8]);
    Ok(())
}

#[test]
fn a_large_job_passes_through_a_small_limit() -> Result<()> {
    // A GPU's windows are then large enough to go through pinned memory on several threads.
    let (n, mut graph) = (if pair()?.0.is_gpu() { 30_000_001 } else { 100_001 }, Graph::new("s0"));
    let (input, out) =
        (graph.input("in", (0..n as u32).collect(), Upload::EveryRun), output(&mut graph, "out", n));
    graph.task("t0", move |t| t.launch([n], scaled(&mut t.get(out), &t.get(input), 2, 1))).element_wise();
    graph.memory_limit(2 * n);
    let mut plan = graph.freeze()?;
    plan.run()?;
    assert!(plan.inspect(out, |out| out.iter().copied().eq((0..n as u32).map(|i| 3 * i)))?);
    assert!(batches(&plan).len() >= 8 && plan.report().unwrap().peak_memory[0].1 <= 2 * n);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
struct Particle {
    place: [f32; 3],
    bin: u32,
}

#[kernel]
fn advance<A: Acc<u32>>(acc: &A, particles: &mut [Particle], counts: &mut [u32], speeds: &[f32]) {
    let i = acc.global_idx();
    if i < particles.len() as u32 {
        let bin = particles[i].bin;
        for axis in 0..3 {
            particles[i].place[axis] += speeds[bin];
        }
        acc.atomic_add(&mut counts[bin], 1);
    }
}

#[test]
fn arrays_that_are_reached_elsewhere_stay_whole() -> Result<()> {
    let (mut graph, particle) =
        (Graph::new("s0"), |i: u32, moved: f32| Particle { place: [moved + i as f32; 3], bin: i % 2 });
    let particles = graph.input("particles", (0..101).map(|i| particle(i, 0.0)).collect(), Upload::EveryRun);
    let (counts, speeds) =
        (output(&mut graph, "counts", 2), graph.input("speeds", vec![0.5, 1.5], Upload::FirstRun));
    let division = WorkDiv::covering([101], [16]);
    graph
        .task("t0", move |t| {
            t.launch(division, advance(&mut t.get(particles), &mut t.get(counts), &t.get(speeds)))
        })
        .element_wise();
    graph.output(particles, Download::EveryRun).memory_limit(16 + 40 * 16);
    let mut plan = graph.freeze()?;
    plan.run()?;
    assert_eq!(batches(&plan), [0..32, 32..64, 64..96, 96..112]);
    assert_eq!(
        plan.download(particles)?,
        Vec::from_iter((0..101).map(|i| particle(i, 0.5 + (i % 2) as f32)))
    );
    assert_eq!(plan.download(counts)?, [51, 50]);
    Ok(())
}

#[kernel]
fn stray<A: Acc>(acc: &A, out: &mut [u32], way: u32) {
    let (i, mut at) = (acc.global_idx(), acc.global_idx());
    match way {
        0 => out[i] = 1,
        1 => out[i + 1] = 1,
        2 => out[acc.thread_idx()] = 1,
        3 => out[i as u8 as usize] = 1,
        4 => out[out[i] as usize] = 1,
        5 => out[2 * i] = 1,
        6 => out[0] = 1,
        7 => {
            while out[at] == 1 {
                at += 1;
            }
        }
        _ => {
            for every in acc.elements(2 * out.len()) {
                out[every / 2] = 1;
            }
        }
    }
}

#[test]
fn a_kernel_that_could_leave_its_window_is_never_given_one() {
    for way in 0..9 {
        let mut graph = Graph::new("s0");
        let out = output(&mut graph, "out", 1000);
        graph
            .task("t0", move |t| t.launch(WorkDiv::covering([1000], [50]), stray(&mut t.get(out), way)))
            .batches_of(100);
        let said = graph.freeze().err().map(|error| error.to_string());
        assert_eq!(
            said.is_some_and(|said| said.contains("`s0.t0` cannot run in batches")),
            way > 0,
            "way {way}"
        );
    }
}
