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

/// Steps through `start..end`. Unlike an iterator, it costs a debug build no call and no `Option`.
pub trait Steps: Sized {
    /// Whether the range holds any more.
    #[doc(hidden)]
    fn has_more(range: &Range<Self>) -> bool;

    /// Takes the first of a range that has more.
    #[doc(hidden)]
    fn take_first(range: &mut Range<Self>) -> Self;

    /// The same, and skips to `step` after it.
    #[doc(hidden)]
    fn take_every(range: &mut Range<Self>, step: usize) -> Self;
}

macro_rules! steps {
    ($($ty:ty: $wide:ty),*) => {$(
        impl Steps for $ty {
            #[inline(always)]
            fn has_more(range: &Range<$ty>) -> bool {
                range.start < range.end
            }

            #[inline(always)]
            fn take_first(range: &mut Range<$ty>) -> $ty {
                let first = range.start;
                range.start += 1;
                first
            }

            #[inline(always)]
            fn take_every(range: &mut Range<$ty>, step: usize) -> $ty {
                let first = range.start;
                if (step as $wide) < range.end as $wide - first as $wide {
                    range.start = (first as $wide + step as $wide) as $ty;
                } else {
                    range.start = range.end;
                }
                first
            }
        }
    )*};
}

steps!(i8: i128, i16: i128, i32: i128, i64: i128, isize: i128, u8: u64, u16: u64, u32: u64, u64: u64, usize: u64);
