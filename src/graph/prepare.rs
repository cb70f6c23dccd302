//! Before a run, puts the arrays that outlive runs where the steps expect them. Afterwards, notes where they are.

use super::frozen::Frozen;
use super::planner::{ArrayFacts, Place, Terms};
use super::profile::Span;
use super::step::HOST;
use super::storage::{Channels, Storage};
use super::{Action, Step};
use crate::{AnyDevice, Result};
use std::time::Instant;

/// Does the steps that depend on what earlier runs have left, and lists them.
pub struct Preparer<'a> {
    pub frozen: &'a Frozen,
    pub channels: &'a mut Channels,
    pub start: Instant,
    pub done: Vec<Span>,
}

impl Preparer<'_> {
    fn step(
        &mut self,
        array: usize,
        device: &AnyDevice,
        action: Action,
        work: impl FnOnce(&mut Channels) -> Result<()>,
    ) -> Result<()> {
        let (Frozen { graph, outline, stages, .. }, step) =
            (self.frozen, Step { device: device.to_string(), stream: 0, action });
        if self.frozen.is_traced {
            step.trace(&graph.name);
        }
        let first_user =
            || outline.stages.iter().position(|stage| stage.uses.iter().any(|it| it.array == array));
        let (task, start) = (
            self.frozen.is_profiled.then(first_user).flatten().map(|stage| stages[stage].task),
            self.start.elapsed(),
        );
        work(self.channels)?;
        self.done.push(Span { step, task, start, length: self.start.elapsed() - start });
        Ok(())
    }

    fn copy(&self, array: usize, storage: &Storage, to: String) -> Action {
        let (facts, from) =
            (&self.frozen.outline.arrays[array], storage.source().map_or(HOST.into(), AnyDevice::to_string));
        Action::Copy { array: facts.name.clone(), from, to, elements: 0..facts.len, bytes: facts.bytes() }
    }

    fn fetch(&mut self, array: usize, storage: &mut Storage) -> Result<()> {
        let Some(source) = storage.source().cloned() else { return Ok(()) };
        self.step(array, &source, self.copy(array, storage, HOST.into()), |channels| storage.fetch(channels))
    }

    /// Frees an array's memory on these devices, after saving its values if they are nowhere else.
    pub fn evict(
        &mut self,
        array: usize,
        storage: &mut Storage,
        is_left: impl Fn(&AnyDevice) -> bool,
    ) -> Result<()> {
        if !storage.on_devices.iter().any(|copy| copy.is_current && !is_left(&copy.device)) {
            self.fetch(array, storage)?;
        }
        while let Some(at) = storage.on_devices.iter().position(|copy| is_left(&copy.device)) {
            let action = Action::Free {
                array: self.frozen.outline.arrays[array].name.clone(),
                bytes: storage.bytes(),
            };
            self.step(array, &storage.on_devices[at].device.clone(), action, |_| {
                storage.on_devices.remove(at);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Takes away what the steps do not count on, so that the limit holds. It comes before any array is placed.
    pub fn clear(&mut self, array: usize, storage: &mut Storage) -> Result<()> {
        let Frozen { devices, outline, schedule, .. } = self.frozen;
        let Terms { is_resident, homes, .. } = &schedule.terms[array];
        let is_home =
            |device: &AnyDevice| homes.iter().any(|&slot| devices[schedule.slots[slot].device] == *device);
        let is_stray = |device: &AnyDevice| {
            !is_resident || outline.limit.is_some() && devices.contains(device) && !is_home(device)
        };
        if storage.on_devices.iter().any(|copy| is_stray(&copy.device)) {
            self.evict(array, storage, is_stray)
        } else {
            Ok(())
        }
    }

    pub fn place(&mut self, array: usize, storage: &mut Storage) -> Result<()> {
        let Frozen { devices, outline, schedule, .. } = self.frozen;
        let Terms { homes, wanted, .. } = &schedule.terms[array];
        if wanted.contains(&Place::Host) {
            self.fetch(array, storage)?;
        }
        for &slot in homes {
            let device = &devices[schedule.slots[slot].device];
            if storage.on(device).is_none() {
                let action = Action::Alloc {
                    array: outline.arrays[array].name.clone(),
                    bytes: storage.bytes(),
                    is_zeroed: false,
                };
                self.step(array, device, action, |_| storage.allocate(device))?;
            }
            if wanted.contains(&Place::Slot(slot)) && storage.on(device).is_some_and(|copy| !copy.is_current)
            {
                self.step(array, device, self.copy(array, storage, device.to_string()), |channels| {
                    storage.refresh(channels, device)
                })?;
            }
        }
        Ok(())
    }
}

/// After a run that succeeded.
pub fn commit(
    Frozen { devices, schedule, .. }: &Frozen,
    facts: &ArrayFacts,
    terms: &Terms,
    storage: &mut Storage,
) {
    let Some(results) = terms.results.as_ref().filter(|_| facts.is_kept()) else { return };
    storage.forget();
    for place in results {
        match *place {
            Place::Slot(slot) => {
                let device = &devices[schedule.slots[slot].device];
                storage.on_devices.iter_mut().for_each(|copy| copy.is_current |= copy.device == *device);
            }
            Place::Host => storage.is_host_current = true,
            Place::Spare => {
                storage.adopt_spare();
                storage.is_host_current = true;
            }
        }
    }
}
