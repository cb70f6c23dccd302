//! What threads do together, in the scalar body.

use super::ScalarAcc;
use super::path::Path;
use super::races::Kind;
use super::round::Meeting;
use super::view::note;
use super::warp::Request;
use guanaco_core::atomic::{self, Update};
use guanaco_core::{Acc, Index, MemoryScope, Number, Site, Value};
use std::panic::Location;

impl<A: Acc<I>, I: Index> ScalarAcc<A, I> {
    #[inline(always)]
    #[track_caller]
    pub fn sync_block(&self) {
        self.0.worker.wait(Meeting::Barrier(Location::caller()));
    }

    pub fn is_cooperative(&self) -> bool {
        self.0.extents.is_cooperative
    }

    pub fn sync_grid(&self) {
        self.0.worker.launch().is_at_grid_barrier.set(true);
        self.sync_block();
    }

    #[track_caller]
    pub fn count(&self, condition: bool) -> u32 {
        // The threads that go on first may reach the next barrier before the rest have read this one's count.
        let counts = &self.0.worker.launch().counts;
        counts.coming.set(counts.coming.get() + u32::from(condition));
        self.sync_block();
        counts.last.get()
    }

    pub fn ballot(&self, path: &Path<'_>, condition: bool) -> u64 {
        self.0.worker.ask(Request::new(path, self.0.thread, condition))
    }

    pub fn shuffle<T: Value>(&self, path: &Path<'_>, value: T, lane: u32) -> T {
        let mut shuffled = value;
        self.0.worker.ask(Request {
            value: (&raw const value).cast(),
            bytes: size_of::<T>(),
            source: lane as usize,
            shuffled: (&raw mut shuffled).cast(),
            ..Request::new(path, self.0.thread, false)
        });
        shuffled
    }

    pub fn sync_warp(&self, path: &Path<'_>) {
        let mark = |has_waited| {
            if self.is_watched() {
                self.0.worker.launch().shadows.borrow_mut().order.sync_warp(
                    self.0.block,
                    self.0.thread,
                    has_waited,
                );
            }
        };
        mark(false);
        self.ballot(path, false);
        mark(true);
    }

    pub fn fence<S: MemoryScope>(&self) {
        if self.is_watched() {
            self.0.worker.launch().shadows.borrow_mut().order.fence(self.0.block, self.0.thread, S::REACH);
        }
    }

    /// One thread runs at a time, so this is a plain update. Spare operands are ignored.
    ///
    /// # Safety
    /// The place is in a view, and writable unless the update only loads.
    pub unsafe fn __atomic<S: MemoryScope, T: Number>(
        &self,
        place: *const T,
        update: Update,
        operands: [T; 2],
        site: &'static Site,
    ) -> T {
        atomic::exists_for::<T>();
        let writes = update != Update::atomic_load;
        if self.is_watched() {
            note(place, Kind { writes, atomic: Some(S::REACH) }, site);
        }
        // SAFETY: the caller's promise.
        unsafe {
            let old = place.read();
            if writes {
                place.cast_mut().write(update.applied(old, operands));
            }
            old
        }
    }
}
