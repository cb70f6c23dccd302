//! Accesses that are not one run within the memory. Those that the instruction set has no form for go lane by lane, out of
//! line. A failed range check never rejoins, so that the fast path keeps its registers.

use super::mask::{ALL, lanes_of};
use super::operation::step;
use super::{Access, Group, Isa, Mask, Memory, Shape, Val, binary, constant, convert, explain, vector};
#[cfg(target_arch = "x86_64")]
use super::{avx2, avx512};
use Spread::*;
use guanaco_core::intrinsic::table::{eq, lt, sub};
use guanaco_core::lanes::WIDTH;
use guanaco_core::lanes::shape::{Consecutive, Form, Varying};
use guanaco_core::{Index, Number, Site, same};
use std::hint::cold_path;

/// How the lanes that are on lie in memory. All of them are in range.
#[derive(Clone, Copy)]
enum Spread {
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
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
struct Pattern<T> {
    spread: Spread,
    start: *mut T,
    places: [u32; WIDTH],
}

impl Spread {
    #[inline(always)]
    fn from<T>(self, start: *mut T) -> Pattern<T> {
        Pattern { spread: self, start, places: [0; WIDTH] }
    }
}

/// For a shape that has one.
#[cfg_attr(not(debug_assertions), inline(always))]
fn step_of<S: Shape>(index: Val<impl Index, S>) -> usize {
    if const { S::FORM.is_linear() } { step(index) as usize } else { 0 }
}

/// Whether there are masked moves and gathers of a `T`.
const fn has_masks<X: Isa, T>() -> bool {
    X::BITS > 128 && size_of::<T>() >= 4
}

const fn has_permutations<X: Isa, T>() -> bool {
    has_masks::<X, T>() && (X::BITS == 512 || size_of::<T>() == 4)
}

/// Calls the function of this name for the instruction set, which has one.
#[cfg(target_arch = "x86_64")]
macro_rules! on_x86 {
    ($function:ident$(::<$T:ty>)?($($argument:expr),*)) => {{
        if const { X::BITS == 512 } { avx512::$function$(::<$T>)?($($argument),*) } else { avx2::$function$(::<$T>)?($($argument),*) }
    }};
}

impl Spread {
    #[inline(always)]
    fn explained<S: Shape>(self, site: &Site, index: Val<impl Index, S>) -> Self {
        match self {
            // The odd end of a run costs little.
            _ if step_of(index) == 1 => {}
            Interleaved => explain(
                site,
                "this access moves several vectors, since neighbouring lanes are a few elements apart",
            ),
            Permuted => explain(
                site,
                "this access permutes a vector, since neighbouring lanes are near but not in order",
            ),
            _ => explain(
                site,
                "this access goes an element at a time, since neighbouring lanes do not reach neighbouring elements",
            ),
        }
        self
    }
}

impl<T: Number, A: Access> Memory<T, A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pattern<X: Isa, I: Index, S: Shape>(
        self,
        group: Group<X>,
        mask: Mask,
        index: Val<I, S>,
        site: &Site,
    ) -> Option<Pattern<T>> {
        let len = self.length().lane(0);
        if step_of(index) == 1 {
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
            if const { X::BITS == 512 }
                && (2..=LONGEST_STEP).contains(&step)
                && let Some(start) = self.room_for(WIDTH * step, first)
            {
                return Some(Interleaved.from(start));
            } else if const { X::BITS > 128 }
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
        let narrow: Val<u32, Varying> = if const { S::FORM.is_linear() } {
            Val::<u32, S>::linear(u32::of(index.lane(0)), step(index) as u32).reshape(group.isa)
        } else {
            convert::<u32, I, S>(group, index).reshape(group.isa)
        };
        if const { S::FORM.is(Form::Varying) && has_permutations::<X, T>() } {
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

    /// Reports the first lane that is out of range.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn refuse<I: Index, R>(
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
    pub(super) fn load_scattered<X: Isa, I: Index>(
        self,
        group: Group<X>,
        mask: Mask,
        index: Val<I, impl Shape>,
        site: &Site,
    ) -> Option<T::Lanes> {
        let Pattern { spread, start, places } = self.pattern(group, mask, index, site)?;
        let (isa, lanes, step) = (group.isa, mask.bits(), step_of(index));
        // SAFETY: each pattern is in range, and its arm is taken only where the instruction set has the form.
        // A number's lanes are an array.
        Some(unsafe {
            match spread.explained(site, index) {
                #[cfg(target_arch = "x86_64")]
                Overhanging if const { X::BITS > 128 } => same(on_x86!(read_some(start, lanes))),
                #[cfg(target_arch = "x86_64")]
                Interleaved if const { X::BITS == 512 } => {
                    same(avx512::read_interleaved::<T, A>(start, step))
                }
                Stepped if const { X::BITS > 128 } => {
                    let mut values = [T::default(); WIDTH];
                    for (lane, value) in values.iter_mut().enumerate() {
                        *value = Self::read(start.add(lane * step));
                    }
                    vector::read::<_, T>(isa, values.as_ptr())
                }
                #[cfg(target_arch = "x86_64")]
                Permuted if const { has_permutations::<X, T>() } => {
                    same(on_x86!(permuted::<T>(same(Self::read_run(isa, start)), places)))
                }
                #[cfg(target_arch = "x86_64")]
                Anywhere if const { has_masks::<X, T>() } => same(on_x86!(gather(start, lanes, places))),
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
    pub(super) unsafe fn store_scattered<X: Isa, I: Index>(
        self,
        group: Group<X>,
        mask: Mask,
        index: Val<I, impl Shape>,
        values: T::Lanes,
        site: &Site,
    ) -> Option<()> {
        let Pattern { spread, start, places } = self.pattern(group, mask, index, site)?;
        let (isa, lanes, step) = (group.isa, mask.bits(), step_of(index));
        // SAFETY: the caller's promise, and as for a load.
        unsafe {
            match spread.explained(site, index) {
                #[cfg(target_arch = "x86_64")]
                Overhanging if const { X::BITS > 128 } => {
                    on_x86!(write_some::<T>(start, lanes, same(values)))
                }
                #[cfg(target_arch = "x86_64")]
                Interleaved if const { X::BITS == 512 } => {
                    avx512::write_interleaved::<T>(start, step, lanes, same(values))
                }
                Stepped if const { X::BITS > 128 } => {
                    for lane in 0..WIDTH {
                        Self::write(start.add(lane * step), vector::lane(&values, lane));
                    }
                }
                #[cfg(target_arch = "x86_64")]
                Permuted
                    if const { has_permutations::<X, T>() }
                        && let Some(targets) = traded(group, mask, places) =>
                {
                    self.write_run(isa, targets, start, same(on_x86!(permuted::<T>(same(values), places))))
                }
                #[cfg(target_arch = "x86_64")]
                Permuted if const { X::BITS == 512 } => {
                    avx512::scatter::<T>(start, lanes, places, same(values))
                }
                #[cfg(target_arch = "x86_64")]
                Anywhere if const { X::BITS == 512 } => {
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

/// The longest step at which moving whole vectors beats a gather.
pub(super) const LONGEST_STEP: usize = 8;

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
