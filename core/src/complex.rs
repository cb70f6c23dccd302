//! `num-complex`'s numbers, as the struct that they are.

use crate::field::{After, Field, Here, key};
use crate::lanes::{Leaves, Offsets};
use crate::{Element, Readable, Value};
use num_complex::Complex;

// SAFETY: it is `repr(C)`, and so laid out as an array of its two parts. Its lanes are those of a pair.
unsafe impl<T: Value> Value for Complex<T> {
    type Lanes = <(T, T) as Value>::Lanes;
    type Head = T;
    type Tail = (T,);

    #[inline]
    fn into_parts(Complex { re, im }: Self) -> (T, (T,)) {
        (re, (im,))
    }

    #[inline]
    fn from_parts(re: T, (im,): (T,)) -> Self {
        Self { re, im }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leaves(at: Offsets, visitor: &mut impl Leaves) {
        <[T; 2]>::leaves(at, visitor);
    }
}

// SAFETY: it is the head, and comes first.
unsafe impl<T: Value> Field<{ key("re") }> for Complex<T> {
    type Type = T;
    type Place = Here;
    const OFFSET: usize = 0;
}

// SAFETY: it is the head of the tail, and comes second.
unsafe impl<T: Value> Field<{ key("im") }> for Complex<T> {
    type Type = T;
    type Place = After<Here>;
    const OFFSET: usize = size_of::<T>();
}

// SAFETY: `leaves` gives the offsets of its two parts.
unsafe impl<T: Readable> Readable for Complex<T> {
    type AsNumber = u8;
}

// SAFETY: any bits are each part.
unsafe impl<T: Element> Element for Complex<T> {}
