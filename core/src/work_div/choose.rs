//! Chooses a work division for a request.

use super::preference::preferred;
use super::shapes::{Budget, Work, largest_divisor, product};
use super::{BlockShape, KernelNeeds, Request, WorkDiv};
use crate::Properties;
use crate::{Dim, Error, Result, Vector};

/// Equal sides come in coarse steps, so a block of them may be this many times the preferred size.
const EQUAL_SLACK: usize = 2;

impl<D: Dim> WorkDiv<D> {
    /// A division that meets the request and is likely to be fast, or an error that names the limit in the way.
    ///
    /// It depends on nothing but its arguments, and allocates only for an error.
    pub(crate) fn choose(request: &Request<D>, device: &Properties, kernel: &KernelNeeds) -> Result<Self> {
        Self::meeting(request, device, kernel)
            .map_err(|reason| Error::WorkDiv { division: request.to_string(), reason })
    }

    fn meeting(request: &Request<D>, device: &Properties, kernel: &KernelNeeds) -> Result<Self, String> {
        let Request { extent, elems, shape, must_divide, .. } = *request;
        let one = Vector::from_fn(|_| 1);
        let least = if let BlockShape::Fixed(block) = shape { block } else { one };
        let (threads, blocks) =
            (kernel.most_threads(device), kernel.most_blocks(device, request.is_one_block));
        if elems.contains(&0) || least.contains(&0) {
            return Err("a block needs at least one thread, and a thread one element".into());
        } else if product(&least) > threads.most {
            return Err(format!("a block's threads number {}, and {threads}", product(&least)));
        } else if extent.contains(&0) {
            return Ok(Self { blocks: Vector::from_fn(|_| 0), threads: least, elems });
        } else if extent
            .iter()
            .try_fold(1isize, |count, &len| count.checked_mul(len.try_into().ok()?))
            .is_none()
        {
            return Err(format!("the extent has more than {} elements", isize::MAX));
        }
        let covered = |axis: usize| least[axis].saturating_mul(elems[axis]);
        if must_divide
            && let Some(axis) = (0..D::USIZE).find(|&axis| !extent[axis].is_multiple_of(covered(axis)))
        {
            return Err(format!("along axis {axis}, {} does not divide {}", covered(axis), extent[axis]));
        }

        let work = Work { threads: Vector::from_fn(|axis| extent[axis].div_ceil(elems[axis])), must_divide };
        let within = |budget: Budget| {
            let block = match shape {
                BlockShape::Fixed(block) => block,
                BlockShape::Equal if D::USIZE > 1 => work.equal(Budget {
                    threads: budget.threads.saturating_mul(EQUAL_SLACK).min(threads.most),
                    ..budget
                }),
                // With no lanes to fill, a block that can hold everything does.
                _ if product(&work.threads) <= budget.threads && budget.lanes == 1 => work.threads,
                BlockShape::NearEqual if D::USIZE > 1 => work.near_equal(budget),
                _ => work.free(budget),
            };
            Self { elems, ..Self::covering(work.threads, block) }
        };
        let fast = within(preferred(device, kernel, &work.threads, threads.most));
        if product(&fast.blocks) <= blocks.most {
            return Ok(fast);
        } else if request.is_strided && blocks.most > 1 {
            return Ok(fast.in_fewer_blocks(blocks.most, must_divide));
        }
        let largest =
            within(Budget { threads: threads.most, row: threads.most, lanes: 1, has_one_row: false });
        match product(&largest.blocks) {
            count if count <= blocks.most => Ok(largest),
            _ if request.is_strided && blocks.most > 0 => {
                Ok(largest.in_fewer_blocks(blocks.most, must_divide))
            }
            count => {
                let size = match shape {
                    BlockShape::Fixed(_) => String::new(),
                    _ => format!(". A block cannot have more threads: {threads}"),
                };
                let remedy =
                    if request.is_strided { "" } else { ". A `strided` request lets the grid loop instead" };
                Err(format!(
                    "the grid needs {count} blocks of {:?}, and {blocks}{size}{remedy}",
                    largest.threads
                ))
            }
        }
    }

    /// The grid then takes several strides to cover the extent.
    fn in_fewer_blocks(mut self, mut most: usize, must_divide: bool) -> Self {
        for axis in (0..D::USIZE).rev() {
            let blocks = self.blocks[axis];
            let strides = blocks.div_ceil(if must_divide { largest_divisor(blocks, most) } else { most });
            self.blocks[axis] = blocks.div_ceil(strides);
            most /= self.blocks[axis];
        }
        self
    }
}
