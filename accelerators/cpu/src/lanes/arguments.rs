use super::{Memory, Private, Racy, Val, constant};
use guanaco_core::arguments::Receiver;
use guanaco_core::lanes::shape;
use guanaco_core::{Element, Readable, Value};

/// The arguments that have yet to be taken.
pub struct Arguments(pub(super) *const *mut [u8]);

impl Arguments {
    /// # Safety
    /// There is another.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn next(&mut self) -> *mut [u8] {
        // SAFETY: the caller's promise.
        unsafe {
            self.0 = self.0.add(1);
            *self.0.sub(1)
        }
    }
}

impl Receiver for Arguments {
    type Slice<T: Readable> = Memory<T, Private>;
    type SliceMut<T: Element> = Memory<T, Racy>;
    type Value<T: Value> = Val<T, shape::Block>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn slice<T: Readable>(&mut self) -> Memory<T, Private> {
        // SAFETY: the trait's contract. Nothing writes a borrowed buffer.
        unsafe { Memory::new(self.next() as *mut [T]) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn slice_mut<T: Element>(&mut self) -> Memory<T, Racy> {
        // SAFETY: the trait's contract. Other workers reach the buffer only as `Racy` too.
        unsafe { Memory::new(self.next() as *mut [T]) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn value<T: Value>(&mut self) -> Val<T, shape::Block> {
        // SAFETY: the trait's contract.
        constant(unsafe { self.next().cast::<T>().read() })
    }
}
