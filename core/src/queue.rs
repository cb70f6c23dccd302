use crate::{Buffer, Device, Dim, Element, Error, Index, Kernel, On, Readable, Result, Stream, WorkDiv};
use std::fmt;

/// Runs copies and kernels on one device, in order. It never copies unasked.
///
/// Work on one buffer happens in the order it was submitted, whichever queues it went to. An error in queued
/// work comes back from the call that submitted it, or else from the next [`wait`](Self::wait),
/// [`download`](Self::download) or [`read`](Self::read) on this queue.
pub struct Queue<D: Device> {
    device: D,
    stream: D::Stream,
}

impl<D: Device> Queue<D> {
    /// Makes a queue.
    pub fn new(device: &D) -> Result<Self> {
        Ok(Self { device: device.clone(), stream: D::Stream::new(device)? })
    }

    /// The device that it runs on.
    pub fn device(&self) -> &D {
        &self.device
    }

    /// A new buffer of `len` elements, all zeros.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T, D>> {
        let bytes = len as u128 * size_of::<T>() as u128;
        if bytes > isize::MAX as u128 {
            return Err(Error::OutOfMemory { bytes });
        }
        // SAFETY: it is zeroed.
        let memory = unsafe { self.stream.allocate(bytes as usize, true) }?;
        Ok(Buffer::new(&self.device, memory, len))
    }

    /// A new buffer with a copy of `values`.
    pub fn upload<T: Readable>(&self, values: &[T]) -> Result<Buffer<T, D>> {
        // SAFETY: the buffer is written whole, or dropped.
        let memory = unsafe { self.stream.allocate(size_of_val(values), false) }?;
        let mut buffer = Buffer::new(&self.device, memory, values.len());
        self.write(&mut buffer, values)?;
        Ok(buffer)
    }

    /// Waits for the queue, and returns a copy of the buffer.
    pub fn download<T: Readable>(&self, buffer: &Buffer<T, D>) -> Result<Vec<T>> {
        let mut values = Vec::<T>::new();
        let out_of_memory = |_| Error::OutOfMemory { bytes: buffer.bytes() as u128 };
        values.try_reserve_exact(buffer.len()).map_err(out_of_memory)?;
        let from = buffer.memory_on(&self.device)?;
        // SAFETY: the vector has room for the buffer, which fills it, and holds only valid `T`s.
        unsafe {
            self.stream.read(values.as_mut_ptr().cast(), from, buffer.bytes())?;
            values.set_len(buffer.len());
        }
        Ok(values)
    }

    /// Copies `from` over a buffer of the same length.
    pub fn write<T: Readable>(&self, to: &mut Buffer<T, D>, from: &[T]) -> Result<()> {
        same_length(to.len(), from.len())?;
        // SAFETY: the lengths agree, and `to` is borrowed exclusively.
        unsafe { self.stream.write(to.memory_on(&self.device)?, from.as_ptr().cast(), to.bytes()) }
    }

    /// Waits for the queue, and copies a buffer over a slice of the same length.
    pub fn read<T: Readable>(&self, to: &mut [T], from: &Buffer<T, D>) -> Result<()> {
        same_length(to.len(), from.len())?;
        // SAFETY: the lengths agree, and the buffer holds only valid `T`s.
        unsafe { self.stream.read(to.as_mut_ptr().cast(), from.memory_on(&self.device)?, from.bytes()) }
    }

    /// Copies one buffer over another of the same length, on this queue's device.
    pub fn copy<T: Readable>(&self, to: &mut Buffer<T, D>, from: &Buffer<T, D>) -> Result<()> {
        same_length(to.len(), from.len())?;
        // SAFETY: the lengths agree, and `to` is borrowed exclusively.
        unsafe { self.stream.copy(to.memory_on(&self.device)?, from.memory_on(&self.device)?, to.bytes()) }
    }

    /// Runs a kernel: `queue.launch(division, scale(&mut buffer, 2.0))`.
    pub fn launch<N: Dim, I: Index>(
        &self,
        division: WorkDiv<N>,
        kernel: impl Kernel<Acc = On<D, N, I>, Device = D>,
    ) -> Result<()> {
        let Some(extents) = division.checked(self.device.properties(), I::KIND)? else { return Ok(()) };
        // SAFETY: the stream is the device's, and the extents were checked against it and against `I`.
        unsafe { kernel.submit(&self.device, &self.stream, &extents) }
    }

    /// Waits for all work so far, and returns its first error.
    pub fn wait(&self) -> Result<()> {
        self.stream.wait()
    }
}

fn same_length(to: usize, from: usize) -> Result<()> {
    if to == from { Ok(()) } else { Err(Error::LengthMismatch { from, to }) }
}

impl<D: Device> fmt::Debug for Queue<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Queue on {}", self.device)
    }
}
