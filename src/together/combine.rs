//! What the sums, minima and maxima combine with.

#![allow(clippy::eq_op, reason = "only a NaN differs from itself")]

use crate::{Number, device};

#[device]
pub fn plus<T: Number>(a: T, b: T) -> T {
    a + b
}

#[device]
pub fn lesser<T: Number>(a: T, b: T) -> T {
    if b < a || a != a { b } else { a }
}

#[device]
pub fn greater<T: Number>(a: T, b: T) -> T {
    if b > a || a != a { b } else { a }
}

/// Defines the reductions that need no function.
macro_rules! reductions {
    ($reduce:ident of $($name:ident $combine:ident),*) => {$(
        #[device]
        pub fn $name<A: Acc<I>, I: Index, T: Number>(acc: &A, value: T) -> T {
            $reduce(acc, value, super::combine::$combine)
        }
    )*};
}
pub(super) use reductions;
