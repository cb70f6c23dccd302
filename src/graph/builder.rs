use super::binder::{Binder, Launch};
use super::frozen::Frozen;
use super::handles::Key;
use super::host_task::{HostArguments, HostResult, HostTask, Lend};
use super::planner::ArrayFacts;
use super::storage::Storage;
use super::{Array, Plan, Resident, Scalar};
use crate::settings::{Settings, is_a_name, size};
use crate::{AnyDevice, Element, Error, Readable, Result, Value};
use std::any::Any;
use std::collections::HashSet;
use std::fmt::Display;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// When an input goes to the devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Upload {
    /// Once, and again after [`Plan::set`]. It stays there, with whatever tasks write to it.
    FirstRun,
    /// Each run starts from the host's values, and the array takes a device's memory only while it is in use.
    EveryRun,
}

/// When an output comes back to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Download {
    /// During the run.
    EveryRun,
    /// When it is read. It stays on its device meanwhile.
    OnDemand,
}

pub(super) type Bind = Box<dyn Fn(&Binder<'_>) -> Result<Launch> + Send>;

pub(super) enum Work {
    /// One after another, on the task's device.
    Kernels(Vec<Bind>),
    Host(HostTask),
}

/// A task of a [`Graph`], to say more about.
pub struct Task {
    pub(super) name: String,
    pub(super) work: Work,
    pub(super) device: Option<AnyDevice>,
    pub(super) is_element_wise: bool,
    pub(super) most_in_a_batch: Option<usize>,
}

impl Task {
    /// Runs it on this device, whatever any setting says.
    pub fn on(&mut self, device: impl Into<AnyDevice>) -> &mut Self {
        self.device = Some(device.into());
        self
    }

    /// Lets it run in batches where the memory limit calls for that. An array that each thread reaches only at its own index
    /// then passes through the device a part at a time. The kernel sees the same indices and lengths as without.
    pub fn element_wise(&mut self) -> &mut Self {
        self.is_element_wise = true;
        self
    }

    /// The same, but always in batches, of at most so many elements.
    pub fn batches_of(&mut self, elements: usize) -> &mut Self {
        self.most_in_a_batch = Some(elements);
        self.element_wise()
    }
}

/// Named arrays, and named tasks whose results are as if they ran one by one, in the order that they were added.
///
/// A name is letters, digits, `_` and `-`. Any mistake in building a graph is an error of [`freeze`](Self::freeze).
pub struct Graph {
    pub(super) id: usize,
    pub(super) name: String,
    pub(super) arrays: Vec<ArrayFacts>,
    pub(super) storages: Vec<Arc<Mutex<Storage>>>,
    pub(super) scalars: Vec<Box<dyn Any + Send + Sync>>,
    pub(super) tasks: Vec<Task>,
    pub(super) device: Option<AnyDevice>,
    /// If the code has said what it is, or that there is none.
    pub(super) memory_limit: Option<Option<usize>>,
    names: HashSet<(&'static str, String)>,
    first_mistake: Option<Error>,
}

impl Graph {
    /// An empty one.
    pub fn new(name: &str) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let (arrays, storages, scalars, tasks, device, memory_limit, names, first_mistake) =
            Default::default();
        let (id, name) = (COUNT.fetch_add(1, Relaxed), name.to_string());
        let mut graph =
            Self { id, name, arrays, storages, scalars, tasks, device, memory_limit, names, first_mistake };
        graph.claim("graph", &graph.name.clone());
        graph
    }

    /// Runs each task that names no device on this one.
    pub fn on(&mut self, device: impl Into<AnyDevice>) -> &mut Self {
        self.device = Some(device.into());
        self
    }

    /// Bounds its memory on each device, to a number of bytes or a text such as `"1.5 GiB"`.
    pub fn memory_limit(&mut self, limit: impl Display) -> &mut Self {
        match size("the memory limit", &limit.to_string()) {
            Ok(bytes) => self.memory_limit = Some(bytes),
            Err(error) => self.note_mistake(error),
        }
        self
    }

    /// An array with these values.
    pub fn input<T: Readable>(&mut self, name: &str, values: Vec<T>, upload: Upload) -> Array<T> {
        let (len, stays) = (values.len(), upload == Upload::FirstRun);
        self.claim("array", name);
        self.declare(name, len, Arc::new(Mutex::new(Storage::with(values))), true, stays)
    }

    /// An array that a task must take as `&mut` before any reads it. That task finds zeros, in every run.
    pub fn array<T: Element>(&mut self, name: &str, len: usize) -> Array<T> {
        self.claim("array", name);
        self.scratch(name, len)
    }

    pub(super) fn scratch<T: Element>(&mut self, name: &str, mut len: usize) -> Array<T> {
        let bytes = len as u128 * size_of::<T>().max(1) as u128;
        if bytes > isize::MAX as u128 {
            self.note_mistake(Error::OutOfMemory { bytes });
            len = 0;
        }
        self.declare(name, len, Arc::new(Mutex::new(Storage::without_values::<T>(len))), false, false)
    }

    /// An array that other plans have too, as an input that goes up on the first run. Given the same one again, it gives the
    /// same handle.
    pub fn resident<T: Element>(&mut self, name: &str, shared: &Resident<T>) -> Array<T> {
        if let Some(index) = self.storages.iter().position(|known| Arc::ptr_eq(known, &shared.storage)) {
            return Array { key: Key { graph: self.id, index }, len: shared.len, holds: PhantomData };
        }
        self.claim("array", name);
        self.declare(name, shared.len, Arc::clone(&shared.storage), true, true)
    }

    /// Makes an array's values readable after a run. If it is an input too, they are then the next run's input.
    pub fn output<T>(&mut self, array: Array<T>, download: Download) -> &mut Self {
        match self.index_of(array.key) {
            Ok(index) => {
                let facts = &mut self.arrays[index];
                (facts.is_output, facts.is_downloaded) = (true, download == Download::EveryRun);
                facts.stays |= download == Download::OnDemand;
            }
            Err(error) => self.note_mistake(error),
        }
        self
    }

    /// A value that tasks take.
    pub fn scalar<T: Value>(&mut self, value: T) -> Scalar<T> {
        self.scalars.push(Box::new(value));
        Scalar { key: Key { graph: self.id, index: self.scalars.len() - 1 }, holds: PhantomData }
    }

    /// A task that launches a kernel: `graph.task("t0", move |t| t.launch([n], scale(&mut t.get(a), t.get(factor))))`.
    ///
    /// The closure only says what to launch. It is called when the graph is planned, and again after a scalar that it takes
    /// has changed. The kernel's `&` and `&mut` say what the task reads and writes.
    pub fn task(
        &mut self,
        name: &str,
        bind: impl Fn(&Binder<'_>) -> Result<Launch> + Send + 'static,
    ) -> &mut Task {
        self.add(name, Work::Kernels(vec![Box::new(bind)]))
    }

    /// A task that calls a function on the host, in every run. For `(&a, &mut b, factor)` it is given two slices and a value.
    pub fn host_task<A: HostArguments>(
        &mut self,
        name: &str,
        arguments: A,
        function: impl for<'a> FnMut(<A::Held as Lend>::Lent<'a>) -> HostResult + Send + 'static,
    ) -> &mut Self {
        self.add(name, Work::Host(HostTask::new(arguments.held(), function)));
        self
    }

    /// Settles each task's device, and plans. It allocates none of any device's memory.
    pub fn freeze(mut self) -> Result<Plan> {
        self.first_mistake.take().map_or(Ok(()), Err)?;
        Frozen::new(self, &Settings::load()?).map(Plan::new)
    }

    pub(super) fn add(&mut self, name: &str, work: Work) -> &mut Task {
        self.claim("task", name);
        self.tasks.push_mut(Task {
            name: name.into(),
            work,
            device: None,
            is_element_wise: false,
            most_in_a_batch: None,
        })
    }

    fn declare<T>(
        &mut self,
        name: &str,
        len: usize,
        storage: Arc<Mutex<Storage>>,
        is_input: bool,
        stays: bool,
    ) -> Array<T> {
        let (name, element_bytes) = (name.into(), size_of::<T>());
        self.arrays.push(ArrayFacts {
            name,
            len,
            element_bytes,
            is_input,
            stays,
            is_output: false,
            is_downloaded: false,
        });
        self.storages.push(storage);
        Array { key: Key { graph: self.id, index: self.arrays.len() - 1 }, len, holds: PhantomData }
    }

    /// Names go into settings, traces and pictures as they are, so none may hold a mark that means something there.
    fn claim(&mut self, kind: &'static str, name: &str) {
        let problem = if !is_a_name(name) {
            format!("{name:?} is no name for a {kind}; use letters, digits, `_` and `-`")
        } else if !self.names.insert((kind, name.into())) {
            format!("it has two {kind}s named `{name}`")
        } else {
            return;
        };
        self.note_mistake(self.refusal(problem));
    }

    pub(super) fn note_mistake(&mut self, error: Error) {
        self.first_mistake.get_or_insert(error);
    }

    pub(super) fn index_of(&self, key: Key) -> Result<usize> {
        (key.graph == self.id)
            .then_some(key.index)
            .ok_or_else(|| self.refusal("it was given a handle of another graph".into()))
    }

    pub(super) fn refusal(&self, problem: String) -> Error {
        Error::Graph { graph: self.name.clone(), problem }
    }
}
