//! Device helpers that the tests and benchmarks call across a crate boundary, and what their harnesses share.

#![forbid(unsafe_code)]

mod missing;

pub use missing::{is_required, skip};

use kernels::prelude::*;

/// The thread's row and column within `O`.
#[device]
pub fn position<A: Acc<I, Dim = U2>, I: Index, O: kernels::Origin>(acc: &A) -> (I, I)
where
    Threads: kernels::UnitOf<O>,
{
    let at = acc.idx::<O, Threads>();
    (at[0], at[1])
}

/// The place of an entry in a row-major matrix.
#[device]
pub fn at<I: Index>(row: I, col: I, width: I) -> I {
    row * width + col
}

/// Adds the product of two `SIDE` × `SIDE` tiles, to which each thread brings one entry, to the thread's sum.
#[device]
pub fn tile_step<A: Acc<Dim = U2>, T: Real, const SIDE: usize>(
    acc: &A,
    tile_a: &mut [T],
    tile_b: &mut [T],
    entries: (T, T),
    mut sum: T,
) -> T {
    let (y, x) = position::<A, usize, Block>(acc);
    tile_a[at(y, x, SIDE)] = entries.0;
    tile_b[at(y, x, SIDE)] = entries.1;
    acc.sync_block();
    for k in 0..SIDE {
        sum = tile_a[at(y, k, SIDE)].mul_add(tile_b[at(k, x, SIDE)], sum);
    }
    acc.sync_block();
    sum
}

/// The sum of `value` over a block of any size, in every thread.
#[device]
pub fn block_sum<T: Number>(acc: &impl Acc, value: T) -> T {
    let mut sums = acc.shared::<T, 1024>();
    let thread = acc.thread_idx();
    sums[thread] = value;
    let mut count = acc.thread_count();
    while count > 1 {
        let half = count.div_ceil(2);
        acc.sync_block();
        if thread + half < count {
            sums[thread] += sums[thread + half];
        }
        count = half;
    }
    acc.sync_block();
    let total = sums[0];
    acc.sync_block();
    total
}

/// Multiplies each element by `factor`.
#[kernel]
pub fn scale<A: Acc, T: Number>(acc: &A, values: &mut [T], factor: T) {
    for i in acc.elements(values.len()) {
        values[i] *= factor;
    }
}

/// Something that folds numbers into itself.
#[device]
pub trait Fold<T: Number> {
    /// The state before any number.
    fn start() -> Self;

    /// Takes in one number.
    fn take(&mut self, value: T);

    /// Takes in `values[first]`, and each `step`th after it.
    fn take_all(&mut self, values: &[T], first: usize, step: usize) {
        for at in (first..values.len()).step_by(step) {
            self.take(values[at]);
        }
    }
}

/// The least and the greatest of some numbers.
#[derive(Clone, Copy, Value)]
pub struct Range<T>(pub T, pub T);

#[device]
impl<T: Real> Fold<T> for Range<T> {
    fn start() -> Self {
        Self(T::infinity(), T::neg_infinity())
    }

    fn take(&mut self, value: T) {
        *self = Range(self.0.min(value), self.1.max(value));
    }
}
