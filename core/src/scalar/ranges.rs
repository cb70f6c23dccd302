//! Ranges of any integer type, for `for`.

use crate::Integer;
use std::ops::{Range, RangeInclusive};

/// Iterates over `start..end`.
#[inline(always)]
pub fn until<T: Integer>(range: Range<T>) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
    Counted(T::until(range.start, range.end))
}

/// Iterates over `start..=end`.
#[inline(always)]
pub fn through<T: Integer>(
    range: RangeInclusive<T>,
) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
    Counted(T::through(*range.start(), *range.end()))
}

/// Lets `step_by(..).rev()` work on ranges of every integer type.
struct Counted<R>(R);

impl<R: Iterator> Iterator for Counted<R> {
    type Item = R::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<R::Item> {
        self.0.next()
    }

    #[inline(always)]
    fn nth(&mut self, n: usize) -> Option<R::Item> {
        self.0.nth(n)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<R: DoubleEndedIterator> DoubleEndedIterator for Counted<R> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<R::Item> {
        self.0.next_back()
    }

    #[inline(always)]
    fn nth_back(&mut self, n: usize) -> Option<R::Item> {
        self.0.nth_back(n)
    }
}

impl<R: Iterator> ExactSizeIterator for Counted<R> {}
