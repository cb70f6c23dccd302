//! Calls each task's closure with placeholders, and keeps its launch and what that reads and writes.

use super::binder::Binder;
use super::builder::Work;
use super::frozen::in_task;
use super::host_task::{Claim, HostTask};
use super::planner::{
    self, DeviceFacts, Grid, MOST_BATCHES, Outline, Schedule, StageFacts, Use, WHEN_WINDOWED,
};
use super::{Graph, Task};
use crate::{AnyDevice, Device, Result, Threaded};
use guanaco_core::direct::{Recording, caught};
use std::time::{Duration, Instant};

/// Each stream of batches has a thread to copy with, and so many keep up with a link or with the memory.
const MOST_STREAMS: usize = 8;

/// At least one copies while another computes.
fn streams(device: &AnyDevice) -> usize {
    let host_cores = || Threaded::open(0).map_or(1, |host| host.properties().multiprocessors);
    (if device.is_gpu() { host_cores() } else { device.properties().multiprocessors }).clamp(2, MOST_STREAMS)
}

pub enum Runs {
    Kernel(Recording),
    Host(HostTask),
}

/// One launch or host function.
pub struct Stage {
    pub task: usize,
    /// Which of the task's launches it is.
    pub part: usize,
    pub runs: Runs,
    /// The scalars that went into its recording.
    pub scalars: Vec<usize>,
    /// The time that binding and compiling have taken since a profile last counted it.
    pub compiling: Duration,
}

pub struct Recorder<'a> {
    pub graph: &'a Graph,
    pub devices: &'a [AnyDevice],
    pub placement: &'a [Option<usize>],
}

