use crate::memory::Access;
use crate::order::{Engine, Pace, caught};
use crate::{Device, Dim, Element, HostBuffer, Queue, Result};
use std::ptr::with_exposed_provenance_mut as pointer;
use std::slice;

impl<D: Device> Queue<D> {
    /// Calls `task` once the work before it is done, and holds later work back until it returns. A panic in it is
    /// [`Error::HostTask`](crate::Error::HostTask).
    ///
    /// It may block, and use other queues. On a non-blocking queue it runs on the queue's thread, where using this
    /// queue, or waiting for its later work, is [`Error::Reentered`](crate::Error::Reentered).
    pub fn host_task(&self, task: impl FnOnce() + Send + 'static) -> Result<()> {
        self.submit_task(&[], task)
    }

    /// The same, for a task that reads or writes a host buffer, in order with all other work on it.
    pub fn host_task_on<T: Element>(
        &self,
        buffer: &mut HostBuffer<T, impl Device, impl Dim>,
        task: impl FnOnce(&mut [T]) + Send + 'static,
    ) -> Result<()> {
        let (address, len) = (buffer.place().address(), buffer.len());
        // SAFETY: the access is declared, and a host buffer is contiguous.
        let task = move || task(unsafe { slice::from_raw_parts_mut(pointer(address), len) });
        self.submit_task(&[Access::write(buffer.place())], task)
    }

    fn submit_task(&self, accesses: &[Access<'_>], task: impl FnOnce() + Send + 'static) -> Result<()> {
        self.timeline.submit(accesses, Pace::Slow, |_: &Engine| {
            caught(|| {
                task();
                Ok(())
            })
        })
    }
}
