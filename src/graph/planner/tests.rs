use super::*;

fn array(name: &str, len: usize) -> ArrayFacts {
    ArrayFacts { name: name.into(), len, element_bytes: 4, ..ArrayFacts::default() }
}

fn input(name: &str, len: usize) -> ArrayFacts {
    ArrayFacts { is_input: true, ..array(name, len) }
}

fn output(name: &str, len: usize) -> ArrayFacts {
    ArrayFacts { is_output: true, is_downloaded: true, ..array(name, len) }
}

fn stage(device: usize, reads: &[usize], writes: &[usize]) -> StageFacts {
    let uses = |arrays: &[usize], writes| {
        Vec::from_iter(arrays.iter().map(|&array| Use { array, writes, has_windows: true }))
    };
    StageFacts {
        task: "t".into(),
        device: Some(device),
        uses: [uses(reads, false), uses(writes, true)].concat(),
        scalar_bytes: 0,
        grid: None,
    }
}

fn outline(arrays: Vec<ArrayFacts>, stages: Vec<StageFacts>, limit: Option<usize>) -> Outline {
    let devices = ["near", "far"].map(|name| DeviceFacts { name: name.into(), streams: 2 }).into();
    Outline { graph: "s".into(), arrays, stages, devices, limit }
}

/// A word for each step, with its lane.
fn words(outline: &Outline) -> String {
    let word = |Planned { lane, op, .. }: &Planned| match op {
        Op::Alloc { array, .. } => format!("{lane}+{}", outline.arrays[*array].name),
        Op::Copy { array, to: Place::Slot(_), .. } => format!("{lane}<{}", outline.arrays[*array].name),
        Op::Copy { array, .. } => format!("{lane}>{}", outline.arrays[*array].name),
        Op::Launch { .. } => format!("{lane}!"),
        Op::Barrier { step } => format!("{lane}@{step}"),
        Op::Free { array, .. } => format!("{lane}-{}", outline.arrays[*array].name),
    };
    Vec::from_iter(schedule(outline).unwrap().steps.iter().map(word)).join(" ")
}

#[test]
fn a_value_crosses_between_devices_once() {
    let outline = outline(vec![output("b", 4)], vec![stage(0, &[], &[0]), stage(1, &[], &[0])], None);
    assert_eq!(words(&outline), "0+b 0! 1+b 1@1 1<b 1! 1>b 0-b 1-b");
    assert_eq!(schedule(&outline), schedule(&outline));
}

#[test]
fn independent_devices_never_wait() {
    let arrays = vec![input("a", 4), output("b", 4), output("c", 4)];
    let outline = outline(arrays, vec![stage(0, &[0], &[1]), stage(1, &[0], &[2])], None);
    assert_eq!(words(&outline), "0+a 0<a 0+b 0! 0-a 0>b 0-b 1+a 1<a 1+c 1! 1-a 1>c 1-c");
}

fn chain(lens: &[usize], limit: Option<usize>) -> Outline {
    let mut arrays = Vec::from_iter(lens.iter().map(|&len| array("x", len)));
    (arrays[0].is_input, arrays[lens.len() - 1]) = (true, output("x", lens[lens.len() - 1]));
    outline(arrays, (1..lens.len()).map(|to| stage(0, &[to - 1], &[to])).collect(), limit)
}

#[test]
fn a_chain_reuses_two_slots() {
    let slots = schedule(&chain(&[100, 100, 90, 110, 100, 100], None)).unwrap().slots;
    assert_eq!(
        Vec::from_iter(slots.iter().map(|slot| (slot.bytes, slot.tenure))),
        [(400, Tenure::Pooled), (440, Tenure::Pooled)]
    );
}

#[test]
fn the_limit_is_met_by_the_arrays_in_use_whatever_their_sizes() {
    let lens = [1000, 10, 300, 700, 3, 1000];
    let slots = schedule(&chain(&lens, Some(4040))).unwrap().slots;
    assert!(slots.iter().all(|slot| slot.tenure == Tenure::Brief));
    let refusal = schedule(&chain(&lens, Some(4039))).unwrap_err().to_string();
    assert!(
        refusal.contains("needs 4040 bytes on `near`, and its limit is 4039: 4000 for `x`, 40 for `x`"),
        "{refusal}"
    );
}

#[test]
fn batches_take_turns_on_two_lanes() {
    let grid = Some(Grid { threads: 10, block: 16, can_shrink_block: true, most_in_a_batch: None });
    let outline = outline(
        vec![input("a", 10), output("b", 10)],
        vec![StageFacts { grid, ..stage(0, &[0], &[1]) }],
        Some(64),
    );
    let batch = |lane| format!("{lane}<a {lane}+b {lane}! {lane}>b");
    assert_eq!(
        words(&outline),
        format!("0+a 0+b 0+a 0+b 1@3 {} {} {} 0@12 0-a 0-b 0-a 0-b", batch(0), batch(1), batch(0))
    );
}
