//! The order in which a worker takes threads. Where a kernel's threads never meet, a block need not run at once, so they
//! run along the rows of the grid, and memory is read in long runs.

use super::Body;
use guanaco_core::lanes::WIDTH;
use guanaco_core::{Extents, Level, MAX_DIMS, Origin, UnitOf};
use std::marker::PhantomData;
use std::ops::Range;

/// The most threads that run at once, or side by side in a strip of blocks.
const LONGEST_ROW: usize = 4096;

/// What a kernel can tell of its blocks.
#[derive(Clone, Copy)]
pub enum Blocks {
    /// Their threads work together, or share lines of the cache.
    Matter,
    /// It only asks where they are.
    AreNamed,
    /// Nothing, so a lane group may span several.
    AreUnseen,
}

impl Blocks {
    /// After a kernel has asked for an index or an extent in these units.
    pub const fn asked<O: Origin, U: UnitOf<O>>(self) -> Self {
        match (self, U::LEVELS) {
            (Self::AreUnseen, [Level::Blocks] | [Level::Threads, ..]) => Self::AreNamed,
            _ => self,
        }
    }

    /// A kernel that walks columns keeps to its tiles. It has a bit for each axis whose index it multiplies by a length.
    pub const fn with_scaled_axes(self, scaled: u8, dims: usize) -> Self {
        if dims > 1 && scaled >> (dims - 1) & 1 != 0 { Self::Matter } else { self }
    }
}

/// Threads that lane code runs at once: a block, or part of a row.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// The block's number, if blocks matter, and its position.
    pub number: usize,
    pub position: [usize; MAX_DIMS],
    /// The position of the first thread, from the start of that block. Where blocks are unseen, it may be beyond the end.
    pub first: [usize; MAX_DIMS],
    /// The threads along the last axis.
    pub len: usize,
}

impl Part {
    /// The numbers of a thread's block, and of the thread in that, given its place along this row.
    pub fn block_and_thread(mut self, extents: &Extents, along: usize) -> (usize, usize) {
        self.first[extents.dims - 1] += along;
        (0..extents.dims).fold((0, 0), |(block, thread), axis| {
            let (at, len) = (self.first[axis], extents.threads[axis]);
            (block * extents.blocks[axis] + self.position[axis] + at / len, thread * len + at % len)
        })
    }
}

/// The parts of a worker's share of a launch.
pub(super) struct Parts<'a, K> {
    extents: &'a Extents,
    kernel: PhantomData<K>,
    next: Part,
    /// The blocks that have not been finished. Or threads, if `IS_BY_ROWS`.
    left: usize,
    /// The blocks that run side by side, a row at a time, and how many of them have run this row.
    strip: usize,
    along: usize,
}

impl<'a, K: Body> Parts<'a, K> {
    const IS_BY_ROWS: bool = matches!(K::BLOCKS, Blocks::AreUnseen);
    /// Whether a part is a row, or some of one.
    pub const ARE_ROWS: bool = K::DIMS == 1 || !matches!(K::BLOCKS, Blocks::Matter);

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(extents: &'a Extents, share: Range<usize>) -> Self {
        let next =
            Part { number: share.start, position: [0; _], first: [0; _], len: extents.threads[K::DIMS - 1] };
        let mut parts = Self { extents, kernel: PhantomData, next, left: share.len(), strip: 0, along: 0 };
        if Self::IS_BY_ROWS {
            // As many threads as those blocks have. All shares together still cover the grid.
            let threads = extents.count(Level::Threads);
            (parts.next.first, parts.left) =
                (Self::position(parts.grid(), share.start * threads), share.len() * threads);
        } else {
            parts.next.position = Self::position(extents.blocks, share.start);
        }
        parts
    }

    /// All of this is inlined and unrolled, so that a part stays in registers. Read back from memory, it would wait for
    /// the kernel's stores.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn position(extent: [usize; MAX_DIMS], mut number: usize) -> [usize; MAX_DIMS] {
        let mut position = [0; MAX_DIMS];
        for axis in (1..K::DIMS).rev() {
            (position[axis], number) = (number % extent[axis], number / extent[axis]);
        }
        position[0] = number;
        position
    }

    /// In threads.
    #[inline(always)]
    fn grid(&self) -> [usize; MAX_DIMS] {
        let mut grid = self.extents.blocks;
        for (len, threads) in grid.iter_mut().zip(&self.extents.threads) {
            *len *= threads;
        }
        grid
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next(&mut self) -> Option<Part> {
        match K::BLOCKS {
            _ if self.left == 0 => None,
            Blocks::Matter => Some(self.next_block()),
            Blocks::AreUnseen => Some(self.next_along_row()),
            Blocks::AreNamed => Some(self.next_in_strip()),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_block(&mut self) -> Part {
        let part = self.next;
        (self.next.number, self.left) = (part.number + 1, self.left - 1);
        advance(&mut self.next.position[..K::DIMS], &self.extents.blocks, 1);
        part
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_along_row(&mut self) -> Part {
        let (grid, last) = (self.grid(), K::DIMS - 1);
        let part = Part {
            len: whole_groups(self.left.min(grid[last] - self.next.first[last]).min(LONGEST_ROW)),
            ..self.next
        };
        self.left -= part.len;
        advance(&mut self.next.first[..K::DIMS], &grid, part.len);
        part
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_in_strip(&mut self) -> Part {
        let (Extents { blocks, threads, .. }, last) = (self.extents, K::DIMS - 1);
        if self.strip == 0 {
            self.strip = LONGEST_ROW
                .div_ceil(threads[last])
                .min(self.left)
                .min(blocks[last] - self.next.position[last]);
        }
        let mut part = self.next;
        part.position[last] += self.along;
        self.along += 1;
        if self.along == self.strip {
            self.along = 0;
            if !advance(&mut self.next.first[..last], threads, 1) {
                advance(&mut self.next.position[..K::DIMS], blocks, self.strip);
                (self.left, self.strip) = (self.left - self.strip, 0);
            }
        }
        part
    }
}

/// A row's odd end goes apart, so that the rest runs without masks.
#[inline(always)]
fn whole_groups(len: usize) -> usize {
    if len < WIDTH { len } else { len - len % WIDTH }
}

/// Moves `position` on by `count` along the last of its axes, to that axis's end at most. Gives whether there was room.
#[cfg_attr(not(debug_assertions), inline(always))]
fn advance(position: &mut [usize], extent: &[usize], mut count: usize) -> bool {
    for axis in (0..position.len()).rev() {
        position[axis] += count;
        if position[axis] < extent[axis] {
            return true;
        }
        (position[axis], count) = (0, 1);
    }
    false
}
