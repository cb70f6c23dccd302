//! Accesses that are not one run within the memory. Those that the instruction set has no form for go lane by lane, out of
//! line. A failed range check never rejoins, so that the fast path keeps its registers.

#![cfg_attr(not(target_arch = "x86_64"), allow(unused, reason = "only x86 has most of these forms"))]

use super::mask::{ALL, lanes_of};
use super::pattern::{Spread::*, *};
use super::{Access, Group, Isa, Mask, Memory, Shape, Val, binary, constant, vector};
#[cfg(target_arch = "x86_64")]
use super::{avx2, avx512};
use guanaco_core::intrinsic::table::{eq, lt};
use guanaco_core::lanes::WIDTH;
use guanaco_core::lanes::shape::{Consecutive, Form, Varying};
use guanaco_core::{Index, Number, Site, same};
use std::hint::cold_path;

/// Calls the function of this name for the instruction set, which has one.
#[cfg(target_arch = "x86_64")]
macro_rules! on_x86 {
    ($function:ident$(::<$T:ty>)?($($argument:expr),*)) => {{
        if const { X::BITS == 512 } { avx512::$function$(::<$T>)?($($argument),*) } else { avx2::$function$(::<$T>)?($($argument),*) }
    }};
}

impl<T: Number, A: Access> Memory<T, A> {
    /// Reports the first lane that is out of range.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn refuse<I: Index, R>(
        self,
        group: Group<impl Isa>,
        mask: Mask,
        index: Val<I, impl Shape>,
        site: &Site,
    ) -> Option<R> {
        cold_path();
        self.each(group, mask.bits(), apart(group, index), site, |_, _| {});
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn load_scattered<const IS_FIELD: bool, X: Isa, I: Index, S: Shape>(
        self,
        group: Group<X>,
        mask: Mask,
        index: Val<I, S>,
        site: &Site,
    ) -> Option<T::Lanes> {
        let Pattern { spread, start, places } =
            self.pattern::<IS_FIELD, X, I, S>(group, mask, index, site)?;
        let (isa, lanes, step) = (group.isa, mask.bits(), step_of(index));
        // SAFETY: each pattern is in range, and its arm is taken only where the instruction set has the form.
        // A number's lanes are an array.
        Some(unsafe {
            match spread.explained(site, index) {
                #[cfg(target_arch = "x86_64")]
                Overhanging if const { X::BITS > 128 && may_overhang::<S>(IS_FIELD) } => {
                    same(on_x86!(read_some(start, lanes)))
                }
                #[cfg(target_arch = "x86_64")]
                Interleaved if const { may_interleave::<X, S>(IS_FIELD) } => {
                    same(avx512::read_interleaved::<T, A>(start, step))
                }
                Stepped if const { may_step::<X, S>() } => {
                    let mut values = [T::default(); WIDTH];
                    for (lane, value) in values.iter_mut().enumerate() {
                        *value = Self::read(start.add(lane * step));
                    }
                    vector::read::<_, T>(isa, values.as_ptr())
                }
                #[cfg(target_arch = "x86_64")]
                Permuted if const { may_permute::<X, T, S>(IS_FIELD) } => {
                    same(on_x86!(permuted::<T>(same(Self::read_run(isa, start)), places)))
                }
                #[cfg(target_arch = "x86_64")]
                Anywhere if const { may_gather::<X, T, S>() } => same(on_x86!(gather(start, lanes, places))),
                _ => {
                    let mut values = [T::default(); WIDTH];
                    self.each(group, lanes, apart(group, index), site, |lane, from| {
                        values[lane] = Self::read(from)
                    })?;
                    vector::read::<_, T>(isa, values.as_ptr())
                }
            }
        })
    }

    /// # Safety
    /// The memory is writable.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn store_scattered<const IS_FIELD: bool, X: Isa, I: Index, S: Shape>(
        self,
        group: Group<X>,
        mask: Mask,
        index: Val<I, S>,
        values: T::Lanes,
        site: &Site,
    ) -> Option<()> {
        let Pattern { spread, start, places } =
            self.pattern::<IS_FIELD, X, I, S>(group, mask, index, site)?;
        let (isa, lanes, step) = (group.isa, mask.bits(), step_of(index));
        // SAFETY: the caller's promise, and as for a load.
        unsafe {
            match spread.explained(site, index) {
                #[cfg(target_arch = "x86_64")]
                Overhanging if const { X::BITS > 128 && may_overhang::<S>(IS_FIELD) } => {
                    on_x86!(write_some::<T>(start, lanes, same(values)))
                }
                #[cfg(target_arch = "x86_64")]
                Interleaved if const { may_interleave::<X, S>(IS_FIELD) } => {
                    avx512::write_interleaved::<T>(start, step, lanes, same(values))
                }
                Stepped if const { may_step::<X, S>() } => {
                    for lane in 0..WIDTH {
                        Self::write(start.add(lane * step), vector::lane(&values, lane));
                    }
                }
                #[cfg(target_arch = "x86_64")]
                Permuted
                    if const { may_permute::<X, T, S>(IS_FIELD) }
                        && let Some(targets) = traded(group, mask, places) =>
                {
                    self.write_run(isa, targets, start, same(on_x86!(permuted::<T>(same(values), places))))
                }
                #[cfg(target_arch = "x86_64")]
                Permuted if const { X::BITS == 512 && may_permute::<X, T, S>(IS_FIELD) } => {
                    avx512::scatter::<T>(start, lanes, places, same(values))
                }
                #[cfg(target_arch = "x86_64")]
                Anywhere if const { X::BITS == 512 && may_gather::<X, T, S>() } => {
                    avx512::scatter::<T>(start, lanes, places, same(values))
                }
                _ => {
                    let mut spilled = [T::default(); WIDTH];
                    vector::write::<_, T>(isa, spilled.as_mut_ptr(), values);
                    self.each(group, lanes, apart(group, index), site, |lane, to| {
                        Self::write(to, spilled[lane])
                    })?;
                }
            }
        }
        Some(())
    }

    #[inline(never)]
    fn each<I: Index>(
        self,
        group: Group<impl Isa>,
        lanes: u32,
        index: Val<I, impl Shape>,
        site: &Site,
        mut access: impl FnMut(usize, *mut T),
    ) -> Option<()> {
        let mut visit = |lane: usize| {
            self.address::<false, I>(group, lane as u32, index.lane(lane), site).map(|at| access(lane, at))
        };
        if lanes == ALL {
            (0..WIDTH).try_for_each(&mut visit)
        } else {
            lanes_of(lanes).try_for_each(&mut visit)
        }
    }
}

