use std::fmt;

/// A line of a kernel's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The file, as the compiler was given it.
    pub file: &'static str,
    /// The line, from 1.
    pub line: u32,
}

/// What a thread did wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// An index was not below the length.
    #[error("index {index} is out of range for length {len}")]
    OutOfRange {
        /// The index, which is negative only if its type is signed.
        index: i128,
        /// The length of the slice or array.
        len: usize,
    },
    /// An integer was divided by zero.
    #[error("division by zero")]
    DivisionByZero,
    /// The least value of a signed integer was divided by -1.
    #[error("the quotient overflows")]
    DivisionOverflow,
    /// The same code would panic on the host, with this message.
    #[error("{0}")]
    Panic(&'static str),
    /// A condition decides whether a barrier is reached, and the block's threads disagree on it.
    #[error("divergent barrier: the threads of the block disagree on a condition that encloses a barrier")]
    DivergentBarrier,
}

/// An error in a running kernel. The launch is abandoned, so what it was to write is unspecified, but the
/// device stays usable. Where several threads fault, this is one of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The kernel's name.
    pub kernel: &'static str,
    /// Where it happened, which may be in a helper.
    pub site: Site,
    /// What happened.
    pub cause: Cause,
    /// The block's position in the grid.
    pub block: Vec<usize>,
    /// The thread's position in the block.
    pub thread: Vec<usize>,
}

impl Fault {
    #[doc(hidden)]
    pub fn new(
        kernel: &'static str,
        site: Site,
        cause: Cause,
        block: Vec<usize>,
        thread: Vec<usize>,
    ) -> Self {
        Self { kernel, site, cause, block, thread }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, site: Site { file, line }, cause, block, thread } = self;
        write!(f, "kernel `{kernel}` faulted at {file}:{line}, block {block:?}, thread {thread:?}: {cause}")
    }
}
