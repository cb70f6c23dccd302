use crate::backend::Address;
use crate::memory::{Access, Fill, Place, Transfer, staging};
use crate::order::{Engine, Job, Pace, Timeline, Work};
use crate::{Device, Dim, Error, Queue, Readable, Region, Result};
use std::sync::Arc;

impl<D: Device> Queue<D> {
    /// Sets every element of a buffer or a view on this queue's device.
    pub fn fill<T: Readable>(&self, to: &mut Region<T, D, impl Dim>, value: T) -> Result<()> {
        let to = to.handle.place_on(&self.device)?;
        if has_no_bytes(to) {
            return Ok(());
        }
        let fill = Fill::new(to.strided(), &value);
        // SAFETY: the access is declared, and the place is this device's.
        self.timeline
            .submit(&[Access::write(to)], fill.pace(), move |engine: &Engine| unsafe { fill.run(engine) })
    }

    /// Copies one buffer or view over another of the same extent. Each may be on any device.
    pub fn copy<T: Readable, N: Dim>(
        &self,
        to: &mut Region<T, impl Device, N>,
        from: &Region<T, impl Device, N>,
    ) -> Result<()> {
        same_extent(&to.extent(), &from.extent())?;
        copy(&self.timeline, to.place(), from.place())
    }

    /// Copies `from` over a buffer or a view with as many elements, on any device. The last axis is the fastest.
    ///
    /// The slice is read before this returns, so on a GPU it waits for the stream. A [`HostBuffer`](crate::HostBuffer)
    /// and [`copy`](Self::copy) do not.
    pub fn write<T: Readable>(&self, to: &mut Region<T, impl Device, impl Dim>, from: &[T]) -> Result<()> {
        same_length(to.len(), from.len())?;
        // SAFETY: the lengths agree.
        unsafe { write(&self.timeline, to.place(), from.as_ptr().expose_provenance()) }
    }

    /// Waits for the queue, and copies a buffer or a view on any device over a slice with as many elements.
    pub fn read<T: Readable>(&self, to: &mut [T], from: &Region<T, impl Device, impl Dim>) -> Result<()> {
        same_length(to.len(), from.len())?;
        // SAFETY: the lengths agree, and a region holds only valid `T`s.
        unsafe { read(&self.timeline, to.as_mut_ptr().expose_provenance(), from.place()) }
    }

    /// Waits for the queue, and returns the elements of a buffer or a view on any device, the last axis fastest.
    pub fn download<T: Readable>(&self, from: &Region<T, impl Device, impl Dim>) -> Result<Vec<T>> {
        let (mut values, len) = (Vec::<T>::new(), from.len());
        values
            .try_reserve_exact(len)
            .map_err(|_| Error::OutOfMemory { bytes: (len * size_of::<T>()) as u128 })?;
        // SAFETY: the vector has room for the region, which fills it, and holds only valid `T`s.
        unsafe {
            read(&self.timeline, values.as_mut_ptr().expose_provenance(), from.place())?;
            values.set_len(len);
        }
        Ok(values)
    }
}

pub(crate) fn same_extent(to: &[usize], from: &[usize]) -> Result<()> {
    if to == from { Ok(()) } else { Err(Error::ExtentMismatch { from: from.into(), to: to.into() }) }
}

fn same_length(to: usize, from: usize) -> Result<()> {
    if to == from { Ok(()) } else { Err(Error::LengthMismatch { from, to }) }
}

fn has_no_bytes(place: &Place) -> bool {
    place.layout.bytes().is_empty()
}

fn copy(timeline: &Arc<Timeline>, to: &Place, from: &Place) -> Result<()> {
    if has_no_bytes(to) {
        return Ok(());
    }
    let transfer = Transfer { to: to.strided(), from: from.strided() };
    // SAFETY: both accesses are declared, and they are disjoint, since one was borrowed exclusively.
    let work = move |engine: &Engine| unsafe { transfer.run(engine) };
    timeline.submit(&[Access::write(to), Access::read(from)], transfer.pace(&timeline.engine), work)
}

/// # Safety
/// `to` has room for the place's elements, and is borrowed exclusively.
unsafe fn read(timeline: &Timeline, to: Address, from: &Place) -> Result<()> {
    if !has_no_bytes(from) {
        let transfer = Transfer { to: from.strided().dense_at(to), from: from.strided() };
        // SAFETY: the caller's promise, and the work is done before this returns.
        timeline.run_here(&[Access::read(from)], move |engine: &Engine| unsafe { transfer.run(engine) })?;
    }
    timeline.wait()
}

/// # Safety
/// `from` has as many elements as the place, and is borrowed.
unsafe fn write(timeline: &Arc<Timeline>, to: &Place, from: Address) -> Result<()> {
    if has_no_bytes(to) {
        return Ok(());
    }
    let transfer = Transfer { to: to.strided(), from: to.strided().dense_at(from) };
    timeline.submit(&[Access::write(to)], Pace::Prompt, FromSlice(transfer))
}

/// A copy whose source is valid only while it is submitted.
struct FromSlice(Transfer);

impl Work for FromSlice {
    fn run(self, engine: &Engine) -> Result<()> {
        // SAFETY: prompt work that is run, and not made a job, is done before `submit` returns.
        unsafe { self.0.run(engine) }
    }

    fn into_job(self) -> Result<Job> {
        let Transfer { to, from } = self.0;
        let mut kept = staging(from.bytes())?;
        let copy = from.dense_at(kept.as_mut_ptr().expose_provenance());
        // SAFETY: the slice is still borrowed, and there is room for it.
        unsafe { Transfer { to: copy, from }.on_host() }?;
        Ok(Box::new(move |engine| {
            // SAFETY: the access to the target is declared, and the source is kept until the copy is done.
            let outcome = unsafe { Transfer { to, from: copy }.run(engine) }.and(engine.synchronize());
            drop(kept);
            outcome
        }))
    }
}
