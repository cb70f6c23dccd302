//! Bounds on an index over a whole loop, computed in front of it. If they are in range, the loop runs unchecked.

use super::{Shape, Val};
use guanaco_core::lanes::WIDTH;
use guanaco_core::lanes::shape::Form;
use guanaco_core::scalar::KeepSubscript;
use guanaco_core::{Index, Integer, Kind, Primitive, Start, Value};
use std::marker::PhantomData;

/// Bounds on an integer, in every iteration and in every lane, on or off.
#[derive(Clone, Copy)]
pub struct Span<T> {
    low: u64,
    high: u64,
    /// False if it may be negative or have wrapped, or is no integer.
    is_known: bool,
    lanes: Lanes,
    of: PhantomData<T>,
}

/// How the values that flowed in differ between lanes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lanes {
    Agree,
    InRuns,
    /// An index computed from such a value is gathered, and checked lane by lane whatever is proved.
    Scattered,
}

impl Span<usize> {
    /// Found before the trait's method: see [`Subscript`](guanaco_core::scalar::Subscript).
    #[inline(always)]
    pub fn subscript(self) -> Self {
        self
    }
}

impl<T> KeepSubscript for Span<T> {}

impl<T: Value> Span<T> {
    pub const UNKNOWN: Self = Self { low: 0, high: 0, is_known: false, lanes: Lanes::Agree, of: PhantomData };

    /// `is_known` says whether the bounds are exact as `u64`s. They must also fit a `T`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(low: u64, high: u64, is_known: bool, lanes: Lanes) -> Self {
        let fits = match T::AS_PRIMITIVE {
            Some(kind) if kind.is_integer() => high <= const { greatest(T::AS_PRIMITIVE) },
            _ => false,
        };
        Self { low, high, is_known: is_known & fits, lanes, of: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of<S: Shape>(value: &Val<T, S>) -> Self {
        if const { T::AS_PRIMITIVE.is_none() } {
            return Self::UNKNOWN;
        }
        if const { !S::FORM.is_uniform() && !S::FORM.is(Form::Consecutive) } {
            return Self { lanes: Lanes::Scattered, ..Self::UNKNOWN };
        }
        // A negative number's bits are above its type's greatest value.
        let mut low = 0u64;
        // SAFETY: these shapes hold one primitive, which is at most 8 bytes, and the target is little-endian.
        unsafe { (&raw mut low).cast::<Val<T, S>>().write(*value) };
        let (lanes, reach) =
            if S::FORM.is_uniform() { (Lanes::Agree, 0) } else { (Lanes::InRuns, WIDTH as u64 - 1) };
        let (high, wraps) = low.overflowing_add(reach);
        Self::new(low, high, !wraps, lanes)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn convert<To: Value>(self) -> Span<To> {
        Span::new(self.low, self.high, self.is_known, self.lanes)
    }

    /// Whether no run or single element that this indexes can be out of range.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_below(self, len: Val<usize, impl Shape>) -> bool {
        (self.lanes == Lanes::Scattered) | self.is_known & (self.high < len.lane(0) as u64)
    }
}

impl<W: Start> Span<W> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn offset<I: Index>(self, index: Span<I>) -> Span<W::Position<I>> {
        if W::IS_PART { self.convert::<usize>().add(index.convert()).convert() } else { index.convert() }
    }
}

const fn greatest(kind: Option<Kind>) -> u64 {
    if let Some(kind) = kind { kind.bounds().1 as u64 } else { 0 }
}

#[allow(clippy::should_implement_trait, reason = "named after the intrinsics, which the macro calls by name")]
impl<T: Primitive> Span<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn combined(self, other: Self, low: u64, (high, wraps): (u64, bool)) -> Self {
        Self::new(low, high, self.is_known & other.is_known & !wraps, self.lanes.max(other.lanes))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add(self, other: Self) -> Self {
        self.combined(other, self.low.wrapping_add(other.low), self.high.overflowing_add(other.high))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sub(self, other: Self) -> Self {
        let (low, wraps) = self.low.overflowing_sub(other.high);
        self.combined(other, low, (self.high.wrapping_sub(other.low), wraps))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mul(self, other: Self) -> Self {
        self.combined(other, self.low.wrapping_mul(other.low), self.high.overflowing_mul(other.high))
    }

    /// The counter of a loop from here to `end`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn counter<I: Integer>(
        self,
        end: Self,
        inclusive: bool,
        step: Option<Span<I>>,
        upwards: bool,
    ) -> Self {
        // Lanes that start apart run on past the end while they are off. Going up, they start at `self`.
        let together = self.lanes == Lanes::Agree && (upwards || end.lanes == Lanes::Agree);
        let mut last = end.high.saturating_sub((!inclusive).into()).max(self.low);
        if let Some(step) =
            step.filter(|step| upwards && step.is_known && step.low == step.high && self.low == self.high)
        {
            last -= (last - self.low) % step.low.max(1);
        }
        Self::new(self.low, last, self.is_known & end.is_known & together, Lanes::Agree)
    }
}
