//! The loop that a kernel's scalar body runs in: its arguments, and one thread after another.

use super::worker::{Meeting, Worker};
use super::{ScalarAcc, View};
use guanaco_core::arguments::Receiver;
use guanaco_core::{Element, Readable, Site, Value};

pub struct Threads {
    worker: Worker,
    arguments_taken: usize,
}

impl Threads {
    /// `end` is the kernel's last line.
    ///
    /// # Safety
    /// The scheduler has just started this coroutine, and nothing that this gives outlives it.
    pub unsafe fn new(end: &'static Site) -> Self {
        let worker = Worker::running();
        // SAFETY: the caller's promise.
        unsafe { (*worker.0).end = Some(end) };
        Self { worker, arguments_taken: 0 }
    }

    #[inline(always)]
    pub fn acc<A, I>(&self) -> &ScalarAcc<A, I> {
        // SAFETY: it is a transparent wrapper, and the place changes only in `advance`, or while that is suspended.
        unsafe { &*(&raw const (*self.worker.0).place as *const ScalarAcc<A, I>) }
    }

    /// Moves to the next thread. One that `has_returned` sits out later barriers, and any other has missed them.
    #[inline(always)]
    pub fn advance(&mut self, has_returned: bool) {
        // SAFETY: the thread has ended, so nothing else refers to the state.
        let state = unsafe { &mut *self.worker.0 };
        if !has_returned {
            state.ended = Some(state.place.thread);
        }
        if state.place.thread + 1 < state.row_end {
            state.place.thread += 1;
        } else {
            self.leave_row(has_returned);
        }
    }

    fn leave_row(&mut self, has_returned: bool) {
        // SAFETY: as in `advance`, and it is not used after the coroutine suspends.
        let state = unsafe { &mut *self.worker.0 };
        let (block, thread) = (state.place.block, state.place.thread + 1);
        if state.goes_on && thread < state.place.thread_count {
            state.row_end = state.place.move_to(block, thread);
        } else if state.goes_on && block + 1 < state.place.block_count {
            (state.row_end, state.ended) = (state.place.move_to(block + 1, 0), None);
            self.worker.launch().start_block();
        } else {
            let end = if let (Some(end), false) = (state.end, has_returned) {
                Some(Meeting::End(end))
            } else {
                None
            };
            self.worker.suspend(end);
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
            launch.shadows.borrow_mut().watch(elements as *mut [T], false);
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
