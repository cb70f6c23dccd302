//! What crosses a call that passes `acc`.

use super::{Shape, Val};
use guanaco_core::Value;

/// A value for every thread of the block.
pub trait Source: Copy {
    type Value: Value;
    type Shape: Shape;

    /// # Safety
    /// The group with this number was on when the value was made, and no slot taken before then has been released.
    unsafe fn get(&self, group: usize) -> Val<Self::Value, Self::Shape>;

    /// The scratch slot that holds it, and where that starts, if one does.
    #[inline(always)]
    fn slot(&self) -> Option<(usize, *mut u8)> {
        None
    }
}

/// The result of a helper that only does index arithmetic. It is computed in each piece that uses it, as if the
/// helper's lines stood there, so the call costs no pass over the block.
#[derive(Clone, Copy)]
pub struct Recomputed<F>(F);

/// `compute` gives `None` after a fault, and whether it faults does not depend on the group.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn recomputed<T: Value, S: Shape, F: Fn(usize) -> Option<Val<T, S>> + Copy>(
    any_group: usize,
    compute: F,
) -> Option<Recomputed<F>> {
    compute(any_group).map(|_| Recomputed(compute))
}

impl<T: Value, S: Shape, F: Fn(usize) -> Option<Val<T, S>> + Copy> Source for Recomputed<F> {
    type Value = T;
    type Shape = S;

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn get(&self, group: usize) -> Val<T, S> {
        (self.0)(group).expect("it did not fault when it was made")
    }
}
