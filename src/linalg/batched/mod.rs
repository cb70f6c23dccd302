//! Many small systems at once. All three kernels take the same steps on each entry.
//!
//! A pivot is chosen by the leading 15 bits of its size, so that it is found with its row's number in one word. No real multiplier
//! is then above 1.0001.

mod in_blocks;
mod in_lanes;
mod in_warps;

use super::Entry;
use crate::prelude::*;
use crate::{Error, Result};
use std::fmt;

const LARGEST_ORDER: usize = 64;

/// How one system of a batch came out.
#[derive(Clone, Copy, PartialEq, Eq, Value)]
pub struct Status(u8);

impl Status {
    /// `x` is the solution.
    pub const SOLVED: Self = Self(0);
    /// The smallest pivot is at most `n` epsilons of the largest. `x` satisfies the equations as well as ever, but may have no
    /// correct digit. Rows or columns of very different sizes give this too.
    pub const NEARLY_SINGULAR: Self = Self(1);
    /// A pivot is zero or subnormal. `x` is NaN.
    pub const SINGULAR: Self = Self(2);
    /// An entry is not finite, or the factors or the solution overflow. `x` is NaN.
    pub const NOT_FINITE: Self = Self(3);
}

impl fmt::Debug for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["SOLVED", "NEARLY_SINGULAR", "SINGULAR", "NOT_FINITE"][usize::from(self.0.min(3))])
    }
}

/// The bits of a size that count in the choice of a pivot.
const SIZE_BITS: u32 = i32::MAX as u32 - NUMBER_BITS;
const NUMBER_BITS: u32 = LARGEST_ORDER as u32 - 1;

/// Orders rows as pivots, and of two that are alike takes the first. A row that is done has no `size_bits`.
#[device]
fn bid<T: Entry>(entry: T, size_bits: u32, row: u32) -> u32 {
    entry.leading_bits() & size_bits | row ^ NUMBER_BITS
}

#[device]
fn row_of(bid: u32) -> u32 {
    !bid & NUMBER_BITS
}

/// The least and the greatest size among a system's pivots, by their leading bits.
#[derive(Clone, Copy, Value)]
struct Spread {
    least: u32,
    greatest: u32,
}

#[device]
impl Spread {
    const OF_NONE: Self = Self { least: u32::MAX, greatest: 0 };

    /// With the winning bid of a step.
    fn with(self, bid: u32) -> Self {
        Self { least: self.least.min(bid), greatest: self.greatest.max(bid) }
    }

    fn status<T: Entry>(self, n: usize, is_x_finite: bool) -> Status {
        let size = |bid: u32| f64::from_bits(((bid & SIZE_BITS) as u64) << 32);
        let (least, greatest) = (size(self.least), size(self.greatest));
        if least < T::LEAST_NORMAL {
            Status::SINGULAR
        } else if !(is_x_finite && greatest.is_finite()) {
            Status::NOT_FINITE
        } else if least <= greatest * T::PRECISION * n as f64 {
            Status::NEARLY_SINGULAR
        } else {
            Status::SOLVED
        }
    }
}

/// What is written for an unknown.
#[device]
fn reported<T: Entry>(x: T, status: Status) -> T {
    if status.0 >= Status::SINGULAR.0 { T::NOT_A_NUMBER } else { x.plus(T::ZERO) }
}

/// The buffers of a batch, flat.
struct Batch<'a, T, D: Device> {
    x: &'a mut Region<T, D>,
    statuses: &'a mut Region<Status, D>,
    a: &'a Region<T, D>,
    b: &'a Region<T, D>,
    n: usize,
}

/// Solves `a[i] · x[i] = b[i]` for each `i`, by Gaussian elimination with partial pivoting, and gives each system's status.
/// `a` is `count` × `n` × `n`, and `x` and `b` are `count` × `n`, with `n` up to 64. It does not wait for the device.
///
/// ```
/// use guanaco::linalg::{Status, solve_batched};
/// use guanaco::prelude::*;
///
/// let queue = Queue::new(&guanaco::default_device()?)?;
/// let a = queue.upload_shaped([2, 2, 2], &[0.0, 2.0, 4.0, 1.0, /* singular: */ 1.0, 2.0, 2.0, 4.0])?;
/// let (b, mut x) = (queue.upload_shaped([2, 2], &[6.0, 11.0, 1.0, 1.0])?, queue.zeros_shaped([2, 2])?);
/// let statuses = solve_batched(&queue, &mut x, &a, &b)?;
/// assert_eq!(queue.download(&statuses)?, [Status::SOLVED, Status::SINGULAR]);
/// assert_eq!(queue.download(&x)?[..2], [2.0, 3.0]);
/// # Ok::<(), guanaco::Error>(())
/// ```
///
/// # Errors
/// [`Error::InvalidSystem`] for other extents, and [`Error::NotContiguous`] for a region with gaps.
pub fn solve_batched<T: Entry, D: Device>(
    queue: &Queue<D>,
    x: &mut Region<T, D, U2>,
    a: &Region<T, D, U3>,
    b: &Region<T, D, U2>,
) -> Result<Buffer<Status, D>> {
    let (count, n) = (b.extent()[0], b.extent()[1]);
    if a.extent()[..] != [count, n, n] || x.extent() != b.extent() {
        let extents = format!("{:?}, {:?} and {:?}", a.extent(), b.extent(), x.extent());
        return Err(Error::InvalidSystem(format!(
            "a, b and x must be [count, n, n], [count, n] and [count, n], and are {extents}"
        )));
    } else if n > LARGEST_ORDER {
        return Err(Error::InvalidSystem(format!(
            "a batch's systems have up to {LARGEST_ORDER} unknowns, and not {n}; use `Lu`"
        )));
    }
    let mut statuses = if n == 0 { queue.zeros(count) } else { queue.scratch(count) }?;
    let batch = Batch { x: &mut x.flat_mut()?, statuses: &mut statuses, a: &a.flat()?, b: &b.flat()?, n };
    match (queue.device().is_gpu(), n) {
        (_, 0) => {}
        (false, _) => in_lanes::solve(queue, batch)?,
        (true, ..=in_warps::LARGEST_ORDER) => in_warps::solve(queue, batch)?,
        (true, _) => in_blocks::solve(queue, batch)?,
    }
    Ok(statuses)
}
