//! The CPU accelerators of guanaco, on which a vector lane is a thread. Depend on `guanaco` instead.

mod host;
mod memory;
mod serial;
mod stream;
mod threaded;

pub mod lanes;

pub use host::InstructionSet;
pub use serial::Serial;
pub use threaded::Threaded;
