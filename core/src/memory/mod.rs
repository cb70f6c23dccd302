//! Memory without its element type: where a view lies, what work is pending on it, and how it is cached and copied.

mod cuboid;
mod fill;
mod layout;
mod place;
mod pool;
mod relay;
mod transfer;
mod uses;

pub use cuboid::{Cuboid, Rows};
pub use pool::Pool;

pub(crate) use cuboid::Strided;
pub(crate) use fill::Fill;
pub(crate) use layout::{Axes, Layout};
pub(crate) use place::{Access, Allocation, Place};
pub(crate) use pool::{Padding, Wanted};
pub(crate) use transfer::{Transfer, staging};
pub(crate) use uses::Uses;
