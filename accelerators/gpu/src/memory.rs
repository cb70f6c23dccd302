use crate::Driver;
use crate::raw_stream::RawStream;
use guanaco_core::Result;
use guanaco_core::backend::{Address, Block, Copies, Memory, Reach};
use std::ptr;
use std::sync::Arc;

/// Memory on the device, which is allocated and freed in one stream's order.
pub struct OnDevice<D: Driver> {
    stream: Arc<RawStream<D>>,
    pub address: Address,
}

impl<D: Driver> OnDevice<D> {
    pub fn new(stream: &Arc<RawStream<D>>, bytes: usize) -> Result<Self> {
        // SAFETY: the stream is alive.
        let address = unsafe { stream.driver.allocate(stream.handle, bytes) }?;
        Ok(Self { stream: Arc::clone(stream), address })
    }
}

impl<D: Driver> Drop for OnDevice<D> {
    fn drop(&mut self) {
        // SAFETY: work on it is done, or is in this stream. An error has no one left to go to.
        let _ = unsafe { self.stream.driver.free(self.stream.handle, self.address) };
    }
}

/// Pinned memory on the host, which kernels reach too. No work may be using it when it is dropped.
pub struct Mapped<D: Driver> {
    driver: &'static D,
    pub address: Address,
}

impl<D: Driver> Mapped<D> {
    pub fn new(driver: &'static D, bytes: usize) -> Result<Self> {
        Ok(Self { driver, address: driver.allocate_mapped(bytes)?.expose_provenance() })
    }
}

impl<D: Driver> Drop for Mapped<D> {
    fn drop(&mut self) {
        // SAFETY: no work uses it. An error has no one left to go to.
        let _ = unsafe { self.driver.free_mapped(ptr::with_exposed_provenance_mut(self.address)) };
    }
}

/// Where a device's buffers come from.
pub struct DeviceMemory<D: Driver> {
    /// It has no other work, so that neither allocating nor freeing waits for any.
    allocating: Arc<RawStream<D>>,
    courier: RawStream<D>,
}

impl<D: Driver> DeviceMemory<D> {
    pub fn new(driver: &'static D) -> Result<Self> {
        Ok(Self { allocating: Arc::new(RawStream::new(driver)?), courier: RawStream::new(driver)? })
    }
}

// SAFETY: drivers align to 256 bytes, and once the stream is idle every other may use the memory.
unsafe impl<D: Driver> Memory for DeviceMemory<D> {
    fn allocate(&self, bytes: usize, _: bool) -> Result<Block> {
        let memory = OnDevice::new(&self.allocating, bytes)?;
        self.allocating.synchronize()?;
        Ok(Block { address: memory.address, is_zeroed: false, owner: Box::new(Released(Some(memory))) })
    }

    fn reach(&self) -> Reach<'_> {
        Reach::Device(&self.courier)
    }

    fn trim(&self) -> Result<()> {
        self.allocating.synchronize().and_then(|()| self.courier.driver.trim())
    }
}

/// The driver gives freed memory back to the system only when it sees that the stream has got there.
struct Released<D: Driver>(Option<OnDevice<D>>);

impl<D: Driver> Drop for Released<D> {
    fn drop(&mut self) {
        // An error has no one left to go to.
        let _ = self.0.take().map(|memory| Arc::clone(&memory.stream)).map(|stream| stream.synchronize());
    }
}

/// Where a device's host buffers come from.
pub struct PinnedMemory<D: Driver>(pub &'static D);

// SAFETY: drivers align it to 256 bytes or more.
unsafe impl<D: Driver> Memory for PinnedMemory<D> {
    fn allocate(&self, bytes: usize, _: bool) -> Result<Block> {
        let memory = Mapped::new(self.0, bytes)?;
        Ok(Block { address: memory.address, is_zeroed: false, owner: Box::new(memory) })
    }

    fn reach(&self) -> Reach<'_> {
        Reach::Pinned
    }
}
