use crate::ir::Type;
use crate::lanes::{Both, Flags, Leaves, Offsets, WIDTH};
use crate::{Dim, Kind, Primitive, U1};
use std::mem::{offset_of, transmute_copy};

/// What a kernel can hold in a variable or take by value: numbers, `bool`, [`Vector`](crate::Vector), and
/// arrays, tuples (up to 8 fields) and structs of those. A struct needs `#[derive(Clone, Copy, Value)]`.
///
/// # Safety
/// All zero bits are a valid `Self` and a valid `Lanes`. `leaves` visits each primitive once, at its true
/// offsets. `Lanes` has the layout of `Both<Head::Lanes, Tail::Lanes>`. Derive it; do not write it.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot hold a `{Self}`",
    note = "kernels hold numbers, `bool`, `Vector`, and arrays and tuples of those; a struct needs `#[derive(Value)]`"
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
    fn leaves(at: Offsets, visitor: &mut impl Leaves);
    #[doc(hidden)]
    fn ir_type() -> Type;
}

/// A tuple that has room for one more field in front.
#[diagnostic::on_unimplemented(message = "a tuple in a kernel has at most 8 fields")]
pub trait Tuple: Value {
    /// This tuple behind `H`.
    type After<H: Value>: Value<Head = H, Tail = Self>;
}

/// An array or a [`Vector`](crate::Vector).
///
/// # Safety
/// `Self` has the layout of `[Item; LEN]`, and its lanes that of `[Item::Lanes; LEN]`.
#[diagnostic::on_unimplemented(message = "a kernel cannot index a `{Self}`")]
pub unsafe trait Indexed: Value {
    /// One element.
    type Item: Value;
    /// Says which element of a thread's position differs from lane to lane.
    type Axes: Dim;
    /// The number of elements.
    const LEN: usize;
}

/// Converts between two spellings of one type, where the trait system cannot see that they are the same.
///
/// # Safety
/// The bits of `value` are a valid `B`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn same<A: Copy, B: Copy>(value: A) -> B {
    debug_assert!(size_of::<A>() == size_of::<B>());
    // SAFETY: the caller's promise.
    unsafe { transmute_copy(&value) }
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
        // SAFETY: zero is a valid primitive, and a primitive is its own only leaf.
        unsafe impl Value for $ty {
            const AS_PRIMITIVE: Option<Kind> = Some(Self::KIND);
            type Lanes = $lanes;
            undivided!();

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn leaves(at: Offsets, visitor: &mut impl Leaves) {
                visitor.leaf::<Self>(at);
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

/// What the host's memory for values is aligned to, and so the most that one may ask. It is a cache line, so that an
/// aligned run of lanes never straddles two.
pub const MAX_ALIGNMENT: usize = 64;

/// Refuses, when the kernel is compiled, a value that would exhaust a thread's stack.
pub const fn fits_a_thread<T>() {
    assert!(
        size_of::<T>() <= 64 << 10,
        "an array in a kernel holds at most 64 KiB; use a shared array or a buffer"
    );
}

/// Visits the leaves of each element in turn.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn element_leaves<T: Indexed>(at: Offsets, visitor: &mut impl Leaves) {
    let (value, lanes) = (size_of::<T::Item>(), size_of::<<T::Item as Value>::Lanes>());
    for element in 0..T::LEN {
        T::Item::leaves(at.plus(element * value, element * lanes), visitor);
    }
}

// SAFETY: an array is its elements, in both layouts.
unsafe impl<T: Value, const N: usize> Value for [T; N] {
    type Lanes = [T::Lanes; N];
    undivided!();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leaves(at: Offsets, visitor: &mut impl Leaves) {
        element_leaves::<Self>(at, visitor);
    }

    fn ir_type() -> Type {
        const { fits_a_thread::<Self>() };
        Type::Array(Box::new(T::ir_type()), N)
    }
}

// SAFETY: the layouts are the stated ones by definition.
unsafe impl<T: Value, const N: usize> Indexed for [T; N] {
    type Item = T;
    type Axes = U1;
    const LEN: usize = N;
}

// SAFETY: it has no bits and no leaves.
unsafe impl Value for () {
    type Lanes = ();
    undivided!();

    #[inline]
    fn leaves(_: Offsets, _: &mut impl Leaves) {}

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

            fn ir_type() -> Type {
                Type::Pair(Box::new((Head::ir_type(), Self::Tail::ir_type())))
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
