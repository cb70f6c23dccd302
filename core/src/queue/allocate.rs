use crate::backend::Pool;
use crate::buffer::Handle;
use crate::memory::{Access, Axes, Fill, Layout, Padding, Place, Wanted};
use crate::order::{Engine, Pace, Timeline};
use crate::{Buffer, Device, Dim, Element, Error, HostBuffer, Queue, Readable, Result, Vector};
use std::sync::Arc;

/// A GPU's cache line, and two of a CPU's.
const PITCH_ALIGNMENT: usize = 128;

impl<D: Device> Queue<D> {
    /// A new buffer of `len` elements, all zeros.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T, D>> {
        self.zeros_shaped([len])
    }

    /// A new contiguous buffer of 1 to 4 dimensions, all zeros: `zeros_shaped([rows, columns])`.
    pub fn zeros_shaped<T: Element, N: Dim>(
        &self,
        extent: impl Into<Vector<usize, N>>,
    ) -> Result<Buffer<T, D, N>> {
        self.zeroed::<T>(self.timeline.engine.pool, Layout::padded(extent.into()), 1).map(Buffer::new)
    }

    /// The same, with each row padded to a multiple of 128 bytes, so that all are aligned alike.
    pub fn zeros_pitched<T: Element, N: Dim>(
        &self,
        extent: impl Into<Vector<usize, N>>,
    ) -> Result<Buffer<T, D, N>> {
        self.zeroed::<T>(self.timeline.engine.pool, Layout::padded(extent.into()), PITCH_ALIGNMENT)
            .map(Buffer::new)
    }

    /// A new buffer of `len` elements, for work that will overwrite it. It may hold what a dropped buffer did, which saves
    /// a pass over the memory.
    pub fn scratch<T: Element>(&self, len: usize) -> Result<Buffer<T, D>> {
        let layout = Layout::row::<T>(len)?;
        // Any bits are an element, but the host must not read memory that was never written.
        let wanted =
            (if self.device.is_gpu() { Wanted::Anything } else { Wanted::Elements }, Padding::of::<T>());
        let (allocation, _) =
            self.timeline.engine.pool.allocate(layout.bytes().end, wanted, Some(&self.timeline))?;
        Ok(Buffer::new(Handle { place: Place::new(allocation, layout), device: self.device.clone() }))
    }

    /// A new buffer of `len` zeros in the host's memory, pinned and mapped for this device.
    pub fn pinned<T: Element>(&self, len: usize) -> Result<HostBuffer<T, D>> {
        self.pinned_shaped([len])
    }

    /// The same, in 1 to 4 dimensions.
    pub fn pinned_shaped<T: Element, N: Dim>(
        &self,
        extent: impl Into<Vector<usize, N>>,
    ) -> Result<HostBuffer<T, D, N>> {
        self.zeroed::<T>(self.timeline.engine.host_pool, Layout::padded(extent.into()), 1)
            .map(HostBuffer::new)
    }

    /// A new buffer with a copy of `values`.
    pub fn upload<T: Readable>(&self, values: &[T]) -> Result<Buffer<T, D>> {
        self.upload_shaped([values.len()], values)
    }

    /// A new contiguous buffer of 1 to 4 dimensions with a copy of `values`, whose last axis is the fastest.
    pub fn upload_shaped<T: Readable, N: Dim>(
        &self,
        extent: impl Into<Vector<usize, N>>,
        values: &[T],
    ) -> Result<Buffer<T, D, N>> {
        let layout = Layout::new(Layout::padded(extent.into()), size_of::<T>(), 1)?;
        if layout.len() != values.len() {
            return Err(Error::BadShape { len: values.len(), needed: layout.len() });
        }
        let (allocation, _) = self.timeline.engine.pool.allocate(
            size_of_val(values),
            (Wanted::Anything, Padding::of::<T>()),
            Some(&self.timeline),
        )?;
        // It is written whole, or dropped.
        let mut buffer =
            Buffer::new(Handle { place: Place::new(allocation, layout), device: self.device.clone() });
        self.write(&mut buffer, values)?;
        Ok(buffer)
    }

    fn zeroed<T: Element>(
        &self,
        pool: &'static Pool,
        extent: Axes,
        row_alignment: usize,
    ) -> Result<Handle<D>> {
        let place = zeroed(
            &self.timeline,
            pool,
            Layout::new(extent, size_of::<T>(), row_alignment)?,
            Padding::of::<T>(),
        )?;
        Ok(Handle { place, device: self.device.clone() })
    }
}

fn zeroed(timeline: &Arc<Timeline>, pool: &'static Pool, layout: Layout, padding: Padding) -> Result<Place> {
    let bytes = layout.bytes();
    let (allocation, is_zeroed) = pool.allocate(bytes.end, (Wanted::Zeros, padding), Some(timeline))?;
    let mut place = Place::new(allocation, Layout::of_bytes(bytes));
    if !is_zeroed {
        let fill = Fill::zeros(place.strided());
        // It is not worth starting a GPU queue's thread for.
        let is_pinned = fill.pace() == Pace::Slow && timeline.engine.offload().is_some();
        let pace = if is_pinned { Pace::Prompt } else { fill.pace() };
        // SAFETY: the access is declared, and the memory is the device's or the host's.
        let work = move |engine: &Engine| unsafe { fill.run(engine) };
        timeline.submit(&[Access::write(&place)], pace, work)?;
    }
    place.layout = layout;
    Ok(place)
}
