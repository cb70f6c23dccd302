//! The lane group in hand, and how its faults get out.

use super::Isa;
use super::rows::Part;
use crate::host::too_much_shared;
use crate::scratch::Scratch;
use guanaco_core::lanes::WIDTH;
use guanaco_core::{Cause, Extents, Fault, Index, Result, Site};
use std::cell::Cell;

/// Up to 16 threads of one row of a block.
#[derive(Clone, Copy)]
pub struct Group<S> {
    pub(super) isa: S,
    pub(super) number: usize,
    /// In a sweep, the one thread that all lanes work for, and above that a mark of the step. Not an `Option`, which would
    /// put the group in memory.
    pub(super) only: u32,
}

pub(super) const EACH_LANE: u32 = u32::MAX;
/// Each lane is a thread, which has done this work before or will do it again.
pub(super) const SILENT: u32 = u32::MAX - 1;

enum Failure {
    Fault {
        site: Site,
        cause: Cause,
        group: usize,
        lane: u32,
    },
    SharedBytes(usize),
    /// Another block has failed, and this one might wait for it.
    Abandoned,
}

thread_local! {
    /// Kept here so that lane code spends no register on it.
    static FAILURE: Cell<Option<Failure>> = const { Cell::new(None) };
}

#[cold]
#[inline(never)]
fn record(failure: Failure) {
    FAILURE.set(Some(failure));
}

#[cold]
#[inline(never)]
pub(super) fn record_shared_bytes(needed: usize) {
    record(Failure::SharedBytes(needed));
}

#[cold]
pub(super) fn abandon<T>() -> Option<T> {
    record(Failure::Abandoned);
    None
}

#[cold]
#[inline(never)]
pub(super) fn take_error(
    kernel: &'static str,
    extents: &Extents,
    scratch: &Scratch,
    (part, is_row): (Part, bool),
) -> Result<()> {
    super::print::flush();
    match FAILURE.take().expect("lane code records why it stops") {
        Failure::Fault { site, cause, group, lane } => {
            let (block, thread) = if is_row {
                part.block_and_thread(extents, group * WIDTH + lane as usize)
            } else {
                (part.number, scratch.groups[group].thread as usize + lane as usize)
            };
            Err(Fault::new(kernel, cause, extents.thread_at(site, block, thread), None).into())
        }
        Failure::SharedBytes(needed) => Err(too_much_shared(kernel, needed)),
        Failure::Abandoned => Ok(()),
    }
}

impl<S: Isa> Group<S> {
    /// The same group, while it sweeps a loop for the thread in `lane`.
    #[inline]
    pub fn only(self, lane: usize) -> Self {
        Self { only: lane as u32, ..self }
    }

    /// The same, for the step that leaves this many iterations. Only printing tells steps apart.
    #[inline]
    pub(super) fn at_step(self, left: u64) -> Self {
        Self { only: self.only + u32::from(left as u8) * WIDTH as u32, ..self }
    }

    /// The same group, for work that is repeated, and so must not print.
    #[inline]
    pub fn silent(self) -> Self {
        Self { only: SILENT, ..self }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn fault(self, lane: u32, cause: &Cause, site: &Site) {
        record(Failure::Fault {
            site: *site,
            cause: cause.clone(),
            group: self.number,
            lane: if self.only >= SILENT { lane } else { self.only % WIDTH as u32 },
        });
    }

    #[cold]
    #[inline(never)]
    pub(super) fn out_of_range<I: Index>(self, lane: u32, index: I, len: usize, site: &Site) {
        self.fault(lane, &Cause::out_of_range(index, len), site);
    }
}
