//! The lane group in hand, and how its faults get out.

use super::scratch::Scratch;
use super::{Isa, Mask, Shape, Val};
use crate::host::too_much_shared;
use guanaco_core::{Cause, Error, Extents, Fault, Index, Site};
use std::cell::Cell;

/// Up to 16 threads of one row of a block.
#[derive(Clone, Copy)]
pub struct Group<S> {
    pub(super) isa: S,
    pub(super) number: usize,
    /// In a sweep, the one thread that all lanes work for. Not an `Option`, which would put the group in memory.
    pub(super) only: u32,
}

pub(super) const EACH_LANE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) enum Failure {
    Fault { site: Site, cause: Cause, group: usize, lane: u32 },
    SharedBytes(usize),
}

thread_local! {
    /// Kept here so that lane code spends no register on it.
    static FAILURE: Cell<Option<Failure>> = const { Cell::new(None) };
}

#[cold]
#[inline(never)]
pub(super) fn record(failure: Failure) {
    FAILURE.set(Some(failure));
}

#[cold]
pub(super) fn take_error(kernel: &'static str, extents: &Extents, scratch: &Scratch, block: usize) -> Error {
    match FAILURE.take().expect("lane code records why it stops") {
        Failure::Fault { site, cause, group, lane } => {
            let thread = scratch.groups[group].thread as usize + lane as usize;
            Fault::new(kernel, cause, extents.thread_at(site, block, thread), None).into()
        }
        Failure::SharedBytes(needed) => too_much_shared(kernel, needed),
    }
}

impl<S: Isa> Group<S> {
    /// The same group, while it sweeps a loop for the thread in `lane`.
    #[inline]
    pub fn only(self, lane: usize) -> Self {
        Self { only: lane as u32, ..self }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn fault(self, lane: u32, cause: &Cause, site: &Site) {
        record(Failure::Fault {
            site: *site,
            cause: *cause,
            group: self.number,
            lane: if self.only == EACH_LANE { lane } else { self.only },
        });
    }

    #[cold]
    #[inline(never)]
    pub(super) fn out_of_range<I: Index>(self, lane: u32, index: I, len: usize, site: &Site) {
        self.fault(lane, &Cause::OutOfRange { index: I::KIND.integer(I::raw_bits(index)), len }, site);
    }

    /// Faults if `condition` is not `expected` in a lane that is on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn expect<C: Shape>(
        self,
        mask: Mask,
        condition: Val<bool, C>,
        expected: bool,
        cause: &Cause,
        site: &Site,
    ) -> Option<()> {
        match mask.when(self, condition, !expected) {
            None => Some(()),
            Some(failed) => {
                self.fault(failed.first_lane(), cause, site);
                None
            }
        }
    }
}
