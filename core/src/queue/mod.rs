//! A device's queues, with a file for each kind of work.

mod allocate;
pub(crate) mod copy;
mod divider;
mod event;
mod host_task;
mod launch;
mod loan;
mod scope;

pub(crate) use divider::Divider;
pub use event::Event;
pub use loan::Loan;
pub use scope::Scope;

use crate::order::Timeline;
use crate::{Device, Result};
use std::fmt;
use std::sync::Arc;

/// Runs copies, kernels and host tasks on one device, in order. It never copies unasked.
///
/// Work on the same elements happens in the order it was submitted, whichever queues it went to. An error in queued
/// work comes back from the call that submitted it, or else from the next [`wait`](Self::wait),
/// [`download`](Self::download) or [`read`](Self::read) on this queue, or wait for one of its [`Event`]s.
///
/// Dropping it waits for its work. An error that is left then goes to its events, or to the next wait of a queue
/// that uses what the work touched. With no event left to take it, it is also printed on standard error.
pub struct Queue<D: Device> {
    device: D,
    timeline: Arc<Timeline>,
}

impl<D: Device> Queue<D> {
    /// The device's fastest kind of queue: [`blocking`](Self::blocking) on a CPU, and
    /// [`non_blocking`](Self::non_blocking) on a GPU.
    pub fn new(device: &D) -> Result<Self> {
        Self::of_kind(device, !device.is_gpu())
    }

    /// A queue whose calls return when their work is done, with its error.
    pub fn blocking(device: &D) -> Result<Self> {
        Self::of_kind(device, true)
    }

    /// A queue whose calls return once their work is queued. On a CPU it has a thread of its own.
    pub fn non_blocking(device: &D) -> Result<Self> {
        Self::of_kind(device, false)
    }

    fn of_kind(device: &D, is_blocking: bool) -> Result<Self> {
        Ok(Self { device: device.clone(), timeline: Timeline::new(device.backend(), is_blocking)? })
    }

    /// The device that it runs on.
    pub fn device(&self) -> &D {
        &self.device
    }

    /// Whether its calls return only when their work is done.
    pub fn is_blocking(&self) -> bool {
        self.timeline.is_blocking
    }

    /// Waits for all work so far, and returns its first error.
    pub fn wait(&self) -> Result<()> {
        self.timeline.wait()
    }
}

impl<D: Device> Drop for Queue<D> {
    fn drop(&mut self) {
        self.timeline.abandon();
    }
}

impl<D: Device> fmt::Debug for Queue<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Queue on {}", self.device)
    }
}
