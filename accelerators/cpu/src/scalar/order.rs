//! What orders one thread's access before another's: barriers, and fences with an atomic between them.
//!
//! It errs towards order, so that a correct kernel is never reported. It does not ask which atomic was read, nor
//! which lanes met in a warp.

use super::races::Access;
use guanaco_core::Reach;
use std::collections::HashMap;

/// Counts what a launch's threads have done.
pub(super) type Time = u64;

/// A time for the threads of one block, and one for those of others.
#[derive(Clone, Copy, Default)]
struct Times([Time; 2]);

impl Times {
    fn raise(&mut self, reach: Reach, time: Time) {
        let reached = if reach == Reach::Block { &mut self.0[..1] } else { &mut self.0 };
        reached.iter_mut().for_each(|old| *old = time.max(*old));
    }
}

#[derive(Clone, Copy, Default)]
struct Marks {
    /// A fence has followed the accesses before this.
    released: Times,
    /// A fence has followed an atomic of this time.
    acquired: Times,
}

#[derive(Clone, Copy, Default)]
struct Thread {
    marks: Marks,
    /// When it last came to a `sync_warp`, and when it last left one.
    warp_syncs: [Time; 2],
}

#[derive(Default)]
struct Block {
    barrier: Time,
    last_atomic: Time,
    /// Those that hold of all its threads.
    marks: Marks,
    /// What any of them has acquired, which the next barrier passes on.
    acquired_by_any: Times,
    threads: HashMap<u16, Thread>,
}

#[derive(Default)]
pub(super) struct Order {
    now: Time,
    pub grid_barrier: Time,
    warp_size: usize,
    blocks: HashMap<usize, Block>,
}

impl Order {
    pub fn new(warp_size: usize) -> Self {
        Self { warp_size, ..Self::default() }
    }

    pub fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    /// Nothing but a fence matters of a block that has ended.
    pub fn end_block(&mut self, block: usize) {
        let has_fenced = |thread: &Thread| thread.marks.released.0[1] > 0;
        if self.blocks.get(&block).is_some_and(|ended| !ended.threads.values().any(has_fenced)) {
            self.blocks.remove(&block);
        }
    }

    pub fn barrier(&mut self, block: usize) {
        let (now, block) = (self.tick(), self.blocks.entry(block).or_default());
        (block.barrier, block.marks.acquired) = (now, block.acquired_by_any);
    }

    pub fn pass_grid_barrier(&mut self) {
        self.grid_barrier = self.tick();
    }

    pub fn last_barrier(&self, block: usize) -> Time {
        self.blocks.get(&block).map_or(0, |block| block.barrier)
    }

    pub fn atomic(&mut self, block: usize) {
        self.blocks.entry(block).or_default().last_atomic = self.now;
    }

    pub fn sync_warp(&mut self, block: usize, thread: usize, has_waited: bool) {
        let (now, block) = (self.tick(), self.blocks.entry(block).or_default());
        let thread = block.threads.entry(thread as u16).or_default();
        thread.warp_syncs[usize::from(has_waited)] = now;
        thread.marks.acquired = block.acquired_by_any;
    }

    pub fn fence(&mut self, block: usize, thread: usize, reach: Reach) {
        let (now, block) = (self.tick(), self.blocks.entry(block).or_default());
        let thread = block.threads.entry(thread as u16).or_default();
        thread.marks.released.raise(reach, now);
        thread.marks.acquired.raise(reach, block.last_atomic);
        block.marks.released.raise(reach, block.barrier.max(thread.warp_syncs[1]));
        block.acquired_by_any.raise(reach, block.last_atomic);
    }

    /// Whether an earlier access is ordered before one that is being made.
    pub fn orders(&self, earlier: &Access, later: &Access) -> bool {
        let is_near = earlier.block == later.block;
        if is_near && earlier.thread == later.thread || earlier.time < self.grid_barrier {
            return true;
        }
        let (Some(theirs), Some(ours)) = (self.blocks.get(&earlier.block), self.blocks.get(&later.block))
        else {
            return false;
        };
        if is_near && earlier.time < ours.barrier {
            return true;
        }
        let [first, second] = [(theirs, earlier), (ours, later)]
            .map(|(block, access)| block.threads.get(&access.thread).copied().unwrap_or_default());
        let warp = |access: &Access| access.thread as usize / self.warp_size;
        let is_after =
            |times: [Times; 2]| times.iter().any(|time| time.0[usize::from(!is_near)] > earlier.time);
        is_near
            && warp(earlier) == warp(later)
            && first.warp_syncs[0].min(second.warp_syncs[1]) > earlier.time
            || is_after([first.marks.released, theirs.marks.released])
                && is_after([second.marks.acquired, ours.marks.acquired])
    }
}
