use crate::ir::Type;
use crate::lanes::{Both, Flags, Leaves, Offsets, Sink, Supply, WIDTH};
use crate::number::Same;
use crate::{Kind, Primitive};
use std::mem::offset_of;

/// What a kernel can hold in a variable or take by value: numbers, `bool`, `Complex`, [`Vector`](crate::Vector),
/// field-less enums, and arrays, tuples (up to 8 fields), `Option`s and structs of those. A struct or an enum needs
/// `#[derive(Clone, Copy, Value)]`.
///
/// # Safety
/// `leaves` visits each primitive once, at its true offset in the lanes.
/// `Lanes` has the layout of `Both<Head::Lanes, Tail::Lanes>`. Derive it; do not write it.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot hold a `{Self}`",
    note = "kernels hold numbers, `bool`, `Complex`, `Vector`, and arrays, tuples and `Option`s of those",
    note = "a struct or a field-less enum needs `#[derive(Value)]`; `f16` and `bf16` need guanaco's feature `half`",
    note = "a struct that holds slices derives `Arguments`, and is written with its lifetime: `Name<'_>`",
    note = "a `#[device]` function is passed as `function!(name)`"
)]
pub unsafe trait Value: Copy + Send + Sync + 'static {
    /// One value for each lane of a group, with each primitive's lanes side by side.
    #[doc(hidden)]
    type Lanes: Copy;
    /// The primitive that this is, if it is one.
    #[doc(hidden)]
    const AS_PRIMITIVE: Option<Kind> = None;
    /// The first field of a tuple or a struct. Any other value is its own head.
    #[doc(hidden)]
    type Head: Value;
    /// The other fields.
    #[doc(hidden)]
    type Tail: Value;

    #[doc(hidden)]
    fn into_parts(value: Self) -> (Self::Head, Self::Tail);
    #[doc(hidden)]
    fn from_parts(head: Self::Head, tail: Self::Tail) -> Self;
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leaves(at: Offsets, visitor: &mut impl Leaves) {
        Self::Head::leaves(at, visitor);
        Self::Tail::leaves(at.plus(0, tail_lanes::<Self>()), visitor);
    }

    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_apart(value: &Self, at: usize, sink: &mut impl Sink) {
        let (head, tail) = Self::into_parts(*value);
        Self::Head::take_apart(&head, at, sink);
        Self::Tail::take_apart(&tail, at + tail_lanes::<Self>(), sink);
    }

    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_together(at: usize, supply: &mut impl Supply) -> Self {
        let head = Self::Head::put_together(at, supply);
        Self::from_parts(head, Self::Tail::put_together(at + tail_lanes::<Self>(), supply))
    }

    /// The shared memory that it asks of a launch, for the block and for each thread.
    #[doc(hidden)]
    #[inline]
    fn shared_bytes(_: &Self) -> [usize; 2] {
        [0; 2]
    }

    #[doc(hidden)]
    fn ir_type() -> Type {
        Type::Pair(Box::new((Self::Head::ir_type(), Self::Tail::ir_type())))
    }
}

/// Where the lanes of a value's tail start.
#[inline(always)]
const fn tail_lanes<T: Value>() -> usize {
    offset_of!(Both<<T::Head as Value>::Lanes, <T::Tail as Value>::Lanes>, 1)
}

/// A tuple that has room for one more field in front.
#[diagnostic::on_unimplemented(message = "a tuple in a kernel has at most 8 fields")]
pub trait Tuple: Value {
    /// This tuple behind `H`.
    type After<H: Value>: Value<Head = H, Tail = Self>;
}

/// Converts between two spellings of one type, where the trait system cannot see that they are the same.
///
/// # Safety
/// The bits of `value` are a valid `B`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn same<A: Copy, B: Copy>(value: A) -> B {
    debug_assert!(size_of::<A>() == size_of::<B>());
    // SAFETY: the caller's promise.
    unsafe { Same { from: value }.to }
}

