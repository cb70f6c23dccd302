//! Field-less enums and `Option`. Lanes that are off may hold any bits, so no such value is ever made by a transmute.

use crate::field::{After, Field, Here, blank};
use crate::lanes::Both;
use crate::{Integer, Primitive, Value};
use std::cmp::Ordering;
use std::marker::PhantomData;

/// What `as` takes.
///
/// # Safety
/// Its lanes are those of its `Source`.
#[diagnostic::on_unimplemented(message = "a kernel cannot cast a `{Self}`")]
pub unsafe trait Cast: Value {
    /// A primitive itself, or an enum's discriminant.
    type Source: Primitive;

    /// That primitive.
    fn source(value: Self) -> Self::Source;
}

// SAFETY: it is its own source.
unsafe impl<T: Primitive> Cast for T {
    type Source = T;

    #[inline(always)]
    fn source(value: T) -> T {
        value
    }
}

/// Names the integer that holds the discriminants of an enum of this size.
pub struct Tag<const BYTES: usize, const IS_SIGNED: bool>;

/// Implemented by each [`Tag`] that an enum in a kernel can have.
#[diagnostic::on_unimplemented(message = "an enum in a kernel has at most 64 bits")]
pub trait Discriminant {
    /// That integer.
    type Integer: Integer;
}

macro_rules! tags {
    ($($bytes:literal $unsigned:ty, $signed:ty;)*) => {$(
        impl Discriminant for Tag<$bytes, false> {
            type Integer = $unsigned;
        }

        impl Discriminant for Tag<$bytes, true> {
            type Integer = $signed;
        }
    )*};
}

// An enum of one variant has no bytes, and any discriminant.
tags!(0 u64, i64; 1 u8, i8; 2 u16, i16; 4 u32, i32; 8 u64, i64;);

/// Lets a derive ask whether an enum can be compared: an inherent constant is found before a trait's.
pub struct Comparable<E>(PhantomData<E>);

impl<E: PartialEq + Variants> Comparable<E> {
    /// As a pattern, this compiles only if `PartialEq` is derived, which is how kernels compare enums.
    pub const SAMPLE: E = E::FIRST;
}

/// What [`Comparable`] falls back on.
pub trait Incomparable {
    /// A pattern that always compiles.
    const SAMPLE: () = ();
}

impl<E> Incomparable for Comparable<E> {}

/// An enum.
pub trait Variants {
    /// Its first variant.
    const FIRST: Self;
}

// SAFETY: its lanes are its head's, with nothing after.
unsafe impl Value for Ordering {
    type Lanes = Both<<i8 as Value>::Lanes, ()>;
    type Head = i8;
    type Tail = ();

    #[inline]
    fn into_parts(value: Self) -> (i8, ()) {
        (value as i8, ())
    }

    #[inline]
    fn from_parts(head: i8, (): ()) -> Self {
        head.cmp(&0)
    }
}

// SAFETY: as above.
unsafe impl Cast for Ordering {
    type Source = i8;

    #[inline]
    fn source(value: Self) -> i8 {
        value as i8
    }
}

// SAFETY: its lanes are those of its parts: whether it is `Some`, and a value that may mean nothing.
unsafe impl<T: Value> Value for Option<T> {
    type Lanes = <(bool, T) as Value>::Lanes;
    type Head = bool;
    type Tail = (T,);

    #[inline]
    fn into_parts(value: Self) -> (bool, (T,)) {
        (value.is_some(), (value.unwrap_or_else(blank),))
    }

    #[inline]
    fn from_parts(is_some: bool, (value,): (T,)) -> Self {
        is_some.then_some(value)
    }
}

// SAFETY: it is the head, and an `Option` is not `Readable`.
unsafe impl<T: Value> Field<0> for Option<T> {
    type Type = bool;
    type Place = Here;
    const OFFSET: usize = 0;
}

// SAFETY: it is the head of the tail, and an `Option` is not `Readable`.
unsafe impl<T: Value> Field<1> for Option<T> {
    type Type = T;
    type Place = After<Here>;
    const OFFSET: usize = 0;
}
