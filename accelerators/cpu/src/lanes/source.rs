//! What crosses a call that passes `acc`.

use super::{Block, Crowd, Isa, Shape, Val};
use guanaco_core::Value;
use guanaco_core::field::blank;

/// A value for every thread of the block.
pub trait Source: Copy {
    type Value: Value;
    type Shape: Shape;
    const BORROWS_THE_BLOCK: bool = false;

    /// # Safety
    /// The group with this number was on when the value was made, and no slot taken before then has been released.
    unsafe fn get(&self, group: usize) -> Val<Self::Value, Self::Shape>;

    /// Something of its type, through which to find a method's products.
    #[inline(always)]
    fn stand_in(&self) -> Self::Value {
        blank()
    }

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

/// `compute` takes a group's number and whether it has been computed before. Unless an operator in it can fault or
/// print, the optimiser drops this first pass.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn recomputed<T: Value, S: Shape, F: Fn(usize, bool) -> Option<Val<T, S>> + Copy>(
    block: &Block<'_, impl Isa>,
    crowd: Crowd,
    compute: F,
) -> Option<Recomputed<F>> {
    for group in 0..block.group_count() {
        if crowd.lanes(block, group).is_some() {
            compute(group, false)?;
        }
    }
    Some(Recomputed(compute))
}

impl<T: Value, S: Shape, F: Fn(usize, bool) -> Option<Val<T, S>> + Copy> Source for Recomputed<F> {
    type Value = T;
    type Shape = S;
    const BORROWS_THE_BLOCK: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn get(&self, group: usize) -> Val<T, S> {
        (self.0)(group, true).expect("it did not fault when it was made")
    }
}
