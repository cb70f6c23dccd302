use crate::device::lock;
use crate::{Address, Driver, Gpu};
use guanaco_core::Result;
use std::sync::{Arc, Mutex};

/// A driver's stream. It outlives its queue for as long as a memory may have to wait for it.
pub struct RawStream<D: Driver> {
    pub device: Gpu<D>,
    pub handle: D::Stream,
}

impl<D: Driver> RawStream<D> {
    pub fn driver(&self) -> &'static D {
        &self.device.0.driver
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        unsafe { self.driver().synchronize(self.handle) }
    }

    fn order_after(self: &Arc<Self>, other: &Arc<Self>) -> Result<()> {
        if Arc::ptr_eq(self, other) {
            return Ok(());
        }
        // SAFETY: both streams are alive, and a memory meets only the streams of its own device.
        unsafe { self.driver().order_after(self.handle, other.handle) }
    }
}

impl<D: Driver> Drop for RawStream<D> {
    fn drop(&mut self) {
        // SAFETY: it is idle, and not used again. An error has no one left to go to.
        let _ = self.synchronize().and_then(|()| unsafe { self.driver().destroy_stream(self.handle) });
    }
}

/// An allocation on a GPU. It remembers which streams have work on it, so that work on another waits for them.
pub struct GpuMemory<D: Driver> {
    /// Zero for an empty one, which the driver never sees.
    address: Address,
    users: Mutex<Users<D>>,
}

struct Users<D: Driver> {
    writer: Arc<RawStream<D>>,
    /// The other streams that have read it since. Each has waited for the writer.
    readers: Vec<Arc<RawStream<D>>>,
}

impl<D: Driver> GpuMemory<D> {
    pub(crate) fn new(stream: &Arc<RawStream<D>>, bytes: usize) -> Result<Self> {
        // SAFETY: the stream is alive, and the size is not zero.
        let address = if bytes == 0 { 0 } else { unsafe { stream.driver().allocate(stream.handle, bytes) }? };
        Ok(Self { address, users: Mutex::new(Users { writer: Arc::clone(stream), readers: Vec::new() }) })
    }

    /// The address, for work that `stream` is about to be given.
    pub(crate) fn claim(&self, stream: &Arc<RawStream<D>>, writes: bool) -> Result<Address> {
        let Users { writer, readers } = &mut *lock(&self.users);
        if writes {
            readers.iter().chain([&*writer]).try_for_each(|user| stream.order_after(user))?;
            readers.clear();
            writer.clone_from(stream);
        } else if !readers.iter().chain([&*writer]).any(|user| Arc::ptr_eq(user, stream)) {
            stream.order_after(writer)?;
            // A stream that only this list holds has lost its queue, and dropping it waits for its work.
            readers.retain(|reader| Arc::strong_count(reader) > 1);
            readers.push(Arc::clone(stream));
        }
        Ok(self.address)
    }
}

impl<D: Driver> Drop for GpuMemory<D> {
    fn drop(&mut self) {
        let stream = Arc::clone(&lock(&self.users).writer);
        if let Ok(address @ 1..) = self.claim(&stream, true) {
            // SAFETY: the stream frees it after all work on it. An error has no one left to go to.
            let _ = unsafe { stream.driver().free(stream.handle, address) };
        }
    }
}
