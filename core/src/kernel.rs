//! What `#[kernel]` implements.

use crate::arguments::ListOn;
use crate::ir::Builder;
use crate::{Device, Extents, Result, Stream};
use std::marker::PhantomData;
use std::ops::Range;

/// A kernel with its arguments bound, ready for [`Queue::launch`](crate::Queue::launch). Calling a
/// `#[kernel]` function makes one.
#[must_use = "calling a kernel only binds its arguments; give the result to `Queue::launch`"]
pub trait Kernel {
    /// The kernel's `A`.
    type Acc;
    /// The accelerator that holds its buffers.
    type Device: Device;

    /// # Safety
    /// The stream is the device's, which allows the extents, and they suit `Acc`'s dimensions and indices.
    #[doc(hidden)]
    unsafe fn submit(
        self,
        device: &Self::Device,
        stream: &<Self::Device as Device>::Stream,
        extents: &Extents,
    ) -> Result<()>;
}

/// One instantiation of a kernel, in the forms that accelerators run.
pub trait Code: 'static {
    /// The function's name.
    const NAME: &'static str;

    /// Whether its crate is a debug build, in which the scalar body is faster than lane code.
    const IS_DEBUG_BUILD: bool;

    /// Builds the typed IR.
    fn describe(builder: &mut Builder);

    /// Runs the instrumented scalar body, for one thread after another as the scheduler deals them out.
    ///
    /// # Safety
    /// That launch's arguments match the parameters.
    unsafe fn run_threads() -> !;

    /// Runs some blocks as lane code, and stops at the first fault.
    ///
    /// # Safety
    /// The arguments match the parameters and stay valid, and the extents are checked ones.
    unsafe fn run(job: &Job<'_>, blocks: Range<usize>) -> Result<()>;
}

/// A launch on the host.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The work division.
    pub extents: &'a Extents,
    /// For each parameter, a slice's elements or the one value.
    pub arguments: &'a [*mut [u8]],
    /// The widest vectors that may be used, in bits.
    pub vector_bits: u32,
}

// SAFETY: the pointers are to `Sync` values, or to buffers that lane code accesses in ways that may race.
unsafe impl Sync for Job<'_> {}

type Binder<Held, D> = for<'a> fn(&'a Held, &D, &mut ListOn<'a, D>) -> Result<()>;

/// The [`Kernel`] that a `#[kernel]` function returns.
pub struct Call<A, C, D: Device, Held> {
    held: Held,
    bind: Binder<Held, D>,
    code: PhantomData<(A, C)>,
}

impl<A, C, D: Device, Held> Call<A, C, D, Held> {
    /// # Safety
    /// `C` is the kernel instantiated for `A`, and `bind` gives arguments that match its parameters.
    pub unsafe fn new(held: Held, bind: Binder<Held, D>) -> Self {
        Self { held, bind, code: PhantomData }
    }
}

impl<A, C: Code, D: Device, Held> Kernel for Call<A, C, D, Held> {
    type Acc = A;
    type Device = D;

    unsafe fn submit(self, device: &D, stream: &D::Stream, extents: &Extents) -> Result<()> {
        let mut arguments = ListOn::<D>::new();
        (self.bind)(&self.held, device, &mut arguments)?;
        // SAFETY: `new`'s caller vouched for the arguments, and ours for the extents. A writable buffer is
        // held by `&mut`.
        unsafe { stream.launch::<C>(extents, &arguments) }
    }
}
