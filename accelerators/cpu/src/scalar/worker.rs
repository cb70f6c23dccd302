//! A coroutine that runs kernel threads, and how it hands control back to the scheduler.

use super::View;
use super::launch::Launch;
use super::place::Place;
use super::races::Access;
use super::round::{Meeting, Round, Went};
use super::warp::Request;
use corosensei::Yielder;
use guanaco_core::scalar::Trap;
use guanaco_core::{Cause, Site};
use std::cell::Cell;
use std::ptr::null_mut;

/// Why a thread cannot go on.
pub(super) enum Stop {
    Fault {
        site: Site,
        cause: Cause,
        other: Option<Access>,
    },
    SharedBytes(usize),
    /// From another thread. This one went to the meeting.
    Diverged(Went, Meeting),
}

/// What a coroutine and the scheduler share. Only one of them runs at a time, and neither keeps a reference to it
/// while the other does, but for the thread's to `place`, which changes only between threads.
pub(super) struct State {
    pub place: Place,
    /// The worker goes on to the next thread by itself while that is below this.
    pub row_end: usize,
    /// Whether it may go on to further rows and blocks, as it can until a thread waits.
    pub goes_on: bool,
    /// Whether its thread is at a meeting, and has not ended.
    pub waits: bool,
    /// What its thread waits for its warp to answer, unless this is null.
    pub request: *mut Request,
    pub stop: Option<Stop>,
    pub round: *mut Round,
    /// How many of the round's outcomes the thread has passed.
    pub passed: usize,
    /// The slices that the kernel's parameters refer to. It has room for all, so they never move.
    pub views: Vec<View<u8>>,
    pub launch: *const Launch<'static>,
    pub yielder: *const Yielder<Nothing, Nothing>,
}

/// What a switch passes. `corosensei` reads anything smaller by a way that is slow in a debug build.
pub(super) type Nothing = (usize, usize);
pub(super) const NOTHING: Nothing = (0, 0);

#[derive(Clone, Copy)]
pub(super) struct Worker(pub *mut State);

thread_local! {
    pub(super) static RUNNING: Cell<*mut State> = const { Cell::new(null_mut()) };
}

impl Worker {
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
    pub fn suspend(self, waits: bool) {
        // SAFETY: as for `launch`, and this is the yielder's own coroutine.
        unsafe {
            (*self.0).waits = waits;
            (*(*self.0).yielder).suspend(NOTHING);
        }
    }

    /// Faults unless the threads before it came this way too.
    #[inline(always)]
    pub fn reach(self, meeting: Meeting, ends_round: bool) {
        // SAFETY: as for `launch`, and no other thread runs meanwhile.
        let other = unsafe {
            (*(*self.0).round).note((*self.0).passed, ((*self.0).place.thread, meeting), ends_round)
        };
        if let Some(other) = other {
            self.end(Stop::Diverged(other, meeting));
        }
    }

    pub fn wait(self, meeting: Meeting) {
        self.reach(meeting, true);
        self.suspend(true);
    }

    /// Waits for the warp to answer, and gives its ballot.
    pub fn ask(self, mut request: Request) -> u64 {
        let request = &raw mut request;
        // SAFETY: as for `reach`. The scheduler is done with the request when it resumes the thread.
        unsafe {
            let passed = (*self.0).passed;
            (*self.0).request = request;
            self.suspend(true);
            ((*self.0).request, (*self.0).passed) = (null_mut(), passed);
            (*request).ballot
        }
    }

    pub fn decide(self, site: &'static Site, which: u32) {
        // SAFETY: as for `reach`.
        unsafe {
            if !(*(*self.0).round).has_room((*self.0).passed) {
                return self.wait(Meeting::Outcome(site, which));
            }
            self.reach(Meeting::Outcome(site, which), false);
            (*self.0).passed += 1;
        }
    }

    pub fn end(self, why: Stop) -> ! {
        // SAFETY: as for `launch`.
        unsafe { (*self.0).stop = Some(why) };
        self.suspend(false);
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
