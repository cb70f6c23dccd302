//! Arrays of `ndarray`, in and out.

use crate::buffer::Handle;
use crate::memory::Layout;
use crate::queue::copy::same_extent;
use crate::{
    Buffer, BufferView, BufferViewMut, Device, Dim, Error, Queue, Readable, Region, Result, Scope, U1, U2,
    U3, U4, Vector,
};
use ndarray::{Array, ArrayRef, ArrayView, ArrayViewMut, Dimension, Ix1, Ix2, Ix3, Ix4};

/// The dimensions of an `ndarray` array that a region can have: `Ix1` to `Ix4`.
pub trait ArrayDim: Dimension {
    /// Those of the region.
    type Region: Dim;
}

/// The dimensions of a region, as `ndarray` has them.
pub trait RegionDim: Dim {
    /// Those of the array.
    type Ix: Dimension;
}

macro_rules! corresponding {
    ($($array:ident $region:ident),*) => {$(
        impl ArrayDim for $array {
            type Region = $region;
        }

        impl RegionDim for $region {
            type Ix = $array;
        }
    )*};
}

corresponding!(Ix1 U1, Ix2 U2, Ix3 U3, Ix4 U4);

fn extent_of<T, I: ArrayDim>(array: &ArrayRef<T, I>) -> Vector<usize, I::Region> {
    Vector::from_fn(|axis| array.shape()[axis])
}

/// With the feature `ndarray`. An array may have any strides. One that is not in row-major order passes through a copy that is.
impl<D: Device> Queue<D> {
    /// A new contiguous buffer with a copy of the array.
    pub fn upload_array<T: Readable, I: ArrayDim>(
        &self,
        array: &ArrayRef<T, I>,
    ) -> Result<Buffer<T, D, I::Region>> {
        self.upload_shaped(extent_of(array), array.as_standard_layout().as_slice().expect("it is in order"))
    }

    /// Copies the array over a buffer or a view of the same extent.
    pub fn write_array<T: Readable, I: ArrayDim>(
        &self,
        to: &mut Region<T, impl Device, I::Region>,
        from: &ArrayRef<T, I>,
    ) -> Result<()> {
        same_extent(&to.extent(), from.shape())?;
        self.write(to, from.as_standard_layout().as_slice().expect("it is in order"))
    }

    /// Waits for the queue, and returns a buffer or a view as a new array.
    pub fn download_array<T: Readable, N: RegionDim>(
        &self,
        from: &Region<T, impl Device, N>,
    ) -> Result<Array<T, N::Ix>> {
        self.as_array(from)
    }

    /// Waits for the queue, and copies a buffer or a view over an array of the same extent.
    pub fn read_array<T: Readable, I: ArrayDim>(
        &self,
        to: &mut ArrayRef<T, I>,
        from: &Region<T, impl Device, I::Region>,
    ) -> Result<()> {
        same_extent(to.shape(), &from.extent())?;
        match to.as_slice_mut() {
            Some(slice) => self.read(slice, from),
            None => self.as_array::<T, I>(from).map(|array| to.assign(&array)),
        }
    }

    fn as_array<T: Readable, I: Dimension>(
        &self,
        from: &Region<T, impl Device, impl Dim>,
    ) -> Result<Array<T, I>> {
        let mut shape = I::zeros(from.extent().len());
        shape.slice_mut().copy_from_slice(&from.extent());
        // ndarray also refuses an empty shape whose other axes overflow.
        Array::from_shape_vec(shape, self.download(from)?)
            .map_err(|_| Error::OutOfMemory { bytes: u128::MAX })
    }
}

/// With the feature `ndarray`.
impl<'scope, D: Device> Scope<'scope, '_, D> {
    /// The array itself, as a view for a CPU's kernels and for copies. It may skip rows and be cut on any axis, but its rows
    /// are contiguous and in order, or else it is [`Error::BadStrides`].
    pub fn view_array<T: Readable, I: ArrayDim>(
        &'scope self,
        array: ArrayView<'scope, T, I>,
    ) -> Result<BufferView<'scope, T, D, I::Region>> {
        self.of_array(array.as_ptr(), &array).map(BufferView::new)
    }

    /// The same, to write.
    pub fn view_array_mut<T: Readable, I: ArrayDim>(
        &'scope self,
        mut array: ArrayViewMut<'scope, T, I>,
    ) -> Result<BufferViewMut<'scope, T, D, I::Region>> {
        self.of_array(array.as_mut_ptr(), &array).map(BufferViewMut::new)
    }

    fn of_array<T, I: ArrayDim>(&self, first: *const T, array: &ArrayRef<T, I>) -> Result<Handle<D>> {
        self.of_host(
            first.expose_provenance(),
            Layout::strided(extent_of(array), array.strides(), size_of::<T>())?,
        )
    }
}
