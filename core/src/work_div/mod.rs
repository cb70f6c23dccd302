mod choose;
mod division;
mod limits;
mod preference;
mod request;
mod shapes;
#[cfg(test)]
mod tests;

pub use division::Division;
pub(crate) use limits::DeviceLimits;
pub use limits::KernelNeeds;
pub use request::{BlockShape, Request};

use crate::{Dim, Error, Kind, Level, MAX_DIMS, Properties, Result, Site, ThreadAt, Vector};
use std::fmt;
use std::ops::Range;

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

/// A valid, non-empty work division without its type. Axes past `dims` have extent 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Extents {
    pub dims: usize,
    pub blocks: [usize; MAX_DIMS],
    pub threads: [usize; MAX_DIMS],
    pub elems: [usize; MAX_DIMS],
    /// Whether the blocks can wait for each other.
    pub is_cooperative: bool,
    /// If only some blocks run: the first, and how many. Each slice's address is then where its first element would be.
    pub batch: Option<(usize, usize)>,
    /// What a fault that is reported later calls this launch. Below 2³¹, and 0 for no name.
    pub tag: u32,
}

impl Extents {
    /// The numbers of the blocks that run.
    #[inline]
    pub fn running(&self) -> Range<usize> {
        self.batch.map_or(0..self.count(Level::Blocks), |(first, count)| first..first + count)
    }

    /// The extent of one level.
    #[inline]
    pub fn of(&self, level: Level) -> &[usize; MAX_DIMS] {
        match level {
            Level::Blocks => &self.blocks,
            Level::Threads => &self.threads,
            Level::Elems => &self.elems,
        }
    }

    /// How many blocks, threads in a block or elements of a thread there are.
    #[inline]
    pub fn count(&self, level: Level) -> usize {
        self.of(level).iter().product()
    }

    /// The thread with this number in the block with this number, as a fault names it.
    pub fn thread_at(&self, site: Site, block: usize, thread: usize) -> ThreadAt {
        let position = |level, number| self.position(level, number)[..self.dims].to_vec();
        ThreadAt { site, block: position(Level::Blocks, block), thread: position(Level::Threads, thread) }
    }

    /// The position of the block, or of the thread in its block, that has this number.
    pub fn position(&self, level: Level, mut number: usize) -> [usize; MAX_DIMS] {
        let mut position = [0; MAX_DIMS];
        for (at, &len) in position.iter_mut().zip(self.of(level)).take(self.dims).rev() {
            (*at, number) = (number % len, number / len);
        }
        position
    }
}
