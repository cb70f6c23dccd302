use crate::Driver;
use crate::raw_stream::RawStream;
use guanaco_core::Result;
use guanaco_core::backend::Fence;
use std::any::Any;
use std::ptr;
use std::time::Duration;

/// A driver's event, recorded once.
pub struct GpuFence<D: Driver> {
    driver: &'static D,
    event: D::Event,
}

impl<D: Driver> RawStream<D> {
    pub fn mark(&self, is_timed: bool) -> Result<GpuFence<D>> {
        let fence = GpuFence { driver: self.driver, event: self.driver.create_event(is_timed)? };
        // SAFETY: both are alive.
        unsafe { self.driver.record(self.handle, fence.event) }.map(|()| fence)
    }

    /// Holds later work back until the fence, if it is this driver's.
    pub fn follow(&self, fence: &dyn Fence) -> Result<bool> {
        let Some(fence) = <dyn Any>::downcast_ref::<GpuFence<D>>(fence) else { return Ok(false) };
        // SAFETY: both are alive.
        unsafe { self.driver.follow(self.handle, fence.event) }.map(|()| true)
    }
}

impl<D: Driver> Fence for GpuFence<D> {
    fn is_passed(&self) -> bool {
        // Memory is reused on the strength of this, so where the driver cannot tell, it waits. If that fails too, the device
        // is lost and its work has ended.
        // SAFETY: the event is alive.
        !unsafe { self.driver.is_pending(self.event) }.inspect_err(|_| _ = self.wait()).unwrap_or(false)
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the event is alive.
        unsafe { self.driver.wait_for(self.event) }
    }

    fn since(&self, start: &dyn Fence) -> Result<Option<Duration>> {
        let start = <dyn Any>::downcast_ref::<Self>(start).filter(|start| ptr::eq(start.driver, self.driver));
        // SAFETY: both events are alive, and this device's.
        let milliseconds =
            start.map(|start| unsafe { self.driver.milliseconds(start.event, self.event) }).transpose()?;
        Ok(milliseconds.map(|time| Duration::try_from_secs_f64(f64::from(time) / 1e3).unwrap_or_default()))
    }
}

impl<D: Driver> Drop for GpuFence<D> {
    fn drop(&mut self) {
        // SAFETY: it is not used again. An error has no one left to go to.
        let _ = unsafe { self.driver.destroy_event(self.event) };
    }
}
