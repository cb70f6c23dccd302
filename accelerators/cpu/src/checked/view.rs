//! Subscripts, slices, and the accesses to them.

use super::races::Access;
use super::thread::{Stop, Thread, fail};
use guanaco_core::{Cause, Element, Index, Site};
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

/// Stands for a slice, which every thread could not hold by `&mut` at once. The macro uses each element that it
/// borrows at once, so no two borrows overlap.
pub struct View<T> {
    pub(super) elements: *mut [T],
}

impl<T: Element> View<T> {
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    pub fn get(&self, position: Position) -> Option<&T> {
        (position.0 < self.len() as i128).then(|| read(&self[position], position.1))
    }

    fn element(&self, position: Position) -> *mut T {
        self.elements.cast::<T>().wrapping_add(position.within(self.len()))
    }
}

impl<T: Element> ops::Index<Position> for View<T> {
    type Output = T;

    fn index(&self, position: Position) -> &T {
        // SAFETY: it is in range of memory that outlives the thread, and one thread runs at a time.
        unsafe { &*self.element(position) }
    }
}

impl<T: Element> ops::IndexMut<Position> for View<T> {
    fn index_mut(&mut self, position: Position) -> &mut T {
        // SAFETY: as for `index`, and only a writable slice is lent as a `&mut View`.
        unsafe { &mut *self.element(position) }
    }
}

/// Notes a read of a place, which may be a local's.
pub fn read<'a, T: Copy>(place: &'a T, site: &'static Site) -> &'a T {
    touch(std::ptr::from_ref(place).addr(), size_of::<T>(), false, site);
    place
}

/// Notes a write to a place, which may be a local's.
pub fn write<'a, T: Copy>(place: &'a mut T, site: &'static Site) -> &'a mut T {
    touch(std::ptr::from_ref(place).addr(), size_of::<T>(), true, site);
    place
}

fn touch(address: usize, bytes: usize, writes: bool, site: &'static Site) {
    let thread = Thread::running();
    let launch = thread.launch();
    let access =
        Access { site, block: launch.block.get(), thread: thread.number, epoch: launch.epoch.get(), writes };
    let race = launch.shadows.borrow_mut().access(address, bytes, access);
    if let Some((cause, other)) = race {
        thread.end(Stop::Fault { site: *site, cause, other: Some(other) });
    }
}
