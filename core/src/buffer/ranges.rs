use crate::{Dim, U1, U2, U3, U4};
use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

/// A range for each of `N` axes: `2..5`, `[1..3, 0..8]`, or with ranges of different kinds, `(1..3, ..)`.
pub trait Ranges<N: Dim> {
    /// The range on an axis of this length.
    fn along(&self, axis: usize, len: usize) -> Range<usize>;
}

fn resolved(range: &impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(start) => *start,
        Bound::Excluded(before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(last) => last.saturating_add(1),
        Bound::Excluded(end) => *end,
        Bound::Unbounded => len,
    };
    start..end
}

macro_rules! single {
    ($($range:ty),*) => {$(
        impl Ranges<U1> for $range {
            fn along(&self, _: usize, len: usize) -> Range<usize> {
                resolved(self, len)
            }
        }
    )*};
}

single!(
    Range<usize>,
    RangeFrom<usize>,
    RangeFull,
    RangeInclusive<usize>,
    RangeTo<usize>,
    RangeToInclusive<usize>
);

macro_rules! several {
    ($($len:literal $dim:ty: $($range:ident $axis:tt)*;)*) => {$(
        impl<R: RangeBounds<usize>> Ranges<$dim> for [R; $len] {
            fn along(&self, axis: usize, len: usize) -> Range<usize> {
                resolved(&self[axis], len)
            }
        }

        impl<$($range: RangeBounds<usize>),*> Ranges<$dim> for ($($range,)*) {
            fn along(&self, axis: usize, len: usize) -> Range<usize> {
                [$(resolved(&self.$axis, len)),*][axis].clone()
            }
        }
    )*};
}

several! {
    1 U1: A 0;
    2 U2: A 0 B 1;
    3 U3: A 0 B 1 C 2;
    4 U4: A 0 B 1 C 2 D 3;
}
