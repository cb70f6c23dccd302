//! A graph with its devices settled, its launches recorded and its steps planned.

use super::builder::Work;
use super::planner::{Outline, Schedule};
use super::record::{Recorder, Stage};
use super::{Graph, Task};
use crate::settings::Settings;
use crate::{AnyDevice, Error, Result};

pub struct Frozen {
    pub graph: Graph,
    pub devices: Vec<AnyDevice>,
    /// Each task's place among those, unless it is a host task.
    pub placement: Vec<Option<usize>>,
    pub stages: Vec<Stage>,
    pub outline: Outline,
    pub schedule: Schedule,
    pub is_traced: bool,
    pub is_profiled: bool,
    pub prints_profile: bool,
}

impl Frozen {
    pub fn new(graph: Graph, settings: &Settings) -> Result<Self> {
        let (devices, placement) = place(&graph, settings)?;
        let limit = graph.memory_limit.map_or_else(|| settings.memory_limit(&graph.name), Ok)?;
        let (is_traced, is_profiled) = (settings.is_on("trace")?, settings.is_on("profile")?);
        let (stages, outline, schedule) =
            Recorder { graph: &graph, devices: &devices, placement: &placement }.plan(limit)?;
        Ok(Self {
            graph,
            devices,
            placement,
            stages,
            outline,
            schedule,
            is_traced,
            is_profiled,
            prints_profile: is_profiled,
        })
    }

    /// Says why an array has none.
    pub fn without_values(&self, array: usize) -> Error {
        let (graph, facts) = (&self.graph, &self.outline.arrays[array]);
        graph.refusal(match (facts.is_input, facts.is_output) {
            (true, _) => format!(
                "a run that failed had begun to overwrite the only copy of `{}`; set it again",
                facts.name
            ),
            (_, true) => format!("`{}` has no values until a run has succeeded", facts.name),
            _ => format!("`{}` is neither an input nor an output, so its values are not kept", facts.name),
        })
    }

    fn recorder(&self) -> Recorder<'_> {
        Recorder { graph: &self.graph, devices: &self.devices, placement: &self.placement }
    }

    /// After an error it is as before.
    pub fn replan(&mut self, limit: Option<usize>) -> Result<()> {
        (self.stages, self.outline, self.schedule) = self.recorder().plan(limit)?;
        Ok(())
    }

    /// Records again each launch that takes one of these scalars. Gives whether the steps still suit them.
    pub fn rebind(&mut self, changed: &[usize]) -> Result<bool> {
        for number in 0..self.stages.len() {
            let Stage { task, part, ref scalars, .. } = self.stages[number];
            if scalars.iter().any(|scalar| changed.contains(scalar)) {
                let (mut stage, facts) = self.recorder().record(number, task, part)?;
                if facts != self.outline.stages[number] {
                    return Ok(false);
                }
                self.recorder().finish(&mut stage, &facts, self.schedule.batch_blocks[number])?;
                self.stages[number] = stage;
            }
        }
        Ok(true)
    }
}

/// A task's device is its own, or else its graph's, or else the default. At each level the code comes before the settings.
fn place(graph: &Graph, settings: &Settings) -> Result<(Vec<AnyDevice>, Vec<Option<usize>>)> {
    let on_devices = || graph.tasks.iter().filter(|task| matches!(task.work, Work::Kernels(_)));
    settings.check_tasks(&graph.name, on_devices().map(|task| &*task.name))?;
    let (mut devices, mut of_graph) = (Vec::new(), graph.device.clone());
    let mut place = |task: &Task| -> Result<usize> {
        let own = task
            .device
            .clone()
            .map_or_else(|| settings.device(&[&graph.name, &task.name]), |own| Ok(Some(own)))?;
        if own.is_none() && of_graph.is_none() {
            of_graph = Some(settings.device(&[&graph.name])?.map_or_else(|| settings.default_device(), Ok)?);
        }
        let device = own.or(of_graph.clone()).expect("one of them is known");
        Ok(devices.iter().position(|known| *known == device).unwrap_or_else(|| {
            devices.push(device);
            devices.len() - 1
        }))
    };
    let placement =
        graph.tasks.iter().map(|task| matches!(task.work, Work::Kernels(_)).then(|| place(task)).transpose());
    placement.collect::<Result<_>>().map(|placement| (devices, placement))
}

pub fn in_task(task: &str, cause: Error) -> Error {
    Error::Task { task: task.into(), cause: Box::new(cause) }
}
