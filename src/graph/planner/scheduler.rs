//! Goes through the stages in order, and follows where each array's values are.

use super::lanes::{Lanes, Memory, memory};
use super::memory::{Ledger, Thrift};
use super::{Op, Outline, Place, Schedule, Slot, StageFacts, Tenure, Terms, Use};

#[derive(Default)]
pub struct Whereabouts {
    /// The places that have its values. With none, it is still to be zeroed.
    pub current: Vec<Place>,
    pub slots: Vec<usize>,
    /// Whether it is an input that stays, and has not been written. A place that then needs it gets it before the run.
    is_fetched_ahead: bool,
    /// The last stage that uses it, the last that writes it, and on each device the last that needs it whole.
    pub last_use: usize,
    last_write: Option<usize>,
    last_on: Vec<(usize, usize)>,
}

pub struct Scheduler<'a> {
    pub outline: &'a Outline,
    thrifts: &'a [Thrift],
    pub lanes: Lanes,
    pub ledgers: Vec<Ledger>,
    pub slots: Vec<Slot>,
    pub arrays: Vec<Whereabouts>,
    terms: Vec<Terms>,
}

impl<'a> Scheduler<'a> {
    pub fn run(outline: &'a Outline, thrifts: &'a [Thrift]) -> (Schedule, Vec<Ledger>) {
        let mut scheduler = Self {
            outline,
            thrifts,
            lanes: Lanes::default(),
            ledgers: thrifts.iter().map(|_| Ledger::default()).collect(),
            slots: Vec::new(),
            arrays: outline.arrays.iter().map(|_| Whereabouts::default()).collect(),
            terms: outline
                .arrays
                .iter()
                .map(|array| Terms { is_resident: array.stays, ..Terms::default() })
                .collect(),
        };
        scheduler.look_ahead();
        (0..outline.arrays.len()).for_each(|array| scheduler.settle(array));
        let batch_blocks =
            outline.stages.iter().enumerate().map(|(number, stage)| scheduler.stage(number, stage)).collect();
        let Self { lanes: Lanes { steps, lanes, .. }, ledgers, slots, arrays, mut terms, .. } = scheduler;
        for (terms, array) in terms.iter_mut().zip(arrays) {
            terms.results = array.last_write.map(|_| array.current);
        }
        (Schedule { steps, lanes, slots, terms, batch_blocks }, ledgers)
    }

    fn is_batched(&self, stage: &StageFacts) -> bool {
        let (Some(device), Some(grid)) = (stage.device, stage.grid) else { return false };
        (grid.most_in_a_batch.is_some() || self.thrifts[device].uses_batches)
            && stage.uses.iter().any(|it| it.has_windows)
    }

    fn look_ahead(&mut self) {
        for (number, stage) in self.outline.stages.iter().enumerate() {
            let is_batched = self.is_batched(stage);
            for &Use { array, writes, has_windows } in &stage.uses {
                let found = &mut self.arrays[array];
                (found.last_use, found.last_write) =
                    (number, if writes { Some(number) } else { found.last_write });
                if is_batched && has_windows {
                    self.terms[array].is_resident = false;
                } else if let Some(device) = stage.device {
                    found.last_on.retain(|&(other, _)| other != device);
                    found.last_on.push((device, number));
                }
            }
        }
    }

    /// Says where an array is when a run starts.
    fn settle(&mut self, array: usize) {
        let (facts, is_resident) = (&self.outline.arrays[array], self.terms[array].is_resident);
        if is_resident {
            for (device, _) in self.arrays[array].last_on.clone() {
                let like =
                    Slot { device, bytes: facts.bytes(), window_element_bytes: 0, tenure: Tenure::Resident };
                self.arrays[array].slots.push(self.ledgers[device].take(&mut self.slots, like));
                self.ledgers[device].weigh(0, None);
            }
            self.terms[array].homes = self.arrays[array].slots.clone();
        }
        self.arrays[array].is_fetched_ahead = facts.is_input && is_resident;
        if facts.is_input && (!is_resident || facts.is_downloaded && self.arrays[array].last_write.is_none())
        {
            self.want(array, Place::Host);
        }
    }

    fn want(&mut self, array: usize, place: Place) {
        if !self.arrays[array].current.contains(&place) {
            self.arrays[array].current.push(place);
            self.terms[array].wanted.push(place);
            self.terms[array].uses_host |= place == Place::Host;
        }
    }

    /// Gives the threads in its blocks, if it runs in batches.
    fn stage(&mut self, number: usize, stage: &StageFacts) -> Option<usize> {
        self.lanes.stage = number;
        let block = self.is_batched(stage).then(|| self.in_batches(stage));
        if block.is_none() {
            let places =
                Vec::from_iter(stage.uses.iter().map(|it| self.bring(it.array, stage.device, it.writes)));
            let touched = Vec::from_iter(
                stage.uses.iter().zip(&places).map(|(it, &place)| (memory(it.array, place), it.writes)),
            );
            stage
                .uses
                .iter()
                .zip(&places)
                .filter(|(it, _)| it.writes)
                .for_each(|(it, &place)| self.written(it.array, place));
            stage.device.inspect(|&device| {
                self.ledgers[device].weigh(self.lanes.steps.len(), Some((number, stage.scalar_bytes)))
            });
            let lane = self.lanes.of(stage.device, 0);
            self.lanes.add(lane, Op::Launch { places, threads: None }, &touched);
        }
        for &Use { array, .. } in &stage.uses {
            let facts = &self.outline.arrays[array];
            let ends_on_host = facts.is_downloaded || facts.is_kept() && !self.terms[array].is_resident;
            if ends_on_host && self.arrays[array].last_write == Some(number) {
                self.bring(array, None, false);
            }
            self.free_what_is_done(array, number);
        }
        block
    }

