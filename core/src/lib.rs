//! The vocabulary that guanaco's macros, accelerators and users share. Depend on `guanaco` instead.

mod acc;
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
mod number;
mod queue;
mod value;
mod vector;
mod window;
mod work_div;

pub mod arguments;
pub mod atomic;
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
pub use buffer::Buffer;
pub use device::{Device, DeviceKind, Properties, Stream};
pub use dim::{Dim, MAX_DIMS, U1, U2, U3, U4, dims};
pub use element::{Element, Readable};
pub use error::{Error, Result};
pub use fault::{Cause, Fault, Site, ThreadAt};
pub use indexed::{Indexed, fits_a_thread};
pub use kernel::Kernel;
pub use kind::Kind;
pub use line::Line;
pub use number::{Index, Integer, Number, Primitive, Real};
pub use queue::Queue;
pub use value::{MAX_ALIGNMENT, Tuple, Value, same};
pub use vector::Vector;
pub use window::Start;
pub use work_div::{Extents, WorkDiv};
