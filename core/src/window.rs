//! Sub-slices. A slice in a kernel is a memory, a start and a length.

use crate::lanes::Shape;
use crate::{Index, Value};

/// Where a slice starts in its memory: a `usize`, or `()` for the whole. A helper is generic over the two, so that a
/// whole slice costs it nothing.
pub trait Start: Value {
    /// Whether the slice may be less than its memory.
    const IS_PART: bool;
    /// Where an index of type `I` is in the memory.
    type Position<I: Index>: Index;
    /// The shape of that, for a start of shape `S` and an index of shape `P`.
    type Shape<S: Shape, I: Index, P: Shape>: Shape;
}

impl Start for () {
    const IS_PART: bool = false;
    type Position<I: Index> = I;
    type Shape<S: Shape, I: Index, P: Shape> = P;
}

impl Start for usize {
    const IS_PART: bool = true;
    type Position<I: Index> = usize;
    type Shape<S: Shape, I: Index, P: Shape> = S::Plus<I::AsUsize<P>>;
}
