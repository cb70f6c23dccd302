use crate::backend::Address;
use crate::buffer::Handle;
use crate::memory::{Access, Allocation, Layout, Place};
use crate::{BufferView, BufferViewMut, Device, Element, Error, Queue, Readable, Result, lock};
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

/// Lends the host's own slices to a CPU device, without a copy. See [`Queue::scope`].
pub struct Scope<'scope, 'env: 'scope, D: Device> {
    device: &'env D,
    lent: Arc<Mutex<Vec<Place>>>,
    /// As in `std::thread::Scope`, neither lifetime may shrink or grow.
    lifetimes: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

/// Waits when it is dropped. The closure never holds it, so cannot forget it.
struct Lent(Arc<Mutex<Vec<Place>>>);

impl Drop for Lent {
    fn drop(&mut self) {
        for place in lock(&self.0).iter() {
            // Any other error means that a device is lost, which ends its work too.
            if Access::write(place).wait() == Err(Error::Reentered) {
                // The work waits for this thread, so waiting would hang, and going on would let it outlive its slice.
                eprintln!(
                    "guanaco: a scope in a host task lent a slice to later work of the task's own queue"
                );
                std::process::abort();
            }
        }
    }
}

impl<D: Device> Queue<D> {
    /// Calls `body` with a [`Scope`] that turns slices into views. Before it returns or unwinds, it waits for all work
    /// on them, in any queue. If `body` succeeded, it then [`wait`](Self::wait)s for this queue, and also returns
    /// the error of another queue that wrote one of them.
    pub fn scope<'env, R>(
        &'env self,
        body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env, D>) -> Result<R>,
    ) -> Result<R> {
        let lent = Lent(Arc::default());
        let outcome =
            body(&Scope { device: &self.device, lent: Arc::clone(&lent.0), lifetimes: PhantomData })?;
        let places = lock(&lent.0).clone();
        drop(lent);
        self.wait()?;
        places.iter().try_for_each(|place| Access::read(place).wait_for_results()).map(|()| outcome)
    }
}

impl<'scope, D: Device> Scope<'scope, '_, D> {
    /// The slice itself, as a view for kernels and copies. On a GPU it is [`Error::NotOnHost`].
    pub fn view<T: Readable>(&'scope self, slice: &'scope [T]) -> Result<BufferView<'scope, T, D>> {
        self.of_host(slice.as_ptr().expose_provenance(), Layout::row::<T>(slice.len())?).map(BufferView::new)
    }

    /// The same, to write.
    pub fn view_mut<T: Readable>(
        &'scope self,
        slice: &'scope mut [T],
    ) -> Result<BufferViewMut<'scope, T, D>> {
        self.of_host(slice.as_mut_ptr().expose_provenance(), Layout::row::<T>(slice.len())?)
            .map(BufferViewMut::new)
    }

    /// Memory that another library has allocated on the queue's device, as a view.
    ///
    /// # Safety
    /// It is aligned, holds `len` elements, and has no work pending. Until the scope ends it is valid, and nothing writes it.
    pub unsafe fn view_raw<T: Element>(
        &'scope self,
        pointer: *const T,
        len: usize,
    ) -> Result<BufferView<'scope, T, D>> {
        self.of_device(pointer, len).map(BufferView::new)
    }

    /// The same, to write.
    ///
    /// # Safety
    /// As for [`view_raw`](Self::view_raw), and nothing else reads it either.
    pub unsafe fn view_raw_mut<T: Element>(
        &'scope self,
        pointer: *mut T,
        len: usize,
    ) -> Result<BufferViewMut<'scope, T, D>> {
        self.of_device(pointer, len).map(BufferViewMut::new)
    }

    /// The queue's device.
    pub fn device(&self) -> &D {
        self.device
    }

    fn of_device<T>(&self, pointer: *const T, len: usize) -> Result<Handle<D>> {
        let allocation =
            Allocation::borrowed(pointer.expose_provenance(), Some(self.device.backend().pool()));
        Ok(self.keep(Place::new(allocation, Layout::row::<T>(len)?)))
    }

    pub(crate) fn of_host(&self, address: Address, layout: Layout) -> Result<Handle<D>> {
        if self.device.is_gpu() {
            return Err(Error::NotOnHost { device: self.device.to_string() });
        }
        Ok(self.keep(Place::new(Allocation::borrowed(address, None), layout)))
    }

    fn keep(&self, place: Place) -> Handle<D> {
        lock(&self.lent).push(place.clone());
        Handle { place, device: self.device.clone() }
    }
}
