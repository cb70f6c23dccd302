use super::step::lane_name;
use super::{Action, Step};
use std::fmt;
use std::time::Duration;

/// Where a run's time went. It displays as a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// In the order that they were added.
    pub tasks: Vec<TaskProfile>,
    pub(super) spans: Vec<Span>,
}

/// One task's part of a [`Profile`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TaskProfile {
    /// With its graph's: `s0.t0`.
    pub name: String,
    /// A device's name, or `host`.
    pub device: String,
    /// Binding and compiling its kernels, since the run before.
    pub compile: Duration,
    /// Bringing its arrays to it, and sending its results to the host.
    pub copy: Duration,
    /// Its kernels, or its function on the host.
    pub kernel: Duration,
}

#[derive(Clone, Debug)]
pub(super) struct Span {
    pub step: Step,
    /// The task that it served, if any.
    pub task: Option<usize>,
    /// From the start of the run.
    pub start: Duration,
    pub length: Duration,
}

impl Profile {
    pub(super) fn new(mut tasks: Vec<TaskProfile>, mut spans: Vec<Span>) -> Self {
        spans.sort_by_key(|span| span.start);
        for Span { step, task, length, .. } in &spans {
            match (task, &step.action) {
                (Some(task), Action::Copy { .. }) => tasks[*task].copy += *length,
                (Some(task), Action::Launch { .. }) => tasks[*task].kernel += *length,
                _ => {}
            }
        }
        Self { tasks, spans }
    }

    /// Each step on a row for its device, as JSON that Perfetto and `chrome://tracing` open.
    pub fn timeline(&self) -> String {
        // No name holds anything that JSON would need escaped.
        let (mut rows, mut events) = (Vec::new(), Vec::new());
        for Span { step, start, length, .. } in &self.spans {
            let lane = lane_name(&step.device, step.stream);
            let row = 1 + rows.iter().position(|known| *known == lane).unwrap_or_else(|| {
                events.push(format!(
                    r#"{{"ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":"{lane}"}}}}"#,
                    rows.len() + 1
                ));
                rows.push(lane.clone());
                rows.len() - 1
            });
            let [start, length] = [start, length].map(|time| time.as_secs_f64() * 1e6);
            events.push(format!(
                r#"{{"ph":"X","pid":1,"tid":{row},"name":"{}","ts":{start:.3},"dur":{length:.3}}}"#,
                step.action
            ));
        }
        format!("{{\"traceEvents\":[\n{}\n]}}\n", events.join(",\n"))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.tasks.iter().map(|task| task.name.chars().count()).fold("task".len(), usize::max);
        write!(f, "{:width$}  {:14}{:>10}{:>10}{:>10}", "task", "device", "compile", "copy", "kernel")?;
        self.tasks.iter().try_for_each(|TaskProfile { name, device, compile, copy, kernel }| {
            write!(f, "\n{name:width$}  {device:14}{compile:>10.1?}{copy:>10.1?}{kernel:>10.1?}")
        })
    }
}
