//! The parts of a queue without its bookkeeping, for a caller that plans the order of work and the lives of buffers itself.

mod channel;
mod recording;
mod windows;

pub use crate::order::{become_queue_thread, caught};
pub use channel::{Bytes, Channel, Spot};
pub use recording::{Recording, Slice, placeholder};
