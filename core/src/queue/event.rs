use crate::order::{Point, Timeline};
use crate::{Device, Error, Queue, Result};
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// A moment in a queue, behind all the work before [`Queue::record`]. It is recorded once, so a wait for it never
/// changes its meaning.
///
/// It is also a [`Future`], under any executor, with the outcome of [`wait`](Self::wait).
#[derive(Clone)]
pub struct Event {
    point: Arc<Point>,
    timeline: Arc<Timeline>,
    /// How many pieces of the queue's work are before it.
    behind: u64,
    /// That of the first wait, for it or a clone.
    outcome: Arc<OnceLock<Result<()>>>,
    /// What will be woken when the fence is passed.
    watched_for: Option<Waker>,
}

impl<D: Device> Queue<D> {
    /// An event behind all work so far.
    pub fn record(&self) -> Result<Event> {
        let (point, behind) = self.timeline.record()?;
        Ok(Event {
            point,
            timeline: Arc::clone(&self.timeline),
            behind,
            outcome: Arc::default(),
            watched_for: None,
        })
    }

    /// Holds later work back until an event of any queue, on any device, is complete.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.timeline.follow(&event.point)
    }
}

impl Event {
    /// Whether the work before it has ended, well or not.
    pub fn is_complete(&self) -> bool {
        self.point.is_passed()
    }

    /// Waits for the work before it, and returns the first error that its queue has met. If the queue has been given
    /// more work since, the error may be that work's, and the queue keeps it for its next wait too. Every later
    /// wait for this event or a clone gives the same.
    pub fn wait(&self) -> Result<()> {
        self.point
            .wait()
            .and_then(|()| self.outcome.get_or_init(|| self.timeline.report(Some(self.behind))).clone())
    }

    /// Waits for both events, and returns the time from `start` to this one, or zero if this one came first. Both are
    /// from one GPU, or from CPU devices.
    pub fn elapsed_since(&self, start: &Self) -> Result<Duration> {
        start.wait().and_then(|()| self.wait())?;
        let fences = self.point.fence().zip(start.point.fence());
        fences.map_or(Ok(None), |(end, start)| end.since(start))?.ok_or(Error::DifferentClocks)
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        let waker = context.waker();
        if self.point.fence_or_wake(waker).is_none() {
            return Poll::Pending;
        } else if self.is_complete() {
            return Poll::Ready(self.wait());
        }
        if !self.watched_for.as_ref().is_some_and(|known| known.will_wake(waker)) {
            self.timeline.watch(&self.point, waker)?;
            self.watched_for = Some(waker.clone());
        }
        Poll::Pending
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("is_complete", &self.is_complete()).finish()
    }
}
