use super::execute::{graph_thread, not_started};
use super::frozen::Frozen;
use super::picture::picture;
use super::state::{LastRun, State};
use super::storage::Storage;
use super::{Array, Profile, Scalar, Step};
use crate::settings::size;
use crate::{AnyDevice, Error, Readable, Result, Value};
use guanaco_core::direct::become_queue_thread;
use guanaco_core::{Line, lock};
use std::fmt::{self, Display};
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;

/// A [`Graph`](super::Graph) that is ready to run, any number of times.
///
/// After [`start`](Self::start), any method waits for that run, and one that returns a `Result` gives its error first.
pub struct Plan {
    state: Arc<Mutex<State>>,
    running: Option<JoinHandle<Result<()>>>,
}

/// What a run did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The steps that brought the arrays which stay on devices up to date, and then [the plan's](Plan::steps).
    pub steps: Vec<Step>,
    /// The most bytes that it held on each of its devices, as the memory limit counts them.
    pub peak_memory: Vec<(AnyDevice, usize)>,
    /// How many of its launches went as part of a CUDA graph.
    pub launches_replayed: usize,
    /// If it was [profiled](Plan::set_profile).
    pub profile: Option<Profile>,
}

impl Plan {
    pub(super) fn new(frozen: Frozen) -> Self {
        Self { state: Arc::new(Mutex::new(State::new(frozen))), running: None }
    }

    /// Runs the tasks, and waits for them.
    ///
    /// # Errors
    /// [`Error::Task`] names the task that failed. Tasks that depend on it have no effect on the host, the host's inputs are
    /// as they were, and the plan can run again.
    pub fn run(&mut self) -> Result<()> {
        self.wait()?;
        let outcome = lock(&self.state).run(|| {});
        outcome.inspect(|()| self.print_profile())
    }

    /// Starts a run on a thread of its own.
    pub fn start(&mut self) -> Result<()> {
        self.wait()?;
        let (state, (has_its_turn, turn)) = (Arc::clone(&self.state), channel::<()>());
        let running = graph_thread().spawn(move || {
            become_queue_thread();
            lock(&state).run(|| drop(has_its_turn))
        });
        self.running = Some(running.map_err(not_started)?);
        // Nothing is sent: the channel only closes.
        let _ = turn.recv();
        Ok(())
    }

    /// Whether a run that was started is still going on.
    pub fn is_running(&self) -> bool {
        self.running.as_ref().is_some_and(|running| !running.is_finished())
    }

    /// Waits for the run that was started, if any, and gives its error.
    pub fn wait(&mut self) -> Result<()> {
        let Some(running) = self.running.take() else { return Ok(()) };
        running
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            .inspect(|()| self.print_profile())
    }

