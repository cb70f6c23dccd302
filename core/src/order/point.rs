use super::worker::refuse_own_thread;
use super::{Errors, Timeline, caught};
use crate::backend::Fence;
use crate::{Result, lock};
use smallvec::SmallVec;
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering::Acquire, Ordering::Release};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::task::Waker;

pub(crate) type Points = SmallVec<[Arc<Point>; 4]>;

/// A place in a queue, behind some of its work. It gets its fence once the stream has been given that work.
pub(crate) struct Point {
    pub(super) errors: Arc<Errors>,
    timeline: Weak<Timeline>,
    fence: OnceLock<Box<dyn Fence>>,
    /// Saves asking the driver again.
    is_passed: AtomicBool,
    /// Woken when it gets its fence.
    wakers: Mutex<Vec<Waker>>,
}

impl Point {
    pub(super) fn new(timeline: &Arc<Timeline>) -> Arc<Self> {
        Arc::new(Self {
            errors: Arc::clone(&timeline.engine.errors),
            timeline: Arc::downgrade(timeline),
            fence: OnceLock::new(),
            is_passed: AtomicBool::new(false),
            wakers: Mutex::default(),
        })
    }

    pub fn shares_queue_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.errors, &other.errors)
    }

    pub(super) fn reach(&self, fence: Box<dyn Fence>) {
        self.fence.get_or_init(|| fence);
        let wakers = mem::take(&mut *lock(&self.wakers));
        wakers.into_iter().for_each(wake);
    }

    pub(super) fn is_reached(&self) -> bool {
        self.fence.get().is_some()
    }

    /// Its fence, unless the queue's thread has yet to get there. It may lock its queue.
    pub fn fence(&self) -> Option<&dyn Fence> {
        if !self.is_reached()
            && let Some(timeline) = self.timeline.upgrade()
        {
            timeline.close(self);
        }
        self.fence.get().map(|fence| &**fence)
    }

    /// The same, with a promise to wake `waker` when there is one.
    pub fn fence_or_wake(&self, waker: &Waker) -> Option<&dyn Fence> {
        let mut wakers = lock(&self.wakers);
        let fence = self.fence.get().map(|fence| &**fence);
        if fence.is_none() && !wakers.iter().any(|known| known.will_wake(waker)) {
            wakers.push(waker.clone());
        }
        fence
    }

    /// Blocks until it has a fence.
    pub(super) fn wait_for_fence(&self) -> Result<&dyn Fence> {
        self.fence().map_or_else(|| refuse_own_thread(&self.errors).map(|()| &**self.fence.wait()), Ok)
    }

    /// Whether its work is known to be done.
    pub fn is_passed(&self) -> bool {
        self.is_passed.load(Acquire)
            || self.fence.get().is_some_and(|fence| fence.is_passed()) && {
                self.is_passed.store(true, Release);
                true
            }
    }

    /// For those that use its work's results: an error of its queue that no wait has returned. A queue that is still there
    /// keeps it for its own next wait too.
    pub fn failure(&self) -> Result<()> {
        if self.errors.is_orphaned() {
            return self.errors.report(true);
        }
        self.timeline.upgrade().inspect(|timeline| timeline.engine.collect());
        self.errors.unreported().map_or(Ok(()), Err)
    }

    /// Blocks until its work is done.
    pub fn wait(&self) -> Result<()> {
        if self.is_passed() { Ok(()) } else { self.wait_for_fence()?.wait() }
    }
}

/// A waker that panics must not end the thread that others wait for.
pub(super) fn wake(waker: Waker) {
    let _ = caught(|| {
        waker.wake();
        Ok(())
    });
}
