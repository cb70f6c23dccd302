use crate::{Element, Number};

operations! {
    /// What the threads of a block do together. Each of these is a barrier: it joins every thread of the block that has
    /// not returned from the kernel, and a condition around it that differs within the block is a fault.
    BlockOps<I> {
        /// Waits for the block. Afterwards each thread sees what the others wrote.
        fn sync_block();
        /// The same, and gives the number of threads in which `condition` holds.
        fn sync_block_count(condition: bool) -> I;
        /// The same, and gives whether `condition` holds in every thread.
        fn sync_block_all(condition: bool) -> bool;
        /// The same, and gives whether `condition` holds in any thread.
        fn sync_block_any(condition: bool) -> bool;

        /// Waits for every block that has not ended. Afterwards each thread sees what the whole grid wrote. It is a fault
        /// unless the launch [is cooperative](Self::is_cooperative).
        fn sync_grid();
        /// Whether the kernel was started by [`launch_cooperative`](crate::Queue::launch_cooperative). This is no barrier.
        fn is_cooperative() -> bool;

        /// The threads' values, combined in thread order by a `#[device]` function that need not commute.
        fn block_reduce<T: Element>(value: T, combine: impl Fn(T, T) -> T) -> T;
        /// The same, of the threads up to and including this one.
        fn block_scan<T: Element>(value: T, combine: impl Fn(T, T) -> T) -> T;
        /// The same, of `first` and the threads before this one.
        fn block_exclusive_scan<T: Element>(value: T, first: T, combine: impl Fn(T, T) -> T) -> T;
        /// The sum of the threads' values.
        fn block_sum<T: Number>(value: T) -> T;
        /// The least of them, which is NaN only if all are.
        fn block_min<T: Number>(value: T) -> T;
        /// The greatest of them, which is NaN only if all are.
        fn block_max<T: Number>(value: T) -> T;
    }
}
