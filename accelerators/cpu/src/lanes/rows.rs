//! The order in which a worker takes threads. Where a kernel's threads never meet, a block need not run at once, so
//! neighbouring blocks run side by side, a row at a time, and memory is read in long runs.

use guanaco_core::lanes::WIDTH;
use guanaco_core::{Extents, Level, MAX_DIMS, Origin, UnitOf};
use std::ops::Range;

/// The threads across a strip of blocks. A wider one would lose what the rows of a block share in the cache.
const STRIP: usize = 4096;

/// What a kernel can tell of its blocks.
#[derive(Clone, Copy)]
pub enum Blocks {
    /// Their threads work together.
    Matter,
    /// It only asks where they are.
    AreNamed,
    /// Nothing, so a lane group may span several.
    AreUnseen,
}

/// Threads that lane code runs at once: a block, or part of a row.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// The block's number and position.
    pub number: usize,
    pub position: [usize; MAX_DIMS],
    /// The position of the first thread, from the start of that block. Where blocks are unseen, it may be beyond the end.
    pub first: [usize; MAX_DIMS],
    /// The threads along the last axis.
    pub len: usize,
}

impl Part {
    /// The numbers of a thread's block, and of the thread in that, given its place along this row.
    pub fn block_and_thread(&self, extents: &Extents, along: usize) -> (usize, usize) {
        let last = extents.dims - 1;
        let (across, width) = (self.first[last] + along, extents.threads[last]);
        let row = (0..last).fold(0, |row, axis| row * extents.threads[axis] + self.first[axis]);
        (self.number + across / width, row * width + across % width)
    }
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

/// Gives `run` each part of these blocks, until it fails on one, which this then gives.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn each_part(
    (dims, blocks): (usize, Blocks),
    extents: &Extents,
    numbers: Range<usize>,
    mut run: impl FnMut(&Part) -> Option<()>,
) -> Option<Part> {
    let (last, width) = (dims - 1, extents.threads[dims - 1]);
    let (mut number, mut position) = (numbers.start, extents.position(Level::Blocks, numbers.start));
    let is_whole_block = matches!(blocks, Blocks::Matter);
    let most = if is_whole_block { 1 } else { (STRIP / width).max(1) };
    while number < numbers.end {
        let count = if is_whole_block {
            1
        } else {
            most.min(numbers.end - number).min(extents.blocks[last] - position[last])
        };
        let mut first = [0; MAX_DIMS];
        loop {
            let (mut part, mut left) = (Part { number, position, first, len: width }, count * width);
            while left > 0 {
                // A row's odd end goes apart, so that the rest has whole groups.
                if matches!(blocks, Blocks::AreUnseen) {
                    part.len = if left < WIDTH { left } else { left - left % WIDTH };
                }
                if run(&part).is_none() {
                    return Some(part);
                }
                left = if is_whole_block { 0 } else { left - part.len };
                if matches!(blocks, Blocks::AreUnseen) {
                    part.first[last] += part.len;
                } else {
                    (part.number, part.position[last]) = (part.number + 1, part.position[last] + 1);
                }
            }
            if is_whole_block || !advance(&mut first[..last], &extents.threads, 1) {
                break;
            }
        }
        number += count;
        advance(&mut position[..dims], &extents.blocks, count);
    }
    None
}

impl Blocks {
    /// After a kernel has asked for an index or an extent in these units.
    pub const fn asked<O: Origin, U: UnitOf<O>>(self) -> Self {
        match (self, U::LEVELS) {
            (Self::AreUnseen, [Level::Blocks] | [Level::Threads, ..]) => Self::AreNamed,
            _ => self,
        }
    }
}
