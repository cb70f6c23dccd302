//! What the threads of a warp or a block do together. Each is a cut, so the crowd is just the threads that are active.
//!
//! Each function requires that every group of the crowd has set its operands.

use super::{Block, Crowd, Isa, Source, Stored, Val, group, racy, vector};
use crate::cooperative;
use crate::host::{MAX_BLOCK_THREADS, WARP_SIZE};
use crate::scratch::Place;
use guanaco_core::lanes::shape::{self, Varying};

/// A bit for each thread of a block, by warps.
pub(super) struct Warps([u32; MAX_BLOCK_THREADS / WARP_SIZE + 1]);

impl Warps {
    /// The threads of the crowd whose bits `kept` gives for their group.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(block: &Block<'_, impl Isa>, crowd: Crowd, kept: impl Fn(usize) -> u32) -> Self {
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
    pub fn by_lane(&self, place: &Place) -> impl Fn(usize) -> u32 {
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
    racy::finish_streaming();
    if cooperative::wait_for_grid() { Some(Stored::uniform(())) } else { group::abandon() }
}

/// Whether each warp is two whole groups, all active. If that holds only of some warps, the general way serves them too.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn are_whole_warps(block: &Block<'_, impl Isa>, crowd: Crowd) -> Stored<bool, shape::Block> {
    Stored::uniform(crowd.is_everyone() && block.has_whole_warps())
}