/// If the lanes pair off, so that each one's place is the lane whose place it is: the places of those that are on. To store
/// at the places is then to permute by them.
#[cfg(target_arch = "x86_64")]
#[cfg_attr(not(debug_assertions), inline(always))]
fn traded<X: Isa>(group: Group<X>, mask: Mask, places: [u32; WIDTH]) -> Option<Mask> {
    // SAFETY: there are places only where there are permutations.
    let (back, on) = unsafe { (on_x86!(permuted(places, places)), on_x86!(permuted(mask.0.wide, places))) };
    let is_paired =
        binary::<eq, u32, Varying, Consecutive>(group, Val::varying(back), Val::uniform(0)).bits() == ALL;
    let targets = binary::<lt, i32, Varying, _>(group, Val::varying(on), constant(0));
    if is_paired { Some(Mask::of(group, targets, true)) } else { None }
}

/// A copy for a call that is seldom made. Given the value itself, the optimiser keeps that in memory all along.
#[cfg_attr(not(debug_assertions), inline(always))]
fn apart<I: Index, S: Shape>(group: Group<impl Isa>, index: Val<I, S>) -> Val<I, S> {
    if const { S::FORM.is(Form::Varying) } {
        // SAFETY: a varying number is an array of them.
        Val::varying(unsafe { vector::read::<_, I>(group.isa, (&raw const index).cast()) })
    } else {
        index
    }
}
