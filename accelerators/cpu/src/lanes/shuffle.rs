//! Shuffles. The work is on stored values, and out of line, so that a kernel's own code stays small.

use super::together::{Warps, are_whole_warps};
use super::{Block, Crowd, Isa, Shape, Source, Stored, Val, vector};
use crate::host::{MAX_BLOCK_THREADS, WARP_SIZE};
use crate::scratch::Place;
use guanaco_core::lanes::shape::{Form, Varying};
use guanaco_core::lanes::{Leaves, Offsets, WIDTH};
use guanaco_core::{Kind, Primitive, Shuffle, Value};
use std::mem::MaybeUninit;

/// For each lane of a group, the lane of its warp that it takes its value from.
type Sources = [u32; WIDTH];

const GROUPS_IN_WARP: usize = WARP_SIZE / WIDTH;

/// # Safety
/// Every group of the crowd has set the operands, and each width is a power of two up to the warp's size.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn shuffle<X: Isa, T: Value, S: Shape, A: Shape, W: Shape>(
    block: &Block<'_, X>,
    crowd: Crowd,
    shuffle: Shuffle,
    value: impl Source<Value = T, Shape = S>,
    amount: impl Source<Value = u32, Shape = A>,
    width: impl Source<Value = u32, Shape = W>,
) -> Stored<T, Varying> {
    let (mut shuffled, isa, places) = (Stored::<T, Varying>::new(block), block.group(0).isa, block.places());
    let (mark, sources) = (block.mark(), block.slots::<Sources>());
    // SAFETY: the caller's promise, and there is a slot for each group. All of both are filled before they are read.
    unsafe {
        let is_whole = are_whole_warps(block, crowd).get(0).lane(0);
        let repeats = is_whole && const { A::FORM.is(Form::Block) && W::FORM.is(Form::Block) };
        let sources_of = if repeats { GROUPS_IN_WARP } else { places.len() };
        for (group, place) in places.iter().enumerate().take(sources_of) {
            let is_on = crowd.lanes(block, group).is_some();
            let of_lanes = |lane: usize| {
                let own = (u32::from(place.thread) + lane as u32) % WARP_SIZE as u32;
                if !is_on {
                    return own;
                }
                // A lane that is off may hold anything.
                let (amount, within) =
                    (amount.get(group).lane(lane) % 128, width.get(group).lane(lane).wrapping_sub(1));
                shuffle.source(own, amount, within) % WARP_SIZE as u32
            };
            sources.add(group).write(vector::from_fn::<X, u32>(isa, of_lanes));
        }
        let to = shuffled.slot().expect("a varying value has a slot").1;
        let from = match value.slot() {
            Some((_, from)) if is_whole && const { S::FORM.is(Form::Varying) } => from,
            _ => {
                for number in 0..places.len() {
                    let (group, is_on) = (block.group(number), crowd.lanes(block, number).is_some());
                    shuffled
                        .set(group, if is_on { value.get(number).reshape(isa) } else { Val::blank(group) });
                }
                to
            }
        };
        let active = if is_whole { None } else { Some(Warps::of(block, crowd, |_| u32::MAX)) };
        let (sources, stride) = (std::slice::from_raw_parts(sources, sources_of), size_of::<T::Lanes>());
        T::leaves(
            Offsets::default(),
            &mut Mover { isa, places, active: active.as_ref(), sources, from, to, stride },
        );
        block.release(mark);
    }
    shuffled
}

/// Moves each primitive of a stored value between threads.
#[derive(Clone, Copy)]
struct Mover<'a, X> {
    isa: X,
    places: &'a [Place],
    /// Unless the warps are whole.
    active: Option<&'a Warps>,
    /// For each group, or for those of one warp if all are alike.
    sources: &'a [Sources],
    /// The two may be the same.
    from: *const u8,
    to: *mut u8,
    /// The bytes from one group's lanes to the next's.
    stride: usize,
}

impl<X: Isa> Leaves for Mover<'_, X> {
    #[inline(never)]
    fn leaf<P: Primitive>(&mut self, at: Offsets) {
        let mover =
            Self { from: self.from.wrapping_add(at.lanes), to: self.to.wrapping_add(at.lanes), ..*self };
        // SAFETY: `Value` promises a `P`'s lanes at this offset.
        self.isa.vectorize(
            #[cfg_attr(not(debug_assertions), inline(always))]
            move || unsafe {
                match mover.active {
                    None => mover.within_whole_warps::<P>(),
                    Some(active) => mover.between_any_threads::<P>(active),
                }
            },
        );
    }
}

