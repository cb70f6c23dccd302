use super::Errors;
use crate::backend::{Backend, Fence, Offload, Pool, Stream};
use crate::{Error, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

/// What a queue's work runs on, from any thread.
pub(crate) struct Engine {
    pub stream: Box<dyn Stream>,
    /// The memory of the stream's device.
    pub pool: &'static Pool,
    /// That which the host reaches too.
    pub host_pool: &'static Pool,
    pub(super) errors: Arc<Errors>,
}

impl Engine {
    pub fn new(backend: &dyn Backend) -> Result<Self> {
        Ok(Self {
            stream: backend.stream()?,
            pool: backend.pool(),
            host_pool: backend.host_pool(),
            errors: Arc::default(),
        })
    }

    #[inline]
    pub fn offload(&self) -> Option<&dyn Offload> {
        self.stream.offload()
    }

    pub fn synchronize(&self) -> Result<()> {
        self.offload().map_or(Ok(()), |stream| stream.synchronize())
    }

    /// Keeps an error for the next wait.
    pub(super) fn note(&self, outcome: Result<()>) {
        if outcome.is_err() {
            self.errors.note(|| outcome);
        }
    }

    /// Keeps the fault of finished work, if there is one.
    pub(super) fn collect(&self) {
        if let Some(stream) = self.offload() {
            self.errors.note(|| stream.report());
        }
    }

    /// A fence behind the stream's work so far. Someone may wait for it, so there always is one.
    pub(super) fn mark(&self, is_timed: bool) -> Box<dyn Fence> {
        match self.offload().map(|stream| stream.mark(is_timed)) {
            Some(Ok(fence)) => return fence,
            Some(Err(error)) => self.note(self.synchronize().and(Err(error))),
            None => {}
        }
        Box::new(Instant::now())
    }

    /// Has the stream wait for a fence without the host, if it can.
    pub(super) fn follow(&self, fence: &dyn Fence) -> Result<bool> {
        self.offload().map_or(Ok(false), |stream| stream.follow(fence))
    }
}

/// Turns a panic into an error.
pub fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text =
            payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(|text| &**text));
        let message = text.unwrap_or("the panic has no message").into();
        // Dropping a payload can panic in turn, which would end the queue's thread.
        catch_unwind(AssertUnwindSafe(|| drop(payload))).unwrap_or_else(std::mem::forget);
        Err(Error::HostTask { message })
    })
}
