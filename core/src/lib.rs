//! The vocabulary that guanaco's macros, accelerators and users share. Depend on `guanaco` instead.

mod acc;
mod buffer;
mod device;
mod dim;
mod element;
mod error;
mod fault;
mod kind;
mod number;
mod queue;
mod value;
mod vector;
mod work_div;

pub mod field;
pub mod intrinsic;
pub mod ir;
pub mod kernel;
pub mod lanes;
pub mod scalar;

pub use acc::{Acc, Block, Blocks, Elems, Grid, Level, On, Origin, Thread, Threads, UnitOf};
pub use buffer::Buffer;
pub use device::{Device, DeviceKind, Properties, Stream};
pub use dim::{Dim, MAX_DIMS, U1, U2, U3, U4, dims};
pub use element::Element;
pub use error::{Error, Result};
pub use fault::{Cause, Fault, Site, ThreadAt};
pub use kernel::Kernel;
pub use kind::Kind;
pub use number::{Index, Integer, Number, Primitive, Real};
pub use queue::Queue;
pub use value::{Indexed, MAX_ALIGNMENT, Tuple, Value, fits_a_thread, same};
pub use vector::Vector;
pub use work_div::{Extents, WorkDiv};
