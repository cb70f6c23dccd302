//! How a kernel's arguments reach an accelerator, and then each product.

use crate::backend::Address;
use crate::lanes::{Sink, Supply};
use crate::memory::Access;
use crate::{Device, Dim, Element, Error, Primitive, Readable, Region, Result, U1, Value};
use smallvec::SmallVec;
use std::ops::Deref;

/// The bits of each primitive in some values. Most kernels' arguments need no allocation.
pub type Words = SmallVec<u64, USUAL_WORDS>;

/// Up to this many need no allocation.
pub const USUAL_WORDS: usize = 32;

/// A launch's arguments, in order, and the memory that they reach. Most kernels' need no allocation.
pub struct List<'a> {
    pub(crate) arguments: SmallVec<Argument<'a>, 16>,
    pub(crate) accesses: SmallVec<Access<'a>, 12>,
}

impl<'a> List<'a> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { arguments: SmallVec::new(), accesses: SmallVec::new() }
    }

    fn push_slice(&mut self, access: Access<'a>) {
        let (address, len) = (access.place.address(), access.place.layout.span().len());
        self.arguments.push(Argument::Slice { address, len });
        self.accesses.push(access);
    }

    /// Three arguments: a slice from the first element to the last, the extent, and the strides.
    fn push_view<T, D: Device, N: Dim>(
        &mut self,
        view: &'a Region<T, D, N>,
        writes: bool,
        device: &D,
    ) -> Result<()> {
        self.push_slice(Access { place: view.handle.place_on(device)?, writes });
        bind_value(Region::<T, D, N>::unpadded(&view.layout().extent), self);
        bind_value(Region::<T, D, N>::unpadded(&view.layout().frame.strides), self);
        Ok(())
    }
}

/// One argument, as an accelerator sees it.
pub enum Argument<'a> {
    /// Elements in memory that the device reaches.
    #[allow(missing_docs)]
    Slice { address: Address, len: usize },
    /// Something passed by value.
    Value(&'a dyn Scalars),
}

impl Argument<'_> {
    /// Appends its part of [`Program::words`](crate::ir::Program::words).
    pub fn append_to(&self, words: &mut Words) {
        match *self {
            Self::Slice { address, len } => words.extend([address as u64, len as u64]),
            Self::Value(value) => value.append_to(words),
        }
    }
}

/// A value without its type.
pub trait Scalars: Send + Sync {
    /// Appends the bits of each primitive in it.
    fn append_to(&self, bits: &mut Words);

    /// The shared memory that it asks of a launch, for the block and for each thread.
    fn shared_bytes(&self) -> [usize; 2];

    /// A copy, for a launch that outlives its call.
    fn boxed(&self) -> Box<dyn Scalars>;
}

impl<T: Value> Scalars for T {
    fn append_to(&self, bits: &mut Words) {
        struct Append<'a>(&'a mut Words);
        impl Sink for Append<'_> {
            fn take<P: Primitive>(&mut self, primitive: P, _: usize) {
                self.0.push(P::raw_bits(primitive));
            }
        }
        T::take_apart(self, 0, &mut Append(bits));
    }

    fn shared_bytes(&self) -> [usize; 2] {
        T::shared_bytes(self)
    }

    fn boxed(&self) -> Box<dyn Scalars> {
        Box::new(*self)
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
    fn bind<'a>(&'a self, device: &D, list: &mut List<'a>) -> Result<()>;
}

/// The dimensions of a buffer that is given for a slice or a cell. It is a trait for the sake of its message.
#[diagnostic::on_unimplemented(
    message = "a kernel's slice or cell takes a buffer of one dimension",
    label = "this is not known to have just one",
    note = "pass `&buffer.flat()?` or `&mut buffer.flat_mut()?`, or make the parameter a `View` or a `ViewMut`"
)]
pub trait OneDimension: Dim {}

#[diagnostic::do_not_recommend]
impl OneDimension for U1 {}

/// The dimensions of a buffer that is given for a view of `N`. Only `N` implements it, since `Dim` is sealed.
#[diagnostic::on_unimplemented(
    message = "this buffer does not have as many dimensions as the kernel's view",
    label = "this has another number of dimensions",
    note = "give it a shape with `reshape` or `reshape_mut`, or make it with `zeros_shaped` or `upload_shaped`"
)]
pub trait Dimensions<N: Dim>: Dim {}

#[diagnostic::do_not_recommend]
impl<N: Dim> Dimensions<N> for N {}

/// An argument that is not a buffer.
#[inline(never)]
pub fn bind_value<'a, T: Value>(value: &'a T, list: &mut List<'a>) {
    list.arguments.push(Argument::Value(value));
}

impl<T: Readable, D: Device, N: OneDimension> Bind<D> for &Region<T, D, N> {
    #[inline(never)]
    fn bind<'a>(&'a self, device: &D, list: &mut List<'a>) -> Result<()> {
        self.handle.place_on(device).map(|place| list.push_slice(Access::read(place)))
    }
}

impl<T: Element, D: Device, N: OneDimension> Bind<D> for &mut Region<T, D, N> {
    #[inline(never)]
    fn bind<'a>(&'a self, device: &D, list: &mut List<'a>) -> Result<()> {
        self.handle.place_on(device).map(|place| list.push_slice(Access::write(place)))
    }
}

/// An argument for a `&T` or a `&mut T`. The kernel is given it as a slice.
pub fn bind_cell<'a, T, D: Device, N: Dim>(
    cell: &'a (impl Bind<D> + Deref<Target = Region<T, D, N>>),
    device: &D,
    list: &mut List<'a>,
) -> Result<()> {
    match cell.len() {
        1 => cell.bind(device, list),
        len => Err(Error::NotACell { len }),
    }
}

/// What a kernel's `View` or `ViewMut` is called with.
pub trait BindView<D: Device> {
    /// Appends a slice from the first element to the last, and then the extent and the strides in elements, unless it
    /// is on another device. The slice's other elements, between the rows, may be in use elsewhere.
    fn bind_view<'a>(&'a self, device: &D, list: &mut List<'a>) -> Result<()>;
}

impl<T: Readable, D: Device, N: Dim> BindView<D> for &Region<T, D, N> {
    #[inline(never)]
    fn bind_view<'a>(&'a self, device: &D, list: &mut List<'a>) -> Result<()> {
        list.push_view::<T, D, N>(self, false, device)
    }
}

impl<T: Element, D: Device, N: Dim> BindView<D> for &mut Region<T, D, N> {
    #[inline(never)]
    fn bind_view<'a>(&'a self, device: &D, list: &mut List<'a>) -> Result<()> {
        list.push_view::<T, D, N>(self, true, device)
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
