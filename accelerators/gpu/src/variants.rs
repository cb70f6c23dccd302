//! Picks the code for a launch, by what can be proved of its arguments.

use crate::analysis::Facts;
use crate::cpp::SharedArrays;
use crate::launch::Geometry;
use crate::{Dialect, Launch};
use guanaco_core::arguments::Words;
use guanaco_core::ir::{Program, Stmt, Word};
use guanaco_core::{Level, Result, lock};
use rustc_hash::{FxBuildHasher, FxHashMap as HashMap};
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

/// From this many threads on, a launch takes long enough to repay an analysis of its own arguments.
const FEWEST_THREADS_TO_ANALYSE: usize = 1 << 14;

/// A smaller launch may take as long if its kernel loops. It is analysed once it has come this often.
const REPEATS_TO_ANALYSE: usize = 8;

/// About so many different small launches of a kernel are counted at a time.
const COUNTED: usize = 256;

/// So that ever-changing arguments do not mean endless compiling.
const MOST_VARIANTS: usize = 4;

/// So many analysed launches of a kernel are remembered, since a blocked algorithm comes back to each of its steps.
const MOST_REMEMBERED: usize = 1024;

/// One kernel, for one geometry.
pub struct Compiled<F> {
    pub number: usize,
    pub program: Arc<Program>,
    /// What holds whatever the arguments are.
    always: Facts,
    has_loops: bool,
    pub shared: SharedArrays,
    variants: Mutex<Variants<F>>,
}

struct Variants<F> {
    /// Each is right for any launch of which its facts hold.
    compiled: Vec<(Facts, F)>,
    general: Option<F>,
    /// By what the analysis reads of a launch.
    analysed: HashMap<Words, F>,
    /// The hashes of small launches, and how often each has come. One that falls on another's place displaces it.
    repeated: [(u64, usize); COUNTED],
}

impl<F: Copy> Compiled<F> {
    pub fn new(number: usize, program: Arc<Program>, geometry: Geometry, dialect: Dialect) -> Self {
        let variants = Variants {
            compiled: Vec::new(),
            general: None,
            analysed: HashMap::default(),
            repeated: [(0, 0); COUNTED],
        };
        Self {
            number,
            always: Facts::of(&program, geometry, None),
            has_loops: program.contains(|stmt| matches!(stmt, Stmt::Loop(..))),
            shared: SharedArrays::of(&program, dialect),
            variants: Mutex::new(variants),
            program,
        }
    }

    pub fn variant(&self, launch: &Launch, compile: &dyn Fn(&Facts) -> Result<F>) -> Result<F> {
        let Variants { compiled, general, analysed, repeated } = &mut *lock(&self.variants);
        let mut general = || match *general {
            Some(function) => Ok(function),
            None => compile(&self.always).map(|function| *general.insert(function)),
        };
        let is_small = launch.extents.count(Level::Blocks) * launch.extents.count(Level::Threads)
            < FEWEST_THREADS_TO_ANALYSE;
        if is_small && !self.has_loops {
            return general();
        }
        let key = self.read_by_analysis(launch);
        if let Some(function) = analysed.get(&key) {
            return Ok(*function);
        } else if is_small {
            let hash = FxBuildHasher.hash_one(&key);
            let counted = &mut repeated[hash as usize % COUNTED];
            *counted = (hash, if counted.0 == hash { counted.1 + 1 } else { 1 });
            if counted.1 < REPEATS_TO_ANALYSE {
                return general();
            }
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
        if analysed.len() == MOST_REMEMBERED {
            analysed.clear();
        }
        analysed.insert(key, function);
        Ok(function)
    }

    /// The grid, and the integers among the arguments.
    fn read_by_analysis(&self, Launch { extents, words, .. }: &Launch) -> Words {
        let is_read = |word: &Word| matches!(word, Word::Scalar(kind) if !kind.is_float());
        let integers =
            self.program.words.iter().zip(words).filter(|(word, _)| is_read(word)).map(|(_, &bits)| bits);
        let grid = extents.blocks[..extents.dims].iter().chain(&extents.elems[..extents.dims]);
        grid.map(|&len| len as u64).chain(integers).collect()
    }
}
