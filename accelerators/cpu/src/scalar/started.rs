//! A worker as the scheduler holds it.

use super::launch::Launch;
use super::place::Place;
use super::round::Round;
use super::worker::{NOTHING, Nothing, State, Worker};
use crate::host::MAX_BLOCK_THREADS;
use corosensei::Coroutine;
use corosensei::stack::DefaultStack;
use guanaco_core::{Error, Result};
use std::cell::{Cell, RefCell};

/// Address space only: a page is committed when it is touched.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    static IDLE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

/// A kernel's scalar body, in its loop over threads.
pub type Body = unsafe fn() -> !;

/// A worker. Its frames hold nothing that needs dropping, so it is abandoned without unwinding.
pub(super) struct Started {
    coroutine: Option<Coroutine<Nothing, Nothing, Nothing, DefaultStack>>,
    pub state: *mut State,
}

impl Started {
    /// # Safety
    /// As for [`run`](super::run), and the launch outlives the result.
    pub unsafe fn new(launch: &Launch<'_>, round: *mut Round, body: Body) -> Result<Self> {
        let idle = IDLE_STACKS.try_with(|idle| idle.borrow_mut().pop()).ok().flatten();
        let stack = idle
            .map_or_else(|| DefaultStack::new(STACK_BYTES), Ok)
            .map_err(|_| Error::OutOfMemory { bytes: STACK_BYTES as u128 })?;
        let state = Box::into_raw(Box::new(State {
            place: Place::new(launch.extents, launch.settings),
            row_end: 0,
            goes_on: false,
            waits: false,
            request: std::ptr::null_mut(),
            stop: None,
            round,
            passed: 0,
            views: Vec::with_capacity(launch.arguments.len()),
            launch: std::ptr::from_ref(launch).cast(),
            yielder: std::ptr::null(),
        }));
        // SAFETY: the caller's promise, and the yielder lives as long as its coroutine.
        let coroutine = Coroutine::with_stack(stack, move |yielder, _| unsafe {
            ((*state).yielder, (*state).place.worker) = (yielder, Worker(state));
            body()
        });
        Ok(Self { coroutine: Some(coroutine), state })
    }

    /// Runs it until its thread waits, ends or stops.
    #[inline(always)]
    pub fn resume(&mut self, running: &Cell<*mut State>) -> &State {
        // SAFETY: the cell is this thread's, and nothing refers to its contents or to that field.
        unsafe { (*running.as_ptr(), (*self.state).passed) = (self.state, 0) };
        if let Some(coroutine) = &mut self.coroutine {
            coroutine.resume(NOTHING);
        }
        self.state()
    }

    #[inline(always)]
    pub fn state(&self) -> &State {
        // SAFETY: the coroutine is suspended, and this borrow ends before it is resumed.
        unsafe { &*self.state }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        if let Some(mut coroutine) = self.coroutine.take() {
            // SAFETY: a kernel's values are all `Copy`, and no borrow of the launch is held while it is stopped.
            unsafe { coroutine.force_reset() };
            // A thread that is ending has nowhere to keep it.
            let _ = IDLE_STACKS.try_with(|idle| {
                let mut idle = idle.borrow_mut();
                idle.truncate(MAX_BLOCK_THREADS - 1);
                idle.push(coroutine.into_stack());
            });
        }
        // SAFETY: `new` boxed it, and its coroutine is gone.
        drop(unsafe { Box::from_raw(self.state) });
    }
}
