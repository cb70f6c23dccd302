#![doc = include_str!("../README.md")]

// The macros name this crate, and its own kernels use them.
extern crate self as guanaco;

mod any_device;
mod language;
mod settings;
mod together;

pub mod algorithms;
#[cfg(feature = "mpi")]
pub mod cluster;
pub mod graph;
pub mod linalg;
pub mod random;

pub use any_device::AnyDevice;
pub use guanaco_core::{
    Acc, AtomicOps, Block, BlockOps, BlockShape, Blocks, Buffer, BufferView, BufferViewMut, Cause, Device,
    DeviceKind, Dim, Division, Element, Elems, Error, Event, Fault, Grid, HostBuffer, Index, Indexing,
    Integer, Kernel, Loan, MemoryScope, Number, On, Origin, Primitive, Properties, Queue, Ranges, Readable,
    Real, Region, Request, Result, Scope, Shared, Site, System, Thread, ThreadAt, Threads, U1, U2, U3, U4,
    UnitOf, Value, Vector, View, ViewMut, WarpOps, WorkDiv,
};
#[cfg(feature = "ndarray")]
pub use guanaco_core::{ArrayDim, RegionDim};
pub use guanaco_cpu::{Checked, InstructionSet, Serial, Threaded};
#[cfg(feature = "cuda")]
pub use guanaco_cuda::Cuda;
#[cfg(feature = "cudarc")]
pub use guanaco_cuda::shared as cudarc;
#[cfg(feature = "hip")]
pub use guanaco_hip::Hip;
pub use guanaco_macros::{Arguments, Value, device, kernel};
pub use language::prefetch;
pub use settings::{DefaultDevice, default_device, set_default_device};

/// What a program that writes and launches kernels needs: `use guanaco::prelude::*;`.
pub mod prelude {
    #[cfg(feature = "cuda")]
    pub use crate::Cuda;
    #[cfg(feature = "hip")]
    pub use crate::Hip;
    pub use crate::graph::{Download, Graph, Resident, Upload};
    pub use crate::{
        Acc, AnyDevice, Arguments, Block, BlockShape, Blocks, Buffer, Checked, DefaultDevice, Device, Dim,
        Element, Elems, Grid, Index, Integer, Number, Queue, Real, Region, Request, Serial, Shared, System,
        Thread, Threaded, Threads, U1, U2, U3, U4, Value, Vector, View, ViewMut, WorkDiv, device, function,
        kernel,
    };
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

/// Makes doctests of the manual's examples.
macro_rules! pages {
    ($($(#[$is_built:meta])? $page:ident $file:literal)*) => {$(
        $(#[$is_built])?
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../docs/", $file, ".md"))]
        mod $page {}
    )*};
}

pages! {
    kernels_page "kernels" together_page "together" debugging_page "debugging" devices_page "devices"
    buffers_page "buffers" queues_page "queues" divisions_page "work-divisions" random_page "random" graphs_page "graphs"
    algorithms_page "algorithms" solving_page "solving" tutorial_page "tutorial"
    #[cfg(all(feature = "bytemuck", feature = "cudarc", feature = "ndarray"))] integrations_page "integrations"
    #[cfg(feature = "mpi")] cluster_page "cluster"
}