impl Recorder<'_> {
    pub fn plan(&self, limit: Option<usize>) -> Result<(Vec<Stage>, Outline, Schedule)> {
        let count = |task: &Task| if let Work::Kernels(launches) = &task.work { launches.len() } else { 1 };
        let parts = self
            .graph
            .tasks
            .iter()
            .enumerate()
            .flat_map(|(number, task)| (0..count(task)).map(move |part| (number, part)));
        let (mut stages, facts): (Vec<_>, Vec<_>) = parts
            .enumerate()
            .map(|(number, (task, part))| self.record(number, task, part))
            .collect::<Result<_>>()?;
        let devices = self
            .devices
            .iter()
            .map(|device| DeviceFacts { name: device.to_string(), streams: streams(device) });
        let outline = Outline {
            graph: self.graph.name.clone(),
            arrays: self.graph.arrays.clone(),
            stages: facts,
            devices: devices.collect(),
            limit,
        };
        let schedule = planner::schedule(&outline)?;
        for ((stage, facts), &block) in stages.iter_mut().zip(&outline.stages).zip(&schedule.batch_blocks) {
            self.finish(stage, facts, block)?;
        }
        Ok((stages, outline, schedule))
    }

    pub fn record(&self, number: usize, task: usize, part: usize) -> Result<(Stage, StageFacts)> {
        let (declared, device, start) = (&self.graph.tasks[task], self.placement[task], Instant::now());
        let name = format!("{}.{}", self.graph.name, declared.name);
        let mut facts = StageFacts { task: name, device, uses: Vec::new(), scalar_bytes: 0, grid: None };
        let (runs, scalars) = match (&declared.work, device) {
            (Work::Kernels(launches), Some(device)) => {
                let binder = Binder::new(self.graph, &self.devices[device]);
                let launch = caught(|| launches[part](&binder)).and_then(|launch| binder.own(launch));
                let taken = binder.taken.into_inner();
                taken.iter().try_for_each(|&(key, _)| self.graph.index_of(key).map(drop))?;
                let mut recording = launch.map_err(|cause| in_task(&facts.task, cause))?;
                recording.tag(u32::try_from(number + 1).expect("so many stages would not fit in memory"));
                self.describe(declared, &recording, &mut facts)?;
                (
                    Runs::Kernel(recording),
                    taken.into_iter().filter(|&(_, is_scalar)| is_scalar).map(|(key, _)| key.index).collect(),
                )
            }
            (Work::Host(host), _) => {
                for &(key, claim) in &host.claims {
                    let (array, writes) = (self.graph.index_of(key)?, claim == Claim::Writes);
                    let is_aliased = |it: &Use| it.array == array && (it.writes || writes);
                    if claim != Claim::Scalar {
                        self.refuse_alias(&facts, facts.uses.iter().any(is_aliased).then_some(array))?;
                        merge(&mut facts.uses, Use { array, writes, has_windows: false });
                    }
                }
                (Runs::Host(host.clone()), Vec::new())
            }
            _ => unreachable!("each kernel has been placed"),
        };
        Ok((Stage { task, part, runs, scalars, compiling: start.elapsed() }, facts))
    }

    fn describe(&self, task: &Task, recording: &Recording, facts: &mut StageFacts) -> Result<()> {
        let (slices, (threads, block, can_shrink_block)) = (recording.slices(), recording.threads());
        if task.most_in_a_batch == Some(0) {
            return Err(self.graph.refusal(format!("task `{}` has batches of no elements", facts.task)));
        }
        if task.most_in_a_batch.is_some_and(|most| threads.div_ceil(most) > MOST_BATCHES) {
            return Err(self
                .graph
                .refusal(format!("task `{}` would need more than {MOST_BATCHES} batches", facts.task)));
        }
        let windows = if task.is_element_wise { recording.windows() } else { vec![false; slices.len()] };
        for (at, (slice, has_windows)) in slices.iter().zip(windows).enumerate() {
            let array = slice.placeholder.ok_or_else(|| {
                let (task, kernel, number) = (&facts.task, recording.name(), at + 1);
                self.graph.refusal(format!("task `{task}` gives `{kernel}`, as its slice number {number}, a buffer that is not the graph's"))
            })?;
            self.refuse_alias(
                facts,
                slices[..at].iter().any(|other| other.conflicts_with(slice)).then_some(array),
            )?;
            // A window is cut in the array's own elements.
            let declared = &self.graph.arrays[array];
            let has_windows =
                has_windows && declared.len <= threads && declared.element_bytes == slice.element_bytes();
            merge(&mut facts.uses, Use { array, writes: slice.writes, has_windows });
        }
        if task.most_in_a_batch.is_some() && threads > 0 && !facts.uses.iter().any(|it| it.has_windows) {
            return Err(self
                .graph
                .refusal(format!("task `{}` cannot run in batches. {WHEN_WINDOWED}", facts.task)));
        }
        facts.scalar_bytes = recording.scalar_bytes();
        facts.grid = task.is_element_wise.then_some(Grid {
            threads,
            block,
            can_shrink_block,
            most_in_a_batch: task.most_in_a_batch,
        });
        Ok(())
    }

    fn refuse_alias(&self, facts: &StageFacts, aliased: Option<usize>) -> Result<()> {
        aliased.map_or(Ok(()), |array| {
            let (task, array) = (&facts.task, &self.graph.arrays[array].name);
            Err(self
                .graph
                .refusal(format!("task `{task}` takes elements of `{array}` twice, and writes them")))
        })
    }

    /// Gives a launch the blocks of its batches, and compiles it.
    pub fn finish(&self, stage: &mut Stage, facts: &StageFacts, batch_block: Option<usize>) -> Result<()> {
        let (Runs::Kernel(recording), Some(device)) = (&mut stage.runs, facts.device) else { return Ok(()) };
        let (device, start) = (&self.devices[device], Instant::now());
        if let Some(block) = batch_block.filter(|&block| block != recording.threads().1) {
            let windows = recording.windows();
            recording.reblock(device, block).map_err(|cause| in_task(&facts.task, cause))?;
            if recording.windows() != windows {
                return Err(self.graph.refusal(format!(
                    "task `{}` is element-wise only in blocks that its batches have no room for",
                    facts.task
                )));
            }
        }
        recording.prepare(device, batch_block.is_some()).map_err(|cause| in_task(&facts.task, cause))?;
        stage.compiling += start.elapsed();
        Ok(())
    }
}

/// An array that is taken twice counts once.
fn merge(uses: &mut Vec<Use>, new: Use) {
    match uses.iter_mut().find(|known| known.array == new.array) {
        Some(known) => {
            (known.writes, known.has_windows) =
                (known.writes || new.writes, known.has_windows && new.has_windows)
        }
        None => uses.push(new),
    }
}
