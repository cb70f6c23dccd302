//! Values that live across a cut.

use super::{Block, Crowd, Group, Isa, Shape, Source, Val};
use guanaco_core::Value;
use guanaco_core::lanes::shape::{self, Form};
use std::mem::MaybeUninit;

/// A value for every thread of the block: once if they all agree, else once for each group.
#[derive(Clone, Copy)]
pub struct Stored<T: Value, S: Shape> {
    /// What the piece in hand started with. Each group computes the next value from this one.
    now: MaybeUninit<T>,
    next: MaybeUninit<T>,
    slot: usize,
    groups: *mut Val<T, S>,
}

impl<T: Value> Stored<T, shape::Block> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn uniform(value: T) -> Self {
        Self {
            now: MaybeUninit::new(value),
            next: MaybeUninit::new(value),
            slot: 0,
            groups: std::ptr::null_mut(),
        }
    }
}

impl<T: Value> Val<T, shape::Block> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn stored(self) -> Stored<T, shape::Block> {
        Stored::uniform(self.0)
    }
}

impl<T: Value, S: Shape> Stored<T, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new<X: Isa>(block: &Block<'_, X>) -> Self {
        let slot = block.mark();
        let groups = if const { S::FORM.is(Form::Block) } { std::ptr::null_mut() } else { block.slots() };
        Self { now: MaybeUninit::uninit(), next: MaybeUninit::uninit(), slot, groups }
    }

    /// # Safety
    /// The group is of the block that made this, and its slot has not been released.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn set<X: Isa>(&mut self, group: Group<X>, value: Val<T, S>) {
        if const { S::FORM.is(Form::Block) } {
            self.next = MaybeUninit::new(value.lane(0));
        } else {
            // SAFETY: the caller's promise.
            unsafe { self.groups.add(group.number).write(value) }
        }
    }

    /// Ends a piece that set this.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn commit(&mut self) {
        if const { S::FORM.is(Form::Block) } {
            self.now = self.next;
        }
    }

    /// Assigns a helper's result by trading storage with it, where that can be done. Gives whether it was.
    ///
    /// # Safety
    /// Each group of the crowd has `result`. If this gives true, `result` and older copies of this are not used again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn adopt<X: Isa, R: Source<Value = T>>(
        &mut self,
        block: &Block<'_, X>,
        crowd: Crowd,
        result: R,
    ) -> bool {
        match result.slot() {
            Some((slot, groups)) if const { S::FORM.is(<R::Shape>::FORM) } && crowd.is_everyone() => {
                block.swap_slots(self.slot, slot);
                self.groups = groups.cast();
                true
            }
            _ => false,
        }
    }
}

impl<T: Value, S: Shape> Source for Stored<T, S> {
    type Value = T;
    type Shape = S;

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn get(&self, group: usize) -> Val<T, S> {
        // SAFETY: the caller's promise.
        unsafe {
            if const { S::FORM.is(Form::Block) } {
                Val::uniform(self.now.assume_init())
            } else {
                self.groups.add(group).read()
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn slot(&self) -> Option<(usize, *mut u8)> {
        if const { S::FORM.is(Form::Block) } { None } else { Some((self.slot, self.groups.cast())) }
    }
}
