use crate::Dialect;
use guanaco_core::{Properties, Result};
use std::ffi::c_void;

/// A place in a GPU's memory.
pub type Address = u64;

/// A thin layer over a vendor's runtime, for one opened device. Calls may come from any thread.
///
/// # Safety
/// Each `unsafe` method requires live streams of this device, and addresses that are valid for `bytes` until the
/// stream has done the work.
#[allow(clippy::missing_safety_doc, reason = "stated once, above")]
pub trait Driver: Sized + Send + Sync + 'static {
    /// The accelerator's name, as in `cuda:0`.
    const NAME: &'static str;
    /// How its compiler's C++ differs.
    const DIALECT: Dialect;
    /// A handle to a stream.
    type Stream: Copy + Send + Sync;
    /// A handle to a compiled kernel, which lives as long as the process.
    type Function: Copy + Send + Sync;

    /// Opens a device for the rest of the process, or says why it cannot.
    fn open(ordinal: usize) -> Result<(Self, Properties), String>;

    /// Compiles and loads the source of a kernel.
    fn load(&self, kernel: &'static str, source: &str) -> Result<Self::Function>;

    /// Makes a stream that no other waits for unasked.
    fn create_stream(&self) -> Result<Self::Stream>;
    /// Destroys an idle stream.
    unsafe fn destroy_stream(&self, stream: Self::Stream) -> Result<()>;
    /// Blocks until the stream is idle.
    unsafe fn synchronize(&self, stream: Self::Stream) -> Result<()>;
    /// Holds back `stream`'s later work until `other` has done all that it has been given.
    unsafe fn order_after(&self, stream: Self::Stream, other: Self::Stream) -> Result<()>;

    /// Allocates, in the stream's order. `bytes` is not zero.
    unsafe fn allocate(&self, stream: Self::Stream, bytes: usize) -> Result<Address>;
    /// Frees, in the stream's order.
    unsafe fn free(&self, stream: Self::Stream, address: Address) -> Result<()>;
    /// Allocates host memory that kernels reach at the same address.
    fn allocate_mapped(&self, bytes: usize) -> Result<*mut c_void>;
    /// Frees such memory, which no work may still use.
    unsafe fn free_mapped(&self, memory: *mut c_void) -> Result<()>;

    /// Queues a fill with zeros.
    unsafe fn zero(&self, stream: Self::Stream, to: Address, bytes: usize) -> Result<()>;
    /// Queues a copy from the host.
    unsafe fn upload(&self, stream: Self::Stream, to: Address, from: *const u8, bytes: usize) -> Result<()>;
    /// Queues a copy to the host.
    unsafe fn download(&self, stream: Self::Stream, to: *mut u8, from: Address, bytes: usize) -> Result<()>;
    /// Queues a copy within the device.
    unsafe fn copy(&self, stream: Self::Stream, to: Address, from: Address, bytes: usize) -> Result<()>;

    /// Queues a kernel, on blocks of one dimension. `parameters` point to its arguments.
    unsafe fn launch(
        &self,
        stream: Self::Stream,
        function: Self::Function,
        grid: [u32; 3],
        threads: u32,
        parameters: &mut [*mut c_void],
    ) -> Result<()>;
}
