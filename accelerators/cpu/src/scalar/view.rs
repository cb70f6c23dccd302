//! Subscripts, slices, and the accesses to them.

use super::races::{Access, Kind};
use super::worker::{Stop, Worker, fail};
use guanaco_core::ir::{Slice, Sym};
use guanaco_core::waits::never;
use guanaco_core::{Cause, Index, Site};
use std::ops;

/// A subscript, and its line.
#[derive(Clone, Copy)]
pub struct At<I>(pub I, pub &'static Site);

/// A subscript that is the last step to its place, so that the view itself can note the access.
pub struct Whole<I>(pub At<I>);

/// Implements indexing of an array, and of a view, by `$subscript`, which `$at` opens.
macro_rules! indexing {
    ($($subscript:ident $is_noted:literal |$given:ident| $at:expr;)*) => {$(
        indexing!(@one Index index [type Output = T;] [] const, false, $subscript $is_noted $given $at);
        indexing!(@one IndexMut index_mut [] [mut] mut, true, $subscript $is_noted $given $at);
    )*};
    (@one $trait:ident $method:ident [$($output:item)?] [$($mut:tt)?] $raw:tt, $writes:literal, $subscript:ident $is_noted:literal $given:ident $at:expr) => {
        impl<T, I: Index> ops::$trait<$subscript<I>> for [T] {
            $($output)?

            #[inline(always)]
            fn $method(&$($mut)? self, $given: $subscript<I>) -> &$($mut)? T {
                let position = I::to_position($at.0);
                if position < self.len() { &$($mut)? self[position] } else { out_of_range($at, self.len()) }
            }
        }

        impl<T, I: Index> ops::$trait<$subscript<I>> for View<T> {
            $($output)?

            #[inline(always)]
            #[allow(clippy::transmute_ptr_to_ref, reason = "a debug build checks the alignment of each `&*`")]
            fn $method(&$($mut)? self, $given: $subscript<I>) -> &$($mut)? T {
                let position = I::to_position($at.0);
                if position >= self.len {
                    out_of_range($at, self.len);
                }
                // SAFETY: the memory outlives the thread, and one thread runs at a time. rustc checks on the written
                // body that only a `&mut [T]` is written.
                unsafe {
                    if $is_noted && self.is_watched {
                        touch(&(*self.elements)[position], $writes, $at.1);
                    }
                    std::mem::transmute(&raw $raw (*self.elements)[position])
                }
            }
        }
    };
}

indexing! {
    At false |at| at;
    Whole true |whole| whole.0;
}

fn out_of_range<I: Index>(At(index, site): At<I>, len: usize) -> ! {
    fail(Cause::out_of_range(index, len), site)
}

/// How many elements an index on one axis of a view of several skips.
#[inline(always)]
pub fn along<I: Index>(at: At<I>, len: usize, stride: usize) -> usize {
    if I::to_position(at.0) >= len {
        out_of_range(at, len);
    }
    I::to_position(at.0) * stride
}

/// Stands for a slice, which every thread could not hold by `&mut` at once. The macro uses each element that it
/// borrows at once, so no two borrows overlap.
#[repr(C)]
pub struct View<T> {
    pub(super) elements: *mut [T],
    pub(super) len: usize,
    pub(super) is_watched: bool,
}

impl<T: Copy> View<T> {
    #[inline(always)]
    pub fn is_watched(&self) -> bool {
        self.is_watched
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn get(&self, at: At<usize>) -> Option<&T> {
        if at.0 < self.len { Some(&self[Whole(at)]) } else { None }
    }

    /// Stands for it in a call of a `describe` that is never made.
    pub fn symbol(&self) -> (Slice<T>, Sym<()>, Sym<usize>) {
        never()
    }

    /// The sub-slice from `start` up to `end`, or to its own end.
    #[inline(always)]
    pub fn part(&self, start: usize, end: Option<usize>, site: &Site) -> Self {
        let end = if let Some(end) = end { end } else { self.len };
        if start > end || end > self.len {
            fail(Cause::BadRange { start, end, len: self.len }, site);
        }
        let (first, len) = ((self.elements as *mut T).wrapping_add(start), end - start);
        Self { elements: std::ptr::slice_from_raw_parts_mut(first, len), len, is_watched: self.is_watched }
    }
}

/// Gives a table the sub-slices of a view.
pub trait Table<T> {
    fn part(&self, start: usize, end: Option<usize>, site: &Site) -> View<T>;
}

impl<T: Copy> Table<T> for [T] {
    fn part(&self, start: usize, end: Option<usize>, site: &Site) -> View<T> {
        View { elements: std::ptr::from_ref(self).cast_mut(), len: self.len(), is_watched: false }
            .part(start, end, site)
    }
}

/// Whether the running launch looks for races.
pub fn is_watching() -> bool {
    Worker::running().launch().settings.reports_races
}

/// Notes a read of a place, which may be a local's.
#[inline(always)]
pub fn read<'a, T: Copy>(is_watched: bool, place: &'a T, site: &'static Site) -> &'a T {
    if is_watched {
        touch(place, false, site);
    }
    place
}

/// Notes a write to a place, which may be a local's.
#[inline(always)]
pub fn write<'a, T: Copy>(is_watched: bool, place: &'a mut T, site: &'static Site) -> &'a mut T {
    if is_watched {
        touch(place, true, site);
    }
    place
}

pub fn touch<T>(place: &T, writes: bool, site: &'static Site) {
    note(place, Kind { writes, atomic: None }, site);
}

pub(super) fn note<T>(place: *const T, kind: Kind, site: &'static Site) {
    let worker = Worker::running();
    let (launch, (block, thread)) = (worker.launch(), worker.thread());
    let access = Access { site, block, thread: thread as u16, kind, time: 0 };
    let race = launch.shadows.borrow_mut().access(place.addr(), size_of::<T>(), access);
    if let Some((cause, other)) = race {
        worker.end(Stop::Fault { site: *site, cause, other: Some(other) });
    }
}
