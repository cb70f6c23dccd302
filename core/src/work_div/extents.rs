use crate::{Level, MAX_DIMS, Site, ThreadAt};
use std::ops::Range;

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
