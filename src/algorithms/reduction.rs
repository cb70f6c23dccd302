//! Reductions, in one launch or two. The division depends only on the length, so floats give the same bits in every run.

use crate::__private::instrumented::Faults;
use crate::__private::operate::Operator;
use crate::prelude::*;
use crate::together::combine::{greater, lesser, plus};
use crate::{Kernel, On, Result};
use guanaco_core::operator::Call;
use guanaco_core::scalar::ScalarOperator;

const THREADS: usize = 256;
/// What a block takes at least, which repays combining its threads' values.
const SHORTEST_SPAN: usize = 32 * THREADS;
/// Enough to fill any device, and few enough for one block to finish.
const MOST_PARTIALS: usize = 2048;

/// A function of two `T`s that gives a `T`, as [`function!`](crate::function) makes one.
pub trait Combine<T: Value>:
    Value + Operator<Call, (T, T), Output = T> + ScalarOperator<Faults, Call, (T, T), Output = T>
{
}

impl<T: Value, F> Combine<T> for F where
    F: Value + Operator<Call, (T, T), Output = T> + ScalarOperator<Faults, Call, (T, T), Output = T>
{
}

/// Each block combines a span of the values into one total.
#[kernel]
fn fold<A: Acc, T: Element, F: Fn(T, T) -> T + Copy, const COMMUTES: bool>(
    acc: &A,
    totals: &mut [T],
    values: &[T],
    identity: T,
    combine: F,
) {
    let (run, mut total) = (values.len().div_ceil(acc.global_count()), identity);
    if COMMUTES {
        let first = acc.block_idx() * acc.thread_count() * run;
        for at in (first + acc.thread_idx()..(first + acc.thread_count() * run).min(values.len()))
            .step_by(acc.thread_count())
        {
            total = combine(total, values[at]);
        }
    } else {
        let first = acc.global_idx() * run;
        for at in first..(first + run).min(values.len()) {
            total = combine(total, values[at]);
        }
    }
    let total = acc.block_reduce(total, combine);
    if acc.once_per_block() {
        totals[acc.block_idx()] = total;
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Reduction<T, F, const COMMUTES: bool> {
    identity: T,
    combine: F,
}

impl<T: Element, F: Combine<T>> Reduction<T, F, false> {
    pub fn in_order(identity: T, combine: F) -> Self {
        Self { identity, combine }
    }
}

pub(crate) fn summing<T: Number>() -> Reduction<T, plus, true> {
    Reduction { identity: T::zero(), combine: function!(plus) }
}

/// A cast saturates, so for an integer an infinity is the end of its type.
pub(crate) fn least<T: Number>() -> Reduction<T, lesser, true> {
    Reduction { identity: T::of(f64::INFINITY), combine: function!(lesser) }
}

pub(crate) fn greatest<T: Number>() -> Reduction<T, greater, true> {
    Reduction { identity: T::of(f64::NEG_INFINITY), combine: function!(greater) }
}

impl<T: Element, F: Combine<T>, const COMMUTES: bool> Reduction<T, F, COMMUTES> {
    /// How many totals the first launch makes of so many values. Unless it is one, a second launch combines them.
    pub fn partials(self, len: usize) -> usize {
        (len / SHORTEST_SPAN).clamp(1, MOST_PARTIALS)
    }

    pub fn stage<D: Device>(
        self,
        totals: &mut Region<T, D>,
        values: &Region<T, D>,
    ) -> (WorkDiv<U1>, impl Kernel<Acc = On<D, U1>, Device = D>) {
        (
            WorkDiv::new([totals.len()], [THREADS], [1]),
            fold::<_, T, F, COMMUTES>(totals, values, self.identity, self.combine),
        )
    }

    fn run<D: Device>(self, queue: &Queue<D>, values: &Region<T, D>) -> Result<T> {
        let mut totals = queue.zeros(self.partials(values.len()))?;
        let (division, kernel) = self.stage(&mut totals, values);
        queue.launch(division, kernel)?;
        if totals.len() > 1 { self.run(queue, &totals) } else { Ok(queue.download(&totals)?[0]) }
    }
}

/// Combines the values in order. `combine` must be associative, and need not commute; `identity` changes nothing that it is
/// combined with.
///
/// ```
/// use guanaco::prelude::*;
///
/// let queue = Queue::new(&guanaco::default_device()?)?;
/// let product = function!(|a: u32, b: u32| -> u32 { a * b });
/// assert_eq!(guanaco::algorithms::reduce(&queue, &queue.upload(&[2, 3, 7])?, 1, product)?, 42);
/// # Ok::<(), guanaco::Error>(())
/// ```
pub fn reduce<T: Element, D: Device>(
    queue: &Queue<D>,
    values: &Region<T, D>,
    identity: T,
    combine: impl Combine<T>,
) -> Result<T> {
    Reduction::in_order(identity, combine).run(queue, values)
}

/// The sum of the values. That of integers wraps.
pub fn sum<T: Number, D: Device>(queue: &Queue<D>, values: &Region<T, D>) -> Result<T> {
    summing().run(queue, values)
}

/// The least value that is not NaN. With none, it is infinity, or an integer's greatest.
pub fn min<T: Number, D: Device>(queue: &Queue<D>, values: &Region<T, D>) -> Result<T> {
    least().run(queue, values)
}

/// The greatest value that is not NaN. With none, it is minus infinity, or an integer's least.
pub fn max<T: Number, D: Device>(queue: &Queue<D>, values: &Region<T, D>) -> Result<T> {
    greatest().run(queue, values)
}
