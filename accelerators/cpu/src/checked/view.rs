//! Subscripts, and the slices whose accesses are watched.

use super::races::Access;
use super::thread::{Stop, Thread, fail};
use guanaco_core::{Cause, Index, Number, Site};
use std::ops;

/// A subscript, and its line.
#[derive(Clone, Copy)]
pub struct Position(i128, &'static Site);

pub fn position<I: Index>(index: I, site: &'static Site) -> Position {
    Position(I::KIND.integer(I::raw_bits(index)), site)
}

impl Position {
    fn within(self, len: usize) -> usize {
        usize::try_from(self.0)
            .ok()
            .filter(|&at| at < len)
            .unwrap_or_else(|| fail(Cause::OutOfRange { index: self.0, len }, self.1))
    }
}

impl<T> ops::Index<Position> for [T] {
    type Output = T;

    fn index(&self, position: Position) -> &T {
        &self[position.within(self.len())]
    }
}

impl<T> ops::IndexMut<Position> for [T] {
    fn index_mut(&mut self, position: Position) -> &mut T {
        &mut self[position.within(self.len())]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    ReadOnly,
    Buffer,
    Shared,
}

/// Stands for a slice, which every thread could not hold by `&mut` at once. The macro uses each element that it
/// borrows at once, so no two borrows overlap.
#[derive(Clone, Copy)]
pub struct View<T> {
    pub(super) elements: *mut [T],
    pub(super) space: Space,
}

impl<T: Number> View<T> {
    pub fn len(self) -> usize {
        self.elements.len()
    }

    pub fn is_empty(self) -> bool {
        self.elements.is_empty()
    }

    pub fn get(&self, position: Position) -> Option<&T> {
        (position.0 < self.len() as i128).then(|| &self[position])
    }

    fn element(self, position: Position, writes: bool) -> *mut T {
        let (index, thread) = (position.within(self.len()), Thread::running());
        if self.space != Space::ReadOnly {
            let (launch, site, is_shared) = (thread.launch(), position.1, self.space == Space::Shared);
            let access = Access {
                site,
                block: launch.block.get(),
                thread: thread.number,
                epoch: launch.epoch.get(),
                writes,
            };
            let race = launch.shadows.borrow_mut().access(self.elements.addr(), is_shared, index, access);
            if let Some(other) = race {
                let cause = Cause::Race { index, is_shared, writes, other_writes: other.writes };
                thread.end(Stop::Fault { site: *site, cause, other: Some(other) });
            }
        }
        self.elements.cast::<T>().wrapping_add(index)
    }
}

impl<T: Number> ops::Index<Position> for View<T> {
    type Output = T;

    fn index(&self, position: Position) -> &T {
        // SAFETY: it is in range of memory that outlives the thread, and one thread runs at a time.
        unsafe { &*self.element(position, false) }
    }
}

impl<T: Number> ops::IndexMut<Position> for View<T> {
    fn index_mut(&mut self, position: Position) -> &mut T {
        assert!(self.space != Space::ReadOnly, "rustc has checked that nothing is stored through a `&[T]`");
        // SAFETY: as for `index`.
        unsafe { &mut *self.element(position, true) }
    }
}
