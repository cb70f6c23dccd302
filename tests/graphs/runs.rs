//! What lasts from one run to the next.

use crate::harness::*;
use guanaco::Result;
use guanaco::prelude::*;
use std::sync::mpsc::channel;

#[test]
fn inputs_and_scalars_are_rebound_without_planning() -> Result<()> {
    let mut graph = Graph::new("s0");
    let (a, b, factor) =
        (graph.input("a", vec![1, 2], Upload::FirstRun), output(&mut graph, "b", 2), graph.scalar(3));
    graph.task("t0", move |t| t.launch([2], scaled(&mut t.get(b), &t.get(a), t.get(factor), 0)));
    update(&mut graph, "t1", b, 1, 1);
    let mut plan = graph.freeze()?;
    let steps = plan.steps();
    // Each comes often enough to be replayed.
    for (values, factor_now, expected) in
        [(None, 3, [4, 7]), (None, 5, [6, 11]), (Some(vec![7, 8]), 5, [36, 41])]
    {
        values.map(|values| plan.set(a, values)).transpose()?;
        plan.set_scalar(factor, factor_now)?;
        for _ in 0..3 {
            plan.run()?;
            assert_eq!(plan.download(b)?, expected);
        }
    }
    assert_eq!(plan.steps(), steps);
    assert!(refusal(plan.set(a, vec![1])).contains("`a` has 2 elements, and was given 1"));
    assert!(refusal(plan.set(b, vec![1, 2])).contains("`b` is no input"));
    Ok(())
}

#[test]
fn a_scalar_may_change_what_a_task_uses() -> Result<()> {
    let mut graph = Graph::new("s0");
    let inputs = [graph.input("a", vec![1], Upload::EveryRun), graph.input("b", vec![2], Upload::FirstRun)];
    let (out, which) = (output(&mut graph, "out", 1), graph.scalar(0usize));
    graph.task("t0", move |t| t.launch([1], scaled(&mut t.get(out), &t.get(inputs[t.get(which)]), 1, 0)));
    let mut plan = graph.freeze()?;
    for now in [0, 1, 0] {
        plan.set_scalar(which, now).and_then(|()| plan.run())?;
        assert_eq!(plan.download(out)?, [now as u32 + 1]);
    }
    plan.set_scalar(which, 2)?;
    assert!(
        refusal(plan.run()).contains("task `s0.t0` failed")
            && refusal(plan.download(out)).contains("no values")
    );
    Ok(())
}

#[test]
fn a_pair_is_swapped_without_a_copy() -> Result<()> {
    let mut graph = Graph::new("s0");
    let (old, new) = (graph.input("old", vec![1, 2, 3], Upload::FirstRun), graph.array("new", 3));
    derive(&mut graph, "t0", new, old, 2);
    update(&mut graph, "t1", new, 1, 1);
    graph.output(new, Download::OnDemand);
    let mut plan = graph.freeze()?;
    assert!(refusal(plan.swap(old, new)).contains("`new` has no values until a run has succeeded"));
    for run in 0..10 {
        plan.run().and_then(|()| plan.swap(old, new))?;
        assert_eq!(copies(&plan).len(), usize::from(run == 0));
    }
    assert_eq!(plan.download(old)?, [2047, 3071, 4095]);
    Ok(())
}

#[test]
fn an_output_on_demand_comes_whole_or_in_part() -> Result<()> {
    let mut graph = Graph::new("s0");
    let (a, b, scratch) = (
        graph.input("a", (0..100).collect(), Upload::FirstRun),
        graph.array("b", 100),
        graph.array("scratch", 100),
    );
    derive(&mut graph, "t0", scratch, a, 2);
    derive(&mut graph, "t1", b, scratch, 2);
    graph.output(b, Download::OnDemand);
    let (mut plan, mut part) = (graph.freeze()?, [0; 3]);
    plan.run()?;
    assert!(copies(&plan).iter().all(|(_, _, to, _)| to != "host"));
    plan.read(b, 97, &mut part)?;
    assert_eq!((part, plan.inspect(b, |b| b.iter().sum::<u32>())?), ([388, 392, 396], 19_800));
    assert!(refusal(plan.read(b, 98, &mut part)).contains("98..101"));
    assert!(refusal(plan.download(scratch)).contains("neither an input nor an output"));
    Ok(())
}

#[test]
fn data_passes_from_one_plan_to_the_next() -> Result<()> {
    let s = Resident::new(vec![1, 2, 3]);
    let [mut adding, mut unrelated, mut copying] = ["p", "u", "c"].map(Graph::new);
    let (added, other, copied) =
        (adding.resident("s", &s), output(&mut unrelated, "other", 3), copying.resident("s", &s));
    let out = output(&mut copying, "out", 3);
    update(&mut adding, "t", added, 1, 10);
    update(&mut unrelated, "t", other, 1, 99);
    derive(&mut copying, "t", out, copied, 1);
    let (mut p, mut u, mut c) = (adding.freeze()?, unrelated.freeze()?, copying.freeze()?);
    p.run().and(u.run()).and(c.run())?;
    assert_eq!(c.download(out)?, [11, 12, 13]);
    p.start().and(u.run()).and(u.run()).and(c.run())?;
    assert_eq!(c.download(out)?, [21, 22, 23]);
    assert_eq!((copies(&p).len(), copies(&c).len()), (0, 1));
    drop((p, u, c));
    assert_eq!(s.download()?, [21, 22, 23]);
    Ok(())
}

#[test]
fn two_handles_of_one_array_are_one() -> Result<()> {
    let (mut graph, shared) = (Graph::new("s0"), Resident::new(vec![1, 2, 3]));
    let (first, second) = (graph.resident("first", &shared), graph.resident("second", &shared.clone()));
    update(&mut graph, "a", first, 1, 10);
    update(&mut graph, "b", second, 2, 0);
    let mut plan = graph.freeze()?;
    plan.run()?;
    assert_eq!((plan.download(first)?, plan.download(second)?), (vec![22, 24, 26], vec![22, 24, 26]));
    assert_eq!(plan.held_memory(&pair()?.0), 12);
    Ok(())
}

#[test]
fn a_run_need_not_block() -> Result<()> {
    let (mut graph, (release, released)) = (Graph::new("s0"), channel());
    let mut a = output(&mut graph, "a", 1);
    graph.host_task("waits", &mut a, move |a| Ok(released.recv().map(|value| a[0] = value)?));
    update(&mut graph, "t1", a, 2, 0);
    let mut plan = graph.freeze()?;
    plan.start()?;
    assert!(plan.is_running());
    release.send(21).unwrap();
    assert_eq!(plan.download(a)?, [42]);

    drop(release);
    plan.start()?;
    assert!(refusal(plan.wait()).contains("task `s0.waits` failed: receiving on a closed channel"));
    plan.wait()
}

#[test]
fn memory_is_freed_on_request_and_values_stay() -> Result<()> {
    let (mut graph, device) = (Graph::new("s0"), pair()?.0);
    let (state, scratch) = (graph.input("state", vec![1; 10], Upload::FirstRun), graph.array("scratch", 10));
    derive(&mut graph, "t0", scratch, state, 2);
    derive(&mut graph, "t1", state, scratch, 1);
    let mut plan = graph.freeze()?;
    assert_eq!(plan.held_memory(&device), 0);
    for _ in 0..2 {
        (0..3).try_for_each(|_| plan.run())?;
        assert_eq!(plan.held_memory(&device), 80);
        plan.free_memory()?;
        assert_eq!(plan.held_memory(&device), 0);
    }
    assert_eq!(plan.download(state)?, [64; 10]);
    Ok(())
}
