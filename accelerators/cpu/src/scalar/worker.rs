//! A coroutine that runs kernel threads, and how it hands control back to the scheduler.

use super::View;
use super::acc::Place;
use super::launch::Launch;
use super::races::Access;
use corosensei::Yielder;
use guanaco_core::scalar::Trap;
use guanaco_core::{Cause, Site};
use std::cell::Cell;
use std::panic::Location;
use std::ptr::null_mut;

/// A place that all remaining threads of a block must reach together.
#[derive(Clone, Copy)]
pub(super) enum Meeting {
    /// Only this orders memory accesses.
    Barrier(&'static Location<'static>),
    /// The outcome of a decision. The number tells apart those on one line.
    Outcome(&'static Site, u32),
    /// The kernel's last line.
    End(&'static Site),
}

impl Meeting {
    pub fn site(self) -> Site {
        match self {
            Self::Barrier(at) => Site { file: at.file(), line: at.line() },
            Self::Outcome(site, _) | Self::End(site) => *site,
        }
    }

    /// Equal places nearly always have one address, which is quicker to compare.
    #[inline(always)]
    pub fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Barrier(a), Self::Barrier(b)) => &raw const *a == &raw const *b || a == b,
            (Self::Outcome(a, x), Self::Outcome(b, y)) => {
                x == y && (&raw const *a == &raw const *b || a == b)
            }
            (Self::End(_), Self::End(_)) => true,
            _ => false,
        }
    }
}

/// Why a thread cannot go on.
pub(super) enum Stop {
    Fault { site: Site, cause: Cause, other: Option<Access> },
    SharedBytes(usize),
}

/// What a coroutine and the scheduler share. Only one of them runs at a time, and neither keeps a reference to it
/// while the other does, but for the thread's to `place`, which changes only between threads.
pub(super) struct State {
    pub place: Place,
    /// The worker goes on to the next thread by itself while that is below this.
    pub row_end: usize,
    /// Whether it may go on to further rows and blocks, as it can until a thread waits.
    pub goes_on: bool,
    /// A thread of this block that reached the kernel's end, while the worker was going on.
    pub ended: Option<usize>,
    pub end: Option<&'static Site>,
    /// Where the thread is. One that has returned is nowhere.
    pub meeting: Option<Meeting>,
    pub stop: Option<Stop>,
    /// The slices that the kernel's parameters refer to. It has room for all, so they never move.
    pub views: Vec<View<u8>>,
    pub launch: *const Launch<'static>,
    pub yielder: *const Yielder<(), ()>,
}

#[derive(Clone, Copy)]
pub(super) struct Worker(pub *mut State);

thread_local! {
    pub(super) static RUNNING: Cell<*mut State> = const { Cell::new(null_mut()) };
}

impl Worker {
    #[inline(always)]
    pub fn running() -> Self {
        let state = RUNNING.get();
        assert!(state as usize != 0, "only a running kernel calls this");
        Self(state)
    }

    #[inline(always)]
    pub fn launch<'a>(self) -> &'a Launch<'a> {
        // SAFETY: the scheduler keeps the state and the launch for as long as the coroutine can run.
        unsafe { &*(*self.0).launch }
    }

    /// The running thread's block and number.
    pub fn thread(self) -> (usize, usize) {
        // SAFETY: as for `launch`.
        unsafe { ((*self.0).place.block, (*self.0).place.thread) }
    }

    #[inline(always)]
    pub fn suspend(self, meeting: Option<Meeting>) {
        // SAFETY: as for `launch`, and this is the yielder's own coroutine.
        unsafe {
            (*self.0).meeting = meeting;
            (*(*self.0).yielder).suspend(());
        }
    }

    #[inline(always)]
    pub fn wait(self, meeting: Meeting) {
        self.suspend(Some(meeting));
    }

    pub fn end(self, why: Stop) -> ! {
        // SAFETY: as for `launch`.
        unsafe { (*self.0).stop = Some(why) };
        self.suspend(None);
        unreachable!("the scheduler gives up the launch")
    }
}

pub fn fail(cause: Cause, site: &Site) -> ! {
    Worker::running().end(Stop::Fault { site: *site, cause, other: None })
}

/// Where the scalar body's operators go wrong.
pub enum Faults {}

impl Trap for Faults {
    fn fault(cause: Cause, site: &Site) -> ! {
        fail(cause, site)
    }

    fn overflow(site: &Site) {
        if Worker::running().launch().settings.reports_overflow {
            fail(Cause::Overflow, site);
        }
    }
}

/// Marks the outcome of a decision. Where a barrier depends on it, the whole block must have decided alike.
#[doc(hidden)]
#[macro_export]
macro_rules! meet {
    ($encloses_barrier:expr, $which:expr, $site:expr) => {
        if $encloses_barrier {
            $crate::scalar::wait_at_outcome($which, $site);
        }
    };
}

#[inline(always)]
pub fn wait_at_outcome(which: u32, site: &'static Site) {
    Worker::running().wait(Meeting::Outcome(site, which));
}
