//! Accesses that are not one run within the memory. AVX-512 has a vector form for most; the rest go lane by lane, out
//! of line. A failed range check never rejoins, so that the fast path keeps its registers.

#[cfg(target_arch = "x86_64")]
use super::avx512;
use super::mask::{ALL, lanes_of};
use super::operation::step;
use super::{Access, Group, Isa, Mask, Memory, Shape, Val, binary, constant, convert, explain, vector};
use guanaco_core::intrinsic::table::{lt, sub};
use guanaco_core::lanes::WIDTH;
use guanaco_core::lanes::shape::{Form, Varying};
use guanaco_core::{Index, Number, Site, same};
use std::hint::cold_path;

/// How the lanes that are on lie in memory. All of them are in range.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
enum Pattern<T> {
    /// A run, from where lane 0 would be.
    Overhanging(*mut T),
    /// Every lane, on or off, at a short step from the last.
    Interleaved(*mut T, usize),
    /// At these places in a run that is all in range.
    Permuted(*mut T, [u32; WIDTH]),
    /// At these indices, each below 2³¹.
    Anywhere([u32; WIDTH]),
    /// No vector form serves, and nothing has been checked.
    Unknown,
}

impl<T> Pattern<T> {
    #[inline(always)]
    fn explained<S: Shape>(self, site: &Site, index: Val<impl Index, S>) -> Self {
        match self {
            // The odd end of a run costs little.
            _ if const { S::FORM.is_linear() } && step(index) == 1 => {}
            Self::Interleaved(..) => explain(
                site,
                "this access moves several vectors, since neighbouring lanes are a few elements apart",
            ),
            Self::Permuted(..) => explain(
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
        if const { S::FORM.is_linear() } && step(index) == 1 {
            cold_path();
            let (first, last) = (mask.first_lane() as usize, (mask.bits() | 1).ilog2() as usize);
            return match self.room_for(last.saturating_sub(first) + 1, index.lane(first)) {
                Some(start) if X::BITS == 512 => Some(Pattern::Overhanging(start.wrapping_sub(first))),
                Some(_) => Some(Pattern::Unknown),
                // Only here can a run wrap round to elements that are in range.
                None if size_of::<I>() < 8 && len > usize::of(I::max_value()) - WIDTH => {
                    Some(Pattern::Unknown)
                }
                None => self.refuse(group, mask, index, site),
            };
        }
        if const { X::BITS < 512 } {
            return Some(Pattern::Unknown);
        }
        if const { S::FORM.is(Form::Strided) } {
            let step = step(index) as usize;
            if (2..=LONGEST_STEP).contains(&step)
                && let Some(start) = self.room_for(WIDTH * step, index.lane(0))
            {
                return Some(Pattern::Interleaved(start, step));
            }
        }
        if const { size_of::<T>() < 4 } {
            return Some(Pattern::Unknown);
        }
        if len > i32::MAX as usize {
            cold_path();
            return Some(Pattern::Unknown);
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
        if const { S::FORM.is(Form::Varying) } {
            let first = index.lane(0) & !I::of(WIDTH - 1);
            let places = binary::<sub, _, _, _>(group, narrow, constant(u32::of(first)));
            let is_near = binary::<lt, _, _, _>(group, places, constant(WIDTH as u32)).bits();
            if mask.bits() & !is_near == 0
                && let Some(start) = self.room_for(WIDTH, first)
                // Then it is in the allocation, even where that is only a window of the memory.
                && start.addr().is_multiple_of(WIDTH * size_of::<T>())
            {
                return Some(Pattern::Permuted(start, places.lanes(group.isa)));
            }
        }
        Some(Pattern::Anywhere(narrow.lanes(group.isa)))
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
        let (isa, lanes) = (group.isa, mask.bits());
        // SAFETY: each pattern is in range, and is found only where there is AVX-512. A number's lanes are an array.
        Some(unsafe {
            match self.pattern(group, mask, index, site)?.explained(site, index) {
                #[cfg(target_arch = "x86_64")]
                Pattern::Overhanging(start) if const { X::BITS == 512 } => {
                    same(avx512::read_some(start, lanes))
                }
                #[cfg(target_arch = "x86_64")]
                Pattern::Interleaved(start, step) if const { X::BITS == 512 } => {
                    same(avx512::read_interleaved::<T, A>(start, step))
                }
                #[cfg(target_arch = "x86_64")]
                Pattern::Permuted(start, places) if const { X::BITS == 512 } => {
                    same(avx512::permuted::<T>(same(Self::read_run(isa, start)), places))
                }
                #[cfg(target_arch = "x86_64")]
                Pattern::Anywhere(indices) if const { X::BITS == 512 } => {
                    same(avx512::gather(self.start(), lanes, indices))
                }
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
        let (isa, lanes) = (group.isa, mask.bits());
        // SAFETY: the caller's promise, and as for a load.
        unsafe {
            match self.pattern(group, mask, index, site)?.explained(site, index) {
                #[cfg(target_arch = "x86_64")]
                Pattern::Overhanging(start) if const { X::BITS == 512 } => {
                    avx512::write_some::<T>(start, lanes, same(values))
                }
                #[cfg(target_arch = "x86_64")]
                Pattern::Interleaved(start, step) if const { X::BITS == 512 } => {
                    avx512::write_interleaved::<T>(start, step, lanes, same(values))
                }
                #[cfg(target_arch = "x86_64")]
                Pattern::Permuted(start, places) if const { X::BITS == 512 } => {
                    match avx512::traded(places, lanes) {
                        Some(targets) => self.write_run(
                            isa,
                            Mask::from_bits(isa, targets),
                            start,
                            same(avx512::permuted::<T>(same(values), places)),
                        ),
                        None => avx512::scatter::<T>(start, lanes, places, same(values)),
                    }
                }
                #[cfg(target_arch = "x86_64")]
                Pattern::Anywhere(indices) if const { X::BITS == 512 } => {
                    avx512::scatter::<T>(self.start(), lanes, indices, same(values))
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