/// Each method requires a `P`'s lanes at `from` and at `to`, for every group.
impl<X: Isa> Mover<'_, X> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn read<P: Primitive>(&self, group: usize) -> [P; WIDTH] {
        // SAFETY: the requirement above, and a number's lanes are an array.
        unsafe {
            let lanes = self.from.add(group * self.stride);
            if const { P::KIND.is(Kind::Bool) } {
                std::array::from_fn(|lane| vector::lane(&*lanes.cast(), lane))
            } else {
                *lanes.cast()
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn write<P: Primitive>(&self, group: usize, lanes: P::Lanes) {
        // SAFETY: the requirement above.
        unsafe { self.to.add(group * self.stride).cast::<P::Lanes>().write(lanes) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn within_whole_warps<P: Primitive>(self) {
        let (sources, _) = self.sources.as_chunks::<GROUPS_IN_WARP>();
        #[cfg(target_arch = "x86_64")]
        if const { X::BITS == 256 && size_of::<P>() == 4 }
            && let [sources] = sources
            // SAFETY: the requirement above.
            && unsafe { self.by_registers::<P>(sources) }
        {
            return;
        }
        for warp in 0..self.places.len() / GROUPS_IN_WARP {
            let (first, [low, high]) = (warp * GROUPS_IN_WARP, &sources[warp.min(sources.len() - 1)]);
            // SAFETY: the requirement above.
            unsafe {
                let values = [self.read::<P>(first), self.read::<P>(first + 1)];
                self.write::<P>(first, permuted(self.isa, &values, low));
                self.write::<P>(first + 1, permuted(self.isa, &values, high));
            }
        }
    }

    /// With AVX2, a quarter of the work, if each register of 32-bit lanes draws on only one. Gives whether they do.
    #[cfg(target_arch = "x86_64")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn by_registers<P: Primitive>(self, sources: &[Sources; GROUPS_IN_WARP]) -> bool {
        use guanaco_core::same;
        use std::arch::x86_64::{__m256, _mm256_permutevar8x32_ps as permute};
        // SAFETY: the sizes agree. The stores below cannot change a copy, so it stays in registers.
        let sources: [[u32; 8]; 4] = unsafe { same(*sources) };
        if sources
            .iter()
            .any(|lanes| lanes.iter().fold(0, |differing, lane| differing | lane ^ lanes[0]) >= 8)
        {
            return false;
        }
        for first in (0..self.places.len()).step_by(GROUPS_IN_WARP) {
            // SAFETY: the requirement above. The token proves the features, the sizes agree, and each source is in the warp.
            unsafe {
                let moved = |register: usize| {
                    let source = sources[register][0] as usize / 8;
                    let from =
                        self.from.add((first + source / 2) * self.stride).cast::<__m256>().add(source % 2);
                    permute(from.read_unaligned(), same(sources[register]))
                };
                let (low, high) = ([moved(0), moved(1)], [moved(2), moved(3)]);
                self.write::<P>(first, same(low));
                self.write::<P>(first + 1, same(high));
            }
        }
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn between_any_threads<P: Primitive>(self, active: &Warps) {
        let mut by_thread = [MaybeUninit::<P>::uninit(); MAX_BLOCK_THREADS + WIDTH];
        let by_thread = by_thread.as_mut_ptr().cast::<P>();
        // SAFETY: the requirement above. The spare lanes of a group are written over by the next. Each source is an active
        // thread, or a lane of its own group, so it has been written.
        unsafe {
            for (group, place) in self.places.iter().enumerate() {
                by_thread.add(place.thread.into()).cast::<[P; WIDTH]>().write(self.read(group));
            }
            for (group, (place, sources)) in self.places.iter().zip(self.sources).enumerate() {
                let active = active.by_lane(place);
                let of_lane = |lane: usize| {
                    let (own, source) = (usize::from(place.thread) + lane, sources[lane]);
                    let is_active = active(lane) >> source & 1 != 0;
                    *by_thread.add(if is_active { own - own % WARP_SIZE + source as usize } else { own })
                };
                self.write::<P>(group, vector::from_fn::<X, P>(self.isa, of_lane));
            }
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn permuted<X: Isa, P: Primitive>(
    isa: X,
    warp: &[[P; WIDTH]; GROUPS_IN_WARP],
    sources: &Sources,
) -> P::Lanes {
    #[cfg(target_arch = "x86_64")]
    if const { X::BITS > 128 && size_of::<P>() == 4 } {
        use guanaco_core::same;
        use std::arch::x86_64::*;
        // SAFETY: the token proves the features, and the sizes agree.
        unsafe {
            if const { X::BITS == 512 } {
                return same(_mm512_permutex2var_epi32(same(warp[0]), same(*sources), same(warp[1])));
            }
            let (quarters, mut halves): ([__m256; 4], [__m256i; 2]) = (same(*warp), same(*sources));
            for half in &mut halves {
                let (odd, late) =
                    (same(_mm256_slli_epi32::<28>(*half)), same(_mm256_slli_epi32::<27>(*half)));
                let [a, b, c, d] = quarters;
                let early = _mm256_blendv_ps(
                    _mm256_permutevar8x32_ps(a, *half),
                    _mm256_permutevar8x32_ps(b, *half),
                    odd,
                );
                let later = _mm256_blendv_ps(
                    _mm256_permutevar8x32_ps(c, *half),
                    _mm256_permutevar8x32_ps(d, *half),
                    odd,
                );
                *half = same(_mm256_blendv_ps(early, later, late));
            }
            return same(halves);
        }
    }
    vector::from_fn::<X, P>(isa, |lane| warp.as_flattened()[sources[lane] as usize % WARP_SIZE])
}
