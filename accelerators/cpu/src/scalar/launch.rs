use super::races::Shadows;
use crate::host::WARP_SIZE;
use crate::scratch::Borrowed;
use guanaco_core::Extents;
use std::cell::{Cell, RefCell};
use std::ops::Range;

/// What a launch looks for, besides the faults of every accelerator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub reports_races: bool,
    pub reports_overflow: bool,
    pub warp_size: usize,
}

impl Settings {
    pub const UNWATCHED: Self = Self { reports_races: false, reports_overflow: false, warp_size: WARP_SIZE };
}

/// What the threads of some blocks share, which run one after another. In a cooperative launch, each block has its own.
pub(super) struct Launch<'a> {
    pub extents: &'a Extents,
    pub arguments: &'a [*mut [u8]],
    pub settings: Settings,
    pub blocks: Range<usize>,
    pub scratch: Borrowed,
    pub counts: Counts,
    pub is_at_grid_barrier: Cell<bool>,
    pub shadows: &'a RefCell<Shadows>,
}

/// The threads that have given a barrier a condition that holds.
#[derive(Default)]
pub(super) struct Counts {
    pub coming: Cell<u32>,
    pub last: Cell<u32>,
}

impl Launch<'_> {
    pub fn end_block(&self, block: usize) {
        if self.settings.reports_races {
            self.shadows.borrow_mut().end_block(block);
        }
    }

    pub fn pass_barrier(&self, block: usize) {
        self.counts.last.set(self.counts.coming.take());
        if self.settings.reports_races {
            self.shadows.borrow_mut().order.barrier(block);
        }
    }
}
