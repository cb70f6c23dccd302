/// Declares a part of [`Acc`]. The macros compile each call into the accelerator's own code, so no method has a body.
macro_rules! operations {
    ($(#[$about:meta])* $part:ident<$I:ident> {$(
        $(#[$doc:meta])* fn $name:ident$(<$($generic:ident: $bound:path),*>)?($($argument:ident: $ty:ty),*) $(-> $result:ty)?;
    )*}) => {
        $(#[$about])*
        pub trait $part<$I: $crate::Index> {
            $($(#[$doc])* fn $name$(<$($generic: $bound),*>)?(&self, $($argument: $ty),*) $(-> $result)?;)*
        }

        impl<D, N, $I: $crate::Index> $part<$I> for $crate::On<D, N, $I> {
            $(fn $name$(<$($generic: $bound),*>)?(&self, $(_: $ty),*) $(-> $result)? { match self.0 {} })*
        }
    };
}

mod atomics;
mod block;
mod domain;
mod levels;
mod shared;
mod view;
mod warp;

pub use atomics::AtomicOps;
pub use block::BlockOps;
pub use domain::{BAD_DOMAIN, Domain};
pub use levels::*;
pub use shared::{SHARED_ALIGNMENT, Shared};
pub use view::{View, ViewMut};
pub use warp::WarpOps;

use crate::{Device, Dim, Element, Index, Vector};
use std::marker::PhantomData;

/// A kernel's view of the accelerator. `I` is the type of its indices.
///
/// A launch is a grid of blocks, a block is a set of threads that can share memory and wait for each other,
/// and a thread stands for a box of elements.
///
/// What threads do together is in [`WarpOps`], [`BlockOps`] and [`AtomicOps`], whose methods an `A: Acc` has too.
pub trait Acc<I: Index = usize>: WarpOps<I> + BlockOps<I> + AtomicOps<I> + 'static {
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
    ///
    /// It also takes a range, and on each axis alike, an array: `for [y, x] in acc.elements([1..h - 1, 1..w - 1])`.
    fn elements<E: Domain<I, Self::Dim>>(&self, domain: E) -> impl Iterator<Item = E::Point>;

    /// As [`elements`](Self::elements), where each block covers the whole.
    fn block_elements<E: Domain<I, Self::Dim>>(&self, domain: E) -> impl Iterator<Item = E::Point>;

    /// This block's share of `0..n`, for a `for` loop that all its threads run alike, and so may hold barriers.
    fn blocks(&self, n: I) -> impl Iterator<Item = I>;

    /// The same, in chunks of as many indices as a block has elements, each as its `(start, end)`. The last may be short.
    fn chunks(&self, n: I) -> impl Iterator<Item = (I, I)>;

    /// An array that the block shares, zeroed when the block starts. One declaration is one array, however
    /// often it is reached. Bind it with `let`, then index it or lend it to a helper; it cannot be copied.
    fn shared<T: Element, const N: usize>(&self) -> [T; N];

    /// How many bytes of a thread's variables fit in registers: 1024 on a GPU, 32 with AVX2 or NEON, 16 with SSE2, and 128
    /// with AVX-512, on `Checked` and in a debug build. It is a
    /// constant when the kernel is compiled, so a branch on it that picks the size of a register tile costs nothing.
    fn register_bytes(&self) -> I;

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

    /// Whether this is the first thread of its block.
    fn once_per_block(&self) -> bool {
        self.thread_idx().is_zero()
    }

    /// Whether this is the first thread of the grid.
    fn once_per_grid(&self) -> bool {
        self.global_idx().is_zero()
    }

    /// The number of blocks in the grid.
    fn block_count(&self) -> I {
        self.linear_extent::<Grid, Blocks>()
    }
}

/// The `A` of a kernel that is launched on device `D`, over `N` dimensions, with indices of type `I`.
///
/// It only carries types: the macros compile each use of `acc` into the accelerator's own code.
pub struct On<D, N, I = usize>(!, PhantomData<(D, N, I)>);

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

    fn elements<E: Domain<I, N>>(&self, _: E) -> impl Iterator<Item = E::Point> {
        std::iter::empty()
    }

    fn block_elements<E: Domain<I, N>>(&self, _: E) -> impl Iterator<Item = E::Point> {
        std::iter::empty()
    }

    fn blocks(&self, _: I) -> impl Iterator<Item = I> {
        std::iter::empty()
    }

    fn chunks(&self, _: I) -> impl Iterator<Item = (I, I)> {
        std::iter::empty()
    }

    fn register_bytes(&self) -> I {
        match self.0 {}
    }

    fn shared<T: Element, const LEN: usize>(&self) -> [T; LEN] {
        match self.0 {}
    }
}
