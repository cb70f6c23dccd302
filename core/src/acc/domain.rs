use crate::{Dim, Index, U1, U2, U3, U4, Vector};
use std::ops::Range;

/// What a loop over elements covers: a count, a range, or one of those for each axis of a grid of `D` dimensions.
#[diagnostic::on_unimplemented(
    message = "a loop over elements cannot cover a `{Self}` here",
    note = "it takes `n`, `start..end`, or an array of either, of the kernel's index type",
    note = "an array has one entry for each axis of the grid, so say how many there are: `A: Acc<Dim = U2>`"
)]
pub trait Domain<I: Index, D: Dim> {
    /// What each iteration gets: an index, or an array of them.
    type Point;
}

impl<I: Index, D: Dim> Domain<I, D> for I {
    type Point = I;
}

impl<I: Index, D: Dim> Domain<I, D> for Range<I> {
    type Point = I;
}

macro_rules! boxes {
    ($($len:literal $dim:ty),*) => {$(
        impl<I: Index> Domain<I, $dim> for [I; $len] {
            type Point = [I; $len];
        }

        impl<I: Index> Domain<I, $dim> for [Range<I>; $len] {
            type Point = [I; $len];
        }

        impl<I: Index> Domain<I, $dim> for Vector<I, $dim> {
            type Point = [I; $len];
        }
    )*};
}

boxes!(1 U1, 2 U2, 3 U3, 4 U4);

/// The message of a fault in a loop over elements.
pub const BAD_DOMAIN: &str = "this range holds more indices than their type can count";
