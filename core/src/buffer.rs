use crate::{Device, Error, Readable, Result, Stream};
use std::fmt;
use std::marker::PhantomData;

pub(crate) type Memory<D> = <<D as Device>::Stream as Stream>::Memory;

/// An array in a device's memory, made by a [`Queue`](crate::Queue).
///
/// A kernel's `&[T]` takes `&buffer` and its `&mut [T]` takes `&mut buffer`. A buffer that is dropped while
/// work on it is queued lives until that work ends.
pub struct Buffer<T, D: Device> {
    memory: Memory<D>,
    device: D,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Readable, D: Device> Buffer<T, D> {
    pub(crate) fn new(device: &D, memory: Memory<D>, len: usize) -> Self {
        Self { memory, device: device.clone(), len, element: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds it.
    pub fn device(&self) -> &D {
        &self.device
    }

    pub(crate) fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    /// The only way to the memory, so that no stream sees another device's.
    pub(crate) fn memory_on(&self, device: &D) -> Result<&Memory<D>> {
        if self.device != *device {
            return Err(Error::WrongDevice { buffer: self.device.to_string(), queue: device.to_string() });
        }
        Ok(&self.memory)
    }
}

impl<T, D: Device> fmt::Debug for Buffer<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer of {} {} on {}", self.len, std::any::type_name::<T>(), self.device)
    }
}