    pub fn written(&mut self, array: usize, place: Place) {
        (self.arrays[array].current, self.arrays[array].is_fetched_ahead) = (vec![place], false);
    }

    /// Where a run writes an array on the host.
    pub fn on_host(&mut self, array: usize) -> Place {
        let (terms, is_input) = (&mut self.terms[array], self.outline.arrays[array].is_input);
        *(if is_input { &mut terms.uses_spare } else { &mut terms.uses_host }) = true;
        if is_input { Place::Spare } else { Place::Host }
    }

    pub fn slot_on(&self, array: usize, device: usize) -> Option<usize> {
        self.arrays[array].slots.iter().copied().find(|&slot| self.slots[slot].device == device)
    }

    /// Has an array's values on a device or on the host, and gives where.
    pub fn bring(&mut self, array: usize, device: Option<usize>, will_write: bool) -> Place {
        let (facts, held) =
            (&self.outline.arrays[array], device.and_then(|device| self.slot_on(array, device)));
        if self.arrays[array].is_fetched_ahead {
            self.want(array, held.map_or(Place::Host, Place::Slot));
        }
        let current = self.arrays[array].current.clone();
        let to = match device {
            Some(device) => {
                Place::Slot(held.unwrap_or_else(|| self.take_slot(array, device, facts.bytes(), 0)))
            }
            None if !will_write && current.contains(&Place::Host) => Place::Host,
            None => self.on_host(array),
        };
        if current.contains(&to) {
            return to;
        }
        self.arrays[array].current.push(to);
        let written = (memory(array, to), true);
        if current.is_empty() || device.is_some() && held.is_none() {
            let lane = self.lanes.of(device, 0);
            self.lanes.add(
                lane,
                Op::Alloc { array, place: to, bytes: facts.bytes(), is_zeroed: current.is_empty() },
                &[written],
            );
            device.inspect(|&device| self.ledgers[device].weigh(self.lanes.steps.len(), None));
        }
        // The host's copy holds up no device.
        if let Some(&from) = current.iter().min_by_key(|place| matches!(place, Place::Slot(_))) {
            // What a stage sends to the host goes behind it on its own lane, which needs no barrier.
            let own = self.outline.stages[self.lanes.stage].device;
            let is_own = matches!(from, Place::Slot(slot) if Some(self.slots[slot].device) == own);
            let lane = self.lanes.of(if is_own { own } else { device }, 0);
            self.lanes.add(
                lane,
                Op::Copy { array, to, from, elements: 0..facts.len },
                &[written, (memory(array, from), false)],
            );
        }
        to
    }

    pub fn take_slot(
        &mut self,
        array: usize,
        device: usize,
        bytes: usize,
        window_element_bytes: usize,
    ) -> usize {
        let tenure = if self.thrifts[device].is_tight { Tenure::Brief } else { Tenure::Pooled };
        let slot =
            self.ledgers[device].take(&mut self.slots, Slot { device, bytes, window_element_bytes, tenure });
        self.arrays[array].slots.push(slot);
        slot
    }

    /// A copy goes unless it is current and is used again where it is, or is the only one of values that are still needed.
    fn free_what_is_done(&mut self, array: usize, stage: usize) {
        for slot in self.arrays[array].slots.clone() {
            let (found, Slot { device, tenure, .. }) = (&self.arrays[array], self.slots[slot]);
            let is_used_again = found.last_on.iter().any(|&(other, last)| other == device && last > stage);
            let is_the_source = found.last_use > stage && found.current.len() == 1;
            if tenure != Tenure::Resident
                && !(found.current.contains(&Place::Slot(slot)) && (is_used_again || is_the_source))
            {
                self.free(array, slot, self.outline.arrays[array].bytes());
            }
        }
    }

    pub fn free(&mut self, array: usize, slot: usize, bytes: usize) {
        let (Slot { device, tenure, .. }, freed): (_, Memory) =
            (self.slots[slot], memory(array, Place::Slot(slot)));
        self.arrays[array].slots.retain(|&other| other != slot);
        self.arrays[array].current.retain(|&place| place != freed.1);
        let lane = self.lanes.of(Some(device), 0);
        // Reusing a slot that another lane reads would hold this one up.
        self.ledgers[device].give_back(&self.slots, slot, bytes, !self.lanes.is_read_elsewhere(lane, freed));
        let touched = (tenure == Tenure::Brief).then_some((freed, true));
        self.lanes.add(lane, Op::Free { array, slot, bytes }, touched.as_slice());
    }
}
