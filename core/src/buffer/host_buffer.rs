use super::{Handle, region};
use crate::memory::Access;
use crate::{Device, Dim, Result, U1};
use std::marker::PhantomData;
use std::ptr::with_exposed_provenance_mut as pointer;
use std::slice;

/// An array in the host's memory that is pinned and mapped for a device: a GPU copies it without the host's help,
/// and its kernels can take it as they take a [`Buffer`](crate::Buffer). [`Queue::pinned`](crate::Queue::pinned)
/// makes one. It dereferences to a [`Region`](crate::Region).
///
/// One that is dropped while work on it is queued lives until that work ends.
pub struct HostBuffer<T, D: Device, N: Dim = U1> {
    handle: Handle<D>,
    holds: PhantomData<(T, N)>,
}

impl<T, D: Device, N: Dim> HostBuffer<T, D, N> {
    /// Nothing else has the handle's elements, which are contiguous `T`s in `N` dimensions, on the host.
    pub(crate) fn new(handle: Handle<D>) -> Self {
        Self { handle, holds: PhantomData }
    }

    /// Waits for the queued work that writes it, and lends its elements. An error that its queue has yet to report comes back here too.
    pub fn as_slice(&self) -> Result<&[T]> {
        Access::read(self.place()).wait_for_results()?;
        // SAFETY: no write is pending, and submitting one needs `&mut self`.
        Ok(unsafe { slice::from_raw_parts(pointer(self.place().address()), self.len()) })
    }

    /// Waits for all queued work on it, and lends its elements.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        Access::write(self.place()).wait_for_results()?;
        // SAFETY: no work is pending, and submitting any needs `self`.
        Ok(unsafe { slice::from_raw_parts_mut(pointer(self.place().address()), self.len()) })
    }
}

region::dereferences!(mut HostBuffer<T, D, N>);
