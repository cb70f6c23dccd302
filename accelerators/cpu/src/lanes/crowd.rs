//! Control flow between pieces: which threads of the block are on.

use super::{Block, Bound, Group, Isa, Mask, Shape, Source, Stored};
use guanaco_core::lanes::shape::{self, Form};
use guanaco_core::{Cause, Site};
use std::marker::PhantomData;

/// The threads that run the statement in hand; never none. While it is everyone, it costs nothing.
#[derive(Clone, Copy)]
pub struct Crowd(Option<*const u16>);

/// The threads that have jumped to the end of a loop or block. `B` says whether they can go one by one.
pub struct Departed<B> {
    any: bool,
    lanes: *mut u16,
    bound: PhantomData<B>,
}

impl Crowd {
    pub const EVERYONE: Self = Self(None);

    #[inline(always)]
    pub(super) fn is_everyone(self) -> bool {
        self.0.is_none()
    }

    /// The number of the first group that is on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn first_group<S: Isa>(self, block: &Block<'_, S>) -> usize {
        (0..block.group_count()).find(|&group| self.lanes(block, group).is_some()).unwrap_or(0)
    }

    /// The lanes of one group that are on, if any is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn lanes<S: Isa>(self, block: &Block<'_, S>, group: usize) -> Option<u16> {
        match self.0 {
            None => Some(block.threads_of(group)),
            // SAFETY: `keep` filled a slot for each group, and `release`'s caller has done with this crowd.
            Some(lanes) => Some(unsafe { lanes.add(group).read() }).filter(|&lanes| lanes != 0),
        }
    }

    /// The threads whose bits `kept` gives, asked only of groups that are on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn keep<S: Isa>(self, block: &Block<'_, S>, kept: impl Fn(usize) -> u16) -> Option<Self> {
        let (narrowed, mut any) = (block.slots::<u16>(), 0);
        for group in 0..block.group_count() {
            let lanes = self.lanes(block, group).map_or(0, |lanes| lanes & kept(group));
            // SAFETY: there is a slot for each group.
            unsafe { narrowed.add(group).write(lanes) };
            any |= lanes;
        }
        (any != 0).then_some(Self(Some(narrowed)))
    }

    /// The threads in which `condition` is `expected`.
    ///
    /// # Safety
    /// Each group of the crowd has set `condition`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn when<S: Isa, C: Shape>(
        self,
        block: &Block<'_, S>,
        condition: impl Source<Value = bool, Shape = C>,
        expected: bool,
    ) -> Option<Self> {
        // SAFETY: the caller's promise.
        let holds = |group| unsafe { condition.get(group) }.bits() as u16;
        if const { C::FORM.is(Form::Block) } {
            ((holds(self.first_group(block)) != 0) == expected).then_some(self)
        } else {
            self.keep(block, |group| if expected { holds(group) } else { !holds(group) })
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn without<S: Isa, B: Shape>(self, block: &Block<'_, S>, departed: &Departed<B>) -> Option<Self> {
        if !departed.any {
            Some(self)
        } else if const { B::FORM.is(Form::Block) } {
            None
        } else {
            // SAFETY: `Departed::new` filled a slot for each group.
            self.keep(block, |group| !unsafe { departed.lanes.add(group).read() })
        }
    }

    /// The value that the crowd agrees on, or a fault.
    ///
    /// # Safety
    /// Each group of the crowd has set `condition`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn vote<S: Isa, C: Shape>(
        self,
        block: &Block<'_, S>,
        condition: impl Source<Value = bool, Shape = C>,
        site: &Site,
    ) -> Option<Stored<bool, shape::Block>> {
        // SAFETY: the caller's promise.
        let holds = |group| unsafe { condition.get(group) }.bits() as u16;
        if const { C::FORM.is(Form::Block) } {
            return Some(Stored::uniform(holds(self.first_group(block)) != 0));
        }
        let (mut any_for, mut first_against) = (false, None);
        for group in (0..block.group_count()).rev() {
            let Some(lanes) = self.lanes(block, group) else { continue };
            any_for |= lanes & holds(group) != 0;
            if lanes & !holds(group) != 0 {
                first_against = Some((group, (lanes & !holds(group)).trailing_zeros()));
            }
        }
        if let (true, Some((group, lane))) = (any_for, first_against) {
            block.group(group).fault(lane, &Cause::DivergentBarrier, site);
            return None;
        }
        Some(Stored::uniform(any_for))
    }
}

impl<B: Shape> Departed<B> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new<S: Isa>(block: &Block<'_, S>, _: Bound<B>) -> Self {
        let mut lanes = std::ptr::null_mut::<u16>();
        if const { !B::FORM.is(Form::Block) } {
            lanes = block.slots();
            // SAFETY: there is a slot for each group.
            unsafe { lanes.write_bytes(0, block.group_count()) };
        }
        Self { any: false, lanes, bound: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add<S: Isa>(&mut self, group: Group<S>, mask: Mask) {
        self.any = true;
        if const { !B::FORM.is(Form::Block) } {
            // SAFETY: `new` filled a slot for each group.
            unsafe { *self.lanes.add(group.number) |= mask.bits() as u16 };
        }
    }
}
