use crate::indexed::by_element;
use crate::ir::Type;
use crate::lanes::{Leaves, Offsets, Sink, Supply};
use crate::number::Same;
use crate::value::undivided;
use crate::{Dim, Index, Indexed, MAX_DIMS, U1, U2, U3, U4, Value};
use std::fmt;
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

/// An index or an extent in `D` dimensions. The last axis is the fastest: a 2-D one is `[row, column]`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Vector<I: Index, D: Dim>(D::Array<I>);

impl<I: Index, D: Dim> Vector<I, D> {
    /// The vector whose component on each axis is `component(axis)`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_fn(component: impl FnMut(usize) -> I) -> Self {
        Self(D::array(component))
    }

    /// The vector of the first few of these.
    #[doc(hidden)]
    #[inline(always)]
    pub fn leading(components: [I; MAX_DIMS]) -> Self {
        // SAFETY: it has the layout of an array that is no longer.
        unsafe { Same { from: components }.to }
    }
}

macro_rules! arrays {
    ($($len:literal $dim:ty),*) => {$(
        impl<I: Index> From<[I; $len]> for Vector<I, $dim> {
            fn from(components: [I; $len]) -> Self {
                Self(components.into())
            }
        }

        impl<I: Index> From<Vector<I, $dim>> for [I; $len] {
            fn from(vector: Vector<I, $dim>) -> Self {
                vector.0.into_array()
            }
        }
    )*};
}

arrays!(1 U1, 2 U2, 3 U3, 4 U4);

impl<I: Index, D: Dim> Deref for Vector<I, D> {
    type Target = [I];

    #[inline(always)]
    fn deref(&self) -> &[I] {
        D::as_slice(&self.0)
    }
}

impl<I: Index, D: Dim> DerefMut for Vector<I, D> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [I] {
        self.0.as_mut()
    }
}

impl<I: Index, D: Dim> PartialEq for Vector<I, D> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<I: Index, D: Dim> Eq for Vector<I, D> {}

impl<I: Index, D: Dim> fmt::Debug for Vector<I, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

// SAFETY: it is an array of integers.
unsafe impl<I: Index, D: Dim> Send for Vector<I, D> {}
// SAFETY: it is an array of integers.
unsafe impl<I: Index, D: Dim> Sync for Vector<I, D> {}

// SAFETY: `GenericArray` has the layout of an array.
unsafe impl<I: Index, D: Dim> Value for Vector<I, D> {
    type Lanes = D::Array<I::Lanes>;
    by_element!(I);
}

// SAFETY: `GenericArray` has the layout of an array.
unsafe impl<I: Index, D: Dim> Indexed for Vector<I, D> {
    type Item = I;
    type Axes = D;
    const LEN: usize = D::USIZE;
}
