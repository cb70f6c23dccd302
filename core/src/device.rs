use crate::arguments::Argument;
use crate::kernel::Code;
use crate::{Extents, Result};
use std::fmt::{Debug, Display};

/// Something that runs kernels. Clones are handles to one device, and it displays as its name: `cuda:0`.
pub trait Device: Clone + PartialEq + Debug + Display + Send + Sync + 'static {
    /// The accelerator's side of a [`Queue`](crate::Queue).
    #[doc(hidden)]
    type Stream: Stream<Device = Self>;

    /// Opens one of this accelerator's devices, counted from 0, or says why it cannot.
    fn open(ordinal: usize) -> Result<Self>;

    /// Every device of this accelerator that opens. Empty on a machine without one.
    fn all() -> Vec<Self> {
        (0..).map_while(|ordinal| Self::open(ordinal).ok()).collect()
    }

    /// What the device is, and its limits.
    fn properties(&self) -> &Properties;
}

/// The two families of device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The host's processor.
    Cpu,
    /// A graphics card, with its own memory.
    Gpu,
}

/// What a device is, and its limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Properties {
    /// The hardware, in words.
    pub model: String,
    /// CPU or GPU.
    pub kind: DeviceKind,
    /// The most threads in a block, in any shape.
    pub max_block_threads: usize,
    /// The most blocks in a grid, in any shape.
    pub max_grid_blocks: usize,
    /// The most bytes of shared arrays in a kernel.
    pub max_shared_bytes: usize,
    /// The threads in a warp: 32 or 64.
    pub warp_size: usize,
}

/// What an accelerator implements: work in order, on bytes. [`Queue`](crate::Queue) checks what it is given.
///
/// Work on one memory must happen in the order that it was submitted to any stream, and dropped memory must
/// outlive its work.
///
/// # Safety
/// For each method: memory belongs to this stream's device and is long enough, host pointers are valid for
/// `bytes`, and nothing else can reach memory that is written until the call returns.
#[allow(clippy::missing_safety_doc, reason = "stated once, above")]
pub trait Stream: Sized + Send + Sync + 'static {
    /// The device that it runs on.
    type Device;
    /// An allocation.
    type Memory: Send + Sync + 'static;

    /// Makes a stream.
    fn new(device: &Self::Device) -> Result<Self>;

    /// Allocates. Memory that is not `zeroed` must be written whole before it is read.
    unsafe fn allocate(&self, bytes: usize, zeroed: bool) -> Result<Self::Memory>;

    /// Copies from the host, which is free to reuse its memory on return.
    unsafe fn write(&self, to: &Self::Memory, from: *const u8, bytes: usize) -> Result<()>;

    /// Copies to the host, and waits.
    unsafe fn read(&self, to: *mut u8, from: &Self::Memory, bytes: usize) -> Result<()>;

    /// Copies within the device.
    unsafe fn copy(&self, to: &Self::Memory, from: &Self::Memory, bytes: usize) -> Result<()>;

    /// Runs `C`, whose parameters the arguments must match, over extents that the device allows.
    unsafe fn launch<C: Code>(
        &self,
        extents: &Extents,
        arguments: &[Argument<'_, Self::Memory>],
    ) -> Result<()>;

    /// Waits for all work so far, prints what its kernels did, and reports its first error.
    fn wait(&self) -> Result<()>;
}