    fn idle(&mut self) -> Result<MutexGuard<'_, State>> {
        self.wait().map(|()| lock(&self.state))
    }

    /// Gives an input new values, as many as it had.
    pub fn set<T: Readable>(&mut self, input: Array<T>, values: Vec<T>) -> Result<()> {
        let state = self.idle()?;
        let (graph, index) = (&state.frozen.graph, state.frozen.graph.index_of(input.key)?);
        if !graph.arrays[index].is_input {
            return Err(graph.refusal(format!("`{}` is no input", graph.arrays[index].name)));
        } else if values.len() != input.len() {
            let (name, len, given) = (&graph.arrays[index].name, input.len(), values.len());
            return Err(graph.refusal(format!("`{name}` has {len} elements, and was given {given}")));
        }
        lock(&graph.storages[index]).set(values);
        Ok(())
    }

    /// Gives a scalar a new value. The next run binds the tasks that take it again, and plans again only if they then use
    /// other arrays, or another grid for batches.
    pub fn set_scalar<T: Value>(&mut self, scalar: Scalar<T>, value: T) -> Result<()> {
        let mut state = self.idle()?;
        let index = state.frozen.graph.index_of(scalar.key)?;
        state.frozen.graph.scalars[index] = Box::new(value);
        if !state.changed_scalars.contains(&index) {
            state.changed_scalars.push(index);
        }
        Ok(())
    }

    /// Exchanges the values of two inputs or outputs of one length, wherever they are, without a copy.
    pub fn swap<T: Readable>(&mut self, a: Array<T>, b: Array<T>) -> Result<()> {
        let state = self.idle()?;
        let graph = &state.frozen.graph;
        let mut pair = [graph.index_of(a.key)?, graph.index_of(b.key)?];
        if a.len() != b.len() {
            let [a, b] = pair.map(|array| {
                format!("`{}` has {} elements", graph.arrays[array].name, graph.arrays[array].len)
            });
            return Err(graph.refusal(format!("{a} and {b}, so they cannot be swapped")));
        } else if pair[0] != pair[1] {
            pair.sort_by_key(|&array| Arc::as_ptr(&graph.storages[array]));
            std::mem::swap(
                &mut *with_values(&state.frozen, pair[0])?,
                &mut *with_values(&state.frozen, pair[1])?,
            );
        }
        Ok(())
    }

    /// Calls `look` with the values of an input or an output, on the host. It copies them only if they are not there.
    pub fn inspect<T: Readable, R>(&mut self, array: Array<T>, look: impl FnOnce(&[T]) -> R) -> Result<R> {
        let State { frozen, channels, .. } = &mut *self.idle()?;
        let mut storage = with_values(frozen, frozen.graph.index_of(array.key)?)?;
        storage.fetch(channels)?;
        Ok(look(storage.on_host()))
    }

    /// The values of an input or an output.
    pub fn download<T: Readable>(&mut self, array: Array<T>) -> Result<Vec<T>> {
        self.inspect(array, <[T]>::to_vec)
    }

    /// Fills `to` with an input's or an output's values from `start` on. No others leave a device.
    pub fn read<T: Readable>(&mut self, array: Array<T>, start: usize, to: &mut [T]) -> Result<()> {
        let State { frozen, channels, .. } = &mut *self.idle()?;
        let (index, end) = (frozen.graph.index_of(array.key)?, start.saturating_add(to.len()));
        if end > array.len() {
            return Err(Error::BadRange { axis: 0, start, end, len: array.len() });
        }
        with_values(frozen, index)?.read(channels, start, to)
    }

    /// Plans again, within a limit as [`Graph::memory_limit`](super::Graph::memory_limit) takes it. If that fails, the plan is
    /// as it was.
    pub fn set_memory_limit(&mut self, limit: impl Display) -> Result<()> {
        let limit = size("the memory limit", &limit.to_string())?;
        self.idle()?.replan(limit)
    }

    /// Plans again, with no limit.
    pub fn lift_memory_limit(&mut self) -> Result<()> {
        self.idle()?.replan(None)
    }

    /// Returns all its memory on devices to the system. Values that were only there move to the host.
    pub fn free_memory(&mut self) -> Result<()> {
        self.idle()?.free_memory()
    }

    /// The bytes that it holds on a device now.
    pub fn held_memory(&self, device: impl Into<AnyDevice>) -> usize {
        lock(&self.state).held_memory(&device.into())
    }

    /// The device of the task with this name, which is given without the graph's. None for a host task.
    pub fn device_of(&self, task: &str) -> Result<Option<AnyDevice>> {
        let Frozen { graph, devices, placement, .. } = &lock(&self.state).frozen;
        let number = graph.tasks.iter().position(|known| known.name == task).ok_or_else(|| {
            graph.refusal(format!(
                "it has no task {task:?}; it has {}",
                crate::settings::listed(graph.tasks.iter().map(|task| &*task.name))
            ))
        })?;
        Ok(placement[number].map(|device| devices[device].clone()))
    }

    /// The steps of every run. Before them, a run brings the arrays that stay on devices up to date.
    pub fn steps(&self) -> Vec<Step> {
        lock(&self.state).frozen.steps().collect()
    }

    /// Those steps as a picture, in Graphviz's language.
    pub fn picture(&self) -> String {
        picture(&lock(&self.state).frozen)
    }

    /// Whether to print each step on standard error before it runs.
    pub fn set_trace(&mut self, is_on: bool) {
        lock(&self.state).frozen.is_traced = is_on;
    }

    /// Whether to time each step, for the [`report`](Self::report). A device then waits after each.
    pub fn set_profile(&mut self, is_on: bool) {
        let frozen = &mut lock(&self.state).frozen;
        (frozen.is_profiled, frozen.prints_profile) = (is_on, false);
    }

    /// What the last run did, if it succeeded and the plan has not been made again since.
    pub fn report(&self) -> Option<Report> {
        let state = lock(&self.state);
        let LastRun { preparation, peaks, launches_replayed, profile } = state.last_run.as_ref()?;
        Some(Report {
            steps: preparation.iter().map(|span| span.step.clone()).chain(state.frozen.steps()).collect(),
            peak_memory: state.frozen.devices.iter().cloned().zip(peaks.iter().copied()).collect(),
            launches_replayed: *launches_replayed,
            profile: profile.clone(),
        })
    }

    /// A program that is profiled by a setting does not ask for the report.
    fn print_profile(&self) {
        let state = lock(&self.state);
        if let Some(LastRun { profile: Some(profile), .. }) =
            state.last_run.as_ref().filter(|_| state.frozen.prints_profile)
        {
            Line::Err(profile.to_string()).print();
        }
    }
}

fn with_values(frozen: &Frozen, array: usize) -> Result<MutexGuard<'_, Storage>> {
    Some(lock(&frozen.graph.storages[array]))
        .filter(|storage| storage.has_values())
        .ok_or_else(|| frozen.without_values(array))
}

impl Drop for Plan {
    fn drop(&mut self) {
        if let Some(Ok(Err(error))) = self.running.take().map(JoinHandle::join) {
            Line::Err(format!("guanaco: a plan was dropped with an error that no wait returned: {error}"))
                .print();
        }
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("is_running", &self.is_running()).finish_non_exhaustive()
    }
}
