mod choose;
mod division;
mod extents;
mod limits;
mod preference;
mod request;
mod shapes;
#[cfg(test)]
mod tests;

pub use division::Division;
pub use extents::Extents;
pub use limits::KernelNeeds;
pub use request::{BlockShape, Request};

use crate::{Dim, Error, Kind, Properties, Result, Vector};
use std::fmt;

/// How a launch is divided: blocks in the grid, threads in a block, and elements for each thread.
///
/// It is run as given on every accelerator, or refused with the limit that it breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkDiv<D: Dim> {
    /// Blocks in the grid. With none, a launch does nothing.
    pub blocks: Vector<usize, D>,
    /// Threads in a block.
    pub threads: Vector<usize, D>,
    /// Elements for each thread.
    pub elems: Vector<usize, D>,
}

impl<D: Dim> WorkDiv<D> {
    /// `WorkDiv::new([4], [256], [1])` is four blocks of 256 threads with one element each.
    pub fn new<V: Into<Vector<usize, D>>>(blocks: V, threads: V, elems: V) -> Self {
        Self { blocks: blocks.into(), threads: threads.into(), elems: elems.into() }
    }

    /// The fewest blocks of `threads` that give each point of `extent` a thread. The last blocks may reach
    /// past it, so the kernel must test its index.
    pub fn covering<V: Into<Vector<usize, D>>>(extent: V, threads: V) -> Self {
        let (extent, threads) = (extent.into(), threads.into());
        // An empty block is left for the launch to refuse.
        let blocks = Vector::from_fn(|axis| extent[axis].div_ceil(threads[axis].max(1)));
        Self { blocks, threads, elems: Vector::from_fn(|_| 1) }
    }

    /// Checks the division against a device and an index type. An empty grid gives `None`.
    pub(crate) fn checked(&self, device: &Properties, index: Kind) -> Result<Option<Extents>> {
        let refuse = |reason: String| Err(Error::WorkDiv { division: self.to_string(), reason });
        let count = |extent: &[usize]| extent.iter().fold(1u128, |n, &len| n.saturating_mul(len as u128));
        let (blocks, threads, elems) = (count(&self.blocks), count(&self.threads), count(&self.elems));
        let (max_threads, max_blocks) = (device.max_block_threads, device.max_grid_blocks);
        let (total, max_index) = (blocks.saturating_mul(threads).saturating_mul(elems), index.bounds().1);
        if threads > max_threads as u128 {
            return refuse(format!("a block has {threads} threads, and the device allows {max_threads}"));
        } else if blocks == 0 {
            return Ok(None);
        } else if threads == 0 || elems == 0 {
            return refuse("a block needs at least one thread, and a thread one element".into());
        } else if blocks > max_blocks as u128 {
            return refuse(format!("the grid has {blocks} blocks, and the device allows {max_blocks}"));
        } else if total > max_index as u128 {
            return refuse(format!("the grid has {total} elements, and the index type ends at {max_index}"));
        }
        let padded = |extent: &[usize]| std::array::from_fn(|axis| *extent.get(axis).unwrap_or(&1));
        Ok(Some(Extents {
            dims: D::USIZE,
            blocks: padded(&self.blocks),
            threads: padded(&self.threads),
            elems: padded(&self.elems),
            is_cooperative: false,
            batch: None,
            tag: 0,
        }))
    }
}

impl<D: Dim> fmt::Display for WorkDiv<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "blocks {:?}, threads {:?}, elements {:?}", self.blocks, self.threads, self.elems)
    }
}
