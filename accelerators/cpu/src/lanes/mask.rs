//! Control flow within a piece: which lanes of the group are on.

use super::{Bound, Group, Isa, Shape, Val, vector};
use guanaco_core::lanes::{Flags, WIDTH};
use std::marker::PhantomData;

pub(super) const ALL: u32 = (1 << WIDTH) - 1;

/// The lanes that run the statement in hand; never none. A uniform condition passes it on untouched, so the
/// mask of a whole group stays a constant and folds away.
#[derive(Clone, Copy)]
pub struct Mask(pub(super) Flags);

/// The lanes that have jumped to the end of a loop or block. `B` says whether they can go one by one.
pub struct Gone<B>(Flags, PhantomData<B>);

impl Mask {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn from_bits<S: Isa>(isa: S, bits: u32) -> Self {
        Self(vector::flags(isa, bits))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn bits(self) -> u32 {
        self.0.bits
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_whole(self) -> bool {
        self.0.bits == ALL
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn first_lane(self) -> u32 {
        self.0.bits.trailing_zeros() % WIDTH as u32
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        lanes_of(self.0.bits)
    }

    /// Every lane, on or off, in which `condition` is `expected`, for an arm that has been taken.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of<S: Isa, C: Shape>(group: Group<S>, condition: Val<bool, C>, expected: bool) -> Self {
        let all = Self::from_bits(group.isa, ALL);
        if const { C::FORM.is_uniform() } {
            all
        } else {
            all.and(group.isa, condition.lanes(group.isa), expected)
        }
    }

    /// The lanes in which `condition` is `expected`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn when<S: Isa, C: Shape>(
        self,
        group: Group<S>,
        condition: Val<bool, C>,
        expected: bool,
    ) -> Option<Self> {
        if const { C::FORM.is_uniform() } {
            if condition.lane(0) == expected { Some(self) } else { None }
        } else {
            self.keep(group.isa, condition.lanes(group.isa), expected)
        }
    }

    /// As [`when`](Self::when), for an arm that only computes and assigns. The result may have no lanes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn even_if_none<S: Isa, C: Shape>(
        self,
        group: Group<S>,
        condition: Val<bool, C>,
        expected: bool,
    ) -> Option<Self> {
        if const { C::FORM.is_uniform() } {
            self.when(group, condition, expected)
        } else {
            Some(self.and(group.isa, condition.lanes(group.isa), expected))
        }
    }

    /// As [`when`](Self::when), for an operator on the right of `&&` or `||`. Only an operator may be given the result,
    /// since it may have no lanes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn guarded<S: Isa>(self, group: Group<S>, guard: Val<bool, impl Shape>, expected: bool) -> Self {
        Self::from_bits(group.isa, self.0.bits & if expected { guard.bits() } else { !guard.bits() })
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.bits == 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn without<S: Isa, B: Shape>(self, group: Group<S>, gone: &Gone<B>) -> Option<Self> {
        if const { B::FORM.is_uniform() } {
            if gone.0.bits == 0 { Some(self) } else { None }
        } else {
            self.keep(group.isa, gone.0, false)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn keep<S: Isa>(self, isa: S, flags: Flags, expected: bool) -> Option<Self> {
        let kept = self.and(isa, flags, expected);
        if kept.is_empty() { None } else { Some(kept) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn and<S: Isa>(self, isa: S, flags: Flags, expected: bool) -> Self {
        Self(vector::and(isa, self.0, if expected { flags } else { vector::not(isa, flags) }))
    }
}

impl<B: Shape> Gone<B> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(_: Bound<B>) -> Self {
        Self(Flags { wide: [0; WIDTH], bits: 0 }, PhantomData)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add<S: Isa>(&mut self, group: Group<S>, mask: Mask) {
        if const { B::FORM.is_uniform() } {
            self.0.bits = ALL;
        } else {
            self.0 = vector::or(group.isa, self.0, mask.0);
        }
    }
}

/// The set bits, lowest first.
#[inline]
pub(super) fn lanes_of(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % WIDTH);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// Runs the body of an operator or a numeric method, whose mask may have no lanes, and gives its result the shape that
/// the signature names.
#[doc(hidden)]
#[macro_export]
macro_rules! guarded {
    ($group:ident, $mask:ident, $body:block) => {
        if $mask.is_empty() {
            ::core::option::Option::Some($crate::lanes::Val::blank($group))
        } else {
            ::core::option::Option::Some($crate::lanes::Val::widened($body?, $group))
        }
    };
}
