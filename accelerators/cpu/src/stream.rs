use crate::memory::HostMemory;
use crate::{InstructionSet, deep_stack, scalar};
use guanaco_core::arguments::Argument;
use guanaco_core::kernel::{Code, Job};
use guanaco_core::{Extents, Level, Result, Stream};
use smallvec::SmallVec;
use std::ops::Range;
use std::ptr;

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
    /// Runs each of `0..blocks` once, or until one fails.
    fn spread(blocks: usize, run: RunBlocks<'_>) -> Result<()>;
}

/// How a CPU device runs a launch.
pub trait Runner: Copy + Send + Sync + 'static {
    /// # Safety
    /// The arguments match the parameters of `C`, and the extents are checked ones.
    unsafe fn run<C: Code>(self, extents: &Extents, arguments: &[*mut [u8]]) -> Result<()>;
}

impl<D: Schedule> Runner for D {
    #[allow(
        clippy::collapsible_if,
        reason = "rustc drops a branch only if its whole condition is a constant"
    )]
    unsafe fn run<C: Code>(self, extents: &Extents, arguments: &[*mut [u8]]) -> Result<()> {
        // A build compiles only the products that it can run.
        if const { !C::IS_DEBUG_BUILD || cfg!(feature = "debug-lanes") } {
            if !C::IS_DEBUG_BUILD || self.is_limited() {
                // SAFETY: the caller's promise.
                return unsafe { run_lanes(self, C::run, extents, arguments) };
            }
        }
        if const { C::IS_DEBUG_BUILD } {
            // SAFETY: the caller's promise.
            unsafe { scalar::run(C::NAME, C::run_threads, extents, arguments, scalar::Settings::UNWATCHED) }
        } else {
            unreachable!("an optimised build runs lane code")
        }
    }
}

// These two are apart so that they are compiled once, and not for each kernel.

/// # Safety
/// As for [`Runner::run`], of the kernel whose [`Code::run`] this is.
#[inline(never)]
unsafe fn run_lanes<D: Schedule>(
    device: D,
    run: unsafe fn(&Job<'_>, Range<usize>) -> Result<()>,
    extents: &Extents,
    arguments: &[*mut [u8]],
) -> Result<()> {
    let job = Job { extents, arguments, vector_bits: device.widest() as u32 };
    // SAFETY: the caller's promise.
    D::spread(extents.count(Level::Blocks), &|blocks| deep_stack::run(|| unsafe { run(&job, blocks) }))
}

fn pointers(arguments: &[Argument<'_, HostMemory>]) -> SmallVec<[*mut [u8]; 12]> {
    let pointer = |argument: &Argument<'_, HostMemory>| match *argument {
        Argument::Slice { memory, len, .. } => ptr::slice_from_raw_parts_mut(memory.start(), len),
        Argument::Value(value) => ptr::slice_from_raw_parts_mut(ptr::from_ref(value).cast_mut().cast(), 1),
    };
    arguments.iter().map(pointer).collect()
}

/// Does each piece of work as it is submitted, which orders it with every other stream's.
pub struct HostStream<D>(D);

impl<D: Runner> Stream for HostStream<D> {
    type Device = D;
    type Memory = HostMemory;

    fn new(device: &D) -> Result<Self> {
        Ok(Self(*device))
    }

    unsafe fn allocate(&self, bytes: usize, zeroed: bool) -> Result<HostMemory> {
        HostMemory::new(bytes, zeroed)
    }

    unsafe fn write(&self, to: &HostMemory, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { ptr::copy_nonoverlapping(from, to.start(), bytes) };
        Ok(())
    }

    unsafe fn read(&self, to: *mut u8, from: &HostMemory, bytes: usize) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { ptr::copy_nonoverlapping(from.start(), to, bytes) };
        Ok(())
    }

    unsafe fn copy(&self, to: &HostMemory, from: &HostMemory, bytes: usize) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { self.write(to, from.start(), bytes) }
    }

    unsafe fn launch<C: Code>(
        &self,
        extents: &Extents,
        arguments: &[Argument<'_, HostMemory>],
    ) -> Result<()> {
        // SAFETY: the caller vouches for the arguments and the extents, and they outlive this call.
        unsafe { self.0.run::<C>(extents, &pointers(arguments)) }
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}
