//! The hierarchy of a launch, as types.

use crate::lanes::shape::{self, Shape};
use sealed::Sealed;

/// One step of the hierarchy below the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Blocks in the grid.
    Blocks,
    /// Threads in a block.
    Threads,
    /// Elements of a thread.
    Elems,
}

/// What an index or an extent is taken within: [`Grid`], [`Block`] or [`Thread`].
pub trait Origin: Sealed {}

/// What an index or an extent within `O` is counted in: [`Blocks`], [`Threads`] or [`Elems`].
#[diagnostic::on_unimplemented(message = "`{O}` is not made of `{Self}`")]
pub trait UnitOf<O: Origin>: Sealed {
    /// The steps from the origin down to the unit.
    #[doc(hidden)]
    const LEVELS: &[Level];
    /// How the index differs between threads.
    #[doc(hidden)]
    type Shape: Shape;
}

/// The whole launch.
pub enum Grid {}
/// The block of the running thread.
pub enum Block {}
/// The running thread.
pub enum Thread {}
/// Counts blocks.
pub enum Blocks {}
/// Counts threads.
pub enum Threads {}
/// Counts elements.
pub enum Elems {}

mod sealed {
    pub trait Sealed {}
}

impl Sealed for Grid {}
impl Sealed for Block {}
impl Sealed for Thread {}
impl Sealed for Blocks {}
impl Sealed for Threads {}
impl Sealed for Elems {}
impl Sealed for System {}

impl Origin for Grid {}
impl Origin for Block {}
impl Origin for Thread {}

macro_rules! units {
    ($($unit:ident of $origin:ident: $shape:ident, [$($level:ident),*];)*) => {$(
        impl UnitOf<$origin> for $unit {
            const LEVELS: &[Level] = &[$(Level::$level),*];
            type Shape = shape::$shape;
        }
    )*};
}

units! {
    Blocks of Grid: Block, [Blocks];
    Threads of Grid: Consecutive, [Blocks, Threads];
    Elems of Grid: Strided, [Blocks, Threads, Elems];
    Threads of Block: Consecutive, [Threads];
    Elems of Block: Strided, [Threads, Elems];
    Elems of Thread: Block, [Elems];
}

/// Which threads an atomic or a fence holds among, as data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Reach {
    Block,
    Grid,
    System,
}

/// Which threads an atomic or a fence holds among: those of a [`Block`], the [`Grid`] or the [`System`].
#[diagnostic::on_unimplemented(message = "a scope is `Block`, `Grid` or `System`")]
pub trait MemoryScope: Sealed {
    #[doc(hidden)]
    const REACH: Reach;
}

/// Every device, and the host.
pub enum System {}

impl MemoryScope for Block {
    const REACH: Reach = Reach::Block;
}

impl MemoryScope for Grid {
    const REACH: Reach = Reach::Grid;
}

impl MemoryScope for System {
    const REACH: Reach = Reach::System;
}
