use crate::Driver;
use guanaco_core::Result;
use guanaco_core::backend::{Address, Copies, Cuboid, Rows};

/// Drivers take a pitch as an `int`.
pub const WIDEST_PITCH: usize = i32::MAX as usize;

/// A driver's stream.
pub struct RawStream<D: Driver> {
    pub driver: &'static D,
    pub handle: D::Stream,
}

impl<D: Driver> RawStream<D> {
    pub fn new(driver: &'static D) -> Result<Self> {
        Ok(Self { driver, handle: driver.create_stream()? })
    }

    /// # Safety
    /// The bytes are the device's, and valid until the stream has done this.
    pub unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.fill(&Rows::dense(to, Cuboid::row(bytes), false), Cuboid::row(bytes), &[0]) }
    }
}

impl<D: Driver> Copies for RawStream<D> {
    unsafe fn copy(&self, to: &Rows, from: &Rows, cuboid: Cuboid) -> Result<()> {
        // SAFETY: the trait's contract, and the stream is alive.
        let copy =
            |to: &Rows, from: &Rows, cuboid| unsafe { self.driver.copy(self.handle, to, from, cuboid) };
        let is_narrow = |side: &Rows| side.row_pitch <= WIDEST_PITCH;
        if is_narrow(to) && is_narrow(from) {
            return copy(to, from, cuboid);
        }
        cuboid.rows().try_for_each(|row| copy(&to.at(row), &from.at(row), Cuboid::row(cuboid.width)))
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        unsafe { self.driver.synchronize(self.handle) }
    }
}

impl<D: Driver> Drop for RawStream<D> {
    fn drop(&mut self) {
        // SAFETY: it is idle or its device is lost, and it is not used again. An error has no one left to go to.
        let _ = (self.synchronize(), unsafe { self.driver.destroy_stream(self.handle) });
    }
}
