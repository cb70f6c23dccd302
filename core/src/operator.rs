//! Names for what a type can overload. A plain operator goes by its row of the table of intrinsics.

use crate::intrinsic::Intrinsic;
use crate::{Dim, Index, Primitive, Value, Vector};
use num_complex::Complex;
use std::cmp::Ordering;
use std::marker::PhantomData;

/// The form of the operator `O` that assigns, as `+=` does. It gives the left side's new value.
pub struct Assigning<O: Intrinsic>(PhantomData<O>);

/// A call of a function that is held as a value. The right side is a tuple of the arguments.
pub enum Call {}

/// A type whose operators guanaco itself defines.
///
/// `Family` holds those that take two of it. They cannot be implemented on the types themselves, since outside this
/// crate rustc cannot know that a tuple or a `Complex` will never be a `Primitive`.
pub trait BuiltIn: Value {
    /// [`Primitives`] or [`Library`].
    type Family;
}

/// Holds the operators of the primitive `T`, which are intrinsics.
pub struct Primitives<T>(PhantomData<T>);

/// Holds the operators that are written in the kernel language.
pub enum Library {}

impl<T: Primitive> BuiltIn for T {
    type Family = Primitives<T>;
}

macro_rules! in_the_library {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> BuiltIn for $ty {
            type Family = Library;
        }
    )*};
}

in_the_library! {
    [] Ordering;
    [T: Value] Complex<T>;
    [T: Value] Option<T>;
    [T: Value, const N: usize] [T; N];
    [I: Index, D: Dim] Vector<I, D>;
    [A: Value, B: Value] (A, B);
    [A: Value, B: Value, C: Value] (A, B, C);
    [A: Value, B: Value, C: Value, D: Value] (A, B, C, D);
}

/// Makes a value of the empty struct that `#[device]` declares for a function.
#[doc(hidden)]
#[macro_export]
macro_rules! without_fields {
    ($name:ident) => {
        // SAFETY: it has no primitives, and so no lanes.
        unsafe impl $crate::Value for $name {
            type Lanes = $crate::lanes::Both<(), ()>;
            type Head = ();
            type Tail = ();

            fn into_parts(_: Self) -> ((), ()) {
                ((), ())
            }

            fn from_parts((): (), (): ()) -> Self {
                Self {}
            }
        }
    };
}
