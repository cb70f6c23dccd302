use super::races::Shadows;
use crate::host::WARP_SIZE;
use crate::scratch::Borrowed;
use guanaco_core::Extents;
use std::cell::{Cell, RefCell};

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

/// What a launch's threads share.
pub(super) struct Launch<'a> {
    pub extents: &'a Extents,
    pub arguments: &'a [*mut [u8]],
    pub settings: Settings,
    pub scratch: Borrowed,
    /// How many barriers have been passed.
    pub epoch: Cell<u64>,
    pub shadows: RefCell<Shadows>,
}

impl Launch<'_> {
    pub fn start_block(&self) {
        if self.settings.reports_races {
            self.shadows.borrow_mut().forget_shared();
        }
    }
}
