//! Matrix products. Each entry is one chain of fused operations, in order, on every device.

mod cpu;
pub(super) mod gpu;

use super::Entry;
use crate::prelude::*;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Value)]
pub(super) enum Operation {
    /// `c = a · b`.
    Assign,
    /// `c -= a · b`.
    Subtract,
    /// `c -= aᵀ · b`.
    SubtractTransposed,
}

/// Sets `c` to `a · b`. Any of them may be a view.
///
/// ```
/// use guanaco::prelude::*;
///
/// let queue = Queue::new(&guanaco::default_device()?)?;
/// let a = queue.upload_shaped([1, 2], &[1.0, 2.0])?;
/// let b = queue.upload_shaped([2, 2], &[3.0, 4.0, 5.0, 6.0])?;
/// let mut c = queue.zeros_shaped([1, 2])?;
/// guanaco::linalg::multiply(&queue, &mut c, &a, &b)?;
/// assert_eq!(queue.download(&c)?, [13.0, 16.0]);
/// # Ok::<(), guanaco::Error>(())
/// ```
///
/// # Errors
/// [`Error::BadProduct`] unless they are `m` × `n`, `m` × `k` and `k` × `n`.
pub fn multiply<T: Entry, D: Device>(
    queue: &Queue<D>,
    c: &mut Region<T, D, U2>,
    a: &Region<T, D, U2>,
    b: &Region<T, D, U2>,
) -> Result<()> {
    let [[m, n], [rows, depth], [height, columns]] =
        [c.extent(), a.extent(), b.extent()].map(|it| [it[0], it[1]]);
    if depth != height || [m, n] != [rows, columns] {
        return Err(Error::BadProduct { a: [rows, depth], b: [height, columns], c: [m, n] });
    }
    if depth == 0 { queue.fill(c, T::ZERO) } else { launch(queue, c, a, b, Operation::Assign) }
}

pub(super) fn launch<T: Entry, D: Device>(
    queue: &Queue<D>,
    c: &mut Region<T, D, U2>,
    a: &Region<T, D, U2>,
    b: &Region<T, D, U2>,
    operation: Operation,
) -> Result<()> {
    if queue.device().is_gpu() {
        gpu::launch(queue, c, a, b, operation)
    } else {
        cpu::launch(queue, c, a, b, operation)
    }
}
