//! Steps as users see them.

use super::frozen::Frozen;
use super::planner::{Lane, Op, Outline, Place, Planned, Schedule};
use std::fmt;
use std::ops::Range;

pub(super) const HOST: &str = "host";

/// One step of a plan. It displays as a line of the trace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// What runs it: a device's name, or `host`.
    pub device: String,
    /// Which of that device's streams. Each runs its steps in order; only batches use more than one.
    pub stream: usize,
    /// What it does.
    pub action: Action,
}

/// What a [`Step`] does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are as named")]
pub enum Action {
    /// Gives an array memory, which an earlier one may have had, or zeroes what it has.
    Alloc { array: String, bytes: usize, is_zeroed: bool },
    /// Each side is a device's name, or `host`.
    Copy { array: String, from: String, to: String, elements: Range<usize>, bytes: usize },
    /// Runs a kernel or a host function. `batch` is the threads of a batch.
    Launch { task: String, batch: Option<Range<usize>> },
    /// Waits for what another device or stream has been given so far.
    Barrier { device: String, stream: usize },
    /// Ends an array's use of memory.
    Free { array: String, bytes: usize },
}

pub(super) fn lane_name(device: &str, stream: usize) -> String {
    if stream == 0 { device.into() } else { format!("{device}#{stream}") }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Alloc { array, bytes, is_zeroed } => {
                write!(f, "ALLOC {array}, {bytes} B{}", if *is_zeroed { ", zeroed" } else { "" })
            }
            Self::Copy { array, from, to, elements, bytes } => {
                write!(f, "COPY {array}[{elements:?}], {bytes} B, from {from} to {to}")
            }
            Self::Launch { task, batch: Some(threads) } => write!(f, "LAUNCH {task}[{threads:?}]"),
            Self::Launch { task, batch: None } => write!(f, "LAUNCH {task}"),
            Self::Barrier { device, stream } => write!(f, "BARRIER for {}", lane_name(device, *stream)),
            Self::Free { array, bytes } => write!(f, "FREE {array}, {bytes} B"),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", lane_name(&self.device, self.stream), self.action)
    }
}

impl Outline {
    pub(super) fn name_of(&self, device: Option<usize>) -> String {
        device.map_or(HOST.into(), |device| self.devices[device].name.clone())
    }

    pub(super) fn step(&self, schedule: &Schedule, number: usize) -> Step {
        let Planned { lane, stage, op, .. } = &schedule.steps[number];
        let (name, &Lane { device, stream, .. }) =
            (|array: &usize| self.arrays[*array].name.clone(), &schedule.lanes[*lane]);
        let side = |place: &Place| {
            self.name_of(if let Place::Slot(slot) = place {
                Some(schedule.slots[*slot].device)
            } else {
                None
            })
        };
        let action = match op {
            &Op::Alloc { ref array, bytes, is_zeroed, .. } => {
                Action::Alloc { array: name(array), bytes, is_zeroed }
            }
            Op::Copy { array, to, from, elements } => {
                let bytes = elements.len() * self.arrays[*array].element_bytes;
                Action::Copy {
                    array: name(array),
                    from: side(from),
                    to: side(to),
                    elements: elements.clone(),
                    bytes,
                }
            }
            Op::Launch { threads, .. } => {
                Action::Launch { task: self.stages[*stage].task.clone(), batch: threads.clone() }
            }
            Op::Barrier { step } => {
                let Lane { device, stream, .. } = schedule.lanes[schedule.steps[*step].lane];
                Action::Barrier { device: self.name_of(device), stream }
            }
            Op::Free { array, bytes, .. } => Action::Free { array: name(array), bytes: *bytes },
        };
        Step { device: self.name_of(device), stream, action }
    }
}

impl Frozen {
    pub(super) fn steps(&self) -> impl Iterator<Item = Step> {
        (0..self.schedule.steps.len()).map(|number| self.outline.step(&self.schedule, number))
    }
}

impl Step {
    pub(super) fn trace(&self, graph: &str) {
        guanaco_core::Line::Err(format!("[{graph}] {self}")).print();
    }
}
