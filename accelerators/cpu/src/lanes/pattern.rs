//! Finds how the elements of an access lie, if they are not one run within the memory.

#![cfg_attr(not(target_arch = "x86_64"), allow(unused, reason = "only x86 has most of these forms"))]

use super::operation::step;
use super::{Access, Group, Isa, Mask, Memory, Shape, Val, binary, constant, convert, explain};
use Spread::*;
use guanaco_core::intrinsic::table::{lt, sub};
use guanaco_core::lanes::WIDTH;
use guanaco_core::lanes::shape::{Form, Varying};
use guanaco_core::{Index, Number, Site, same};
use std::hint::cold_path;

/// The longest step at which moving whole vectors beats a gather.
pub(super) const LONGEST_STEP: usize = 8;

/// How the lanes that are on lie in memory. All of them are in range.
#[derive(Clone, Copy)]
pub enum Spread {
    /// A run, from where lane 0 would be.
    Overhanging,
    /// At a short step from each other, with room for sixteen steps.
    Interleaved,
    /// At any step from each other. All lanes are on.
    Stepped,
    /// At the places in a run that is all in range.
    Permuted,
    /// At the places, each below 2³¹.
    Anywhere,
    /// No form serves, and nothing has been checked.
    Unknown,
}

/// Not an enum with fields, whose vectors the optimiser would cut up where they overlap.
pub struct Pattern<T> {
    pub spread: Spread,
    pub start: *mut T,
    pub places: [u32; WIDTH],
}

impl Spread {
    #[inline(always)]
    fn from<T>(self, start: *mut T) -> Pattern<T> {
        Pattern { spread: self, start, places: [0; WIDTH] }
    }
}

/// For a shape that has one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn step_of<S: Shape>(index: Val<impl Index, S>) -> usize {
    if const { S::FORM.is_linear() } { step(index) as usize } else { 0 }
}

/// Whether there are masked moves and gathers of a `T`.
const fn has_masks<X: Isa, T>() -> bool {
    X::BITS > 128 && size_of::<T>() >= 4
}

pub const fn may_overhang<S: Shape>(is_field: bool) -> bool {
    !is_field && S::FORM.is_linear()
}

pub const fn may_interleave<X: Isa, S: Shape>(is_field: bool) -> bool {
    !is_field && S::FORM.is(Form::Strided) && X::BITS == 512
}

pub const fn may_step<X: Isa, S: Shape>() -> bool {
    S::FORM.is(Form::Strided) && X::BITS > 128
}

pub const fn may_permute<X: Isa, T, S: Shape>(is_field: bool) -> bool {
    !is_field && S::FORM.is(Form::Varying) && has_masks::<X, T>() && (X::BITS == 512 || size_of::<T>() == 4)
}

pub const fn may_gather<X: Isa, T, S: Shape>() -> bool {
    !S::FORM.is(Form::Consecutive) && has_masks::<X, T>()
}

impl Spread {
    #[inline(always)]
    pub fn explained<S: Shape>(self, site: &Site, index: Val<impl Index, S>) -> Self {
        match self {
            // The odd end of a run costs little, and guanaco's own accesses are not the user's to mend.
            _ if step_of(index) == 1 || site.indexing.is_none() => {}
            Interleaved => explain(
                site,
                "this access moves several vectors, since neighbouring lanes are a few elements apart",
            ),
            Permuted => explain(
                site,
                "this access permutes a vector, since neighbouring lanes are near but not in order",
            ),
            _ if const { S::FORM.is(Form::Varying) } => explain(
                site,
                "this access has a computed index, and goes an element at a time wherever that is not a run",
            ),
            _ => explain(
                site,
                "this access goes an element at a time, since neighbouring lanes do not reach neighbouring elements",
            ),
        }
        self
    }
}

/// With `IS_FIELD`, the access is to one of several primitives in an element whose range has been checked. Its lanes are
/// never close together, so the forms for that are not compiled.
impl<T: Number, A: Access> Memory<T, A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn pattern<const IS_FIELD: bool, X: Isa, I: Index, S: Shape>(
        self,
        group: Group<X>,
        mask: Mask,
        index: Val<I, S>,
        site: &Site,
    ) -> Option<Pattern<T>> {
        let len = self.length().lane(0);
        if const { S::FORM.is(Form::Consecutive) }
            || const { may_overhang::<S>(IS_FIELD) } && step_of(index) == 1
        {
            cold_path();
            let (first, last) = (mask.first_lane() as usize, (mask.bits() | 1).ilog2() as usize);
            return match self.room_for(last.saturating_sub(first) + 1, index.lane(first)) {
                Some(start) if X::BITS == 512 || has_masks::<X, T>() => {
                    Some(Overhanging.from(start.wrapping_sub(first)))
                }
                Some(_) => Some(Unknown.from(self.start())),
                // Only here can a run wrap round to elements that are in range.
                None if size_of::<I>() < 8 && len > usize::of(I::max_value()) - WIDTH => {
                    Some(Unknown.from(self.start()))
                }
                None => self.refuse(group, mask, index, site),
            };
        }
        if const { S::FORM.is(Form::Strided) } {
            let (first, step) = (index.lane(0), step_of(index));
            if const { may_interleave::<X, S>(IS_FIELD) }
                && (2..=LONGEST_STEP).contains(&step)
                && let Some(start) = self.room_for(WIDTH * step, first)
            {
                return Some(Interleaved.from(start));
            } else if const { may_step::<X, S>() }
                && mask.is_whole()
                && step <= i32::MAX as usize
                && let Some(start) = self.room_for((WIDTH - 1) * step + 1, first)
            {
                return Some(Stepped.from(start));
            }
        }
        if const { !has_masks::<X, T>() } {
            return Some(Unknown.from(self.start()));
        }
        if len > i32::MAX as usize {
            cold_path();
            return Some(Unknown.from(self.start()));
        }
        if const { !IS_FIELD } {
            // SAFETY: a negative index is a large unsigned one of its size.
            let fits = unsafe {
                if const { size_of::<I>() == 4 } {
                    binary::<lt, u32, S, _>(group, same(index), constant(len as u32)).bits()
                } else {
                    binary::<lt, u64, S, _>(group, same(index), constant(len as u64)).bits()
                }
            };
            if mask.bits() & !fits != 0 {
                return self.refuse(group, mask, index, site);
            }
        }
        let narrow: Val<u32, Varying> = if const { S::FORM.is_linear() } {
            Val::<u32, S>::linear(u32::of(index.lane(0)), step(index) as u32).reshape(group.isa)
        } else {
            convert::<u32, I, S>(group, index).reshape(group.isa)
        };
        if const { may_permute::<X, T, S>(IS_FIELD) } {
            let first = index.lane(0) & !I::of(WIDTH - 1);
            let places = binary::<sub, _, _, _>(group, narrow, constant(u32::of(first)));
            let is_near = binary::<lt, _, _, _>(group, places, constant(WIDTH as u32)).bits();
            if mask.bits() & !is_near == 0
                && let Some(start) = self.room_for(WIDTH, first)
                // Then it is in the allocation, even where that is only a window of the memory.
                && start.addr().is_multiple_of(WIDTH * size_of::<T>())
            {
                return Some(Pattern { spread: Permuted, start, places: places.lanes(group.isa) });
            }
        }
        Some(Pattern { spread: Anywhere, start: self.start(), places: narrow.lanes(group.isa) })
    }
}
