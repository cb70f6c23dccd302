//! How a kernel's arguments reach an accelerator, and then each product.

use crate::buffer::Memory;
use crate::lanes::{Sink, Supply};
use crate::{Buffer, Device, Element, Primitive, Readable, Result, Value};
use smallvec::SmallVec;

/// A launch's arguments, in order. Most kernels' need no allocation.
pub type List<'a, M> = SmallVec<[Argument<'a, M>; 12]>;

/// The same, for the device `D`.
pub type ListOn<'a, D> = List<'a, Memory<D>>;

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
    pub fn map<Inner>(&self, inner: impl FnOnce(&'a M) -> &'a Inner) -> Argument<'a, Inner> {
        match *self {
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
        struct Append<'a>(&'a mut Vec<u64>);
        impl Sink for Append<'_> {
            fn take<P: Primitive>(&mut self, primitive: P, _: usize) {
                self.0.push(P::raw_bits(primitive));
            }
        }
        T::take_apart(self, 0, &mut Append(bits));
    }
}

/// The value whose primitives have these low bits, in order.
pub(crate) fn from_scalars<T: Value>(bits: &[u64]) -> T {
    struct Next<'a>(std::slice::Iter<'a, u64>);
    impl Supply for Next<'_> {
        fn give<P: Primitive>(&mut self, _: usize) -> P {
            P::from_raw_bits(*self.0.next().expect("there is a word for each primitive"))
        }
    }
    T::put_together(0, &mut Next(bits.iter()))
}

/// What a kernel function was called with.
pub trait Bind<D: Device> {
    /// Appends its arguments, unless one is on another device.
    fn bind<'a>(&'a self, device: &D, list: &mut ListOn<'a, D>) -> Result<()>;
}

/// An argument that is not a buffer.
#[inline(never)]
pub fn bind_value<'a, T: Value, M>(value: &'a T, list: &mut List<'a, M>) {
    list.push(Argument::Value(value));
}

impl<T: Readable, D: Device> Bind<D> for &Buffer<T, D> {
    #[inline(never)]
    fn bind<'a>(&'a self, device: &D, list: &mut ListOn<'a, D>) -> Result<()> {
        list.push(Argument::Slice { memory: self.memory_on(device)?, len: self.len(), writable: false });
        Ok(())
    }
}

impl<T: Element, D: Device> Bind<D> for &mut Buffer<T, D> {
    #[inline(never)]
    fn bind<'a>(&'a self, device: &D, list: &mut ListOn<'a, D>) -> Result<()> {
        list.push(Argument::Slice { memory: self.memory_on(device)?, len: self.len(), writable: true });
        Ok(())
    }
}

/// A struct that holds slices, which a kernel takes as one parameter. Derive it; do not write it.
///
/// # Safety
/// `receive` takes the arguments that the struct's host form binds, in the same order and of the same types.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a `{Self}`",
    note = "a struct that holds slices needs `#[derive(Arguments)]`"
)]
pub unsafe trait Arguments {
    /// Its host form, in which each slice is a buffer on `D`.
    #[doc(hidden)]
    type Host<'a, D: Device>: Bind<D>;

    /// The same fields, as the product `R` holds them.
    #[doc(hidden)]
    type In<R: Receiver>;

    /// # Safety
    /// The next arguments are this struct's.
    #[doc(hidden)]
    unsafe fn receive<R: Receiver>(from: &mut R) -> Self::In<R>;
}

/// The fields of a `P` in the product `R`, in a type from which rustc can infer both.
pub struct Fields<P: Arguments, R: Receiver>(pub P::In<R>);

impl<P: Arguments, R: Receiver> Fields<P, R> {
    /// # Safety
    /// The next arguments are a `P`'s.
    #[inline(always)]
    pub unsafe fn receive(from: &mut R) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { P::receive(from) })
    }
}

/// Hands a product a launch's arguments, in order.
///
/// # Safety
/// Each method requires that the next argument is of its kind and type.
#[allow(missing_docs, clippy::missing_safety_doc, reason = "stated once, above")]
pub trait Receiver {
    type Slice<T: Readable>;
    type SliceMut<T: Element>;
    type Value<T: Value>;

    unsafe fn slice<T: Readable>(&mut self) -> Self::Slice<T>;
    unsafe fn slice_mut<T: Element>(&mut self) -> Self::SliceMut<T>;
    unsafe fn value<T: Value>(&mut self) -> Self::Value<T>;
}
