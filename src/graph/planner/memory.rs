//! Accounts for a device's memory.

use super::{Op, Outline, Place, Schedule, Slot, Tenure, WHEN_WINDOWED};
use std::collections::{BTreeMap, BTreeSet};

/// More would bury the largest.
const MOST_HOLDERS_LISTED: usize = 12;

/// How far a plan goes to save a device's memory.
#[derive(Clone, Copy)]
pub struct Thrift {
    /// Whether memory goes back to the system after each use, which costs time.
    pub is_tight: bool,
    pub uses_batches: bool,
}

impl Thrift {
    pub const LEAST: Self = Self { is_tight: false, uses_batches: false };

    pub fn next(self) -> Option<Self> {
        let Self { is_tight, uses_batches } = self;
        (!is_tight || !uses_batches)
            .then_some(Self { is_tight: !is_tight, uses_batches: uses_batches || is_tight })
    }
}

#[derive(Default)]
pub struct Ledger {
    /// The bytes of the arrays that are in use.
    pub in_use: usize,
    /// Those of the slots that exist. Pooled ones all exist from one run to the next.
    held: usize,
    peak: Peak,
    most_scalar_bytes: usize,
    is_pooled: bool,
    /// By size.
    vacant: BTreeSet<(usize, usize)>,
}

#[derive(Clone, Copy, Default)]
struct Peak {
    bytes: usize,
    /// The steps before it, and the stage whose scalars are in it.
    steps: usize,
    stage: Option<usize>,
}

impl Ledger {
    pub fn need(&self) -> usize {
        if self.is_pooled {
            self.held.saturating_add(self.most_scalar_bytes).max(self.peak.bytes)
        } else {
            self.peak.bytes
        }
    }

    /// A slot like this one: a vacant one of about its size, if it is pooled and there is one.
    pub fn take(&mut self, slots: &mut Vec<Slot>, like: Slot) -> usize {
        self.is_pooled |= like.tenure == Tenure::Pooled;
        self.in_use = self.in_use.saturating_add(like.bytes);
        let (bytes, is_pooled) = (like.bytes, like.tenure == Tenure::Pooled);
        let larger = self.vacant.range((bytes, 0)..=(bytes.saturating_mul(2), usize::MAX)).next();
        let vacant = larger
            .or(self.vacant.range((bytes / 2, 0)..(bytes, 0)).next_back())
            .copied()
            .filter(|_| is_pooled);
        let Some((had, number)) = vacant else {
            self.held = self.held.saturating_add(bytes);
            slots.push(like);
            return slots.len() - 1;
        };
        self.vacant.remove(&(had, number));
        self.held = self.held.saturating_add(bytes.saturating_sub(had));
        let window_element_bytes = like.window_element_bytes.max(slots[number].window_element_bytes);
        slots[number] = Slot { bytes: bytes.max(had), window_element_bytes, ..like };
        number
    }

    /// `bytes` of the slot were in use.
    pub fn give_back(&mut self, slots: &[Slot], number: usize, bytes: usize, is_reusable: bool) {
        self.in_use = self.in_use.saturating_sub(bytes);
        if slots[number].tenure == Tenure::Brief {
            self.held = self.held.saturating_sub(bytes);
        } else if is_reusable {
            self.vacant.insert((slots[number].bytes, number));
        }
    }

    /// Notes what is held after so many steps, with the scalars of a stage that is then launched.
    pub fn weigh(&mut self, steps: usize, launch: Option<(usize, usize)>) {
        let (stage, scalar_bytes) = launch.unzip();
        self.most_scalar_bytes = self.most_scalar_bytes.max(scalar_bytes.unwrap_or(0));
        let bytes = self.held.saturating_add(scalar_bytes.unwrap_or(0));
        if bytes >= self.peak.bytes {
            self.peak = Peak { bytes, steps, stage };
        }
    }

    /// What needs how much at the peak of a tight schedule.
    pub fn holders(&self, outline: &Outline, schedule: &Schedule, device: usize) -> String {
        let mut by_slot = BTreeMap::new();
        for (array, terms) in schedule.terms.iter().enumerate() {
            by_slot.extend(terms.homes.iter().map(|&slot| (slot, array)));
        }
        for step in &schedule.steps[..self.peak.steps] {
            match step.op {
                Op::Alloc { array, place: Place::Slot(slot), .. } => _ = by_slot.insert(slot, array),
                Op::Free { slot, .. } => _ = by_slot.remove(&slot),
                _ => {}
            }
        }
        let mut held = Vec::from_iter(
            by_slot
                .into_iter()
                .map(|(slot, array)| (schedule.slots[slot], array))
                .filter(|(slot, _)| slot.device == device),
        );
        held.sort_by_key(|(slot, _)| std::cmp::Reverse(slot.bytes));
        let mut list = Vec::from_iter(held.iter().take(MOST_HOLDERS_LISTED).map(|(slot, array)| {
            let part = if slot.window_element_bytes > 0 { "a batch of " } else { "" };
            format!("{} for {part}`{}`", slot.bytes, outline.arrays[*array].name)
        }));
        if let Some(rest @ [_, ..]) = held.get(MOST_HOLDERS_LISTED..) {
            list.push(format!(
                "{} for {} smaller arrays",
                rest.iter().map(|(slot, _)| slot.bytes).sum::<usize>(),
                rest.len()
            ));
        }
        let Some(stage) = self.peak.stage.map(|stage| &outline.stages[stage]) else { return list.join(", ") };
        list.extend((stage.scalar_bytes > 0).then(|| format!("{} for scalars", stage.scalar_bytes)));
        let advice = match (stage.grid, stage.uses.iter().find(|it| !it.has_windows)) {
            (None, _) => "A task of one kernel can run in batches if it is declared element-wise".into(),
            (_, None) => "Its batches cannot be smaller".into(),
            (_, Some(whole)) => {
                format!("Batches need all of `{}`. {WHEN_WINDOWED}", outline.arrays[whole.array].name)
            }
        };
        format!("{}, during task `{}`. {advice}", list.join(", "), stage.task)
    }
}
