//! How values lie in the vector lanes of a CPU. This is here, and not with the CPU accelerators, because a
//! kernel's bounds (`T: Real`, `D: Dim`) must imply it.

mod layout;
pub mod shape;

pub use layout::{Both, Flags, Leaves, Offsets, Sink, Supply, WIDTH, each_leaf};
pub use shape::Shape;
