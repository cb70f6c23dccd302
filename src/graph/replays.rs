//! Which of a lane's steps a GPU can replay in one call, and what has been captured of them.

use super::planner::{Op, Place, Schedule, Tenure};
use super::record::{Runs, Stage};
use guanaco_core::backend::{Address, Replay};
use guanaco_core::direct::Channel;
use std::collections::VecDeque;
use std::ops::Range;

/// Two serve a pair of arrays that are swapped between runs.
const MOST_KEPT: usize = 4;

/// For each stretch, once it has been captured.
pub type Captures = Vec<Option<Box<dyn Replay>>>;

#[derive(Default)]
pub struct Replays {
    /// Places in the lane's steps.
    stretches: Vec<Range<usize>>,
    /// By the addresses of the arrays that stay on devices.
    seen: VecDeque<(Vec<Address>, Captures)>,
}

impl Replays {
    pub fn of(lane: usize, schedule: &Schedule, stages: &[Stage], channel: &Channel) -> Self {
        let lasts = |slot: usize| schedule.slots[slot].tenure != Tenure::Brief;
        let (mut stretches, mut start, mut launches) = (Vec::new(), 0, 0);
        let steps = &schedule.lanes[lane].steps;
        for (at, planned) in steps.iter().map(|&step| &schedule.steps[step]).enumerate() {
            let fits = match (&planned.op, &stages[planned.stage].runs) {
                (Op::Launch { places, threads: None }, Runs::Kernel(recording)) => {
                    channel.can_capture(recording)
                        && places.iter().all(|place| matches!(*place, Place::Slot(slot) if lasts(slot)))
                }
                (&Op::Alloc { place: Place::Slot(slot), .. } | &Op::Free { slot, .. }, _) => lasts(slot),
                _ => false,
            };
            launches += usize::from(fits && matches!(planned.op, Op::Launch { .. }));
            if !fits || planned.is_awaited || at + 1 == steps.len() {
                stretches.extend((launches > 1).then_some(start..at + usize::from(fits)));
                (start, launches) = (at + 1, 0);
            }
        }
        Self { stretches, seen: VecDeque::new() }
    }

    /// Capturing costs more than a run, so there is room for it only the second time that these addresses come.
    pub fn for_addresses(&mut self, addresses: &[Address]) -> Option<(&[Range<usize>], &mut Captures)> {
        if self.stretches.is_empty() {
            return None;
        }
        let Some(at) = self.seen.iter().position(|(known, _)| known == addresses) else {
            self.seen.truncate(MOST_KEPT - 1);
            self.seen.push_front((addresses.into(), self.stretches.iter().map(|_| None).collect()));
            return None;
        };
        Some((&self.stretches, &mut self.seen[at].1))
    }

    /// A launch or a slot has changed.
    pub fn forget(&mut self) {
        self.seen.clear();
    }
}
