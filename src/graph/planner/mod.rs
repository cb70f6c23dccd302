//! Planning: a pure function from the outline of a graph to a list of steps. It touches no device.
//!
//! Steps are dealt out to lanes, each of which runs its own in order: one for the host, one for each device, and a few more
//! for a device's batches. A barrier holds a lane until another has got so far.

mod batches;
mod lanes;
mod memory;
mod scheduler;
#[cfg(test)]
mod tests;

use crate::{Error, Result};
use memory::Thrift;
use scheduler::Scheduler;
use std::ops::Range;

pub const WHEN_WINDOWED: &str = "An array passes in parts only if the kernel takes it from its start, the grid has one dimension \
    and a thread for each of its elements, and each thread reaches just the element at its global index";

/// About the most for one task. Each is several steps, which a plan lists.
pub const MOST_BATCHES: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct ArrayFacts {
    pub name: String,
    pub len: usize,
    pub element_bytes: usize,
    pub is_input: bool,
    /// Whether it should stay on its devices between runs.
    pub stays: bool,
    pub is_output: bool,
    /// Whether each run ends with it on the host.
    pub is_downloaded: bool,
}

impl ArrayFacts {
    pub fn bytes(&self) -> usize {
        self.len * self.element_bytes
    }

    /// Whether what a run leaves in it matters afterwards.
    pub fn is_kept(&self) -> bool {
        self.stays || self.is_output
    }
}

/// What a stage does to one array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Use {
    pub array: usize,
    pub writes: bool,
    /// Whether a batch needs only its own threads' elements.
    pub has_windows: bool,
}

/// The grid of a stage that may run in batches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub threads: usize,
    pub block: usize,
    pub can_shrink_block: bool,
    /// If it must run in batches, the most threads in one.
    pub most_in_a_batch: Option<usize>,
}

/// One launch or host function of a task.
#[derive(Clone, Debug, PartialEq)]
pub struct StageFacts {
    /// With the graph's: `s0.t0`.
    pub task: String,
    /// None for the host.
    pub device: Option<usize>,
    pub uses: Vec<Use>,
    pub scalar_bytes: usize,
    pub grid: Option<Grid>,
}

pub struct DeviceFacts {
    pub name: String,
    /// How many batches are worth having under way at once.
    pub streams: usize,
}

pub struct Outline {
    pub graph: String,
    pub arrays: Vec<ArrayFacts>,
    pub stages: Vec<StageFacts>,
    pub devices: Vec<DeviceFacts>,
    pub limit: Option<usize>,
}

/// Where a copy of an array is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Host,
    /// On the host, beside an input's values, which no run overwrites.
    Spare,
    Slot(usize),
}

/// A piece of a device's memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub device: usize,
    pub bytes: usize,
    /// The size of an element, if it holds a batch's window.
    pub window_element_bytes: usize,
    pub tenure: Tenure,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tenure {
    /// It belongs to an array that stays on the device.
    Resident,
    /// The plan keeps it, for one array after another and for the next run.
    Pooled,
    /// It goes back to the system when it is freed.
    Brief,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Alloc {
        array: usize,
        place: Place,
        bytes: usize,
        is_zeroed: bool,
    },
    /// A slot holds the elements from its start.
    Copy {
        array: usize,
        to: Place,
        from: Place,
        elements: Range<usize>,
    },
    /// There is a place for each of the stage's uses. `threads` are those of a batch.
    Launch {
        places: Vec<Place>,
        threads: Option<Range<usize>>,
    },
    /// Waits for a step of another lane.
    Barrier {
        step: usize,
    },
    Free {
        array: usize,
        slot: usize,
        bytes: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Planned {
    pub lane: usize,
    /// The stage that it serves.
    pub stage: usize,
    pub op: Op,
    pub is_awaited: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    pub device: Option<usize>,
    pub stream: usize,
    pub steps: Vec<usize>,
}

/// What the steps assume of an array, and leave of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms {
    /// Whether it stays on the devices that use it. One that is batched cannot.
    pub is_resident: bool,
    /// Its slots, if so.
    pub homes: Vec<usize>,
    /// Where its values must be at the start.
    pub wanted: Vec<Place>,
    pub uses_host: bool,
    pub uses_spare: bool,
    /// Where its values are at the end, if it is written.
    pub results: Option<Vec<Place>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// In an order in which they could run one by one.
    pub steps: Vec<Planned>,
    pub lanes: Vec<Lane>,
    pub slots: Vec<Slot>,
    pub terms: Vec<Terms>,
    /// For each stage that runs in batches, the threads in its blocks.
    pub batch_blocks: Vec<Option<usize>>,
}

/// Each device is planned for as lavishly as its limit allows.
pub fn schedule(outline: &Outline) -> Result<Schedule> {
    check_reads(outline).map_err(|problem| Error::Graph { graph: outline.graph.clone(), problem })?;
    let (mut thrifts, limit) =
        (vec![Thrift::LEAST; outline.devices.len()], outline.limit.unwrap_or(usize::MAX));
    loop {
        let (schedule, ledgers) = Scheduler::run(outline, &thrifts);
        let mut over = ledgers.iter().enumerate().filter(|(_, ledger)| ledger.need() > limit).peekable();
        if over.peek().is_none() {
            return Ok(schedule);
        }
        for (device, ledger) in over {
            thrifts[device] = thrifts[device].next().ok_or_else(|| Error::MemoryLimit {
                graph: outline.graph.clone(),
                device: outline.devices[device].name.clone(),
                needed: ledger.need(),
                limit,
                holders: ledger.holders(outline, &schedule, device),
            })?;
        }
    }
}

fn check_reads(outline: &Outline) -> Result<(), String> {
    let mut has_values = Vec::from_iter(outline.arrays.iter().map(|array| array.is_input));
    for StageFacts { task, uses, .. } in &outline.stages {
        for &Use { array, writes, .. } in uses {
            if !writes && !has_values[array] {
                let name = &outline.arrays[array].name;
                return Err(format!(
                    "task `{task}` reads `{name}`, which is no input, and which no earlier task writes"
                ));
            }
            has_values[array] = true;
        }
    }
    let unwritten =
        outline.arrays.iter().zip(has_values).find(|(array, has_values)| array.is_output && !has_values);
    unwritten.map_or(Ok(()), |(array, _)| {
        Err(format!("the output `{}` is no input, and no task writes it", array.name))
    })
}
