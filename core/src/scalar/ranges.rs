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

/// Iterates over `(start..end).step_by(step)`.
#[inline(always)]
pub fn upwards<T: Integer>(range: Range<T>, step: usize) -> impl Iterator<Item = T> {
    T::upwards(range.start, range.end, step)
}

/// Unlike Rust's own ranges, it makes no call in a debug build.
pub struct Upwards<T> {
    pub(crate) next: T,
    pub(crate) end: T,
    pub(crate) step: usize,
}

macro_rules! upwards {
    ($($ty:ty),*) => {$(
        impl Iterator for Upwards<$ty> {
            type Item = $ty;

            #[inline(always)]
            fn next(&mut self) -> Option<$ty> {
                let now = self.next;
                if now >= self.end {
                    return None;
                }
                self.next = if self.step == 1 { now + 1 } else { self.leap() };
                Some(now)
            }
        }

        impl Upwards<$ty> {
            #[inline(always)]
            fn leap(&self) -> $ty {
                let next = self.next as i128 + self.step as i128;
                if next < self.end as i128 { next as $ty } else { self.end }
            }
        }
    )*};
}

upwards!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
