//! Parallel algorithms on buffers, written in guanaco's own kernels.

pub(crate) mod reduction;

pub use reduction::{Combine, max, min, reduce, sum};
