//! What guanaco's GPU accelerators share. Each adds a [`Dialect`] and a [`Driver`]. Depend on `guanaco` instead.

mod analysis;
mod cpp;
mod device;
mod driver;
mod faults;
mod kernels;
mod launch;
mod log;
mod memory;
mod stream;

pub use cpp::{Dialect, ENTRY_POINT};
pub use device::Gpu;
pub use driver::{Address, Driver};
pub use kernels::{Described, Kernels, Selected};
pub use launch::Launch;
