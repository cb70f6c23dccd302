use crate::brief::Habit;
use crate::memory::{POOL, total_and_free};
use crate::{InstructionSet, cooperative, deep_stack, scalar};
use guanaco_core::arguments::Argument;
use guanaco_core::backend::{Backend, Offload, Pool, Stream};
use guanaco_core::kernel::{Job, Needs, Products};
use guanaco_core::{Extents, KernelNeeds, Level, Result};
use smallvec::SmallVec;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Runs the blocks with these numbers.
pub type RunBlocks<'a> = &'a (dyn Fn(Range<usize>) -> Result<()> + Sync);

/// Which lane code a device runs.
pub trait Vectors: Copy {
    fn widest(self) -> InstructionSet;
    /// Whether that was asked for by name.
    fn is_limited(self) -> bool;
}

/// How a device that runs lane code shares out blocks.
pub trait Schedule: Vectors + Send + Sync + 'static {
    /// The cores that it uses by default.
    fn cores() -> usize;

    /// Runs each of `0..blocks` once, or until one fails.
    fn spread(self, blocks: usize, habit: Habit, run: RunBlocks<'_>) -> Result<()>;
}

/// What a device that runs lane code needs. Unoptimised, the scalar body is faster.
pub const LANES: Needs =
    Needs { lanes: true, debug_lanes: cfg!(feature = "debug-lanes"), debug_scalar: true, ..Needs::NOTHING };

/// How a CPU device runs a launch.
pub trait Runner: Copy + Send + Sync + 'static {
    /// # Safety
    /// The arguments match the kernel's parameters, and the extents are checked ones.
    unsafe fn run(self, kernel: &Products, extents: &Extents, arguments: &[*mut [u8]]) -> Result<()>;
}

impl<D: Schedule> Runner for D {
    unsafe fn run(self, kernel: &Products, extents: &Extents, arguments: &[*mut [u8]]) -> Result<()> {
        let Some(run) = kernel.run.filter(|_| !kernel.is_debug_build || self.is_limited()) else {
            // SAFETY: the caller's promise.
            return unsafe { run_scalar(kernel, extents, arguments, scalar::Settings::UNWATCHED) };
        };
        let (has_failed, blocks) = (&AtomicBool::new(false), extents.running());
        let job = Job { extents, arguments, vector_bits: self.widest() as u32, has_failed };
        // SAFETY: the caller's promise.
        let run = |blocks| unsafe { run(&job, blocks) }.inspect_err(|_| has_failed.store(true, Relaxed));
        let habit = Habit::of(kernel, extents, arguments);
        if extents.is_cooperative {
            cooperative::run(self, blocks.len(), habit, &run)
        } else {
            self.spread(blocks.len(), habit, &|some| {
                deep_stack::run(|| run(blocks.start + some.start..blocks.start + some.end))
            })
        }
    }
}

/// # Safety
/// As for [`Runner::run`].
pub unsafe fn run_scalar(
    kernel: &Products,
    extents: &Extents,
    arguments: &[*mut [u8]],
    settings: scalar::Settings,
) -> Result<()> {
    let body = kernel.run_threads.expect("a device that runs the scalar body needs it");
    // SAFETY: the caller's promise.
    unsafe { scalar::run(kernel.name, body, extents, arguments, settings) }
}

fn pointer(argument: &Argument<'_>) -> *mut [u8] {
    match *argument {
        Argument::Slice { address, len } => {
            ptr::slice_from_raw_parts_mut(ptr::with_exposed_provenance_mut(address), len)
        }
        Argument::Value(value) => ptr::slice_from_raw_parts_mut(ptr::from_ref(value).cast_mut().cast(), 1),
    }
}

/// A CPU device as its own stream, which does each launch as it is given it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct OnHost<D>(D);

impl<D> OnHost<D> {
    pub fn of(device: &D) -> &Self {
        // SAFETY: it is transparent.
        unsafe { &*ptr::from_ref(device).cast() }
    }
}

// SAFETY: the pool is of the host's memory.
unsafe impl<D: Runner> Backend for OnHost<D> {
    fn stream(&self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(*self))
    }

    fn pool(&self) -> &'static Pool {
        &POOL
    }

    fn host_pool(&self) -> &'static Pool {
        &POOL
    }

    fn free_bytes(&self) -> Result<usize> {
        Ok(total_and_free().1)
    }

    fn measure(
        &self,
        _: &Products,
        extents: &Extents,
        _: &[Argument<'_>],
        needs: &mut KernelNeeds,
    ) -> Result<()> {
        if extents.is_cooperative {
            needs.hold_to(cooperative::most_blocks(extents.count(Level::Threads)), extents);
        }
        Ok(())
    }
}

impl<D: Runner> Stream for OnHost<D> {
    unsafe fn launch(
        &self,
        kernel: &'static Products,
        extents: &Extents,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        if extents.is_cooperative {
            cooperative::check(kernel.name, extents)?;
        }
        let pointers: SmallVec<_, 16> = arguments.iter().map(pointer).collect();
        // SAFETY: the caller vouches for the arguments and the extents, and they outlive this call.
        unsafe { self.0.run(kernel, extents, &pointers) }
    }

    fn offload(&self) -> Option<&dyn Offload> {
        None
    }
}
