//! The trace, the profile, the timeline and the picture.

use crate::harness::*;
use guanaco::Result;
use guanaco::graph::Plan;
use guanaco::prelude::*;
use std::time::Duration;

fn crossing(on_the_host: fn()) -> Result<Plan> {
    let mut graph = Graph::new("größe");
    let (a, mut b) = (graph.input("a", vec![1; 1000], Upload::FirstRun), output(&mut graph, "b", 1000));
    derive(&mut graph, "t0", b, a, 2);
    update(&mut graph, "t1", b, 2, 0).on(pair()?.1);
    graph.host_task("t2", &mut b, move |_| {
        on_the_host();
        Ok(())
    });
    update(&mut graph, "t3", b, 2, 0);
    graph.freeze()
}

#[test]
fn a_crash_leaves_the_trace_up_to_it() -> Result<()> {
    if is_child() {
        return crossing(|| std::process::abort())?.run();
    }
    let ran =
        again("watching::a_crash_leaves_the_trace_up_to_it", |child| child.env("GUANACO_TRACE", "true"));
    let (trace, (near, far)) = (String::from_utf8_lossy(&ran.stderr), pair()?);
    for line in [
        format!("{near}: COPY a[0..1000], 4000 B, from host to {near}"),
        format!("{far}: LAUNCH größe.t1"),
        "host: LAUNCH größe.t2".into(),
    ] {
        assert!(trace.contains(&format!("[größe] {line}\n")), "{trace}");
    }
    assert!(!ran.status.success() && !trace.contains("t3"), "{trace}");
    Ok(())
}

#[test]
fn a_profile_has_each_tasks_times_and_a_timeline() -> Result<()> {
    let mut plan = crossing(|| std::thread::sleep(Duration::from_millis(2)))?;
    plan.set_profile(true);
    for run in 0..2 {
        plan.run()?;
        let report = plan.report().unwrap();
        let profile = report.profile.unwrap();
        assert_eq!(
            Vec::from_iter(profile.tasks.iter().map(|task| &task.name[8..])),
            ["t0", "t1", "t2", "t3"]
        );
        assert!(
            profile.tasks.iter().all(|task| !task.kernel.is_zero()
                && (task.compile.is_zero() == (run == 1) || task.device == "host")),
            "{profile}"
        );
        assert_eq!(
            Vec::from_iter(profile.tasks.iter().map(|task| task.copy.is_zero())),
            [run == 1, false, false, false]
        );
        assert!(
            profile.tasks[2].kernel >= Duration::from_millis(2) && profile.to_string().lines().count() == 5
        );

        let timeline: serde_json::Value = serde_json::from_str(&profile.timeline()).unwrap();
        let phases = |phase| {
            timeline["traceEvents"].as_array().unwrap().iter().filter(move |event| event["ph"] == phase)
        };
        assert_eq!((phases("M").count(), phases("X").count()), (3, report.steps.len()));
        assert!(
            phases("X")
                .any(|event| event["name"] == "LAUNCH größe.t2" && event["dur"].as_f64() >= Some(2000.0))
        );
    }
    Ok(())
}

#[test]
fn the_picture_has_each_step_and_each_wait() -> Result<()> {
    let plan = crossing(|| {})?;
    let (picture, steps) = (plan.picture(), plan.steps());
    assert!(picture.starts_with("digraph \"größe\" {") && picture.matches("subgraph cluster").count() == 3);
    assert!(steps.iter().all(|step| picture.contains(&format!("label=\"{}\"", step.action))));
    assert_eq!(picture.matches("dashed").count(), picture.matches("BARRIER").count());
    Ok(())
}
