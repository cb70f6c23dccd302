//! What the threads of a warp or a block do together. Each is a cut, so the crowd is just the threads that are active.
//!
//! Each function requires that every group of the crowd has set its operands.

use super::{Block, Crowd, Isa, Shape, Source, Stored, Val, group, vector};
use crate::cooperative;
use crate::host::{MAX_BLOCK_THREADS, WARP_SIZE};
use crate::scratch::Place;
use guanaco_core::lanes::shape::{self, Varying};
use guanaco_core::lanes::{Leaves, Offsets, WIDTH};
use guanaco_core::{Kind, Primitive, Value};
use std::mem::MaybeUninit;

/// A bit for each thread of a block, by warps.
struct Warps([u32; MAX_BLOCK_THREADS / WARP_SIZE + 1]);

impl Warps {
    /// The threads of the crowd whose bits `kept` gives for their group.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(block: &Block<'_, impl Isa>, crowd: Crowd, kept: impl Fn(usize) -> u32) -> Self {
        let mut warps = Self([0; _]);
        for (group, place) in block.places().iter().enumerate() {
            let Some(lanes) = crowd.lanes(block, group) else { continue };
            let (warp, lane) = (place.thread as usize / WARP_SIZE, place.thread as usize % WARP_SIZE);
            let bits = u64::from(u32::from(lanes) & kept(group)) << lane;
            warps.0[warp] |= bits as u32;
            warps.0[warp + 1] |= (bits >> WARP_SIZE) as u32;
        }
        warps
    }

    /// The bits of the warp that each lane of a group is in. A row may end anywhere, so a group can lie in two.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn by_lane(&self, place: &Place) -> impl Fn(usize) -> u32 {
        let (warp, first) = (place.thread as usize / WARP_SIZE, place.thread as u32 % WARP_SIZE as u32);
        let (own, next) = (self.0[warp], self.0[warp + 1]);
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |lane| if first + (lane as u32) < WARP_SIZE as u32 { own } else { next }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn ballot<X: Isa>(
    block: &Block<'_, X>,
    crowd: Crowd,
    condition: impl Source<Value = bool>,
) -> Stored<u64, Varying> {
    // SAFETY: the module's requirement.
    let warps = Warps::of(block, crowd, |group| unsafe { condition.get(group) }.bits());
    let mut ballots = Stored::new(block);
    for (group, place) in block.places().iter().enumerate() {
        let (group, bits) = (block.group(group), warps.by_lane(place));
        // SAFETY: the group is of this block.
        unsafe {
            ballots.set(group, Val::varying(vector::from_fn::<X, u64>(group.isa, |lane| bits(lane).into())))
        };
    }
    ballots
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn count(
    block: &Block<'_, impl Isa>,
    crowd: Crowd,
    condition: impl Source<Value = bool>,
) -> Stored<u32, shape::Block> {
    let mut count = 0;
    for group in 0..block.group_count() {
        let Some(lanes) = crowd.lanes(block, group) else { continue };
        // SAFETY: the module's requirement.
        count += (u32::from(lanes) & unsafe { condition.get(group) }.bits()).count_ones();
    }
    Stored::uniform(count)
}

#[inline(never)]
pub fn sync_grid() -> Option<Stored<(), shape::Block>> {
    if cooperative::wait_for_grid() { Some(Stored::uniform(())) } else { group::abandon() }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn shuffle<X: Isa, T: Value, S: Shape>(
    block: &Block<'_, X>,
    crowd: Crowd,
    value: impl Source<Value = T, Shape = S>,
    lane: impl Source<Value = u32>,
) -> Stored<T, Varying> {
    let (mut values, isa) = (Stored::new(block), block.group(0).isa);
    let (mark, active, sources) =
        (block.mark(), Warps::of(block, crowd, |_| u32::MAX), block.slots::<Sources>());
    for (number, place) in block.places().iter().enumerate() {
        let group = block.group(number);
        // SAFETY: the module's requirement, and there is a slot for each group. Every slot is filled, so that all lanes
        // can be moved.
        unsafe {
            let (value, wanted) = match crowd.lanes(block, number) {
                Some(_) => (value.get(number).reshape(isa), lane.get(number).lanes(isa)),
                None => (Val::blank(group), [0; WIDTH]),
            };
            values.set(group, value);
            sources.add(number).write(threads_named(isa, place, &active, wanted));
        }
    }
    // SAFETY: they have just been filled.
    let sources = unsafe { std::slice::from_raw_parts(sources, block.group_count()) };
    let (_, lanes) = values.slot().expect("a varying value has a slot");
    let stride = size_of::<T::Lanes>();
    T::leaves(Offsets::default(), &mut Mover { isa, places: block.places(), sources, lanes, stride });
    // SAFETY: only the sources were made since.
    unsafe { block.release(mark) };
    values
}

/// For each lane of a group, the number of the thread that it takes its value from.
type Sources = [u32; WIDTH];

#[cfg_attr(not(debug_assertions), inline(always))]
fn threads_named<X: Isa>(isa: X, place: &Place, active: &Warps, lanes: [u32; WIDTH]) -> Sources {
    let (active, size) = (active.by_lane(place), WARP_SIZE as u32);
    vector::from_fn::<X, u32>(
        isa,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |at| {
            let (own, lane) = (u32::from(place.thread) + at as u32, lanes[at] % size);
            if active(at) >> lane & 1 != 0 { own / size * size + lane } else { own }
        },
    )
}

/// Moves each primitive of a stored value between threads.
#[derive(Clone, Copy)]
struct Mover<'a, X> {
    isa: X,
    places: &'a [Place],
    sources: &'a [Sources],
    lanes: *mut u8,
    /// The bytes from one group's lanes to the next's.
    stride: usize,
}

impl<X: Isa> Leaves for Mover<'_, X> {
    #[inline(never)]
    fn leaf<P: Primitive>(&mut self, at: Offsets) {
        let Self { isa, places, sources, lanes, stride } = *self;
        let lanes = |group: usize| lanes.wrapping_add(group * stride + at.lanes).cast::<P::Lanes>();
        let mut by_thread = [MaybeUninit::<P>::uninit(); MAX_BLOCK_THREADS + WIDTH];
        let by_thread = by_thread.as_mut_ptr().cast::<P>();
        // SAFETY: `Value` promises a `P`'s lanes at this offset, and a number's are an array. The spare lanes of a group
        // are written over by the next. Each source is a thread, or a lane of its own group, so it has been written.
        isa.vectorize(
            #[cfg_attr(not(debug_assertions), inline(always))]
            || unsafe {
                for (group, place) in places.iter().enumerate() {
                    let to = by_thread.add(place.thread.into());
                    if const { P::KIND.is(Kind::Bool) } {
                        (0..WIDTH).for_each(|lane| to.add(lane).write(vector::lane(&*lanes(group), lane)));
                    } else {
                        to.cast::<P::Lanes>().write(*lanes(group));
                    }
                }
                for (group, sources) in sources.iter().enumerate() {
                    *lanes(group) =
                        vector::from_fn::<X, P>(isa, |lane| *by_thread.add(sources[lane] as usize));
                }
            },
        );
    }
}
