use crate::{Primitive, Value};

/// The lanes in a group, whatever the instruction set.
pub const WIDTH: usize = 16;

/// A `bool` for each lane, held twice: branches want bits and blends want whole lanes. The optimiser drops
/// whichever form a kernel never reads.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Flags {
    /// 0 or -1 in each lane.
    pub wide: [i32; WIDTH],
    /// Bit `l` is lane `l`.
    pub bits: u32,
}

/// Two things in a known layout.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Both<A, B>(pub A, pub B);

/// Where a primitive starts, in bytes.
#[derive(Clone, Copy, Default)]
pub struct Offsets {
    /// Within one value, if its type is [`Readable`](crate::Readable).
    pub value: usize,
    /// Within the lanes of that value.
    pub lanes: usize,
}

impl Offsets {
    /// Further in, by these many bytes.
    #[inline]
    pub fn plus(self, value: usize, lanes: usize) -> Self {
        Self { value: self.value + value, lanes: self.lanes + lanes }
    }
}

/// Takes the primitives of a value, in order.
pub trait Sink {
    /// Takes one, whose lanes start `at` this many bytes into the value's.
    fn take<P: Primitive>(&mut self, primitive: P, at: usize);
}

/// Gives the primitives of a value, in order.
pub trait Supply {
    /// Gives one, whose lanes start `at` this many bytes into the value's.
    fn give<P: Primitive>(&mut self, at: usize) -> P;
}

/// Something done to the place of each primitive of a type.
pub trait Leaves {
    /// Visits one primitive.
    fn leaf<P: Primitive>(&mut self, at: Offsets);
}

/// Calls `visit` with the offset and the size of each primitive of a `T`, in bytes.
pub fn each_leaf<T: Value>(visit: impl FnMut(usize, usize)) {
    struct Each<F>(F);
    impl<F: FnMut(usize, usize)> Leaves for Each<F> {
        fn leaf<P: Primitive>(&mut self, at: Offsets) {
            (self.0)(at.value, size_of::<P>());
        }
    }
    T::leaves(Offsets::default(), &mut Each(visit));
}
