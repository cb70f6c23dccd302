//! Runs the steps: each lane on a thread of its own, and the first on the caller's.

use super::frozen::in_task;
use super::host_task::Lender;
use super::planner::{Op, Outline, Place, Planned, Schedule, Tenure};
use super::profile::Span;
use super::record::{Runs, Stage};
use super::replays::Replays;
use crate::{AnyDevice, Device, Error, Result};
use guanaco_core::backend::Address;
use guanaco_core::direct::{Bytes, Channel, Spot, become_queue_thread, caught};
use guanaco_core::lanes::WIDTH;
use guanaco_core::lock;
use std::any::Any;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Instant;

/// What a lane keeps from run to run.
pub struct Runner {
    pub replays: Replays,
    pub channel: Channel,
}

/// The bytes that a plan holds on a device, and the most that it has in this run.
#[derive(Default)]
pub struct Gauge {
    pub now: AtomicUsize,
    pub peak: AtomicUsize,
}

/// What a lane has done in one run.
#[derive(Default)]
pub struct Outcome {
    pub steps_begun: usize,
    pub launches_replayed: usize,
    pub spans: Vec<Span>,
}

pub struct Run<'a> {
    pub outline: &'a Outline,
    pub schedule: &'a Schedule,
    pub stages: &'a [Stage],
    pub devices: &'a [AnyDevice],
    pub scalars: &'a [Box<dyn Any + Send + Sync>],
    pub slots: &'a [Mutex<Option<Arc<Bytes>>>],
    /// For each array, its values on the host and its spare, where the steps use them.
    pub on_host: &'a [[Option<Spot>; 2]],
    pub resident_addresses: &'a [Address],
    pub gauges: &'a [Gauge],
    pub is_traced: bool,
    /// When the run began, if it is profiled.
    pub profiled_from: Option<Instant>,
    pub progress: Progress,
}

#[derive(Default)]
pub struct Progress {
    state: Mutex<Reached>,
    has_changed: Condvar,
    has_failed: AtomicBool,
}

#[derive(Default)]
struct Reached {
    /// For each lane, the last step that is known to be done.
    done: Vec<Option<usize>>,
    /// The earliest stage that has failed, and its error.
    failure: Option<(usize, Error)>,
}

pub fn graph_thread() -> thread::Builder {
    thread::Builder::new().name("guanaco graph".into())
}

pub fn not_started(error: std::io::Error) -> Error {
    Error::Driver { call: "starting a thread", message: error.to_string() }
}

