use crate::{Element, Value};
use std::marker::PhantomData;

/// What a GPU rounds each shared array up to, in bytes.
#[doc(hidden)]
pub const SHARED_ALIGNMENT: usize = 16;

/// A kernel's parameter for a shared array whose length the launch gives. In the kernel it is a `&mut [T]`, one for each
/// block and zeroed when that starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shared<T> {
    for_block: usize,
    per_thread: usize,
    element: PhantomData<T>,
}

impl<T: Element> Shared<T> {
    /// `len` elements.
    pub fn new(len: usize) -> Self {
        Self::per_thread(0).plus(len)
    }

    /// `len` elements for each thread of the block, however many the work division has.
    pub fn per_thread(len: usize) -> Self {
        Self { for_block: 0, per_thread: len, element: PhantomData }
    }

    /// The same, and `len` more.
    #[must_use]
    pub fn plus(self, len: usize) -> Self {
        Self { for_block: self.for_block.saturating_add(len), ..self }
    }

    /// The length in a block of this many threads, or `usize::MAX` if it is more.
    #[doc(hidden)]
    #[inline]
    pub fn len_with(self, threads: usize) -> usize {
        self.per_thread.saturating_mul(threads).saturating_add(self.for_block)
    }
}

// SAFETY: its lanes are those of its two numbers.
unsafe impl<T: Element> Value for Shared<T> {
    type Lanes = <(usize, usize) as Value>::Lanes;
    type Head = usize;
    type Tail = (usize,);

    #[inline]
    fn into_parts(value: Self) -> (usize, (usize,)) {
        (value.for_block, (value.per_thread,))
    }

    #[inline]
    fn from_parts(for_block: usize, (per_thread,): (usize,)) -> Self {
        Self { for_block, per_thread, element: PhantomData }
    }

    /// With room for what rounding the whole up may add.
    fn shared_bytes(value: &Self) -> [usize; 2] {
        let [for_block, per_thread] =
            [value.for_block, value.per_thread].map(|len| len.saturating_mul(size_of::<T>()));
        let for_block = for_block.checked_next_multiple_of(SHARED_ALIGNMENT).unwrap_or(usize::MAX);
        [
            for_block.saturating_add(if per_thread.is_multiple_of(SHARED_ALIGNMENT) {
                0
            } else {
                SHARED_ALIGNMENT
            }),
            per_thread,
        ]
    }
}
