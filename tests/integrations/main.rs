//! The optional integrations, on each CPU device and on CUDA if it is there.

mod arrays;
mod casts;
mod loans;
mod profilers;
mod with_cudarc;

use guanaco::prelude::*;
use guanaco_test_helpers::skip;

fn cuda() -> Option<AnyDevice> {
    "cuda".parse().inspect_err(|error| skip("cuda", error)).ok()
}

/// Both kinds, on each device.
fn queues() -> Vec<Queue<AnyDevice>> {
    let cpus = ["serial", "threaded", "checked"].map(|name| name.parse().unwrap());
    let both = |device: AnyDevice| [Queue::blocking(&device).unwrap(), Queue::non_blocking(&device).unwrap()];
    cpus.into_iter().chain(cuda()).flat_map(both).collect()
}

#[kernel]
fn double<A: Acc, T: Number>(acc: &A, values: &mut [T]) {
    for i in acc.elements(values.len()) {
        values[i] += values[i];
    }
}
