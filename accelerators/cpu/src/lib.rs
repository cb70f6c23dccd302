//! The CPU accelerators of guanaco, on which a vector lane is a thread. Depend on `guanaco` instead.

mod brief;
mod checked;
mod cooperative;
mod deep_stack;
mod host;
mod memory;
mod part;
mod scratch;
mod serial;
mod stream;
mod threaded;

pub mod lanes;
pub mod scalar;

pub use checked::Checked;
pub use host::InstructionSet;
pub use serial::Serial;
pub use threaded::Threaded;
