//! What guanaco's GPU accelerators share. Each adds a [`Dialect`] and a [`Driver`]. Depend on `guanaco` instead.

mod analysis;
mod capture;
mod compilations;
mod cpp;
mod device;
mod disk_cache;
mod driver;
mod faults;
mod fence;
mod fill;
mod kernels;
mod launch;
mod log;
mod memory;
mod raw_stream;
mod stream;
mod variants;

pub use compilations::Compilations;
pub use cpp::{Dialect, entry_point};
pub use device::Gpu;
pub use driver::{Driver, Graphs, Grid, Handle};
pub use kernels::{Kernels, Selected};
pub use launch::Launch;
