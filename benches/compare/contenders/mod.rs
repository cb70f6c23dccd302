//! The ways of running a case's kernel.

mod c_kernel;
mod cuda;
mod host;
mod ours;
mod pocl;

pub use c_kernel::{CKernel, Scalar};
pub use cuda::{Cudarc, HandWritten};
pub(crate) use host::native;
pub use host::{CHUNK, Host, hold_loops_to_avx2, level};
pub use ours::{Interface, OnQueue, Planned};
pub use pocl::{OnPocl, Pocl};

/// What a kernel's first buffer holds before a run. No other is written.
pub struct Output<T> {
    pub start: Vec<T>,
    /// Whether a run reads it too, so that it must be put back.
    pub in_place: bool,
}

impl<T: bytemuck::Pod> Output<T> {
    pub fn zeros(len: usize) -> Self {
        Self { start: vec![T::zeroed(); len], in_place: false }
    }

    pub fn in_place(start: Vec<T>) -> Self {
        Self { start, in_place: true }
    }
}
