//! Where the running thread is.

use super::View;
use super::launch::Settings;
use super::worker::{Meeting, Stop, Worker};
use guanaco_core::{Acc, Element, Extents, Index, Level, MAX_DIMS, Origin, UnitOf, Vector, dims};
use std::any::TypeId;
use std::marker::PhantomData;
use std::panic::Location;

type Axes = [usize; MAX_DIMS];

/// The next thread of a row needs only a new `thread`.
pub(super) struct Place {
    pub block: usize,
    pub thread: usize,
    /// The number of the row's first thread.
    pub row_start: usize,
    /// What `thread` lacks of the thread's number in the grid.
    before: usize,
    block_in_grid: Axes,
    row_in_block: Axes,
    row_in_grid: Axes,
    extents: Extents,
    grid_threads: Axes,
    pub block_count: usize,
    pub thread_count: usize,
    elem_count: usize,
    settings: Settings,
}

impl Place {
    pub fn new(extents: &Extents, settings: Settings) -> Self {
        Self {
            block: 0,
            thread: 0,
            row_start: 0,
            before: 0,
            block_in_grid: [0; MAX_DIMS],
            row_in_block: [0; MAX_DIMS],
            row_in_grid: [0; MAX_DIMS],
            extents: *extents,
            grid_threads: std::array::from_fn(|axis| extents.blocks[axis] * extents.threads[axis]),
            block_count: extents.count(Level::Blocks),
            thread_count: extents.count(Level::Threads),
            elem_count: extents.count(Level::Elems),
            settings,
        }
    }

    /// Gives the number of the thread after the row's last.
    pub fn move_to(&mut self, block: usize, thread: usize) -> usize {
        let (mut axis, row) = (self.extents.dims, self.extents.threads[self.extents.dims - 1]);
        (self.block, self.thread, self.row_start) = (block, thread, thread - thread % row);
        let (mut blocks, mut threads, mut first, mut stride) = (block, self.row_start, 0, 1);
        while axis > 0 {
            axis -= 1;
            let (grid, side) = (self.extents.blocks[axis], self.extents.threads[axis]);
            (self.block_in_grid[axis], blocks) = (blocks % grid, blocks / grid);
            (self.row_in_block[axis], threads) = (threads % side, threads / side);
            self.row_in_grid[axis] = self.block_in_grid[axis] * side + self.row_in_block[axis];
            (first, stride) = (first + self.row_in_grid[axis] * stride, stride * grid * side);
        }
        self.before = first - self.row_start;
        self.row_start + row
    }
}

/// Answers for an `A`, on behalf of the running thread.
#[repr(transparent)]
pub struct ScalarAcc<A, I>(Place, PhantomData<(A, I)>);

/// Whether the steps from an origin down to a unit match a pattern.
macro_rules! spans {
    ($unit:ty, $($level:tt)*) => {
        const { matches!(<$unit>::LEVELS, $($level)*) }
    };
}

impl<A: Acc<I>, I: Index> ScalarAcc<A, I> {
    #[inline(always)]
    pub fn is_watched(&self) -> bool {
        self.0.settings.reports_races
    }

    /// Stands for it in a call of a `describe` that is never made.
    pub fn symbol(&self) -> PhantomData<A> {
        PhantomData
    }

