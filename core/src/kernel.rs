//! What `#[kernel]` implements, and how its arguments reach an accelerator.

use crate::buffer::Memory;
use crate::ir::Builder;
use crate::lanes::{Leaves, Offsets};
use crate::{Buffer, Device, Element, Extents, Primitive, Result, Site, Stream, Value};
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

    /// Builds the typed IR.
    fn describe(builder: &mut Builder);

    /// Runs the instrumented scalar body, for the thread that `Checked` has in hand, and gives its last line.
    ///
    /// # Safety
    /// That launch's arguments match the parameters.
    unsafe fn run_thread() -> Site;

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

/// One argument, as an accelerator with memory `M` sees it.
pub enum Argument<'a, M> {
    /// A buffer.
    #[allow(missing_docs)]
    Slice { memory: &'a M, len: usize, writable: bool },
    /// Something passed by value.
    Value(&'a dyn Scalars),
}

impl<'a, M> Argument<'a, M> {
    /// The same argument, for an accelerator that another one wraps.
    pub fn map<Inner>(self, inner: impl FnOnce(&'a M) -> &'a Inner) -> Argument<'a, Inner> {
        match self {
            Self::Slice { memory, len, writable } => Argument::Slice { memory: inner(memory), len, writable },
            Self::Value(value) => Argument::Value(value),
        }
    }
}

/// A value without its type.
pub trait Scalars {
    /// Appends the bits of each primitive in it.
    fn append_to(&self, bits: &mut Vec<u64>);
}

impl<T: Value> Scalars for T {
    fn append_to(&self, bits: &mut Vec<u64>) {
        struct Append<'a>(*const u8, &'a mut Vec<u64>);
        impl Leaves for Append<'_> {
            fn leaf<P: Primitive>(&mut self, at: Offsets) {
                // SAFETY: `Value` promises a `P` at this offset.
                self.1.push(P::raw_bits(unsafe { self.0.add(at.value).cast::<P>().read() }));
            }
        }
        T::leaves(Offsets::default(), &mut Append((&raw const *self).cast(), bits));
    }
}

/// What a kernel function was called with.
pub trait Bind<D: Device> {
    /// The argument, unless it is on another device.
    fn bind(&self, device: &D) -> Result<Argument<'_, Memory<D>>>;
}

impl<T: Element, D: Device> Bind<D> for &Buffer<T, D> {
    fn bind(&self, device: &D) -> Result<Argument<'_, Memory<D>>> {
        Ok(Argument::Slice { memory: self.memory_on(device)?, len: self.len(), writable: false })
    }
}

impl<T: Element, D: Device> Bind<D> for &mut Buffer<T, D> {
    fn bind(&self, device: &D) -> Result<Argument<'_, Memory<D>>> {
        Ok(Argument::Slice { memory: self.memory_on(device)?, len: self.len(), writable: true })
    }
}

/// An argument that is not a buffer.
pub struct ByValue<T>(pub T);

impl<T: Value, D: Device> Bind<D> for ByValue<T> {
    fn bind(&self, _: &D) -> Result<Argument<'_, Memory<D>>> {
        Ok(Argument::Value(&self.0))
    }
}

type Binder<Held, D, const N: usize> = for<'a> fn(&'a Held, &D) -> Result<[Argument<'a, Memory<D>>; N]>;

/// The [`Kernel`] that a `#[kernel]` function returns.
pub struct Call<A, C, D: Device, Held, const N: usize> {
    held: Held,
    bind: Binder<Held, D, N>,
    code: PhantomData<(A, C)>,
}

impl<A, C, D: Device, Held, const N: usize> Call<A, C, D, Held, N> {
    /// # Safety
    /// `C` is the kernel instantiated for `A`, and `bind` gives arguments that match its parameters.
    pub unsafe fn new(held: Held, bind: Binder<Held, D, N>) -> Self {
        Self { held, bind, code: PhantomData }
    }
}

impl<A, C: Code, D: Device, Held, const N: usize> Kernel for Call<A, C, D, Held, N> {
    type Acc = A;
    type Device = D;

    unsafe fn submit(self, device: &D, stream: &D::Stream, extents: &Extents) -> Result<()> {
        let arguments = (self.bind)(&self.held, device)?;
        // SAFETY: `new`'s caller vouched for the arguments, and ours for the extents. A writable buffer is
        // held by `&mut`.
        unsafe { stream.launch::<C, N>(extents, arguments) }
    }
}
