use crate::lanes::shape::{self, Shape};
use crate::{Device, Dim, Element, Index, Vector};
use std::convert::Infallible;
use std::marker::PhantomData;

/// A kernel's view of the accelerator. `I` is the type of its indices.
///
/// A launch is a grid of blocks, a block is a set of threads that can share memory and wait for each other,
/// and a thread stands for a box of elements.
pub trait Acc<I: Index = usize>: 'static {
    /// The dimensions of the grid.
    type Dim: Dim;
    /// The accelerator that runs the kernel.
    type Device: Device;

    /// This thread's position within `O`, counted in `U`: `idx::<Grid, Threads>()`. With [`Elems`], that of
    /// its first element.
    fn idx<O: Origin, U: UnitOf<O>>(&self) -> Vector<I, Self::Dim>;

    /// The size of `O`, counted in `U`: `extent::<Block, Threads>()`.
    fn extent<O: Origin, U: UnitOf<O>>(&self) -> Vector<I, Self::Dim>;

    /// [`idx`](Self::idx) as one number, with the last axis fastest.
    fn linear_idx<O: Origin, U: UnitOf<O>>(&self) -> I;

    /// The product of [`extent`](Self::extent).
    fn linear_extent<O: Origin, U: UnitOf<O>>(&self) -> I;

    /// This thread's share of `0..n`, for a `for` loop. The grid covers each index exactly once, under any
    /// work division: a thread takes as many in a row as it has elements, then skips the rest of the grid's.
    fn elements(&self, n: I) -> impl Iterator<Item = I>;

    /// Waits for every thread of the block that has not returned from the kernel. Afterwards each sees what
    /// the others wrote. A condition around a barrier that differs within the block is a fault.
    fn sync_block(&self);

    /// An array that the block shares, zeroed when the block starts. One declaration is one array, however
    /// often it is reached. Bind it with `let`, then index it or lend it to a helper; it cannot be copied.
    fn shared<T: Element, const N: usize>(&self) -> [T; N];

    /// The number of threads in a warp, which is the device's [`warp_size`](crate::Properties::warp_size).
    fn warp_size(&self) -> I;

    /// This thread's number in the grid.
    fn global_idx(&self) -> I {
        self.linear_idx::<Grid, Threads>()
    }

    /// The number of threads in the grid.
    fn global_count(&self) -> I {
        self.linear_extent::<Grid, Threads>()
    }

    /// This thread's number in its block.
    fn thread_idx(&self) -> I {
        self.linear_idx::<Block, Threads>()
    }

    /// The number of threads in a block.
    fn thread_count(&self) -> I {
        self.linear_extent::<Block, Threads>()
    }

    /// This block's number in the grid.
    fn block_idx(&self) -> I {
        self.linear_idx::<Grid, Blocks>()
    }

    /// The number of blocks in the grid.
    fn block_count(&self) -> I {
        self.linear_extent::<Grid, Blocks>()
    }
}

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
pub trait Origin {}

/// What an index or an extent within `O` is counted in: [`Blocks`], [`Threads`] or [`Elems`].
#[diagnostic::on_unimplemented(message = "`{O}` is not made of `{Self}`")]
pub trait UnitOf<O: Origin> {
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

/// The `A` of a kernel that is launched on device `D`, over `N` dimensions, with indices of type `I`.
///
/// It only carries types: the macros compile each use of `acc` into the accelerator's own code.
pub struct On<D, N, I = usize>(Infallible, PhantomData<(D, N, I)>);

impl<D: Device, N: Dim, I: Index> Acc<I> for On<D, N, I> {
    type Dim = N;
    type Device = D;

    fn idx<O: Origin, U: UnitOf<O>>(&self) -> Vector<I, N> {
        match self.0 {}
    }

    fn extent<O: Origin, U: UnitOf<O>>(&self) -> Vector<I, N> {
        match self.0 {}
    }

    fn linear_idx<O: Origin, U: UnitOf<O>>(&self) -> I {
        match self.0 {}
    }

    fn linear_extent<O: Origin, U: UnitOf<O>>(&self) -> I {
        match self.0 {}
    }

    fn elements(&self, _: I) -> impl Iterator<Item = I> {
        std::iter::from_fn(|| match self.0 {})
    }

    fn sync_block(&self) {
        match self.0 {}
    }

    fn warp_size(&self) -> I {
        match self.0 {}
    }

    fn shared<T: Element, const LEN: usize>(&self) -> [T; LEN] {
        match self.0 {}
    }
}
