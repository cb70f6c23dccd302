//! The other vector axis: one thread at a time, with a loop's iterations in the lanes.

use super::{Group, Isa, Mask, Shape, Val};
use guanaco_core::lanes::WIDTH;
use guanaco_core::lanes::shape::Consecutive;
use guanaco_core::{Integer, Number, Value};

/// Below this many iterations, scattering across threads beats mostly empty vectors.
const SHORTEST: u64 = 6;

#[inline]
fn iterations<I: Integer>(start: I, end: I) -> u64 {
    if start < end { u64::of(end).wrapping_sub(u64::of(start)) } else { 0 }
}

/// How far `to` is above `from`, wrapping as an `I` does.
#[inline]
fn distance<I: Integer>(from: I, to: I) -> u64 {
    I::raw_bits(to.wrapping_sub(&from))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn worth_sweeping<I: Integer>(mask: Mask, start: Val<I, impl Shape>, end: Val<I, impl Shape>) -> bool {
    mask.lanes().any(|lane| iterations(start.lane(lane), end.lane(lane)) >= SHORTEST)
}

/// What is left of one thread's `start..end`.
pub struct Sweep<I> {
    next: I,
    left: u64,
    /// How many iterations may run at once without one needing what another writes.
    width: u64,
}

impl<I: Integer> Sweep<I> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(start: Val<I, impl Shape>, end: Val<I, impl Shape>, lane: usize) -> Self {
        Self {
            next: start.lane(lane),
            left: iterations(start.lane(lane), end.lane(lane)),
            width: WIDTH as u64,
        }
    }

    /// The result of an operator that was tried ahead of the loop. If that faulted the distances are unknown, and the
    /// loop will meet the fault if it gets there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tried<T: Value, S: Shape>(
        &mut self,
        group: Group<impl Isa>,
        result: Option<Val<T, S>>,
    ) -> Val<T, S> {
        result.unwrap_or_else(|| {
            self.width = 1;
            Val::blank(group)
        })
    }

    /// Notes a store and another access to the same memory that both move with the counter, by their first indices.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn both_move(&mut self, stored: Val<impl Integer, impl Shape>, other: Val<impl Integer, impl Shape>) {
        let (stored, other) = (I::of(stored.lane(0)), I::of(other.lane(0)));
        if stored != other {
            self.width = self.width.min(distance(stored, other)).min(distance(other, stored));
        }
    }

    /// Notes a store that moves with the counter, and a load from the same memory that stays put.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn one_stays(&mut self, stored: Val<impl Integer, impl Shape>, fixed: Val<impl Integer, impl Shape>) {
        if distance(I::of(stored.lane(0)), I::of(fixed.lane(0))) < self.left {
            self.width = 1;
        }
    }

    /// The counter and the mask for the next iterations.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next(&mut self, group: Group<impl Isa>) -> Option<(Val<I, Consecutive>, Mask)> {
        super::print::flush();
        if self.left == 0 {
            return None;
        }
        let (first, count) = (self.next, self.left.min(self.width));
        (self.next, self.left) = (first.wrapping_add(&I::of(count)), self.left - count);
        Some((Val::uniform(first), Mask::from_bits(group.isa, (1 << count) - 1)))
    }
}
