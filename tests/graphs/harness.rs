use guanaco::Result;
use guanaco::graph::{Action, Array, Plan, Task};
use guanaco::prelude::*;
use std::process::{Command, Output};

pub use crate::gpus::gpu;

/// The default device, and another.
pub fn pair() -> Result<(AnyDevice, AnyDevice)> {
    let usual = guanaco::default_device()?;
    let other = gpu().filter(|_| !usual.is_gpu()).map_or_else(|| "threaded:1/2".parse(), Ok)?;
    Ok((usual, other))
}

/// `out = out * factor + addend`.
#[kernel]
pub fn affine<A: Acc>(acc: &A, out: &mut [u32], factor: u32, addend: u32) {
    for i in acc.elements(out.len()) {
        out[i] = out[i].wrapping_mul(factor).wrapping_add(addend);
    }
}

/// `out = input * factor + its index * step`.
#[kernel]
pub fn scaled<A: Acc>(acc: &A, out: &mut [u32], input: &[u32], factor: u32, step: u32) {
    let i = acc.global_idx();
    if i < out.len() {
        out[i] = input[i].wrapping_mul(factor).wrapping_add(i as u32 * step);
    }
}

pub fn update<'a>(
    graph: &'a mut Graph,
    name: &str,
    array: Array<u32>,
    factor: u32,
    addend: u32,
) -> &'a mut Task {
    graph.task(name, move |t| t.launch([array.len()], affine(&mut t.get(array), factor, addend)))
}

pub fn derive<'a>(
    graph: &'a mut Graph,
    name: &str,
    out: Array<u32>,
    input: Array<u32>,
    factor: u32,
) -> &'a mut Task {
    graph.task(name, move |t| t.launch([out.len()], scaled(&mut t.get(out), &t.get(input), factor, 0)))
}

pub fn output(graph: &mut Graph, name: &str, len: usize) -> Array<u32> {
    let array = graph.array(name, len);
    graph.output(array, Download::EveryRun);
    array
}

/// Those of the last run: the array, the two sides and the bytes.
pub fn copies(plan: &Plan) -> Vec<(String, String, String, usize)> {
    let copy = |action| match action {
        Action::Copy { array, from, to, bytes, .. } => Some((array, from, to, bytes)),
        _ => None,
    };
    plan.report().expect("it has run").steps.into_iter().filter_map(|step| copy(step.action)).collect()
}

pub fn refusal<T: std::fmt::Debug>(outcome: Result<T>) -> String {
    outcome.unwrap_err().to_string()
}

/// Whether this process was started by [`again`].
pub fn is_child() -> bool {
    std::env::var_os("IS_A_CHILD_TEST").is_some()
}

/// Runs a test in a process of its own, for its settings or its output.
pub fn again(test: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Output {
    let mut command = Command::new(std::env::current_exe().unwrap());
    prepare(command.args([test, "--exact", "--nocapture"]).env("IS_A_CHILD_TEST", "1")).output().unwrap()
}
