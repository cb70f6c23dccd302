//! Comparing Rust's own compound types.

use crate::{Dim, Index, Primitive, Vector};
use guanaco_macros::library;
use std::cmp::Ordering;

#[library(Ordered)]
impl<T: Primitive> T {
    fn cmp(&self, other: &Self) -> Ordering {
        if self < other {
            Ordering::Less
        } else if self > other {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    }

    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        ((self <= other) | (self > other)).then_some(self.cmp(other))
    }
}

#[library]
impl PartialEq for Ordering {
    fn eq(&self, other: &Ordering) -> bool {
        *self as i8 == *other as i8
    }
}

#[library]
impl<T: PartialEq> PartialEq for Option<T> {
    fn eq(&self, other: &Option<T>) -> bool {
        match (*self, *other) {
            (Some(a), Some(b)) => a == b,
            (a, b) => a.is_none() & b.is_none(),
        }
    }
}

macro_rules! by_element {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        #[library]
        impl<$($generics)*> PartialEq for $ty {
            fn eq(&self, other: &$ty) -> bool {
                for at in 0..self.len() {
                    if !(self[at] == other[at]) {
                        return false;
                    }
                }
                true
            }
        }
    )*};
}

by_element! {
    [T: PartialEq, const N: usize] [T; N];
    [I: Index, D: Dim] Vector<I, D>;
}

macro_rules! by_field {
    ($(($($name:ident $field:tt),*))*) => {$(
        #[library]
        impl<$($name: PartialEq),*> PartialEq for ($($name),*) {
            fn eq(&self, other: &($($name),*)) -> bool {
                $(self.$field == other.$field)&&*
            }
        }
    )*};
}

by_field!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
