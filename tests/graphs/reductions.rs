use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Result, algorithms};

#[test]
fn every_stage_of_a_reduction_runs_on_its_tasks_device() -> Result<()> {
    let (far, mut graph) = (pair()?.1, Graph::new("s0"));
    // The zeros make a second stage necessary.
    let values = graph.input("values", (1..=100).chain([0; 50_000]).collect(), Upload::EveryRun);
    let total = output(&mut graph, "total", 1);
    graph.sum("t0", values, total).on(&far);
    let mut plan = graph.freeze()?;
    plan.run()?;
    let steps = plan.report().unwrap().steps;
    assert_eq!(
        (plan.download(total)?, steps.iter().filter(|step| step.to_string().contains("LAUNCH")).count()),
        (vec![5050], 2)
    );
    assert!(steps.iter().all(|step| step.device == far.to_string()), "{steps:?}");
    Ok(())
}

#[test]
fn the_identities_are_the_infinities() -> Result<()> {
    let (mut graph, queue) = (Graph::new("s0"), Queue::new(&pair()?.1)?);
    let cases =
        [vec![f32::INFINITY; 5], vec![f32::NEG_INFINITY; 5], vec![-8.0, -3.0, f32::NAN, -5.0], vec![]];
    let expected =
        [[f32::INFINITY; 2], [f32::NEG_INFINITY; 2], [-8.0, -3.0], [f32::INFINITY, f32::NEG_INFINITY]];
    let results = Vec::from_iter(cases.iter().enumerate().map(|(at, values)| {
        let values = graph.input(&format!("values{at}"), values.clone(), Upload::EveryRun);
        let [least, greatest] = ["least", "greatest"].map(|name| graph.array(&format!("{name}{at}"), 1));
        graph.min(&format!("min{at}"), values, least);
        graph.max(&format!("max{at}"), values, greatest);
        graph.output(least, Download::EveryRun).output(greatest, Download::OnDemand);
        [least, greatest]
    }));
    let mut plan = graph.freeze()?;
    plan.run()?;
    for ((values, [least, greatest]), expected) in cases.iter().zip(results).zip(expected) {
        assert_eq!([plan.download(least)?[0], plan.download(greatest)?[0]], expected);
        let values = queue.upload(values)?;
        assert_eq!([algorithms::min(&queue, &values)?, algorithms::max(&queue, &values)?], expected);
    }
    Ok(())
}

/// One map `x → a·x + b` after another.
#[device]
fn compose(first: [u32; 2], second: [u32; 2]) -> [u32; 2] {
    [first[0].wrapping_mul(second[0]), first[1].wrapping_mul(second[0]).wrapping_add(second[1])]
}

#[test]
fn a_function_need_not_commute() -> Result<()> {
    let (queue, mut rng) = (Queue::new(&pair()?.1)?, fastrand::Rng::with_seed(1));
    for len in [0, 1, 43, 257, 16_383, 16_384, 70_001] {
        let maps = Vec::from_iter((0..len).map(|_| [rng.u32(..) | 1, rng.u32(..)]));
        let (expected, mut graph) = (maps.iter().copied().fold([1, 0], compose), Graph::new("s0"));
        assert_eq!(algorithms::reduce(&queue, &queue.upload(&maps)?, [1, 0], function!(compose))?, expected);
        assert_eq!(
            algorithms::sum(&queue, &queue.upload(maps.as_flattened())?)?,
            maps.as_flattened().iter().fold(0u32, |sum, &x| sum.wrapping_add(x))
        );
        let (maps, result) = (graph.input("maps", maps, Upload::EveryRun), graph.array("result", 1));
        graph.reduce("t0", maps, result, [1, 0], function!(compose));
        graph.output(result, Download::EveryRun);
        let mut plan = graph.freeze()?;
        plan.run()?;
        assert_eq!(plan.download(result)?, [expected]);
    }
    Ok(())
}
