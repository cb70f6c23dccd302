use super::handles::Key;
use super::{Array, Graph, Scalar};
use crate::{AnyDevice, BufferViewMut, Dim, Division, Index, Kernel, On, Readable, Result, Value};
use guanaco_core::direct::{Recording, placeholder};
use guanaco_core::field::blank;
use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What a task's closure binds its kernel with.
pub struct Binder<'a> {
    graph: &'a Graph,
    device: &'a AnyDevice,
    /// Tells it from every other.
    serial: u64,
    /// Each handle that it has been asked for, and whether that is a scalar's.
    pub(super) taken: RefCell<Vec<(Key, bool)>>,
}

/// What a task launches.
pub struct Launch {
    recording: Recording,
    /// That of its binder.
    serial: u64,
}

/// An [`Array`] or a [`Scalar`].
pub trait Handle: Copy {
    /// What a kernel is called with.
    type Argument<'a>;

    #[doc(hidden)]
    fn argument<'a>(self, binder: &'a Binder<'_>) -> Self::Argument<'a>;
}

impl<T: Readable> Handle for Array<T> {
    type Argument<'a> = BufferViewMut<'a, T, AnyDevice>;

    fn argument<'a>(self, binder: &'a Binder<'_>) -> Self::Argument<'a> {
        binder.taken.borrow_mut().push((self.key, false));
        placeholder(binder.device, self.key.index, self.len)
            .expect("its size was checked when it was declared")
    }
}

impl<T: Value> Handle for Scalar<T> {
    type Argument<'a> = T;

    fn argument(self, binder: &Binder<'_>) -> T {
        binder.taken.borrow_mut().push((self.key, true));
        // One of another graph is refused afterwards.
        binder
            .graph
            .scalars
            .get(self.key.index)
            .and_then(|value| value.downcast_ref().copied())
            .unwrap_or_else(blank)
    }
}

impl<'a> Binder<'a> {
    pub(super) fn new(graph: &'a Graph, device: &'a AnyDevice) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self { graph, device, serial: MADE.fetch_add(1, Relaxed), taken: RefCell::default() }
    }

    /// A launch that was kept from another call would have the arrays and the device of that.
    pub(super) fn own(&self, launch: Launch) -> Result<Recording> {
        if launch.serial == self.serial {
            Ok(launch.recording)
        } else {
            Err(self.graph.refusal("a task must return a launch that it has just made".into()))
        }
    }

    /// A scalar's value, or a view that stands for an array: `&t.get(a)` to read it, `&mut t.get(a)` to write it. The view can
    /// be cut and reshaped as any other, but it has no elements to look at.
    pub fn get<H: Handle>(&self, handle: H) -> H::Argument<'_> {
        handle.argument(self)
    }

    /// The task's device.
    pub fn device(&self) -> &AnyDevice {
        self.device
    }

    /// As [`Queue::launch`](crate::Queue::launch). Return it from the closure.
    pub fn launch<N: Dim, I: Index>(
        &self,
        division: impl Into<Division<N>>,
        kernel: impl Kernel<Acc = On<AnyDevice, N, I>, Device = AnyDevice>,
    ) -> Result<Launch> {
        Recording::new(self.device, division.into(), &kernel, false)
            .map(|recording| Launch { recording, serial: self.serial })
    }

    /// As [`Queue::launch_cooperative`](crate::Queue::launch_cooperative).
    pub fn launch_cooperative<N: Dim, I: Index>(
        &self,
        division: impl Into<Division<N>>,
        kernel: impl Kernel<Acc = On<AnyDevice, N, I>, Device = AnyDevice>,
    ) -> Result<Launch> {
        Recording::new(self.device, division.into(), &kernel, true)
            .map(|recording| Launch { recording, serial: self.serial })
    }
}
