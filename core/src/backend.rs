//! What an accelerator implements: work in order, on bytes. Ordering across queues, host tasks and the caching of
//! memory are built on it once, for all of them.

use crate::arguments::Argument;
use crate::kernel::Products;
use crate::{Extents, KernelNeeds, Result};
use std::any::Any;
use std::ffi::c_void;
use std::time::{Duration, Instant};

pub use crate::memory::{Cuboid, Pool, Rows};
pub use crate::order::is_queue_thread;

/// A place in a device's memory or in the host's, where it is a pointer whose provenance is exposed.
pub type Address = usize;

/// An opened device.
///
/// # Safety
/// Kernels on its streams can reach the memory of both its pools.
pub unsafe trait Backend {
    /// Makes a stream.
    fn stream(&self) -> Result<Box<dyn Stream>>;

    /// The device's own memory.
    fn pool(&self) -> &'static Pool;

    /// Memory that both the host and the device reach.
    fn host_pool(&self) -> &'static Pool;

    /// The bytes of the device's memory that no process holds.
    fn free_bytes(&self) -> Result<usize>;

    /// What is known of a kernel's needs before any launch of it, on a grid of `dims` dimensions.
    fn needs(&self, _kernel: &Products, _dims: usize) -> KernelNeeds {
        KernelNeeds::default()
    }

    /// Adds to `needs` what only a launch like this one can show, such as its registers or, if it is cooperative and
    /// has too many blocks, how many fit. It runs nothing.
    fn measure(&self, _: &Products, _: &Extents, _: &[Argument<'_>], _needs: &mut KernelNeeds) -> Result<()> {
        Ok(())
    }

    /// Compiles what a launch like this one needs, if anything.
    fn prepare(&self, _: &Products, _: &Extents, _: &[Argument<'_>]) -> Result<()> {
        Ok(())
    }
}

/// Runs kernels in the order that it is given them.
pub trait Stream: Send + Sync {
    /// # Safety
    /// The arguments match the kernel's parameters, and the device allows the extents. Until the work is done, each
    /// slice is valid, and nothing else writes it or reads one that is writable.
    unsafe fn launch(
        &self,
        kernel: &'static Products,
        extents: &Extents,
        arguments: &[Argument<'_>],
    ) -> Result<()>;

    /// The rest of a stream whose work goes on after a call returns. Without one, `launch` finishes the work.
    fn offload(&self) -> Option<&dyn Offload>;
}

/// Copies within one device's memory, and between that and the host's.
pub trait Copies: Send + Sync {
    /// # Safety
    /// At least one side is the device's. Until the copy is done both are valid, nothing else writes either, and
    /// nothing else reads the target.
    unsafe fn copy(&self, to: &Rows, from: &Rows, cuboid: Cuboid) -> Result<()>;

    /// Blocks until all work so far is done.
    fn synchronize(&self) -> Result<()>;
}

/// A stream whose work goes on without the host. Nothing in it waits for the host, so waiting for it always ends.
pub trait Offload: Copies {
    /// Repeats `pattern` along each row.
    ///
    /// # Safety
    /// The rows are the device's, a whole number of patterns wide, and valid and untouched until the work is done.
    unsafe fn fill(&self, to: &Rows, cuboid: Cuboid, pattern: &[u8]) -> Result<()>;

    /// The driver's own handle of it.
    fn handle(&self) -> *mut c_void;

    /// A fence behind all work so far.
    fn mark(&self, is_timed: bool) -> Result<Box<dyn Fence>>;

    /// Holds later work back until the fence is passed, or says that it cannot wait for one of that kind.
    fn follow(&self, fence: &dyn Fence) -> Result<bool>;

    /// Prints what kernels have printed, and takes the first fault since the last report.
    fn report(&self) -> Result<()>;

    /// Whether [`capture`](Self::capture) takes launches of this kernel, on a grid of `dims` dimensions.
    fn can_capture(&self, kernel: &Products, dims: usize) -> bool;

    /// Keeps the launches and fills that `work` gives this stream, and runs none of them. Nothing else may use the stream
    /// meanwhile.
    fn capture(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Box<dyn Replay>>;
}

/// Work that a stream has captured.
pub trait Replay: Send + Sync {
    /// Gives it to that stream, in one call.
    ///
    /// # Safety
    /// What each of its launches and fills requires holds again.
    unsafe fn run(&self) -> Result<()>;
}

/// A place in a stream.
pub trait Fence: Any + Send + Sync {
    /// Whether the work before it is done, or will never be.
    fn is_passed(&self) -> bool;

    /// Blocks until it is passed.
    fn wait(&self) -> Result<()>;

    /// The time from one passed fence to this one, or `None` if their clocks differ.
    fn since(&self, start: &dyn Fence) -> Result<Option<Duration>>;
}

/// A fence that was passed at that time.
impl Fence for Instant {
    fn is_passed(&self) -> bool {
        true
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }

    fn since(&self, start: &dyn Fence) -> Result<Option<Duration>> {
        Ok(<dyn Any>::downcast_ref(start).map(|start| self.saturating_duration_since(*start)))
    }
}

/// Where a [`Pool`] gets memory.
///
/// # Safety
/// A block is as long as was asked, aligned to [`MAX_ALIGNMENT`](crate::MAX_ALIGNMENT), where `reach` says, and
/// valid until its owner is dropped.
pub unsafe trait Memory: Send + Sync {
    /// Allocates `bytes`, which is not zero. If zeros are wanted, pageable memory gives them, and other memory may.
    fn allocate(&self, bytes: usize, wants_zeros: bool) -> Result<Block>;

    /// What can reach it.
    fn reach(&self) -> Reach<'_>;

    /// Returns to the system what a driver has kept of dropped blocks.
    fn trim(&self) -> Result<()> {
        Ok(())
    }
}

/// What can reach a kind of memory.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    /// The host. A GPU copies it only with the host's help.
    Pageable,
    /// The host, and a GPU by itself.
    Pinned,
    /// One device. Queues of other devices copy it through this.
    Device(&'a dyn Copies),
}

/// An allocation of a [`Memory`].
pub struct Block {
    /// Where it starts.
    pub address: Address,
    /// Whether it is all zeros.
    pub is_zeroed: bool,
    /// Frees it when dropped, by which time all work on it is done.
    pub owner: Box<dyn Send + Sync>,
}
