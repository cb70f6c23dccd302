//! Fields of tuples and structs, by name. The macro knows a field's name, and rustc finds its place.

use crate::lanes::shape::{Pair, Shape};
use crate::lanes::{Both, Leaves, Offsets, Supply};
use crate::{Primitive, Value};
use std::marker::PhantomData;
use std::mem::offset_of;

/// Has the field whose key is `KEY`: its number, or a hash of its name.
///
/// # Safety
/// Following `Place` through `Value::Tail` and `Value::Head` leads to a `Type`. In a [`Readable`](crate::Readable)
/// type, it is at `OFFSET`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot reach this field of `{Self}`",
    note = "a struct needs `#[derive(Value)]`"
)]
pub unsafe trait Field<const KEY: u64>: Value {
    /// The field's type.
    type Type: Value;
    /// Where it is among the fields.
    type Place: Place;
    /// Where it is in memory, in bytes.
    const OFFSET: usize;
}

/// A field's place in the list of fields.
pub trait Place {
    /// How many come before it.
    const BEFORE: usize;
    /// Its place among the fields after the first.
    type InTail: Place;
    /// Its shape, in a value of shape `S`.
    type Of<S: Shape>: Shape;
    /// The shape of that value once the field has shape `V`.
    type With<S: Shape, V: Shape>: Shape;
}

/// The first place.
pub enum Here {}

/// The place after `P`.
pub struct After<P>(PhantomData<P>);

impl Place for Here {
    const BEFORE: usize = 0;
    type InTail = Self;
    type Of<S: Shape> = S::First;
    type With<S: Shape, V: Shape> = Pair<V, S::Rest>;
}

impl<P: Place> Place for After<P> {
    const BEFORE: usize = P::BEFORE + 1;
    type InTail = P;
    type Of<S: Shape> = P::Of<S::Rest>;
    type With<S: Shape, V: Shape> = Pair<S::First, P::With<S::Rest, V>>;
}

/// The key by which [`Field`] knows a named field: the FNV-1a hash of its name.
pub const fn key(name: &str) -> u64 {
    let (mut hash, mut at) = (0xcbf2_9ce4_8422_2325, 0);
    while at < name.len() {
        hash = (hash ^ name.as_bytes()[at] as u64).wrapping_mul(0x100_0000_01b3);
        at += 1;
    }
    hash
}

/// Some `T`, for a place whose value is never used or has yet to be set.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn blank<T: Value>() -> T {
    struct Zeros;
    impl Supply for Zeros {
        #[inline(always)]
        fn give<P: Primitive>(&mut self, _: usize) -> P {
            P::default()
        }
    }
    T::put_together(0, &mut Zeros)
}

// SAFETY: both are `repr(C)` pairs, and each half is visited at its own offset. A struct's tail is a nest of these.
unsafe impl<H: Value, T: Value> Value for Both<H, T> {
    type Lanes = Both<H::Lanes, T::Lanes>;
    type Head = H;
    type Tail = T;

    #[inline]
    fn into_parts(Both(head, tail): Self) -> (H, T) {
        (head, tail)
    }

    #[inline]
    fn from_parts(head: H, tail: T) -> Self {
        Both(head, tail)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leaves(at: Offsets, visitor: &mut impl Leaves) {
        H::leaves(at, visitor);
        T::leaves(at.plus(offset_of!(Self, 1), offset_of!(Self::Lanes, 1)), visitor);
    }
}

macro_rules! tuple_fields {
    ($([$($name:ident $key:tt)*])*) => {$( tuple_fields!(($($name)*) Here; $($name $key)*); )*};
    ($all:tt $place:ty;) => {};
    (($($all:ident)*) $place:ty; $name:ident $key:tt $($later:tt)*) => {
        // SAFETY: a tuple's head is its first field and its tail the rest, in order.
        unsafe impl<$($all: Value),*> Field<$key> for ($($all,)*) {
            type Type = $name;
            type Place = $place;
            const OFFSET: usize = offset_of!(Self, $key);
        }
        tuple_fields!(($($all)*) After<$place>; $($later)*);
    };
}

tuple_fields! {
    [A 0]
    [A 0 B 1]
    [A 0 B 1 C 2]
    [A 0 B 1 C 2 D 3]
    [A 0 B 1 C 2 D 3 E 4]
    [A 0 B 1 C 2 D 3 E 4 F 5]
    [A 0 B 1 C 2 D 3 E 4 F 5 G 6]
    [A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7]
}
