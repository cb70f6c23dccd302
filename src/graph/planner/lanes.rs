//! Deals steps out to lanes, with a barrier wherever one lane touches memory after another.

use super::{Lane, Op, Place, Planned};
use std::collections::HashMap;

/// An array's copy on the host, or a slot, whatever array that holds.
pub type Memory = (usize, Place);

pub fn memory(array: usize, place: Place) -> Memory {
    (if let Place::Slot(_) = place { 0 } else { array }, place)
}

#[derive(Default)]
struct Touches {
    write: Option<usize>,
    /// The last on each lane, since that.
    reads: Vec<usize>,
}

#[derive(Default)]
pub struct Lanes {
    pub steps: Vec<Planned>,
    pub lanes: Vec<Lane>,
    /// The stage in hand.
    pub stage: usize,
    touches: HashMap<Memory, Touches>,
    /// For a lane and another, the last step that it has waited for there.
    awaited: HashMap<(usize, usize), usize>,
}

impl Lanes {
    pub fn of(&mut self, device: Option<usize>, stream: usize) -> usize {
        self.lanes.iter().position(|lane| (lane.device, lane.stream) == (device, stream)).unwrap_or_else(
            || {
                self.lanes.push(Lane { device, stream, steps: Vec::new() });
                self.lanes.len() - 1
            },
        )
    }

    /// Adds a step that comes after all that conflicts with it. Each memory comes with whether the step writes it.
    pub fn add(&mut self, lane: usize, op: Op, touched: &[(Memory, bool)]) {
        self.wait_to_touch(lane, touched);
        self.push(lane, op);
        self.note(lane, touched);
    }

    /// Adds one whose order the caller sees to.
    pub fn push(&mut self, lane: usize, op: Op) {
        self.lanes[lane].steps.push(self.steps.len());
        self.steps.push(Planned { lane, stage: self.stage, op, is_awaited: false });
    }

    pub fn wait_to_touch(&mut self, lane: usize, touched: &[(Memory, bool)]) {
        let mut earlier = Vec::new();
        for (touches, writes) in
            touched.iter().filter_map(|(memory, writes)| Some((self.touches.get(memory)?, *writes)))
        {
            earlier.extend(touches.write.iter().chain(touches.reads.iter().filter(|_| writes)));
        }
        // The latest on a lane stands for the rest.
        earlier.sort_unstable();
        earlier.into_iter().rev().for_each(|step| self.wait_for(lane, step));
    }

    /// Notes that a lane's steps so far have touched these.
    pub fn note(&mut self, lane: usize, touched: &[(Memory, bool)]) {
        let Some(&step) = self.lanes[lane].steps.last() else { return };
        for &(memory, writes) in touched {
            let touches = self.touches.entry(memory).or_default();
            if writes {
                *touches = Touches { write: Some(step), reads: Vec::new() };
            } else {
                touches.reads.retain(|&read| self.steps[read].lane != lane);
                touches.reads.push(step);
            }
        }
    }

    /// Holds a lane until another has done all its steps so far.
    pub fn follow(&mut self, lane: usize, other: usize) {
        if let Some(&step) = self.lanes[other].steps.last() {
            self.wait_for(lane, step);
        }
    }

    fn wait_for(&mut self, lane: usize, step: usize) {
        let other = self.steps[step].lane;
        if other != lane && self.awaited.get(&(lane, other)).is_none_or(|&awaited| awaited < step) {
            self.awaited.insert((lane, other), step);
            self.steps[step].is_awaited = true;
            self.push(lane, Op::Barrier { step });
        }
    }

    /// Whether writing it would have this lane wait for another.
    pub fn is_read_elsewhere(&self, lane: usize, memory: Memory) -> bool {
        self.touches
            .get(&memory)
            .is_some_and(|touches| touches.reads.iter().any(|&read| self.steps[read].lane != lane))
    }
}
