//! Compiles each kernel for the launches that it gets, and keeps the results.

use crate::analysis::{Facts, walks_columns};
use crate::cpp::SharedArrays;
use crate::launch::Geometry;
use crate::variants::Compiled;
use crate::{Dialect, Launch, cpp, faults};
use guanaco_core::ir::{Builder, Program};
use guanaco_core::kernel::Products;
use guanaco_core::{Error, KernelNeeds, Level, Result, lock};
use rustc_hash::FxHashMap as HashMap;
use std::any::TypeId;
use std::sync::{Arc, Mutex};

/// A launch's parameters hold 4096 bytes, and some are ours.
const MOST_WORDS: usize = 480;

type Key = (TypeId, Geometry);

/// A device's compiled kernels, as handles of type `F`.
pub struct Kernels<F> {
    dialect: Dialect,
    max_shared_bytes: usize,
    by_launch: Mutex<HashMap<Key, Arc<Compiled<F>>>>,
    /// A fault or a printed line names its kernel by its place here.
    programs: Mutex<Vec<Arc<Program>>>,
    /// That place, and what is known of the kernel's needs.
    known: Mutex<HashMap<TypeId, (usize, KernelNeeds)>>,
}

/// The code for one launch.
pub struct Selected<F> {
    pub(crate) function: F,
    /// What its faults and lines call the kernel.
    pub(crate) number: usize,
    pub(crate) prints: bool,
    pub(crate) dynamic_shared_bytes: usize,
}

impl<F: Copy> Kernels<F> {
    /// None yet.
    pub fn new(dialect: Dialect, max_shared_bytes: usize) -> Self {
        Self {
            dialect,
            max_shared_bytes,
            by_launch: Mutex::default(),
            programs: Mutex::default(),
            known: Mutex::default(),
        }
    }

    /// The code for this launch. `load` compiles a source, if one is needed.
    pub fn select(
        &self,
        code: &Products,
        launch: &Launch,
        load: &dyn Fn(&str) -> Result<F>,
    ) -> Result<Selected<F>> {
        let geometry = launch.geometry();
        let kernel = self.compiled(code, geometry, launch.extents.dims)?;
        let (shared_bytes, dynamic_shared_bytes) = kernel.shared.total_and_dynamic(
            &kernel.program,
            &launch.words,
            launch.extents.count(Level::Threads),
        );
        Error::unless_within(code.name, "bytes of shared memory", shared_bytes, self.max_shared_bytes)?;
        let compile = |facts: &Facts| load(&cpp::source(&kernel.program, geometry, facts, self.dialect));
        let function = kernel.variant(launch, &compile)?;
        Ok(Selected {
            function,
            number: kernel.number,
            prints: !kernel.program.prints.is_empty(),
            dynamic_shared_bytes,
        })
    }

    pub(crate) fn program(&self, number: usize) -> Arc<Program> {
        Arc::clone(&lock(&self.programs)[number])
    }

    /// A kernel's number and needs.
    pub(crate) fn known(&self, code: &Products, dims: usize) -> (usize, KernelNeeds) {
        *lock(&self.known).entry(code.id).or_insert_with(|| {
            let describe = code.describe.expect("a device that compiles kernels needs their IR");
            let (program, mut programs) = (Builder::build(code.name, dims, describe), lock(&self.programs));
            let needs = KernelNeeds {
                static_shared_bytes: SharedArrays::of(&program, self.dialect).bytes(),
                walks_columns: walks_columns(&program),
                ..KernelNeeds::default()
            };
            programs.push(Arc::new(program));
            (programs.len() - 1, needs)
        })
    }

    pub(crate) fn note_registers(&self, code: &Products, registers: usize) {
        lock(&self.known).entry(code.id).and_modify(|(_, needs)| needs.thread_registers = registers);
    }

    fn compiled(&self, described: &Products, geometry: Geometry, dims: usize) -> Result<Arc<Compiled<F>>> {
        let (code, mut by_launch) = (described.id, lock(&self.by_launch));
        if let Some(kernel) = by_launch.get(&(code, geometry)) {
            return Ok(Arc::clone(kernel));
        }
        let (number, _) = self.known(described, dims);
        let program = self.program(number);
        let reported = program.checks.iter().map(|(_, report)| report.values.len()).max();
        Error::unless_within(
            described.name,
            "numbers in one panic message",
            reported.unwrap_or(0),
            faults::MOST_VALUES,
        )?;
        Error::unless_within(described.name, "words of arguments", program.words.len(), MOST_WORDS)?;
        let kernel = Arc::new(Compiled::new(number, program, geometry, self.dialect));
        by_launch.insert((code, geometry), Arc::clone(&kernel));
        Ok(kernel)
    }
}
