use crate::Index;
use std::fmt;
use std::panic::Location;

/// A line of a kernel's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The file, as the compiler was given it.
    pub file: &'static str,
    /// The line, from 1.
    pub line: u32,
    /// The access to a slice, a view or an array that is meant, if one is. Those of guanaco's own kernels are left out.
    pub indexing: Option<Indexing>,
}

/// Which of a line's accesses a [`Site`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indexing {
    /// As it is written, such as `u[[y, x + 1]]`. A long one is cut short.
    pub code: &'static str,
    /// The axis whose index is checked, in a view that has several.
    pub axis: Option<usize>,
}

impl Site {
    #[doc(hidden)]
    pub const fn of(location: &Location<'static>) -> Self {
        Self { file: location.file(), line: location.line(), indexing: None }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        self.indexing.iter().try_for_each(|indexing| write!(f, " in `{}`", indexing.code))
    }
}

/// What a thread did wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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
    /// A sub-slice ended before its start, or after the end of its slice.
    #[error("{start}..{end} is not a range within length {len}")]
    BadRange {
        /// Its first index.
        start: usize,
        /// The index after its last.
        end: usize,
        /// The length of the slice.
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
    Panic(String),
    /// A condition decides whether a barrier is reached, and the block's threads disagree on it.
    #[error("divergent barrier: the threads of the block disagree on a condition that encloses a barrier")]
    DivergentBarrier,
    /// Two threads reached one element, one of them wrote it, and no barrier parts them. Only `Checked` sees this.
    #[error(
        "data race: this thread {} element {index} of {}, which another {}",
        if *writes { "writes" } else { "reads" },
        if *is_shared { "a shared array" } else { "a buffer" },
        if *other_writes { "writes" } else { "reads" }
    )]
    Race {
        /// The element.
        index: usize,
        /// Whether it is in a shared array, and not a buffer.
        is_shared: bool,
        /// Whether the thread that faulted writes it.
        writes: bool,
        /// Whether the other thread does.
        other_writes: bool,
    },
    /// An integer operation wrapped. Only `Checked` sees this, and only when asked.
    #[error("integer overflow")]
    Overflow,
}

impl Cause {
    #[doc(hidden)]
    pub fn out_of_range<I: Index>(index: I, len: usize) -> Self {
        Self::OutOfRange { index: I::KIND.integer(I::raw_bits(index)), len }
    }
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
    /// The other party to a race or a divergent barrier, where that is known, as it is on `Checked`.
    pub other: Option<ThreadAt>,
    /// That of its launch's [`Extents`](crate::Extents), from a device that reports it later.
    #[doc(hidden)]
    pub tag: u32,
}

/// A thread, and the line that it is at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThreadAt {
    /// The line.
    pub site: Site,
    /// The block's position in the grid.
    pub block: Vec<usize>,
    /// The thread's position in the block.
    pub thread: Vec<usize>,
}

impl Fault {
    #[doc(hidden)]
    pub fn new(kernel: &'static str, cause: Cause, at: ThreadAt, other: Option<ThreadAt>) -> Self {
        Self { kernel, site: at.site, cause, block: at.block, thread: at.thread, other, tag: 0 }
    }
}

impl fmt::Display for ThreadAt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, block {:?}, thread {:?}", self.site, self.block, self.thread)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = ThreadAt { site: self.site, block: self.block.clone(), thread: self.thread.clone() };
        write!(f, "kernel `{}` faulted at {at}: {}", self.kernel, self.cause)?;
        if let (Cause::OutOfRange { .. }, Some(Indexing { axis: Some(axis), .. })) =
            (&self.cause, self.site.indexing)
        {
            write!(f, " on axis {axis}")?;
        }
        self.other.iter().try_for_each(|other| write!(f, "; the other thread is at {other}"))
    }
}