/// The members of [`Value`] for a type that is no tuple.
macro_rules! undivided {
    () => {
        type Head = Self;
        type Tail = ();

        #[inline]
        fn into_parts(value: Self) -> (Self, ()) {
            (value, ())
        }

        #[inline]
        fn from_parts(head: Self, (): ()) -> Self {
            head
        }
    };
}
pub(crate) use undivided;

macro_rules! primitives {
    ($($ty:ty => $lanes:ty),*) => {$(
        // SAFETY: a primitive is its own only leaf.
        unsafe impl Value for $ty {
            const AS_PRIMITIVE: Option<Kind> = Some(Self::KIND);
            type Lanes = $lanes;
            undivided!();

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn leaves(at: Offsets, visitor: &mut impl Leaves) {
                visitor.leaf::<Self>(at);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn take_apart(value: &Self, at: usize, sink: &mut impl Sink) {
                sink.take(*value, at);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn put_together(at: usize, supply: &mut impl Supply) -> Self {
                supply.give(at)
            }

            fn ir_type() -> Type {
                Type::Scalar(Self::KIND)
            }
        }
    )*};
    ($($ty:ty),*) => { primitives!($($ty => [$ty; WIDTH]),*); };
}

primitives!(bool => Flags);
primitives!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64);
#[cfg(feature = "half")]
primitives!(half::f16, half::bf16);

/// What the host's memory for values is aligned to, and so the most that one may ask. It is a cache line, so that an
/// aligned run of lanes never straddles two.
pub const MAX_ALIGNMENT: usize = 64;

// SAFETY: it has no bits and no leaves.
unsafe impl Value for () {
    type Lanes = ();
    undivided!();

    #[inline]
    fn leaves(_: Offsets, _: &mut impl Leaves) {}

    #[inline]
    fn take_apart((): &Self, _: usize, _: &mut impl Sink) {}

    #[inline]
    fn put_together(_: usize, _: &mut impl Supply) {}

    fn ir_type() -> Type {
        Type::Unit
    }
}

macro_rules! tuple {
    ($($name:ident $field:tt),*) => {
        // SAFETY: each field is visited at its own offset, and at its place in the nest of `Both`s.
        #[allow(non_snake_case, unused_assignments, unused_mut, unused_variables)]
        unsafe impl<Head: Value, $($name: Value),*> Value for (Head, $($name,)*) {
            type Lanes = Both<Head::Lanes, <Self::Tail as Value>::Lanes>;
            type Head = Head;
            type Tail = ($($name,)*);

            #[inline]
            fn into_parts((head, $($name,)*): Self) -> (Head, Self::Tail) {
                (head, ($($name,)*))
            }

            #[inline]
            fn from_parts(head: Head, ($($name,)*): Self::Tail) -> Self {
                (head, $($name,)*)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn leaves(at: Offsets, visitor: &mut impl Leaves) {
                Head::leaves(at.plus(offset_of!(Self, 0), 0), visitor);
                tuple!(@fields at, visitor, 0, Head; $($name $field)*);
            }
        }

        impl<$($name: Value),*> Tuple for ($($name,)*) {
            type After<Head: Value> = (Head, $($name,)*);
        }
    };
    (@fields $at:ident, $visitor:ident, $lanes:expr, $before:ident;) => {};
    (@fields $at:ident, $visitor:ident, $lanes:expr, $before:ident; $name:ident $field:tt $($rest:ident $later:tt)*) => {
        let lanes = $lanes + offset_of!(Both<$before::Lanes, <($name, $($rest,)*) as Value>::Lanes>, 1);
        $name::leaves($at.plus(offset_of!(Self, $field), lanes), $visitor);
        tuple!(@fields $at, $visitor, lanes, $name; $($rest $later)*);
    };
}

tuple!();
tuple!(B 1);
tuple!(B 1, C 2);
tuple!(B 1, C 2, D 3);
tuple!(B 1, C 2, D 3, E 4);
tuple!(B 1, C 2, D 3, E 4, F 5);
tuple!(B 1, C 2, D 3, E 4, F 5, G 6);
tuple!(B 1, C 2, D 3, E 4, F 5, G 6, H 7);
