//! Values get to where they are read.

use crate::harness::*;
use guanaco::Result;
use guanaco::graph::Action;
use guanaco::prelude::*;
use std::sync::mpsc::channel;
use std::time::Duration;

fn copy(
    array: &str,
    from: &dyn ToString,
    to: &dyn ToString,
    bytes: usize,
) -> (String, String, String, usize) {
    (array.into(), from.to_string(), to.to_string(), bytes)
}

#[test]
fn the_copy_between_two_devices_is_planned() -> Result<()> {
    let parts = ("threaded:0/2".parse()?, "threaded:1/2".parse()?);
    for (near, far) in [pair()?, parts] {
        let mut graph = Graph::new("s0");
        let b = output(&mut graph, "b", 5);
        update(&mut graph, "t0", b, 0, 10).on(&near);
        update(&mut graph, "t1", b, 12, 0).on(&far);
        let mut plan = graph.freeze()?;
        for _ in 0..3 {
            plan.run()?;
            assert_eq!(plan.download(b)?, [120; 5]);
            assert_eq!(copies(&plan), [copy("b", &near, &far, 20), copy("b", &far, &"host", 20)]);
        }
    }
    Ok(())
}

#[test]
fn a_later_task_never_reads_the_old_host_copy() -> Result<()> {
    let mut graph = Graph::new("s0");
    let (v, ones) =
        (graph.input("v", vec![0; 4], Upload::EveryRun), graph.input("ones", vec![1; 4], Upload::EveryRun));
    graph.task("a", move |t| t.launch([4], scaled(&mut t.get(v), &t.get(ones), 1, 1)));
    update(&mut graph, "b", v, 5, 0).on(pair()?.1);
    graph.output(v, Download::EveryRun);
    let mut plan = graph.freeze()?;
    plan.run()?;
    assert_eq!(plan.download(v)?, [5, 10, 15, 20]);
    Ok(())
}

#[test]
fn an_input_reaches_each_device_that_reads_it() -> Result<()> {
    let (near, far) = pair()?;
    for upload in [Upload::FirstRun, Upload::EveryRun] {
        let mut graph = Graph::new("s0");
        let (a, b, c) =
            (graph.input("a", vec![1, 2], upload), output(&mut graph, "b", 2), output(&mut graph, "c", 2));
        derive(&mut graph, "t0", b, a, 2);
        derive(&mut graph, "t1", c, a, 3).on(&far);
        let mut plan = graph.freeze()?;
        for run in 0..2 {
            plan.run()?;
            assert_eq!((plan.download(b)?, plan.download(c)?), (vec![2, 4], vec![3, 6]));
            let uploads = Vec::from_iter(copies(&plan).into_iter().filter(|(array, ..)| array == "a"));
            let both = [copy("a", &"host", &near, 8), copy("a", &"host", &far, 8)];
            assert_eq!(uploads, if run == 0 || upload == Upload::EveryRun { &both[..] } else { &[] });
        }
    }
    Ok(())
}

#[test]
fn a_chain_of_300_tasks_runs_whole() -> Result<()> {
    let mut graph = Graph::new("s0");
    let cell = output(&mut graph, "cell", 1);
    (1..=300).for_each(|k| _ = update(&mut graph, &format!("t{k}"), cell, 1, k));
    let mut plan = graph.freeze()?;
    for run in 0..4 {
        plan.run()?;
        let report = plan.report().unwrap();
        assert_eq!(plan.download(cell)?, [45_150]);
        assert_eq!(
            report.steps.iter().filter(|step| matches!(step.action, Action::Launch { .. })).count(),
            300
        );
        let is_replayed = run > 0 && matches!(pair()?.0, AnyDevice::Cuda(_));
        assert_eq!(report.launches_replayed, if is_replayed { 300 } else { 0 });
    }
    Ok(())
}

#[kernel]
fn mirror<A: Acc>(acc: &A, out: &mut [u32], input: &[u32]) {
    for i in acc.elements(out.len()) {
        out[i] = input[out.len() - 1 - i].wrapping_mul(3).wrapping_add(input[i / 2]);
    }
}

/// A replayed kernel may start before the one ahead of it ends, whose far blocks it reads from.
#[test]
fn each_link_of_a_chain_sees_all_of_the_one_before() -> Result<()> {
    let (n, mut graph) = (if pair()?.0.is_gpu() { 60_000 } else { 600 }, Graph::new("s0"));
    let mut expected = Vec::from_iter(0..n as u32);
    let (a, b) = (graph.input("a", expected.clone(), Upload::FirstRun), graph.array("b", n));
    for (number, (to, from)) in [(b, a), (a, b)].into_iter().cycle().take(20).enumerate() {
        graph.task(&format!("t{number}"), move |t| t.launch([n], mirror(&mut t.get(to), &t.get(from))));
    }
    let mut plan = graph.freeze()?;
    for _ in 0..5 {
        for _ in 0..20 {
            expected =
                (0..n).map(|i| expected[n - 1 - i].wrapping_mul(3).wrapping_add(expected[i / 2])).collect();
        }
        plan.run()?;
        assert!(plan.download(a)? == expected);
    }
    Ok(())
}

