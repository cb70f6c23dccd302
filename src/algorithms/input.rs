//! What an algorithm reads: a buffer, or a function of up to three that is computed on the way.

use super::Function;
use super::term::{Binary, Itself, Term, Ternary, Unary};
use crate::{
    Buffer, BufferView, BufferViewMut, Device, Error, HostBuffer, Queue, Readable, Region, Result, Value,
};

/// A sequence of `T`s for an algorithm to read: a reference to a buffer or a view, or what [`mapped`], [`zipped`] or
/// [`zipped3`] gives.
pub trait Input<'a, T: Value, D: Device> {
    #[doc(hidden)]
    type X: Readable;
    #[doc(hidden)]
    type Y: Readable;
    #[doc(hidden)]
    type Z: Readable;
    #[doc(hidden)]
    type Term: Term<Self::X, Self::Y, Self::Z, T>;

    /// Its buffers, unless they differ in length.
    #[doc(hidden)]
    #[allow(clippy::type_complexity)]
    fn columns(self) -> Result<Columns<'a, D, Self::X, Self::Y, Self::Z, Self::Term>>;
}

/// Three buffers side by side, and what is made of each position. An input that has fewer repeats its first.
pub struct Columns<'a, D: Device, X, Y, Z, M> {
    pub(crate) x: &'a Region<X, D>,
    pub(crate) y: &'a Region<Y, D>,
    pub(crate) z: &'a Region<Z, D>,
    pub(crate) term: M,
}

impl<'a, D: Device, X, Y, Z, M> Columns<'a, D, X, Y, Z, M> {
    pub(crate) fn len(&self) -> usize {
        self.x.len()
    }

    pub(crate) fn wrapped<N>(self, wrap: impl FnOnce(M) -> N) -> Columns<'a, D, X, Y, Z, N> {
        Columns { x: self.x, y: self.y, z: self.z, term: wrap(self.term) }
    }
}

impl<'a, D: Device, X, M> Columns<'a, D, X, X, X, M> {
    pub(crate) fn of(x: &'a Region<X, D>, term: M) -> Self {
        Self { x, y: x, z: x, term }
    }
}

impl<D: Device, X, Y, Z, M: Copy> Copy for Columns<'_, D, X, Y, Z, M> {}

impl<D: Device, X, Y, Z, M: Copy> Clone for Columns<'_, D, X, Y, Z, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T: Value, D: Device, X: Readable, Y: Readable, Z: Readable, M: Term<X, Y, Z, T>> Input<'a, T, D>
    for Columns<'a, D, X, Y, Z, M>
{
    type X = X;
    type Y = Y;
    type Z = Z;
    type Term = M;

    fn columns(self) -> Result<Self> {
        same_length("the inputs", self.len(), self.y.len())?;
        same_length("the inputs", self.len(), self.z.len())?;
        Ok(self)
    }
}

macro_rules! regions {
    ($($holder:ty),*) => {$(
        regions!(@ &'a $holder);
        regions!(@ &'a mut $holder);
    )*};
    (@ $reference:ty) => {
        impl<'a, T: Readable, D: Device> Input<'a, T, D> for $reference {
            type X = T;
            type Y = T;
            type Z = T;
            type Term = Itself;

            fn columns(self) -> Result<Columns<'a, D, T, T, T, Itself>> {
                Ok(Columns::of(self, Itself {}))
            }
        }
    };
}

regions!(Region<T, D>, Buffer<T, D>, BufferView<'_, T, D>, BufferViewMut<'_, T, D>, HostBuffer<T, D>);

pub(super) fn same_length(buffers: &'static str, first: usize, other: usize) -> Result<()> {
    if first == other { Ok(()) } else { Err(Error::UnequalLengths { buffers, first, other }) }
}

pub(super) fn same_device<D: Device>(queue: &Queue<D>, device: &D) -> Result<()> {
    if device == queue.device() { Ok(()) } else { Err(Error::wrong_device(device, queue.device())) }
}

/// Whether an output has an element for each of the input's.
pub(super) fn fits(from: usize, to: usize) -> Result<()> {
    if from == to { Ok(()) } else { Err(Error::LengthMismatch { from, to }) }
}

/// The values `function(x[i])`. None is stored: the algorithm that takes them computes each as it reads.
pub fn mapped<'a, X: Readable, T: Value, D: Device>(
    x: &'a Region<X, D>,
    function: impl Function<(X,), T>,
) -> impl Input<'a, T, D> + Copy {
    Columns::of(x, Unary(function))
}

/// The values `function(x[i], y[i])`, likewise. The algorithm refuses buffers of different lengths.
pub fn zipped<'a, X: Readable, Y: Readable, T: Value, D: Device>(
    x: &'a Region<X, D>,
    y: &'a Region<Y, D>,
    function: impl Function<(X, Y), T>,
) -> impl Input<'a, T, D> + Copy {
    Columns { x, y, z: x, term: Binary(function) }
}

/// The values `function(x[i], y[i], z[i])`, likewise.
pub fn zipped3<'a, X: Readable, Y: Readable, Z: Readable, T: Value, D: Device>(
    x: &'a Region<X, D>,
    y: &'a Region<Y, D>,
    z: &'a Region<Z, D>,
    function: impl Function<(X, Y, Z), T>,
) -> impl Input<'a, T, D> + Copy {
    Columns { x, y, z, term: Ternary(function) }
}
