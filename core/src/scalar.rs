//! What the scalar body of a kernel or helper calls, so that subscripts and ranges take any index type.

use crate::{Index, Integer, Number};
use std::ops::{Range, RangeInclusive};

/// A subscript. The inherent method is found first, so an integer whose type is still open becomes a
/// `usize`, as it does in plain Rust.
pub struct Subscript<I>(pub I);

impl<I> KeepSubscript for Subscript<I> {}

impl Subscript<usize> {
    /// Settles the type, and nothing more.
    #[inline]
    pub fn subscript(self) -> Self {
        self
    }

    /// The subscript itself.
    #[inline]
    pub fn position(self) -> usize {
        self.0
    }
}

/// Subscripts of the other index types.
pub trait AnySubscript<I> {
    /// The subscript as a `usize`. A negative one is out of range of everything.
    fn position(self) -> usize
    where
        I: Index;
}

impl<I> AnySubscript<I> for Subscript<I> {
    #[inline]
    fn position(self) -> usize
    where
        I: Index,
    {
        usize::of(self.0)
    }
}

/// Iterates over `start..end`.
#[inline]
pub fn until<T: Integer>(range: Range<T>) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
    Counted(T::until(range.start, range.end))
}

/// Iterates over `start..=end`.
#[inline]
pub fn through<T: Integer>(
    range: RangeInclusive<T>,
) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
    Counted(T::through(*range.start(), *range.end()))
}

/// Lets `step_by(..).rev()` work on ranges of every integer type.
struct Counted<R>(R);

impl<R: Iterator> Iterator for Counted<R> {
    type Item = R::Item;

    #[inline]
    fn next(&mut self) -> Option<R::Item> {
        self.0.next()
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<R::Item> {
        self.0.nth(n)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<R: DoubleEndedIterator> DoubleEndedIterator for Counted<R> {
    #[inline]
    fn next_back(&mut self) -> Option<R::Item> {
        self.0.next_back()
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<R::Item> {
        self.0.nth_back(n)
    }
}

impl<R: Iterator> ExactSizeIterator for Counted<R> {}

/// What [`AnySubscript`] is to the scalar body, this is to the handles of the other products.
pub trait KeepSubscript: Sized {
    /// The subscript, in its own type.
    #[inline]
    fn subscript(self) -> Self {
        self
    }
}

/// Says that a method's receiver is in a mutable local variable, which a `&mut self` method needs it to be.
pub struct InLocalVariable;
