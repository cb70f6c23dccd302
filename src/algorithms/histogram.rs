use super::Input;
use super::chunks::{CHUNK, TEAMS};
use super::input::{Columns, same_device};
use super::spans::Spans;
use super::tally::{LONGEST_SPAN, tally};
use super::term::Term;
use crate::prelude::*;
use crate::{Error, Readable, Result};
use std::ops::Range;

/// What a block counts for each bin at least, which repays adding its counts to the others'.
const VALUES_PER_BIN: usize = 16;
/// Of a block's own counts. With more, each count would miss the core's cache anyway.
const MOST_CPU_BYTES: usize = 4 << 20;
const BLOCKS_PER_MULTIPROCESSOR: usize = 8;

/// For more bins than a block can hold.
#[kernel]
fn tally_directly<A: Acc, X: Readable, Y: Readable, Z: Readable, B: Integer>(
    acc: &A,
    counts: &mut [usize],
    x: &[X],
    y: &[Y],
    z: &[Z],
    term: impl Term<X, Y, Z, B>,
) {
    for at in acc.elements(x.len()) {
        let bin = usize::of(term.at(at, x[at], y[at], z[at]));
        if bin < counts.len() {
            acc.atomic_add(&mut counts[bin], 1);
        }
    }
}

/// Sets `counts[i]` to the number of values that equal `i`. A value that is no index of `counts` is not counted.
pub fn histogram<'a, B: Integer, D: Device>(
    queue: &Queue<D>,
    counts: &mut Region<usize, D>,
    values: impl Input<'a, B, D>,
) -> Result<()> {
    let (input @ Columns { x, y, z, term }, properties) = (values.columns()?, queue.device().properties());
    // The counts are cleared only if the launch will not be refused.
    [x.device(), y.device(), z.device()].into_iter().try_for_each(|device| same_device(queue, device))?;
    queue.fill(counts, 0)?;
    let bins = counts.len();
    let most_bytes = if queue.device().is_gpu() { properties.max_shared_bytes / 2 } else { MOST_CPU_BYTES };
    if bins > most_bytes / size_of::<u32>() || bins > x.len() {
        return queue.launch([x.len()], tally_directly(counts, x, y, z, term));
    }
    let most = (BLOCKS_PER_MULTIPROCESSOR * properties.multiprocessors).max(x.len().div_ceil(LONGEST_SPAN));
    let most = most.min(x.len() / (VALUES_PER_BIN * bins).max(1)).max(1);
    tally(queue, counts, input, (Spans::new(x.len(), TEAMS * CHUNK, most), bins), false)
}

/// The bin of another term's value.
#[derive(Clone, Copy, Value)]
struct Binned<M, T> {
    term: M,
    low: T,
    high: T,
    bins: usize,
}

#[device]
impl<X: Value, Y: Value, Z: Value, T: Real, M: Term<X, Y, Z, T>> Term<X, Y, Z, usize> for Binned<M, T> {
    fn at(self, index: usize, x: X, y: Y, z: Z) -> usize {
        let value: T = self.term.at(index, x, y, z);
        let (low, width) = (f64::of(self.low), f64::of(self.high) - f64::of(self.low));
        // Rounding may take a value just below the end up to it.
        let bin =
            (((f64::of(value) - low) * self.bins as f64 / width) as usize).min(self.bins.saturating_sub(1));
        if value >= self.low && value < self.high { bin } else { self.bins }
    }
}

/// Divides a range into as many equal bins as `counts` has, and counts the values in each. One that is outside the range, or
/// NaN, is not counted.
pub fn histogram_between<'a, T: Real, D: Device>(
    queue: &Queue<D>,
    counts: &mut Region<usize, D>,
    values: impl Input<'a, T, D>,
    Range { start: low, end: high }: Range<T>,
) -> Result<()> {
    let (bins, width) = (counts.len(), f64::of(high) - f64::of(low));
    if !(width > 0.0 && (width * bins as f64).is_finite()) {
        return Err(Error::BadBins { low: f64::of(low), high: f64::of(high) });
    }
    histogram(queue, counts, values.columns()?.wrapped(|term| Binned { term, low, high, bins }))
}
