//! What the scalar body of a kernel or helper calls. Inlining is forced even in a debug build, which runs it.

mod native;
mod operator;
mod ranges;

pub use native::{Native, Trap};
pub use operator::ScalarOperator;
pub use ranges::{Steps, through, until};

use crate::{Index, Value};

/// A subscript. The inherent method is found first, so an integer whose type is still open becomes a
/// `usize`, as it does in plain Rust.
pub struct Subscript<I>(pub I);

impl<I> KeepSubscript for Subscript<I> {}

impl Subscript<usize> {
    /// Settles the type, and nothing more.
    #[inline(always)]
    pub fn subscript(self) -> Self {
        self
    }

    /// The subscript itself.
    #[inline(always)]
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
    #[inline(always)]
    fn position(self) -> usize
    where
        I: Index,
    {
        I::to_position(self.0)
    }
}

/// What [`AnySubscript`] is to the scalar body, this is to the handles of the other products.
pub trait KeepSubscript: Sized {
    /// The subscript, in its own type.
    #[inline(always)]
    fn subscript(self) -> Self {
        self
    }
}

/// Says that the caller will write a method's receiver back, which a `&mut self` method needs it to.
pub struct Assignable;

/// Turns an operand that may be a reference into a value, since a method call looks through references.
pub trait ByValue: Value {
    /// The value.
    #[inline(always)]
    fn __by_value(self) -> Self {
        self
    }
}

impl<T: Value> ByValue for T {}
