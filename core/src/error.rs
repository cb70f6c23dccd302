use crate::{Device, Fault};
use std::fmt;

/// The result of anything in guanaco that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Anything that can go wrong. `Debug` prints the message too, since that is what `main` and `unwrap` show.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// A name that is no accelerator's.
    #[error("`{name}` is not a device name; use {known}")]
    UnknownDevice { name: String, known: &'static str },
    /// A device that this machine does not have, or cannot use.
    #[error("device `{name}` is not available: {reason}")]
    NoDevice { name: String, reason: String },
    /// A buffer went to a queue of another device.
    #[error("a buffer on `{buffer}` was given to a queue on `{queue}`")]
    WrongDevice { buffer: String, queue: String },
    /// An extent that has not as many elements as are to fill it.
    #[error("{len} elements cannot take a shape that has {needed}")]
    BadShape { len: usize, needed: usize },
    /// A source and a target differ in length.
    #[error("the source has {from} elements, and the target {to}")]
    LengthMismatch { from: usize, to: usize },
    /// A buffer or a view stands for one value, and has another length.
    #[error("a cell is a buffer or a view of one element, and this has {len}")]
    NotACell { len: usize },
    /// Buffers that an algorithm goes through side by side differ in length.
    #[error("{buffers} must be equally long, and have {first} and {other} elements")]
    UnequalLengths { buffers: &'static str, first: usize, other: usize },
    /// The range of a histogram is empty, or has no finite width.
    #[error("cannot divide {low}..{high} into bins; the range must rise by a finite amount")]
    BadBins { low: f64, high: f64 },
    /// The two sides of a copy differ in extent.
    #[error("cannot copy an extent of {from:?} to one of {to:?}")]
    ExtentMismatch { from: Vec<usize>, to: Vec<usize> },
    /// A view or a split reaches outside its buffer.
    #[error("{start}..{end} is not a range within axis {axis}, of length {len}")]
    BadRange { axis: usize, start: usize, end: usize, len: usize },
    /// A split along an axis that the buffer lacks.
    #[error("there is no axis {axis} in {dims} dimension(s)")]
    NoSuchAxis { axis: usize, dims: usize },
    /// A buffer or a view with gaps cannot take another extent.
    #[error("the elements are not contiguous; copy them to a buffer that is")]
    NotContiguous,
    /// An array that a view cannot stand for.
    #[error(
        "an array with strides {strides:?} cannot be lent: its rows must be contiguous and in order. Lend its transpose, or copy it with `upload_array`"
    )]
    BadStrides { strides: Vec<isize> },
    /// A region is cast to a type that its bytes do not divide into.
    #[error(
        "cannot cast {bytes} bytes at offset {offset} to `{to}`: both must be multiples of its size, and it must be aligned"
    )]
    BadCast { bytes: usize, offset: usize, to: &'static str },
    /// More elements than MPI can count.
    #[error("a message has at most {} elements, and this has {len}; send it in parts", i32::MAX)]
    MessageTooLong { len: usize },
    /// A slice was lent to a device that cannot reach the host's memory.
    #[error("`{device}` cannot work on the host's slices; upload them, or use pinned memory")]
    NotOnHost { device: String },
    /// A host task panicked, or other code of the user's on a queue's thread.
    #[error("a host task panicked: {message}")]
    HostTask { message: String },
    /// A host task would have waited for itself.
    #[error("a host task cannot use its own queue, or wait for that queue's later work")]
    Reentered,
    /// Two events that no one clock timed.
    #[error("the time between two events is known only if both are from one GPU, or from CPU devices")]
    DifferentClocks,
    /// An allocation failed, or its size overflows.
    #[error("out of memory: could not allocate {bytes} bytes")]
    OutOfMemory { bytes: u128 },
    /// A work division that the device, the kernel or the index type does not allow.
    #[error("invalid work division ({division}): {reason}")]
    WorkDiv { division: String, reason: String },
    /// A kernel needs more of something than the device has.
    #[error("kernel `{kernel}` needs {needed} {resource}, and the device allows {limit}")]
    KernelTooLarge { kernel: &'static str, resource: &'static str, needed: usize, limit: usize },
    /// An error in a running kernel.
    #[error("{0}")]
    Fault(Box<Fault>),
    /// A GPU's compiler rejected the generated code, which is a bug in guanaco.
    #[error("the GPU compiler rejected kernel `{kernel}`:\n{log}")]
    Compile { kernel: &'static str, log: String },
    /// A call to a GPU's driver or to the system failed.
    #[error("{call} failed: {message}")]
    Driver { call: &'static str, message: String },
    /// A setting that is unknown or has a bad value.
    #[error("{origin}: {problem}")]
    Setting { origin: String, problem: String },
    /// A task graph that cannot be planned, or a plan that is asked for what it lacks.
    #[error("graph `{graph}`: {problem}")]
    Graph { graph: String, problem: String },
    /// A plan that needs more of a device's memory than its limit.
    #[error("graph `{graph}` needs {needed} bytes on `{device}`, and its limit is {limit}: {holders}")]
    MemoryLimit { graph: String, device: String, needed: usize, limit: usize, holders: String },
    /// A task of a graph failed.
    #[error("task `{task}` failed: {cause}")]
    Task { task: String, cause: Box<Error> },
    /// A host task of a graph returned an error.
    #[error("{0}")]
    Host(String),
    /// What a graph lends for binding a kernel went to a queue.
    #[error("an array of a graph can only be given to the kernel of its task")]
    Placeholder,
    /// A linear system with the wrong shape or an entry that is not finite.
    #[error("invalid system: {0}")]
    InvalidSystem(String),
    /// Matrices whose rows and columns do not make a product.
    #[error("cannot multiply {} × {} by {} × {} into {} × {}", a[0], a[1], b[0], b[1], c[0], c[1])]
    BadProduct { a: [usize; 2], b: [usize; 2], c: [usize; 2] },
    /// A matrix that is singular to working precision.
    #[error("the matrix is singular to working precision (reciprocal condition number {rcond:.1e})")]
    Singular { rcond: f64 },
    /// A solution that the element type cannot hold, or that elimination could not find accurately.
    #[error("no accurate solution: {0}")]
    Inaccurate(String),
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// Devices of one name may differ in their settings, which only `Debug` shows.
    #[doc(hidden)]
    #[cold]
    pub fn wrong_device<D: Device>(buffer: &D, queue: &D) -> Self {
        let names = [buffer.to_string(), queue.to_string()];
        let [buffer, queue] =
            if names[0] == names[1] { [buffer, queue].map(|it| format!("{it:?}")) } else { names };
        Self::WrongDevice { buffer, queue }
    }

    /// [`KernelTooLarge`](Self::KernelTooLarge), unless what is needed is within the limit.
    #[doc(hidden)]
    pub fn unless_within(
        kernel: &'static str,
        resource: &'static str,
        needed: usize,
        limit: usize,
    ) -> Result<()> {
        if needed <= limit { Ok(()) } else { Err(Self::KernelTooLarge { kernel, resource, needed, limit }) }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Fault(Box::new(fault))
    }
}
