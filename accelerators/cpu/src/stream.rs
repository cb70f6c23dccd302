use crate::memory::HostMemory;
use crate::{InstructionSet, deep_stack};
use guanaco_core::kernel::{Argument, Code, Job};
use guanaco_core::{Extents, Level, Result, Stream};
use std::ops::Range;
use std::ptr;

/// Runs the blocks with these numbers.
pub type RunBlocks<'a> = &'a (dyn Fn(Range<usize>) -> Result<()> + Sync);

/// How a device that runs lane code shares out blocks.
pub trait Schedule: Copy + Into<InstructionSet> + Send + Sync + 'static {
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
    unsafe fn run<C: Code>(self, extents: &Extents, arguments: &[*mut [u8]]) -> Result<()> {
        let job = Job { extents, arguments, vector_bits: self.into() as u32 };
        // SAFETY: the caller's promise.
        D::spread(extents.count(Level::Blocks), &|blocks| deep_stack::run(|| unsafe { C::run(&job, blocks) }))
    }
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

    unsafe fn launch<C: Code, const N: usize>(
        &self,
        extents: &Extents,
        arguments: [Argument<'_, HostMemory>; N],
    ) -> Result<()> {
        let arguments = arguments.map(|argument| match argument {
            Argument::Slice { memory, len, .. } => ptr::slice_from_raw_parts_mut(memory.start(), len),
            Argument::Value(value) => {
                ptr::slice_from_raw_parts_mut(ptr::from_ref(value).cast_mut().cast(), 1)
            }
        });
        // SAFETY: the caller vouches for the arguments and the extents, and they outlive this call.
        unsafe { self.0.run::<C>(extents, &arguments) }
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}
