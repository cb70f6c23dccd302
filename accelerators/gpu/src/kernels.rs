//! Compiles each kernel for the launches that it gets, and keeps the results.

use crate::analysis::{Facts, walks_columns};
use crate::cpp::SharedArrays;
use crate::launch::Geometry;
use crate::{Dialect, Launch, cpp, faults};
use guanaco_core::ir::{Builder, Program, Stmt, Word};
use guanaco_core::kernel::Products;
use guanaco_core::{Error, KernelNeeds, Level, Result, lock};
use rustc_hash::FxHashMap as HashMap;
use std::any::TypeId;
use std::sync::{Arc, Mutex};

/// From this many threads on, a launch takes long enough to repay an analysis of its own arguments.
const FEWEST_THREADS_TO_ANALYSE: usize = 1 << 14;

/// A smaller launch may take as long if its kernel loops. It is analysed once it has come this often in a row.
const REPEATS_TO_ANALYSE: usize = 8;

/// So that ever-changing arguments do not mean endless compiling.
const MOST_VARIANTS: usize = 4;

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

/// One kernel, for one geometry.
struct Compiled<F> {
    number: usize,
    program: Arc<Program>,
    /// What holds whatever the arguments are.
    always: Facts,
    has_loops: bool,
    shared: SharedArrays,
    variants: Mutex<Variants<F>>,
}

struct Variants<F> {
    /// Each is right for any launch of which its facts hold.
    compiled: Vec<(Facts, F)>,
    general: Option<F>,
    last_analysed: Option<(Launch, F)>,
    /// The last small launch, and how often it has come.
    repeated: Option<(Launch, usize)>,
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
        within_limit(code, "bytes of shared memory", shared_bytes, self.max_shared_bytes)?;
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
        within_limit(described, "numbers in one panic message", reported.unwrap_or(0), faults::MOST_VALUES)?;
        within_limit(described, "words of arguments", program.words.len(), MOST_WORDS)?;
        let (always, variants) = (
            Facts::of(&program, geometry, None),
            Variants { compiled: Vec::new(), general: None, last_analysed: None, repeated: None },
        );
        let has_loops = program.contains(|stmt| matches!(stmt, Stmt::Loop(..)));
        let shared = SharedArrays::of(&program, self.dialect);
        let kernel =
            Arc::new(Compiled { number, program, always, has_loops, shared, variants: Mutex::new(variants) });
        by_launch.insert((code, geometry), Arc::clone(&kernel));
        Ok(kernel)
    }
}

pub(crate) fn within_limit(
    code: &Products,
    resource: &'static str,
    needed: usize,
    limit: usize,
) -> Result<()> {
    if needed > limit {
        Err(Error::KernelTooLarge { kernel: code.name, resource, needed, limit })
    } else {
        Ok(())
    }
}

impl<F: Copy> Compiled<F> {
    fn variant(&self, launch: &Launch, compile: &dyn Fn(&Facts) -> Result<F>) -> Result<F> {
        let Variants { compiled, general, last_analysed, repeated } = &mut *lock(&self.variants);
        let mut general = || match *general {
            Some(function) => Ok(function),
            None => compile(&self.always).map(|function| *general.insert(function)),
        };
        if let Some((_, function)) = last_analysed.as_ref().filter(|(last, _)| self.is_alike(last, launch)) {
            return Ok(*function);
        }
        let threads = launch.extents.count(Level::Blocks) * launch.extents.count(Level::Threads);
        if threads < FEWEST_THREADS_TO_ANALYSE && !(self.has_loops && self.is_due(repeated, launch)) {
            return general();
        }
        let facts = Facts::of(&self.program, launch.geometry(), Some(launch));
        let function = match compiled.iter().find(|(assumed, _)| *assumed == facts) {
            Some((_, function)) => *function,
            None if facts == self.always => general()?,
            None if compiled.len() < MOST_VARIANTS => {
                let function = compile(&facts)?;
                compiled.push((facts, function));
                function
            }
            None => compiled
                .iter()
                .find(|(assumed, _)| facts.imply(assumed))
                .map_or_else(general, |(_, function)| Ok(*function))?,
        };
        *last_analysed = Some((launch.clone(), function));
        Ok(function)
    }

    /// Counts a small launch, and gives whether it has come often enough.
    fn is_due(&self, repeated: &mut Option<(Launch, usize)>, launch: &Launch) -> bool {
        match repeated {
            Some((last, times)) if self.is_alike(last, launch) => *times += 1,
            Some((last, times)) => {
                last.words.clone_from(&launch.words);
                (last.extents, *times) = (launch.extents, 1);
            }
            None => *repeated = Some((launch.clone(), 1)),
        }
        repeated.as_ref().is_some_and(|(_, times)| *times >= REPEATS_TO_ANALYSE)
    }

    /// Whether two launches agree on all that the analysis reads.
    fn is_alike(&self, a: &Launch, b: &Launch) -> bool {
        let is_read = |word: &Word| matches!(word, Word::Scalar(kind) if !kind.is_float());
        let mut words = self.program.words.iter().zip(a.words.iter().zip(&b.words));
        a.extents == b.extents && words.all(|(word, (a, b))| a == b || !is_read(word))
    }
}
