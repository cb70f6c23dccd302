//! Loops over elements.

use super::{ScalarAcc, fail};
use guanaco_core::{Acc, BAD_DOMAIN, Block, Cause, Grid, Index, Origin, Site, Threads, UnitOf, Vector};
use std::marker::PhantomData;
use std::ops::Range;
use std::panic::Location;

/// A thread's place among those that share an axis.
#[derive(Clone, Copy)]
pub struct Share {
    thread: usize,
    threads: usize,
    run: usize,
}

/// A count or a range.
pub trait Axis<I> {
    #[track_caller]
    fn shared(self, share: Share) -> Elements<I>;
}

impl<I: Index> Axis<I> for I {
    #[inline(always)]
    fn shared(self, Share { thread, threads, run }: Share) -> Elements<I> {
        let end = I::to_position(self);
        let end = if const { I::KIND.is_signed() } && (end as isize) < 0 { 0 } else { end };
        Elements {
            start: 0,
            next: thread * run,
            left: run,
            end,
            run,
            skipped: (threads - 1) * run,
            of: PhantomData,
        }
    }
}

impl<I: Index> Axis<I> for Range<I> {
    fn shared(self, share: Share) -> Elements<I> {
        let Some(count) = self.end.max(self.start).checked_sub(&self.start) else {
            let at = Location::caller();
            fail(Cause::Panic(BAD_DOMAIN.into()), &Site::of(at))
        };
        Elements { start: I::to_position(self.start), ..count.shared(share) }
    }
}

/// What a loop covers, with one share for the whole of `O` or one for each axis.
pub trait Covered<I: Index> {
    type Loop;

    #[track_caller]
    fn by<A: Acc<I>, O: Origin>(self, acc: &ScalarAcc<A, I>) -> Self::Loop
    where
        Threads: UnitOf<O>;
}

macro_rules! covered {
    ($([$($generics:tt)*] $domain:ty => $loop:ty, |$given:ident, $acc:ident| $made:expr;)*) => {$(
        impl<I: Index, $($generics)*> Covered<I> for $domain {
            type Loop = $loop;

            #[inline(always)]
            fn by<A: Acc<I>, O: Origin>(self, $acc: &ScalarAcc<A, I>) -> $loop
            where
                Threads: UnitOf<O>,
            {
                let $given = self;
                $made
            }
        }
    )*};
}

covered! {
    [] I => Elements<I>, |count, acc| count.shared(acc.linear_share::<O>());
    [] Range<I> => Elements<I>, |range, acc| range.shared(acc.linear_share::<O>());
    [const N: usize] [I; N] => Points<I, N>, |counts, acc| acc.points::<O, I, N>(counts);
    [const N: usize] [Range<I>; N] => Points<I, N>, |ranges, acc| acc.points::<O, Range<I>, N>(ranges);
}

macro_rules! vectors {
    ($($len:literal $dim:ident),*) => {
        covered! { $([] Vector<I, guanaco_core::$dim> => Points<I, $len>, |extent, acc| acc.points::<O, I, $len>(extent.into());)* }
    };
}

vectors!(1 U1, 2 U2, 3 U3, 4 U4);

impl<A: Acc<I>, I: Index> ScalarAcc<A, I> {
    #[inline(always)]
    #[track_caller]
    pub fn elements<E: Covered<I>>(&self, domain: E) -> E::Loop {
        domain.by::<A, Grid>(self)
    }

    #[inline(always)]
    #[track_caller]
    pub fn block_elements<E: Covered<I>>(&self, domain: E) -> E::Loop {
        domain.by::<A, Block>(self)
    }

    #[inline(always)]
    fn linear_share<O: Origin>(&self) -> Share
    where
        Threads: UnitOf<O>,
    {
        let (thread, threads) = (self.linear_idx::<O, Threads>(), self.linear_extent::<O, Threads>());
        Share { thread: I::to_position(thread), threads: I::to_position(threads), run: self.0.elem_count }
    }

    #[track_caller]
    fn points<O: Origin, E: Axis<I>, const N: usize>(&self, axes: [E; N]) -> Points<I, N>
    where
        Threads: UnitOf<O>,
    {
        let (thread, threads) = (self.idx::<O, Threads>(), self.extent::<O, Threads>());
        let mut fresh = [I::zero().shared(Share { thread: 0, threads: 1, run: 1 }); N];
        for (at, axis) in axes.into_iter().enumerate() {
            let (thread, threads) = (I::to_position(thread[at]), I::to_position(threads[at]));
            fresh[at] = axis.shared(Share { thread, threads, run: self.0.extents.elems[at] });
        }
        Points { fresh, axes: fresh, point: None, taken: [0; N] }
    }
}

/// Runs of indices, with the other threads' between them.
#[derive(Clone, Copy)]
pub struct Elements<I> {
    start: usize,
    next: usize,
    /// What is left of the run in hand.
    left: usize,
    end: usize,
    run: usize,
    skipped: usize,
    of: PhantomData<I>,
}

impl<I: Index> Elements<I> {
    /// With a number for each iteration, which threads that are together agree on.
    pub fn ranked(self) -> impl Iterator<Item = (usize, I)> {
        self.enumerate()
    }
}

impl<I: Index> Iterator for Elements<I> {
    type Item = I;

    #[inline(always)]
    fn next(&mut self) -> Option<I> {
        if self.next >= self.end {
            return None;
        }
        let index = self.start.wrapping_add(self.next);
        self.left -= 1;
        self.next += 1;
        if self.left == 0 {
            self.left = self.run;
            self.next = if self.skipped < self.end - self.next { self.next + self.skipped } else { self.end };
        }
        Some(I::from_position(index))
    }
}

/// A nest of those, with the last axis innermost.
pub struct Points<I, const N: usize> {
    fresh: [Elements<I>; N],
    axes: [Elements<I>; N],
    point: Option<[I; N]>,
    /// The iteration that each axis is at.
    taken: [usize; N],
}

impl<I: Index, const N: usize> Points<I, N> {
    /// As [`Elements::ranked`]. A thread with fewer iterations on one axis waits for the rest at its end.
    pub fn ranked(mut self) -> impl Iterator<Item = (usize, [I; N])> {
        std::iter::from_fn(move || {
            let point = self.next()?;
            let rank = |rank: usize, axis: usize| {
                rank.wrapping_mul(self.fresh[axis].end).wrapping_add(self.taken[axis])
            };
            Some(((0..N).fold(0, rank), point))
        })
    }
}

impl<I: Index, const N: usize> Iterator for Points<I, N> {
    type Item = [I; N];

    fn next(&mut self) -> Option<[I; N]> {
        let (mut point, mut restarted) = ([I::zero(); N], 0);
        if let Some(last) = self.point {
            let (axis, index) = (0..N).rev().find_map(|axis| Some((axis, self.axes[axis].next()?)))?;
            (point, restarted) = (last, axis + 1);
            point[axis] = index;
            self.taken[axis] += 1;
        }
        for (axis, index) in point.iter_mut().enumerate().skip(restarted) {
            (self.axes[axis], self.taken[axis]) = (self.fresh[axis], 0);
            *index = self.axes[axis].next()?;
        }
        self.point = Some(point);
        self.point
    }
}