impl Run<'_> {
    /// When it returns, no work is going on.
    pub fn execute(&self, runners: &mut [Runner]) -> (Vec<Outcome>, Result<()>) {
        lock(&self.progress.state).done = vec![None; runners.len()];
        let mut outcomes = Vec::from_iter(runners.iter().map(|_| Outcome::default()));
        thread::scope(|scope| {
            let mut lanes = runners.iter_mut().zip(&mut outcomes).enumerate();
            let first = lanes.next();
            for (lane, (runner, outcome)) in lanes {
                let started = graph_thread().spawn_scoped(scope, move || {
                    become_queue_thread();
                    self.lane(lane, runner, outcome);
                });
                if let Err(error) = started {
                    self.fail(0, not_started(error));
                }
            }
            first.into_iter().for_each(|(lane, (runner, outcome))| self.lane(lane, runner, outcome));
        });
        let failure = lock(&self.progress.state).failure.take();
        (
            outcomes,
            failure.map_or(Ok(()), |(stage, cause)| Err(in_task(&self.outline.stages[stage].task, cause))),
        )
    }

    fn lane(&self, lane: usize, runner: &mut Runner, outcome: &mut Outcome) {
        let steps = &self.schedule.lanes[lane].steps;
        let ran = caught(|| self.steps(steps, runner, outcome));
        // A fault that comes to light only now is of earlier work.
        if let Err(error) = runner.channel.finish().and(ran) {
            let last = steps
                .get(outcome.steps_begun.saturating_sub(1))
                .map_or(0, |&step| self.schedule.steps[step].stage);
            let tagged =
                if let Error::Fault(fault) = &error { (fault.tag as usize).checked_sub(1) } else { None };
            self.fail(tagged.unwrap_or(last), error);
        }
    }

    fn fail(&self, stage: usize, error: Error) {
        let failure = &mut lock(&self.progress.state).failure;
        if failure.as_ref().is_none_or(|(earlier, _)| stage < *earlier) {
            *failure = Some((stage, error));
        }
        self.progress.has_failed.store(true, Relaxed);
        self.progress.has_changed.notify_all();
    }

    fn steps(
        &self,
        steps: &[usize],
        Runner { replays, channel }: &mut Runner,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let is_watched = self.is_traced || self.profiled_from.is_some();
        let captures = if is_watched { None } else { replays.for_addresses(self.resident_addresses) };
        let mut stretches =
            captures.into_iter().flat_map(|(stretches, captures)| stretches.iter().zip(captures)).peekable();
        while outcome.steps_begun < steps.len() && !self.progress.has_failed.load(Relaxed) {
            let at = outcome.steps_begun;
            if let Some((stretch, captured)) = stretches.next_if(|(stretch, _)| stretch.start == at) {
                let some = &steps[stretch.clone()];
                outcome.steps_begun = stretch.end;
                let replay = match captured {
                    Some(replay) => replay,
                    None => captured.insert(
                        channel
                            .capture(&mut || some.iter().try_for_each(|&step| self.step(step, channel)))?,
                    ),
                };
                // SAFETY: it was captured from these steps, with the same launches and at the same addresses.
                unsafe { replay.run() }?;
                let launches = some
                    .iter()
                    .map(|&step| &self.schedule.steps[step])
                    .filter(|it| matches!(it.op, Op::Launch { .. }));
                outcome.launches_replayed +=
                    launches.inspect(|planned| self.weigh_scalars(planned.stage)).count();
            } else {
                outcome.steps_begun += 1;
                if is_watched {
                    self.watched(steps[at], channel, outcome)
                } else {
                    self.step(steps[at], channel)
                }?;
            }
            let last = steps[outcome.steps_begun - 1];
            if self.schedule.steps[last].is_awaited && !self.progress.has_failed.load(Relaxed) {
                channel.finish()?;
                lock(&self.progress.state).done[self.schedule.steps[last].lane] = Some(last);
                self.progress.has_changed.notify_all();
            }
        }
        Ok(())
    }

    /// Each step is done before the lane's next is traced, so after a crash the last line is the step to blame.
    fn watched(&self, number: usize, channel: &Channel, outcome: &mut Outcome) -> Result<()> {
        let step = self.outline.step(self.schedule, number);
        if self.is_traced {
            step.trace(&self.outline.graph);
        }
        let (began, before) = (Instant::now(), channel.mark()?);
        self.step(number, channel)?;
        let after = channel.mark()?;
        channel.finish()?;
        if let Some(start) = self.profiled_from.map(|from| began - from) {
            let Planned { stage, op, .. } = &self.schedule.steps[number];
            let on_device = if matches!(op, Op::Launch { .. }) { after.since(&*before)? } else { None };
            let length = on_device.map_or(began.elapsed(), |length| length.min(began.elapsed()));
            outcome.spans.push(Span { step, task: Some(self.stages[*stage].task), start, length });
        }
        Ok(())
    }

    fn step(&self, number: usize, channel: &Channel) -> Result<()> {
        let Planned { stage, op, .. } = &self.schedule.steps[number];
        // SAFETY, of each block: the planner has given each place room for what goes there, and has ordered all steps that
        // conflict. Memory is dropped only once its lane has finished, and those that read it have been waited for.
        match *op {
            Op::Alloc { array, place, bytes, is_zeroed } => {
                if let Place::Slot(slot) = place {
                    self.allocate(slot)?;
                }
                // SAFETY: as above. Only an array of elements, which may be zeros, starts without values.
                if is_zeroed { unsafe { channel.zero(self.spot(array, place), bytes) } } else { Ok(()) }
            }
            Op::Copy { array, to, from, ref elements } => {
                let size = self.outline.arrays[array].element_bytes;
                let is_a_window = elements.len() < self.outline.arrays[array].len;
                let side = |place| {
                    self.spot(array, place).after(if let Place::Slot(_) = place {
                        0
                    } else {
                        elements.start * size
                    })
                };
                // SAFETY: as above.
                unsafe { channel.copy(side(to), side(from), elements.len() * size, is_a_window) }
            }
            Op::Launch { ref places, ref threads } => {
                let start = |array: usize| {
                    let (it, &place) = self.outline.stages[*stage]
                        .uses
                        .iter()
                        .zip(places)
                        .find(|(it, _)| it.array == array)
                        .expect("it is used");
                    let skipped =
                        threads.as_ref().filter(|_| it.has_windows).map_or(0, |threads| threads.start);
                    self.spot(array, place)
                        .address()
                        .wrapping_sub(skipped.wrapping_mul(self.outline.arrays[array].element_bytes))
                };
                self.weigh_scalars(*stage);
                match &self.stages[*stage].runs {
                    // SAFETY: as above. A window's launch has been proved to keep within it.
                    Runs::Kernel(recording) => unsafe { channel.launch(recording, threads.clone(), &start) },
                    // SAFETY: as above, and no array that it writes is claimed twice.
                    Runs::Host(task) => unsafe {
                        task.call(&Lender { start: &start, scalars: self.scalars })
                    },
                }
            }
            Op::Barrier { step } => {
                let (lane, Progress { state, has_changed, .. }) =
                    (self.schedule.steps[step].lane, &self.progress);
                let waited = has_changed.wait_while(lock(state), |Reached { done, failure }| {
                    done[lane] < Some(step) && failure.is_none()
                });
                drop(waited.unwrap_or_else(PoisonError::into_inner));
                Ok(())
            }
            Op::Free { slot, .. } if self.schedule.slots[slot].tenure == Tenure::Brief => {
                channel.finish()?;
                let planned = self.schedule.slots[slot];
                lock(&self.slots[slot]).take();
                self.gauges[planned.device].now.fetch_sub(planned.bytes, Relaxed);
                Ok(())
            }
            Op::Free { .. } => Ok(()),
        }
    }

    fn allocate(&self, slot: usize) -> Result<()> {
        let (planned, held) = (self.schedule.slots[slot], &mut *lock(&self.slots[slot]));
        if held.is_none() {
            let (device, gauge) = (&self.devices[planned.device], &self.gauges[planned.device]);
            // A CPU loads whole lane groups, which may reach past a window.
            let margin = if device.is_gpu() { 0 } else { WIDTH * planned.window_element_bytes };
            *held = Some(Arc::new(Bytes::new(device, planned.bytes + margin)?));
            gauge.peak.fetch_max(gauge.now.fetch_add(planned.bytes, Relaxed) + planned.bytes, Relaxed);
        }
        Ok(())
    }

    fn weigh_scalars(&self, stage: usize) {
        let facts = &self.outline.stages[stage];
        if let Some(gauge) = facts.device.map(|device| &self.gauges[device]) {
            gauge.peak.fetch_max(gauge.now.load(Relaxed) + facts.scalar_bytes, Relaxed);
        }
    }

    fn spot(&self, array: usize, place: Place) -> Spot {
        match place {
            Place::Slot(slot) => lock(&self.slots[slot]).as_ref().map(|memory| memory.start()),
            on_host => self.on_host[array][usize::from(on_host == Place::Spare)],
        }
        .expect("a step's memory has been allocated")
    }
}
