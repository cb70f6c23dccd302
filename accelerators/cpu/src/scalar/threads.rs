//! The loop that a kernel's scalar body runs in: its arguments, and one thread after another.

use super::round::Meeting;
use super::worker::Worker;
use super::{ScalarAcc, View};
use guanaco_core::arguments::Receiver;
use guanaco_core::{Element, Readable, Site, Value};

pub struct Threads {
    worker: Worker,
    end: &'static Site,
    arguments_taken: usize,
}

impl Threads {
    /// `end` is the kernel's last line.
    ///
    /// # Safety
    /// The scheduler has just started this coroutine, and nothing that this gives outlives it.
    pub unsafe fn new(end: &'static Site) -> Self {
        Self { worker: Worker::running(), end, arguments_taken: 0 }
    }

    #[inline(always)]
    pub fn acc<A, I>(&self) -> &ScalarAcc<A, I> {
        // SAFETY: it is a transparent wrapper, and the place changes only in `advance`, or while that is suspended.
        unsafe { &*(&raw const (*self.worker.0).place as *const ScalarAcc<A, I>) }
    }

    /// Moves to the next thread. One that `has_returned` sits out later barriers, and any other has missed them.
    #[inline(always)]
    #[allow(clippy::redundant_pattern_matching, reason = "`is_some` is a call in a debug build")]
    pub fn advance(&mut self, has_returned: bool) {
        // SAFETY: the thread has ended, so nothing else refers to the state.
        let state = unsafe { &mut *self.worker.0 };
        // SAFETY: only the running coroutine uses it.
        let round = unsafe { &*state.round };
        // Where the worker goes on, a round that has an end has it at the kernel's.
        let agrees = has_returned || matches!(round.end, Some(_)) && state.passed == round.len;
        if agrees && state.place.thread + 1 < state.row_end {
            state.place.thread += 1;
            state.passed = 0;
        } else {
            self.find_next(has_returned);
        }
    }

    fn find_next(&mut self, has_returned: bool) {
        if !has_returned {
            self.worker.reach(Meeting::End(self.end), true);
        }
        // SAFETY: as in `advance`, and it is not used after the coroutine suspends.
        let state = unsafe { &mut *self.worker.0 };
        let (block, thread) = (state.place.block, state.place.thread + 1);
        state.passed = 0;
        if thread < state.row_end {
            state.place.thread = thread;
        } else if state.goes_on && thread < state.place.thread_count {
            state.row_end = state.place.next_row();
        } else if state.goes_on && block + 1 < self.worker.launch().blocks.end {
            state.row_end = state.place.move_to(block + 1, 0);
            // SAFETY: only the running coroutine uses it.
            unsafe { (*state.round).restart() };
            self.worker.launch().end_block(block);
        } else {
            self.worker.suspend(false);
        }
    }

    fn argument(&mut self) -> *mut [u8] {
        self.arguments_taken += 1;
        self.worker.launch().arguments[self.arguments_taken - 1]
    }

    /// # Safety
    /// The next argument is a slice of `T`s.
    unsafe fn view<T: Readable>(&mut self, is_writable: bool) -> &'static mut View<T> {
        let (elements, launch) = (self.argument(), self.worker.launch());
        let is_watched = launch.settings.reports_races;
        if is_watched && is_writable {
            launch.shadows.borrow_mut().watch(elements as *mut [T], None);
        }
        // SAFETY: `views` has room, so those that were lent stay put. Every view has one layout.
        unsafe {
            let views = &mut (*self.worker.0).views;
            views.push(View { elements, len: elements.len(), is_watched });
            &mut *views.as_mut_ptr().add(views.len() - 1).cast()
        }
    }
}

impl Receiver for Threads {
    type Slice<T: Readable> = &'static View<T>;
    type SliceMut<T: Element> = &'static mut View<T>;
    type Value<T: Value> = T;

    unsafe fn slice<T: Readable>(&mut self) -> &'static View<T> {
        // SAFETY: the trait's contract.
        unsafe { self.view(false) }
    }

    unsafe fn slice_mut<T: Element>(&mut self) -> &'static mut View<T> {
        // SAFETY: the trait's contract.
        unsafe { self.view(true) }
    }

    unsafe fn value<T: Value>(&mut self) -> T {
        // SAFETY: the trait's contract.
        unsafe { self.argument().cast::<T>().read() }
    }
}
