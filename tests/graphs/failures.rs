//! Mistakes in a graph, and tasks that fail.

use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

type Mistake<'a> = &'a dyn Fn(&mut Graph, guanaco::graph::Array<u32>);

#[test]
fn each_mistake_is_named_at_planning() {
    let foreign = Graph::new("other").array::<u32>("foreign", 4);
    let mistakes: [(Mistake<'_>, &str); 11] = [
        (&|graph, a| _ = derive(graph, "t0", foreign, a, 1), "a handle of another graph"),
        (&|graph, a| _ = derive(graph, "t0", a, a, 1), "task `s0.t0` takes elements of `a` twice"),
        (
            &|graph, mut a| _ = graph.host_task("t0", (&{ a }, &mut a), |_| Ok(())),
            "takes elements of `a` twice",
        ),
        (&|graph, _| _ = output(graph, "never", 1), "the output `never` is no input, and no task writes it"),
        (&|graph, _| _ = graph.array::<u8>("a", 1), "two arrays named `a`"),
        (&|graph, a| _ = update(graph, "t\"0", a, 1, 1), "is no name for a task"),
        (&|graph, a| _ = update(graph, "t0", a, 1, 1).batches_of(0), "batches of no elements"),
        (
            &|graph, _| {
                let long = graph.array("long", 1 << 30);
                update(graph, "t0", long, 1, 1).batches_of(1000);
            },
            "would need more than 1048576 batches",
        ),
        (&|graph, _| _ = graph.array::<u64>("vast", 1 << 62), "out of memory"),
        (
            &|graph, a| {
                _ = graph.task("t0", move |t| {
                    t.launch(WorkDiv::new([1], [2000], [1]), affine(&mut t.get(a), 1, 1))
                })
            },
            "`s0.t0` failed: invalid work",
        ),
        (
            &|graph, a| {
                let b = graph.array("b", 4);
                derive(graph, "t0", a, b, 1);
            },
            "task `s0.t0` reads `b`, which is no input, and which no earlier task writes",
        ),
    ];
    for (mistake, expected) in mistakes {
        let mut graph = Graph::new("s0");
        let a = graph.input("a", vec![1; 4], Upload::EveryRun);
        mistake(&mut graph, a);
        let said = refusal(graph.freeze());
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn arrays_and_buffers_do_not_mix() -> Result<()> {
    let (queue, mut graph) = (Arc::new(Queue::new(&pair()?.0)?), Graph::new("s0"));
    let (a, buffer) = (output(&mut graph, "a", 4), queue.zeros(4)?);
    graph.task("t0", move |t| {
        assert_eq!(queue.download(&t.get(a)), Err(Error::Placeholder));
        assert_eq!(queue.fill(&mut t.get(a), 1), Err(Error::Placeholder));
        t.launch([4], scaled(&mut t.get(a), &buffer, 1, 0))
    });
    assert!(
        refusal(graph.freeze())
            .contains("gives `scaled`, as its slice number 2, a buffer that is not the graph's")
    );
    Ok(())
}

/// It fails where it finds `poison`.
#[kernel]
fn fussy<A: Acc>(acc: &A, out: &mut [u32], poison: &[u32]) {
    for i in acc.elements(out.len()) {
        assert!(out[i] != poison[0]);
        out[i] += 1;
    }
}

#[test]
fn a_failed_task_is_named_and_the_plan_runs_again() -> Result<()> {
    let (near, far) = pair()?;
    for (is_batched, limit) in [(false, None), (true, None), (false, Some(52))] {
        let (mut graph, calls) = (Graph::new("s0"), Arc::new(AtomicUsize::new(0)));
        let (v, poison) = (
            graph.input("v", (0..10).collect(), Upload::EveryRun),
            graph.input("poison", vec![999], Upload::FirstRun),
        );
        update(&mut graph, "before", v, 1, 1).on(&far);
        // They are one kernel, so only the task's name tells them apart.
        for name in ["first", "second", "third"] {
            let task = graph.task(name, move |t| t.launch([10], fussy(&mut t.get(v), &t.get(poison))));
            is_batched.then(|| task.batches_of(4));
        }
        let counted = Arc::clone(&calls);
        graph
            .host_task("after", &v, move |_| Ok(_ = counted.fetch_add(1, SeqCst)))
            .output(v, Download::EveryRun);
        limit.inspect(|limit| _ = graph.memory_limit(limit));
        let mut plan = graph.freeze()?;
        (0..3).try_for_each(|_| plan.run())?;
        let held = [&near, &far].map(|device| plan.held_memory(device));

        // The last element is 23 when it gets to the second, and no element is when it gets to the first.
        plan.set(poison, vec![23])?;
        for _ in 0..3 {
            assert!(
                matches!(plan.run(), Err(Error::Task { task, cause }) if task == "s0.second" && matches!(*cause, Error::Fault(_)))
            );
            assert_eq!((plan.download(v)?, calls.load(SeqCst)), (Vec::from_iter(12..22), 3));
            assert_eq!([&near, &far].map(|device| plan.held_memory(device)), held);
        }
        plan.set(poison, vec![999]).and_then(|()| plan.run())?;
        assert_eq!(plan.download(v)?, Vec::from_iter(16..26));
    }
    Ok(())
}

#[test]
fn a_host_task_that_panics_spoils_no_input() -> Result<()> {
    let mut graph = Graph::new("s0");
    let (mut v, panics, out) =
        (graph.input("v", vec![1, 2], Upload::FirstRun), graph.scalar(true), output(&mut graph, "out", 2));
    graph.host_task("t0", (&mut v, panics), |(v, panics)| {
        v[0] += 10;
        assert!(!panics, "asked to");
        Ok(())
    });
    derive(&mut graph, "t1", out, v, 1);
    let mut plan = graph.freeze()?;
    assert_eq!(refusal(plan.run()), "task `s0.t0` failed: a host task panicked: asked to");
    assert!(
        plan.download(v)? == [1, 2]
            && plan.report().is_none()
            && refusal(plan.download(out)).contains("no values")
    );
    plan.set_scalar(panics, false).and_then(|()| plan.run())?;
    assert_eq!(plan.download(out)?, [11, 2]);
    Ok(())
}

#[test]
fn state_that_a_failure_spoils_is_never_used() -> Result<()> {
    let mut graph = Graph::new("s0");
    let (state, poison) = (
        graph.input("state", vec![0, 5], Upload::FirstRun),
        graph.input("poison", vec![6], Upload::FirstRun),
    );
    graph.task("t0", move |t| t.launch([2], fussy(&mut t.get(state), &t.get(poison))));
    let mut plan = graph.freeze()?;
    plan.run()?;
    assert!(refusal(plan.run()).contains("`s0.t0` failed"));
    assert!(
        refusal(plan.run()).contains("the only copy of `state`; set it again")
            && plan.download(state).is_err()
    );
    plan.set(state, vec![7, 8]).and_then(|()| plan.run())?;
    assert_eq!(plan.download(state)?, [8, 9]);
    Ok(())
}

#[test]
fn a_launch_that_was_kept_from_another_graph_is_refused() {
    static KEPT: std::sync::Mutex<Option<guanaco::graph::Launch>> = std::sync::Mutex::new(None);
    #[kernel]
    fn ones<A: Acc>(acc: &A, out: &mut [u32]) {
        out[acc.global_idx()] = 1;
    }
    let (mut long, mut short) = (Graph::new("s0"), Graph::new("s1"));
    let array = long.array("long", 1024);
    long.task("t0", move |t| {
        let launch = || t.launch(WorkDiv::new([4], [256], [1]), ones(&mut t.get(array)));
        *KEPT.lock().unwrap() = Some(launch()?);
        launch()
    });
    long.freeze().unwrap();
    short.array::<u32>("short", 1);
    short.task("t0", |_| Ok(KEPT.lock().unwrap().take().unwrap()));
    assert!(short.freeze().is_err_and(|error| error.to_string().contains("a launch that it has just made")));
}
