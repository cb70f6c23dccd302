//! `guanaco::algorithms`, against plain loops on the host.

mod elementwise;
mod histograms;
mod huge;
mod reductions;
mod refusals;
mod scans;
mod sorts;

use crate::harness::*;
use fastrand::Rng;
use guanaco::prelude::*;
use guanaco::{DeviceKind, Result};

/// Lengths on both sides of a warp, a tile and a span, and on a real GPU one that fills it many times over.
fn lengths(queue: &TestQueue) -> Vec<usize> {
    let mut lengths = vec![0, 1, 33, 1025, 8192, 17_001];
    lengths.extend(is_fast(queue).then_some([8191, 8193, 300_007, 9_000_011]).into_iter().flatten());
    lengths
}

fn is_fast(queue: &TestQueue) -> bool {
    queue.device().is_gpu() && queue.device().to_string().starts_with("cuda")
}

fn random<T>(len: usize, mut value: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(len as u64);
    Vec::from_fn(len, |_| value(&mut rng))
}

/// Gives `test` a view of the values between guards, which must stay as they are, and returns what is then in the view. It
/// is aligned if its length is even.
fn in_a_view<T: Element + PartialEq>(
    queue: &TestQueue,
    values: &[T],
    guard: T,
    test: impl FnOnce(&mut Region<T, crate::tested_device::Tested>) -> Result<()>,
) -> Result<Vec<T>> {
    let start = 16 + values.len() % 2;
    let mut buffer = queue.upload(&[&vec![guard; start], values, &[guard; 5]].concat())?;
    test(&mut buffer.view_mut(start..start + values.len())?)?;
    let mut all = queue.download(&buffer)?;
    let inside = all.drain(start..start + values.len()).collect();
    assert!(all.iter().all(|&outside| outside == guard), "something was written outside the view");
    Ok(inside)
}

/// Does not print millions of elements.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(got: &[T], expected: &[T]) {
    assert_eq!(got.len(), expected.len());
    if let Some(at) = (0..got.len()).find(|&at| got[at] != expected[at]) {
        panic!("element {at} of {} is {:?}, and not {:?}", got.len(), got[at], expected[at]);
    }
}

/// One map `x → a·x + b` after another, which does not commute.
#[device]
fn compose(first: [u32; 2], second: [u32; 2]) -> [u32; 2] {
    [first[0].wrapping_mul(second[0]), first[1].wrapping_mul(second[0]).wrapping_add(second[1])]
}

const NO_MAP: [u32; 2] = [1, 0];

fn random_maps(len: usize) -> Vec<[u32; 2]> {
    random(len, |rng| [rng.u32(..) | 1, rng.u32(..)])
}

/// Their sum depends on the order of the additions.
fn uneven_floats(len: usize) -> Vec<f32> {
    random(len, |rng| (rng.f32() - 0.5) * (1 << rng.u32(..12)) as f32)
}
