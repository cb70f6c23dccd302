use super::View;
use super::thread::{Meeting, Stop, Thread};
use guanaco_core::{
    Acc, Element, Elems, Grid, Index, Level, Number, Origin, Site, Threads, UnitOf, Value, Vector,
};
use std::any::TypeId;
use std::marker::PhantomData;
use std::panic::Location;

/// Answers for an `A`, on behalf of the running thread.
pub struct CheckedAcc<A, I>(PhantomData<(A, I)>);

impl<A, I> Clone for CheckedAcc<A, I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, I> Copy for CheckedAcc<A, I> {}

/// The index and the extent on one axis, through these levels.
fn geometry(levels: &[Level], axis: usize) -> (usize, usize) {
    let thread = Thread::running();
    let launch = thread.launch();
    levels.iter().fold((0, 1), |(index, extent), &level| {
        let number = match level {
            Level::Blocks => launch.block.get(),
            Level::Threads => thread.number,
            Level::Elems => 0,
        };
        let len = launch.extents.of(level)[axis];
        (index * len + launch.extents.position(level, number)[axis], extent * len)
    })
}

fn linear_geometry(levels: &[Level]) -> (usize, usize) {
    let axes = (0..Thread::running().launch().extents.dims).map(|axis| geometry(levels, axis));
    axes.fold((0, 1), |(index, extent), (at, len)| (index * len + at, extent * len))
}

impl<A: Acc<I>, I: Index> CheckedAcc<A, I> {
    pub const NEW: Self = Self(PhantomData);

    /// # Safety
    /// Parameter `at` is a `T`.
    pub unsafe fn parameter<T: Value>(self, at: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { Thread::running().launch().arguments[at].cast::<T>().read() }
    }

    /// # Safety
    /// Parameter `at` is a slice of `T`s, and is `writable` only if it is a `&mut`.
    pub unsafe fn slice<T: Element>(self, at: usize, writable: bool) -> View<T> {
        let thread = Thread::running();
        let elements = thread.launch().arguments[at] as *mut [T];
        if writable {
            thread.launch().shadows.borrow_mut().watch_buffer(elements);
        }
        View { elements }
    }

    /// The array that the function `Owner` declares in place `nth`.
    ///
    /// # Safety
    /// That declaration always has this `T` and `N`.
    pub unsafe fn shared<Owner: 'static, T: Element, const N: usize>(self, nth: usize) -> View<T> {
        let thread = Thread::running();
        let array = thread.launch().shadows.borrow_mut().shared_array((TypeId::of::<Owner>(), nth), N);
        View { elements: array.unwrap_or_else(|needed| thread.end(Stop::SharedBytes(needed))) }
    }

    #[track_caller]
    pub fn sync_block(self) {
        let at = Location::caller();
        let site = Site { file: at.file(), line: at.line() };
        Thread::running().stop(Stop::Waits(Meeting { site, which: at.column(), is_barrier: true }));
    }

    pub fn idx<O: Origin, U: UnitOf<O>>(self) -> Vector<I, A::Dim> {
        Vector::from_fn(|axis| I::of(geometry(U::LEVELS, axis).0))
    }

    pub fn extent<O: Origin, U: UnitOf<O>>(self) -> Vector<I, A::Dim> {
        Vector::from_fn(|axis| I::of(geometry(U::LEVELS, axis).1))
    }

    pub fn linear_idx<O: Origin, U: UnitOf<O>>(self) -> I {
        I::of(linear_geometry(U::LEVELS).0)
    }

    pub fn linear_extent<O: Origin, U: UnitOf<O>>(self) -> I {
        I::of(linear_geometry(U::LEVELS).1)
    }

    pub fn elements(self, n: I) -> impl Iterator<Item = I> {
        let (thread, threads) = linear_geometry(<Threads as UnitOf<Grid>>::LEVELS);
        let (_, run) = linear_geometry(<Elems as UnitOf<guanaco_core::Thread>>::LEVELS);
        let n = usize::of(n.max(I::zero()));
        (thread * run..n)
            .step_by(threads * run)
            .flat_map(move |first| first..n.min(first.saturating_add(run)))
            .map(I::of)
    }
}
