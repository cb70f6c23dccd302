//! The other vector axis: one thread at a time, with a loop's iterations in the lanes.

use super::ahead::CACHE_LINE;
use super::{Access, Group, Isa, Mask, Memory, Shape, Val};
use guanaco_core::lanes::WIDTH;
use guanaco_core::lanes::shape::{self, Consecutive, Form};
use guanaco_core::{Index, Integer, Number, Readable, Site, Value};

/// Below this many iterations, scattering across threads beats mostly empty vectors.
const SHORTEST: u64 = 6;

/// Below this many, aligning the stores does not repay a further step.
const SHORTEST_ALIGNED: u64 = 3 * WIDTH as u64;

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

/// Whether threads that start a loop here had better run it one by one, as scalar code.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_better_alone<I: Integer, S: Shape>(mask: Mask, _: Val<I, S>) -> bool {
    match S::FORM {
        Form::Varying => true,
        // These end together, so a gather wastes no lanes but those that are off.
        Form::Strided => mask.bits().count_ones() as usize <= WIDTH / 2,
        _ => false,
    }
}

/// What is left of one thread's `start..end`.
pub struct Sweep<I> {
    next: I,
    left: u64,
    /// How many iterations may run at once without one needing what another writes.
    width: u64,
    /// The lanes that the next step skips.
    lead: Option<u64>,
}

impl<I: Integer> Sweep<I> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(start: Val<I, shape::Group>, end: Val<I, shape::Group>) -> Self {
        Self {
            next: start.lane(0),
            left: iterations(start.lane(0), end.lane(0)),
            width: WIDTH as u64,
            lead: None,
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

    /// Notes where the first store goes, once the distances are known. One that straddles two lines of the cache costs
    /// double, so the first step leaves enough lanes off that the rest are aligned.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn align<T: Readable>(&mut self, memory: Memory<T, impl Access>, first: Val<impl Index, impl Shape>) {
        if const { T::AS_PRIMITIVE.is_some() } && self.left >= SHORTEST_ALIGNED && self.width == WIDTH as u64
        {
            let address = memory.start().wrapping_add(usize::of(first.lane(0))).addr();
            self.lead = Some((address % CACHE_LINE.min(WIDTH * size_of::<T>()) / size_of::<T>()) as u64);
        }
    }

    #[inline(always)]
    pub fn explain(&self, site: &Site) {
        super::explain(
            site,
            if self.width == WIDTH as u64 {
                "this loop has an iteration in each lane"
            } else {
                "this loop has iterations in only some lanes, since each reads what one just before it writes"
            },
        );
    }

    /// The next iterations, if they fill the lanes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next_whole<X: Isa>(&mut self, group: Group<X>) -> Option<Step<X, I, Consecutive>> {
        if self.lead.is_some() || self.width < WIDTH as u64 || self.left < WIDTH as u64 {
            None
        } else {
            Some(self.take(group, 0, WIDTH as u64))
        }
    }

    /// As many as may run at once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next<X: Isa>(&mut self, group: Group<X>) -> Option<Step<X, I, Consecutive>> {
        if self.left == 0 {
            return None;
        }
        let skipped = self.lead.take().unwrap_or(0);
        Some(self.take(group, skipped, self.left.min(self.width - skipped)))
    }

    /// One iteration.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next_alone<X: Isa>(&mut self, group: Group<X>) -> Option<Step<X, I, shape::Group>> {
        if self.left == 0 {
            return None;
        }
        Some(self.take(group, 0, 1))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<X: Isa, S: Shape>(&mut self, group: Group<X>, skipped: u64, count: u64) -> Step<X, I, S> {
        let first = self.next;
        (self.next, self.left) = (first.wrapping_add(&I::of(count)), self.left - count);
        (
            group.at_step(self.left),
            Val::uniform(first.wrapping_sub(&I::of(skipped))),
            Mask::from_bits(group.isa, ((1 << count) - 1) << skipped),
        )
    }
}

/// Some iterations: the group, their counter and their mask.
type Step<X, I, S> = (Group<X>, Val<I, S>, Mask);
