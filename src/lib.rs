#![doc = include_str!("../README.md")]

// The macros name this crate, and its own kernels use them.
extern crate self as guanaco;

mod any_device;
mod default_device;
mod language;
mod together;

pub mod linalg;
pub mod random;

pub use any_device::AnyDevice;
pub use default_device::default_device;
pub use guanaco_core::{
    Acc, Block, Blocks, Buffer, BufferView, BufferViewMut, Cause, Device, DeviceKind, Dim, Element, Elems,
    Error, Event, Fault, Grid, HostBuffer, Index, Integer, Kernel, Number, On, Origin, Primitive, Properties,
    Queue, Ranges, Readable, Real, Region, Result, Scope, Site, Thread, ThreadAt, Threads, U1, U2, U3, U4,
    UnitOf, Value, Vector, WorkDiv,
};
pub use guanaco_core::{AtomicOps, BlockOps, Domain, MemoryScope, Shared, System, View, ViewMut, WarpOps};
pub use guanaco_cpu::{Checked, InstructionSet, Serial, Threaded};
pub use guanaco_cuda::Cuda;
pub use guanaco_macros::{Arguments, Value, device, kernel};

/// What a program that writes and launches kernels needs: `use guanaco::prelude::*;`.
pub mod prelude {
    pub use crate::{
        Acc, AnyDevice, Arguments, Block, Blocks, Buffer, Checked, Cuda, Device, Dim, Element, Elems, Grid,
        Index, Integer, Number, Queue, Real, Region, Serial, Thread, Threaded, Threads, U1, U2, U3, U4,
        Value, Vector, WorkDiv, device, function, kernel,
    };
    pub use crate::{Shared, System, View, ViewMut};
}

/// What the macros' output names. It can change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::language::{in_scope, operate};
    pub use guanaco_core::intrinsic::table as kernel_methods;
    pub use guanaco_core::lanes as lanes_layout;
    pub use guanaco_core::*;
    pub use guanaco_cpu::{lanes, scalar as instrumented};
    pub use guanaco_macros::lane_code;

    pub mod together {
        pub use crate::together::*;
    }
}

#[cfg(doctest)]
#[doc = include_str!("../docs/kernels.md")]
mod kernels_page {}

#[cfg(doctest)]
#[doc = include_str!("../docs/debugging.md")]
mod debugging_page {}

#[cfg(doctest)]
#[doc = include_str!("../docs/devices.md")]
mod devices_page {}

#[cfg(doctest)]
#[doc = include_str!("../docs/buffers.md")]
mod buffers_page {}

#[cfg(doctest)]
#[doc = include_str!("../docs/queues.md")]
mod queues_page {}
