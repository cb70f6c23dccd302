use super::MemoryScope;
use crate::{Integer, Number};

operations! {
    /// Atomic updates of a number of 32 or 64 bits in a buffer or a shared array: `acc.atomic_add::<Grid>(&mut sums[at], x)`.
    ///
    /// Each gives the value that it found. It is atomic among the threads of its scope `S`, which is [`Grid`](crate::Grid)
    /// if none is named. It orders no other access: that takes a [`fence`](Self::fence).
    AtomicOps<I> {
        /// Adds. An integer wraps.
        fn atomic_add<S: MemoryScope, T: Number>(place: &mut T, value: T) -> T;
        /// Subtracts. An integer wraps.
        fn atomic_sub<S: MemoryScope, T: Number>(place: &mut T, value: T) -> T;
        /// Keeps the lesser, as `min` does.
        fn atomic_min<S: MemoryScope, T: Number>(place: &mut T, value: T) -> T;
        /// Keeps the greater, as `max` does.
        fn atomic_max<S: MemoryScope, T: Number>(place: &mut T, value: T) -> T;
        /// Stores.
        fn atomic_exchange<S: MemoryScope, T: Number>(place: &mut T, value: T) -> T;
        /// Stores `value` if the place has the bits of `expected`.
        fn atomic_compare_exchange<S: MemoryScope, T: Number>(place: &mut T, expected: T, value: T) -> T;
        /// Counts up, and goes to zero from `bound` or above.
        fn atomic_increment<S: MemoryScope, T: Integer>(place: &mut T, bound: T) -> T;
        /// Counts down, and goes to `bound` from zero or from above `bound`.
        fn atomic_decrement<S: MemoryScope, T: Integer>(place: &mut T, bound: T) -> T;
        /// Bitwise and.
        fn atomic_and<S: MemoryScope, T: Integer>(place: &mut T, value: T) -> T;
        /// Bitwise or.
        fn atomic_or<S: MemoryScope, T: Integer>(place: &mut T, value: T) -> T;
        /// Bitwise exclusive or.
        fn atomic_xor<S: MemoryScope, T: Integer>(place: &mut T, value: T) -> T;
        /// Reads what other threads update atomically.
        fn atomic_load<S: MemoryScope, T: Number>(place: &T) -> T;

        /// Makes the threads of `S` see this thread's accesses before it as earlier than those after it. To hand data
        /// over, one thread writes, fences and sets an atomic flag; the other reads the flag, fences and reads.
        fn fence<S: MemoryScope>();
    }
}
