use super::Output;
use crate::race::Contender;
use anyhow::Result;
use fearless_simd::Level;
use std::sync::OnceLock;

/// Elements that a task takes at a time.
pub const CHUNK: usize = 1 << 13;

static LEVEL: OnceLock<Level> = OnceLock::new();

pub fn level() -> Level {
    *LEVEL.get_or_init(Level::new)
}

pub fn hold_loops_to_avx2() {
    #[cfg(target_arch = "x86_64")]
    LEVEL.get_or_init(|| Level::new().as_avx2().map_or(Level::new(), Level::Avx2));
}

/// Compiles a loop for the widest vectors of the machine, as `-C target-cpu=native` would.
macro_rules! native {
    ($body:expr) => {
        fearless_simd::dispatch!($crate::contenders::level(), _simd => $body)
    };
}
pub(crate) use native;

/// Anything that runs on the host's own memory.
pub struct Host<'a, T> {
    output: &'a Output<T>,
    loops: &'a dyn Fn(&mut [T]),
    values: Vec<T>,
}

impl<'a, T: Copy> Host<'a, T> {
    pub fn new(output: &'a Output<T>, loops: &'a dyn Fn(&mut [T])) -> Self {
        Self { output, loops, values: output.start.clone() }
    }
}

impl<T: Copy> Contender<T> for Host<'_, T> {
    fn reset(&mut self) -> Result<()> {
        if self.output.in_place {
            self.values.copy_from_slice(&self.output.start);
        }
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        (self.loops)(&mut self.values);
        Ok(())
    }

    fn result(&mut self) -> Result<Vec<T>> {
        Ok(self.values.clone())
    }
}
