//! The vocabulary that guanaco's macros, accelerators and users share. Depend on `guanaco` instead.

mod acc;
#[cfg(feature = "ndarray")]
mod arrays;
mod buffer;
mod complex;
mod device;
mod dim;
mod element;
mod error;
mod fault;
mod indexed;
mod kind;
mod line;
mod lock;
mod memory;
mod number;
mod order;
mod queue;
mod shuffle;
mod span;
mod value;
mod vector;
mod window;
mod work_div;

pub mod arguments;
pub mod atomic;
pub mod backend;
pub mod direct;
pub mod enums;
pub mod field;
pub mod intrinsic;
pub mod ir;
pub mod kernel;
pub mod lanes;
pub mod operator;
pub mod scalar;
pub mod waits;

pub use acc::*;
#[cfg(feature = "ndarray")]
pub use arrays::{ArrayDim, RegionDim};
pub use buffer::{Buffer, BufferView, BufferViewMut, HostBuffer, Ranges, Region};
pub use device::{Device, DeviceKind, Properties};
pub use dim::{Dim, MAX_DIMS, U1, U2, U3, U4, dims};
pub use element::{Element, Readable};
pub use error::{Error, Result};
pub use fault::{Cause, Fault, Indexing, Site, ThreadAt};
pub use indexed::{Indexed, fits_a_thread};
pub use kernel::Kernel;
pub use kind::Kind;
pub use line::Line;
pub use lock::lock;
pub use number::{Index, Integer, Number, Primitive, Real};
pub use queue::{Event, Loan, Queue, Scope};
pub use shuffle::Shuffle;
pub use span::{Activity, Span};
pub use value::{MAX_ALIGNMENT, Tuple, Value, same};
pub use vector::Vector;
pub use window::Start;
pub use work_div::{BlockShape, Division, Extents, KernelNeeds, Request, WorkDiv};
