use super::{Handle, Ranges, Region, region};
use crate::{Device, Dim, Error, Result, U1, Vector};
use std::marker::PhantomData;

/// Some of a buffer's elements, to read. It dereferences to a [`Region`], so a kernel or a copy takes `&view`.
pub struct BufferView<'a, T, D: Device, N: Dim = U1> {
    handle: Handle<D>,
    borrows: PhantomData<(&'a [T], N)>,
}

/// Some of a buffer's elements, to read and write. It dereferences to a [`Region`], so a kernel or a copy takes
/// `&mut view`. Work on views that share no element may overlap.
pub struct BufferViewMut<'a, T, D: Device, N: Dim = U1> {
    handle: Handle<D>,
    borrows: PhantomData<(&'a mut [T], N)>,
}

region::dereferences!(BufferView<'_, T, D, N>);
region::dereferences!(mut BufferViewMut<'_, T, D, N>);

impl<T, D: Device, N: Dim> BufferView<'_, T, D, N> {
    /// The caller chooses a lifetime for which the handle's elements are borrowed.
    pub(crate) fn new(handle: Handle<D>) -> Self {
        Self { handle, borrows: PhantomData }
    }
}

impl<T, D: Device, N: Dim> BufferViewMut<'_, T, D, N> {
    /// The caller chooses a lifetime for which the handle's elements are borrowed exclusively.
    pub(crate) fn new(handle: Handle<D>) -> Self {
        Self { handle, borrows: PhantomData }
    }

    /// As [`Region::split_at_mut`], with parts that live as long as this could have.
    pub fn into_split(self, axis: usize, at: usize) -> Result<(Self, Self)> {
        self.halves(axis, at).map(|[before, after]| (Self::new(before), Self::new(after)))
    }
}

impl<T, D: Device, N: Dim> Clone for BufferView<'_, T, D, N> {
    fn clone(&self) -> Self {
        Self::new(self.handle.with(*self.layout()))
    }
}

type Pair<View> = (View, View);

impl<T, D: Device, N: Dim> Region<T, D, N> {
    /// The elements in a range on each axis: `view(2..5)`, `view([1..3, 0..8])` or `view((1..3, ..))`.
    pub fn view(&self, ranges: impl Ranges<N>) -> Result<BufferView<'_, T, D, N>> {
        self.part(&ranges).map(BufferView::new)
    }

    /// The same, to write.
    pub fn view_mut(&mut self, ranges: impl Ranges<N>) -> Result<BufferViewMut<'_, T, D, N>> {
        self.part(&ranges).map(BufferViewMut::new)
    }

    /// The elements before position `at` of an axis, and the rest.
    pub fn split_at(&self, axis: usize, at: usize) -> Result<Pair<BufferView<'_, T, D, N>>> {
        self.halves(axis, at).map(|halves| halves.map(BufferView::new).into())
    }

    /// The same, to write both at once.
    pub fn split_at_mut(&mut self, axis: usize, at: usize) -> Result<Pair<BufferViewMut<'_, T, D, N>>> {
        self.halves(axis, at).map(|halves| halves.map(BufferViewMut::new).into())
    }

    /// The same elements with another extent. It must be contiguous, and have as many.
    pub fn reshape<M: Dim>(&self, extent: impl Into<Vector<usize, M>>) -> Result<BufferView<'_, T, D, M>> {
        self.handle.reshaped(extent.into()).map(BufferView::new)
    }

    /// The same, to write.
    pub fn reshape_mut<M: Dim>(
        &mut self,
        extent: impl Into<Vector<usize, M>>,
    ) -> Result<BufferViewMut<'_, T, D, M>> {
        self.handle.reshaped(extent.into()).map(BufferViewMut::new)
    }

    /// A contiguous region in one dimension, as a kernel's `&[T]` takes it.
    pub fn flat(&self) -> Result<BufferView<'_, T, D>> {
        self.reshape([self.len()])
    }

    /// The same, for a kernel's `&mut [T]`.
    pub fn flat_mut(&mut self) -> Result<BufferViewMut<'_, T, D>> {
        self.reshape_mut([self.len()])
    }

    fn part(&self, ranges: &dyn Ranges<N>) -> Result<Handle<D>> {
        let mut layout = *self.layout();
        (0..N::USIZE).try_for_each(|axis| layout.narrow::<N>(axis, |len| ranges.along(axis, len)))?;
        Ok(self.handle.with(layout))
    }

    fn halves(&self, axis: usize, at: usize) -> Result<[Handle<D>; 2]> {
        if axis >= N::USIZE {
            return Err(Error::NoSuchAxis { axis, dims: N::USIZE });
        }
        let [mut before, mut after] = [*self.layout(); 2];
        before.narrow::<N>(axis, |_| 0..at)?;
        after.narrow::<N>(axis, |len| at..len)?;
        Ok([before, after].map(|layout| self.handle.with(layout)))
    }
}