#[test]
fn host_tasks_take_their_place_in_the_order() -> Result<()> {
    let mut graph = Graph::new("s0");
    let (a, mut b, bonus) =
        (graph.input("a", vec![3, 1, 2], Upload::EveryRun), output(&mut graph, "b", 3), graph.scalar(100));
    update(&mut graph, "double", a, 2, 0);
    graph.host_task("sort", (&a, &mut b, bonus), |(a, b, bonus)| {
        b.copy_from_slice(a);
        b.sort();
        b[0] += bonus;
        Ok(())
    });
    update(&mut graph, "bump", b, 1, 1).on(pair()?.1);
    let mut plan = graph.freeze()?;
    for bonus_now in [100, 200] {
        plan.set_scalar(bonus, bonus_now)?;
        plan.run()?;
        assert_eq!((plan.download(a)?, plan.download(b)?), (vec![3, 1, 2], vec![bonus_now + 3, 5, 7]));
    }
    Ok(())
}

/// The host task ends only once both devices are seen to be done with tasks that come after it in the graph.
#[test]
fn independent_tasks_run_at_the_same_time() -> Result<()> {
    if is_child() {
        let mut graph = Graph::new("s0");
        let (a, b) = (output(&mut graph, "a", 1), output(&mut graph, "b", 1));
        graph.host_task("waits", (), |()| Ok(std::io::stdin().read_line(&mut String::new()).map(drop)?));
        update(&mut graph, "near", a, 1, 1);
        update(&mut graph, "far", b, 1, 1).on(pair()?.1);
        return graph.freeze()?.run();
    }
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    let mut child = Command::new(std::env::current_exe().unwrap());
    child
        .args(["flow::independent_tasks", "--nocapture"])
        .env("IS_A_CHILD_TEST", "1")
        .env("GUANACO_TRACE", "1");
    let mut child = child.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let (trace, (sender, freed)) = (BufReader::new(child.stderr.take().unwrap()), channel());
    std::thread::spawn(move || {
        trace
            .lines()
            .filter(|line| line.as_ref().unwrap().contains("FREE"))
            .for_each(|line| _ = sender.send(line))
    });
    let are_done = [(); 2].map(|()| freed.recv_timeout(Duration::from_secs(120)).is_ok());
    assert!(child.wait().unwrap().success() && are_done == [true; 2]);
    Ok(())
}

#[kernel]
fn transpose<A: Acc<Dim = U2>>(acc: &A, out: ViewMut<u32, U2>, input: View<u32, U2>) {
    for [y, x] in acc.elements(out.extent()) {
        out[[y, x]] = input[[x, y]];
    }
}

#[test]
fn a_task_can_cut_and_reshape_its_arrays() -> Result<()> {
    let mut graph = Graph::new("s0");
    let (a, b) = (graph.input("a", (1..=6).collect(), Upload::EveryRun), output(&mut graph, "b", 8));
    graph.task("turn", move |t| {
        t.launch(
            [3, 2],
            transpose(&mut t.get(b).view_mut(2..)?.reshape_mut([3, 2])?, &t.get(a).reshape([2, 3])?),
        )
    });
    graph.task("halves", move |t| {
        t.launch([2], scaled(&mut t.get(b).view_mut(..2)?, &t.get(b).view(6..)?, 10, 0))
    });
    let mut plan = graph.freeze()?;
    plan.run()?;
    assert_eq!(plan.download(b)?, [30, 60, 1, 4, 2, 5, 3, 6]);
    Ok(())
}

#[test]
fn empty_graphs_and_arrays_do_nothing() -> Result<()> {
    Graph::new("s0").freeze()?.run()?;
    let mut graph = Graph::new("s0");
    let (a, b) = (graph.input("a", Vec::new(), Upload::FirstRun), output(&mut graph, "b", 0));
    derive(&mut graph, "t0", b, a, 2).batches_of(4);
    update(&mut graph, "t1", b, 2, 0).on(pair()?.1);
    let mut plan = graph.freeze()?;
    (0..3).try_for_each(|_| plan.run())?;
    assert!(plan.download(b)?.is_empty());
    Ok(())
}
