//! The running kernel thread: where it is, and how it hands control back to the scheduler.

use super::races::{Access, Shadows};
use corosensei::Yielder;
use guanaco_core::{Cause, Extents, Site};
use std::cell::{Cell, RefCell};

/// A place that all remaining threads of a block must reach together.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Meeting {
    pub site: Site,
    /// Tells apart the places on one line.
    pub which: u32,
    /// Only a barrier orders memory accesses.
    pub is_barrier: bool,
}

/// Why a thread stopped. Only one that waits is ever resumed.
pub(super) enum Stop {
    Waits(Meeting),
    Returned,
    Fault { site: Site, cause: Cause, other: Option<Access> },
    SharedBytes(usize),
}

pub(super) struct Launch<'a> {
    pub extents: &'a Extents,
    pub arguments: &'a [*mut [u8]],
    pub reports_overflow: bool,
    pub block: Cell<usize>,
    /// How many barriers the block has passed.
    pub epoch: Cell<u64>,
    pub shadows: RefCell<Shadows>,
}

#[derive(Clone, Copy)]
pub(super) struct Thread {
    pub launch: *const Launch<'static>,
    pub number: usize,
    pub yielder: *const Yielder<(), Stop>,
}

thread_local! {
    static RUNNING: Cell<Option<Thread>> = const { Cell::new(None) };
}

impl Thread {
    /// # Safety
    /// The launch and the yielder outlive the call, and this runs on the yielder's coroutine.
    pub unsafe fn run(self, body: impl FnOnce() -> Site) -> Site {
        RUNNING.set(Some(self));
        let end = body();
        RUNNING.set(None);
        end
    }

    pub fn running() -> Self {
        RUNNING.get().expect("only a kernel on `Checked` calls this")
    }

    pub fn launch(&self) -> &Launch<'_> {
        // SAFETY: `run`'s caller promised it.
        unsafe { &*self.launch }
    }

    pub fn stop(self, why: Stop) {
        RUNNING.set(None);
        // SAFETY: `run`'s caller promised it.
        unsafe { &*self.yielder }.suspend(why);
        RUNNING.set(Some(self));
    }

    pub fn end(self, why: Stop) -> ! {
        self.stop(why);
        unreachable!("the scheduler resumes only threads that wait")
    }
}

pub fn fail(cause: Cause, site: &Site) -> ! {
    Thread::running().end(Stop::Fault { site: *site, cause, other: None })
}

/// A kernel's `return`, after which the thread sits out barriers.
pub fn returned() -> ! {
    Thread::running().end(Stop::Returned)
}

/// Marks the outcome of a decision. Where a barrier depends on it, the whole block must have decided alike.
pub fn meet(encloses_barrier: bool, which: u32, site: &Site) {
    if encloses_barrier {
        Thread::running().stop(Stop::Waits(Meeting { site: *site, which, is_barrier: false }));
    }
}
