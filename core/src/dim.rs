use crate::lanes::Shape;
use generic_array::{ArrayLength, GenericArray, typenum::Unsigned};

pub use generic_array::typenum::{U1, U2, U3, U4};

/// The most dimensions that a grid can have.
pub const MAX_DIMS: usize = 4;

/// A number of dimensions: `U1`, `U2`, `U3` or `U4`. `D::USIZE` is that number.
#[diagnostic::on_unimplemented(message = "a grid has 1 to 4 dimensions: `U1`, `U2`, `U3` or `U4`")]
pub trait Dim: ArrayLength + Copy + Eq + std::fmt::Debug + Send + Sync + sealed::Sealed {
    /// `GenericArray<T, Self>`, under a name that generic code knows to be `Copy`.
    #[doc(hidden)]
    type Array<T: Copy>: Copy + AsMut<[T]>;

    #[doc(hidden)]
    fn array<T: Copy>(element: impl FnMut(usize) -> T) -> Self::Array<T>;

    /// `as_ref`, which costs a debug build several calls.
    #[doc(hidden)]
    fn as_slice<T: Copy>(array: &Self::Array<T>) -> &[T];

    // The shape of each axis of a position of shape `S`: lanes run along the last one.
    #[doc(hidden)]
    type Axis0<S: Shape>: Shape;
    #[doc(hidden)]
    type Axis1<S: Shape>: Shape;
    #[doc(hidden)]
    type Axis2<S: Shape>: Shape;
    #[doc(hidden)]
    type Axis3<S: Shape>: Shape;
}

/// `D::USIZE`, for code that has not imported its trait.
pub const fn dims<D: Dim>() -> usize {
    D::USIZE
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! dim {
    ($dim:ty: $axis0:ty, $axis1:ty, $axis2:ty) => {
        impl sealed::Sealed for $dim {}

        impl Dim for $dim {
            type Array<T: Copy> = GenericArray<T, Self>;
            type Axis0<S: Shape> = $axis0;
            type Axis1<S: Shape> = $axis1;
            type Axis2<S: Shape> = $axis2;
            type Axis3<S: Shape> = S;

            #[inline(always)]
            fn as_slice<T: Copy>(array: &Self::Array<T>) -> &[T] {
                // SAFETY: `GenericArray` has the layout of an array.
                unsafe { std::mem::transmute::<&Self::Array<T>, &[T; <$dim as Unsigned>::USIZE]>(array) }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn array<T: Copy>(element: impl FnMut(usize) -> T) -> Self::Array<T> {
                GenericArray::from_array(std::array::from_fn::<T, { <$dim as Unsigned>::USIZE }, _>(element))
            }
        }
    };
}

dim!(U1: S, S, S);
dim!(U2: S::Across, S, S);
dim!(U3: S::Across, S::Across, S);
dim!(U4: S::Across, S::Across, S::Across);
