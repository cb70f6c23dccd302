use crate::memory::{Axes, Layout, Place};
use crate::{Device, Dim, Error, MAX_DIMS, Result, U1, Vector};
use std::marker::PhantomData;
use std::{fmt, ptr};

/// What every kind of buffer and view holds.
pub(crate) struct Handle<D> {
    pub place: Place,
    pub device: D,
}

impl<D: Device> Handle<D> {
    pub fn with(&self, layout: Layout) -> Self {
        Self { place: self.place.with(layout), device: self.device.clone() }
    }

    pub fn reshaped<M: Dim>(&self, extent: Vector<usize, M>) -> Result<Self> {
        Ok(self.with(self.place.layout.reshaped(Layout::padded(extent))?))
    }

    /// The place, for work that only this device can do.
    #[inline]
    pub fn place_on(&self, device: &D) -> Result<&Place> {
        if self.device != *device {
            return Err(Error::wrong_device(&self.device, device));
        }
        Ok(&self.place)
    }
}

/// The elements of a buffer or a view: what `[T]` is to `Vec<T>`. Each of those dereferences to it, so a function
/// that takes `&Region` takes `&buffer` and `&view` alike.
///
/// The last axis is the fastest, and its elements are adjacent. So a region of one dimension is contiguous.
#[repr(C)]
pub struct Region<T, D: Device, N: Dim = U1> {
    pub(crate) handle: Handle<D>,
    holds: PhantomData<(T, N)>,
    /// Keeps `mem::swap` from moving a view's handle into a buffer, where it would outlive its borrow.
    is_unsized: [()],
}

impl<T, D: Device, N: Dim> Region<T, D, N> {
    pub(super) fn of(handle: &Handle<D>) -> &Self {
        // SAFETY: it is a handle, followed by nothing.
        unsafe { &*(ptr::slice_from_raw_parts(handle, 0) as *const Self) }
    }

    pub(super) fn of_mut(handle: &mut Handle<D>) -> &mut Self {
        // SAFETY: it is a handle, followed by nothing.
        unsafe { &mut *(ptr::slice_from_raw_parts_mut(handle, 0) as *mut Self) }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.layout().len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.layout().is_empty()
    }

    /// The length of each axis.
    pub fn extent(&self) -> Vector<usize, N> {
        *Self::unpadded(&self.layout().extent)
    }

    /// The elements from one position to the next along each axis. The last is 1.
    pub fn strides(&self) -> Vector<usize, N> {
        *Self::unpadded(&self.layout().frame.strides)
    }

    /// The device whose kernels can take it.
    pub fn device(&self) -> &D {
        &self.handle.device
    }

    pub(crate) fn place(&self) -> &Place {
        &self.handle.place
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.handle.place.layout
    }

    pub(crate) fn unpadded(axes: &Axes) -> &Vector<usize, N> {
        // SAFETY: a vector has the layout of an array of that length.
        unsafe { &*axes[MAX_DIMS - N::USIZE..].as_ptr().cast() }
    }
}

impl<T, D: Device, N: Dim> fmt::Debug for Region<T, D, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {} on {}", self.extent(), std::any::type_name::<T>(), self.device())
    }
}

/// Makes a type that has a `handle` stand for its region.
macro_rules! dereferences {
    (mut $holder:ty) => {
        $crate::buffer::region::dereferences!($holder);

        impl<T, D: Device, N: Dim> std::ops::DerefMut for $holder {
            fn deref_mut(&mut self) -> &mut Self::Target {
                $crate::Region::of_mut(&mut self.handle)
            }
        }
    };
    ($holder:ty) => {
        impl<T, D: Device, N: Dim> std::ops::Deref for $holder {
            type Target = $crate::Region<T, D, N>;

            fn deref(&self) -> &Self::Target {
                $crate::Region::of(&self.handle)
            }
        }

        impl<T, D: Device, N: Dim> std::fmt::Debug for $holder {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                (**self).fmt(f)
            }
        }
    };
}
pub(super) use dereferences;
