//! Arrays, as values.

use crate::ir::Type;
use crate::lanes::{Leaves, Offsets, Sink, Supply};
use crate::value::undivided;
use crate::{Dim, U1, Value};
use std::mem::MaybeUninit;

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

/// Refuses, when the kernel is compiled, a value that would exhaust a thread's stack.
pub const fn fits_a_thread<T>() {
    assert!(
        size_of::<T>() <= 64 << 10,
        "an array in a kernel holds at most 64 KiB; use a shared array or a buffer"
    );
}

/// The members of [`Value`] for an [`Indexed`] type of `$item`s.
macro_rules! by_element {
    ($item:ty) => {
        undivided!();

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn leaves(at: Offsets, visitor: &mut impl Leaves) {
            for element in 0..Self::LEN {
                let lanes = element * size_of::<<$item as Value>::Lanes>();
                <$item>::leaves(at.plus(element * size_of::<$item>(), lanes), visitor);
            }
        }

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn take_apart(value: &Self, at: usize, sink: &mut impl Sink) {
            for element in 0..Self::LEN {
                <$item>::take_apart(
                    &value[element],
                    at + element * size_of::<<$item as Value>::Lanes>(),
                    sink,
                );
            }
        }

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn put_together(at: usize, supply: &mut impl Supply) -> Self {
            let mut whole = MaybeUninit::<Self>::uninit();
            for element in 0..Self::LEN {
                let item = <$item>::put_together(at + element * size_of::<<$item as Value>::Lanes>(), supply);
                // SAFETY: `Indexed` promises this layout.
                unsafe { whole.as_mut_ptr().cast::<$item>().add(element).write(item) };
            }
            // SAFETY: each element has been written.
            unsafe { whole.assume_init() }
        }

        fn ir_type() -> Type {
            const { crate::fits_a_thread::<Self>() };
            Type::Array(Box::new(<$item>::ir_type()), Self::LEN)
        }
    };
}
pub(crate) use by_element;

// SAFETY: an array is its elements, in both layouts.
unsafe impl<T: Value, const N: usize> Value for [T; N] {
    type Lanes = [T::Lanes; N];
    by_element!(T);
}

// SAFETY: the layouts are the stated ones by definition.
unsafe impl<T: Value, const N: usize> Indexed for [T; N] {
    type Item = T;
    type Axes = U1;
    const LEN: usize = N;
}