    /// The array that the function `Owner` declares in place `nth`.
    ///
    /// # Safety
    /// That declaration always has this `T` and `N`.
    pub unsafe fn shared<Owner: 'static, T: Element, const N: usize>(&self, nth: usize) -> View<T> {
        let (declaration, launch) = ((const { TypeId::of::<Owner>() }, nth), Worker::running().launch());
        let elements = match launch.scratch.shared(declaration, const { size_of::<[T; N]>() }, self.0.block) {
            Ok(start) => std::ptr::slice_from_raw_parts_mut(start as *mut T, N),
            Err(needed) => Worker::running().end(Stop::SharedBytes(needed)),
        };
        if self.is_watched() {
            launch.shadows.borrow_mut().watch(elements, true);
        }
        View { elements, len: N, is_watched: self.is_watched() }
    }

    #[track_caller]
    pub fn sync_block(&self) {
        Worker::running().wait(Meeting::Barrier(Location::caller()));
    }

    #[inline(always)]
    fn vector(axes: Axes) -> Vector<I, A::Dim> {
        let [a, b, c, d] = axes;
        Vector::leading([I::from_position(a), I::from_position(b), I::from_position(c), I::from_position(d)])
    }

    #[inline(always)]
    fn axes<O: Origin, U: UnitOf<O>>(
        &self,
        blocks: &Axes,
        threads: &Axes,
        both: &Axes,
        neither: usize,
    ) -> Axes {
        if spans!(U, [Level::Blocks]) {
            *blocks
        } else if spans!(U, [Level::Blocks, ..]) {
            *both
        } else if spans!(U, [Level::Threads, ..]) {
            *threads
        } else {
            [neither; MAX_DIMS]
        }
    }

    #[inline(always)]
    fn in_unit<O: Origin, U: UnitOf<O>>(&self, axes: Axes) -> Axes {
        let elems = &self.0.extents.elems;
        if spans!(U, [.., Level::Elems]) {
            [axes[0] * elems[0], axes[1] * elems[1], axes[2] * elems[2], axes[3] * elems[3]]
        } else {
            axes
        }
    }

    #[inline(always)]
    pub fn idx<O: Origin, U: UnitOf<O>>(&self) -> Vector<I, A::Dim> {
        let mut axes = self.axes::<O, U>(&self.0.block_in_grid, &self.0.row_in_block, &self.0.row_in_grid, 0);
        if spans!(U, [Level::Threads, ..] | [_, Level::Threads, ..]) {
            axes[const { dims::<A::Dim>() - 1 }] += self.0.thread - self.0.row_start;
        }
        Self::vector(self.in_unit::<O, U>(axes))
    }

    #[inline(always)]
    pub fn extent<O: Origin, U: UnitOf<O>>(&self) -> Vector<I, A::Dim> {
        let axes =
            self.axes::<O, U>(&self.0.extents.blocks, &self.0.extents.threads, &self.0.grid_threads, 1);
        Self::vector(self.in_unit::<O, U>(axes))
    }

    #[inline(always)]
    pub fn linear_idx<O: Origin, U: UnitOf<O>>(&self) -> I {
        if spans!(U, [Level::Blocks]) {
            I::from_position(self.0.block)
        } else if spans!(U, [Level::Threads]) {
            I::from_position(self.0.thread)
        } else if spans!(U, [Level::Blocks, Level::Threads]) {
            I::from_position(self.0.before + self.0.thread)
        } else {
            let (index, extent) = (self.idx::<O, U>(), self.extent::<O, U>());
            index.iter().zip(&*extent).fold(I::zero(), |linear, (&at, &len)| linear * len + at)
        }
    }

    #[inline(always)]
    pub fn linear_extent<O: Origin, U: UnitOf<O>>(&self) -> I {
        let blocks = if spans!(U, [Level::Blocks, ..]) { self.0.block_count } else { 1 };
        let threads =
            if spans!(U, [Level::Threads, ..] | [_, Level::Threads, ..]) { self.0.thread_count } else { 1 };
        I::from_position(blocks * threads * if spans!(U, [.., Level::Elems]) { self.0.elem_count } else { 1 })
    }

    pub fn warp_size(&self) -> I {
        I::from_position(self.0.settings.warp_size)
    }

    #[inline(always)]
    pub fn elements(&self, n: I) -> Elements<I> {
        let (run, end) = (self.0.elem_count, I::to_position(n));
        let end = if const { I::KIND.is_signed() } && (end as isize) < 0 { 0 } else { end };
        let skipped = (self.0.block_count * self.0.thread_count - 1) * run;
        Elements {
            next: (self.0.before + self.0.thread) * run,
            left: run,
            end,
            run,
            skipped,
            of: PhantomData,
        }
    }
}

/// Runs of indices, with the rest of the grid's between them.
pub struct Elements<I> {
    next: usize,
    /// What is left of the run in hand.
    left: usize,
    end: usize,
    run: usize,
    skipped: usize,
    of: PhantomData<I>,
}

impl<I: Index> Iterator for Elements<I> {
    type Item = I;

    #[inline(always)]
    fn next(&mut self) -> Option<I> {
        if self.next >= self.end {
            return None;
        }
        let index = self.next;
        self.left -= 1;
        self.next += 1;
        if self.left == 0 {
            self.left = self.run;
            self.next = if self.skipped < self.end - self.next { self.next + self.skipped } else { self.end };
        }
        Some(I::from_position(index))
    }
}
