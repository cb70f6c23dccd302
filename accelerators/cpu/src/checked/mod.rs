//! The `Checked` accelerator, and what the instrumented scalar body calls.

#![allow(missing_docs, reason = "but for `Checked`, only the macros call these")]

mod acc;
mod arithmetic;
mod races;
mod scheduler;
mod thread;
mod view;

pub use acc::CheckedAcc;
pub use arithmetic::*;
pub use thread::{fail, meet, returned};
pub use view::{Position, View, position, read, write};

use crate::stream::{HostStream, Runner};
use guanaco_core::kernel::Code;
use guanaco_core::{Device, Extents, Properties, Result};
use std::fmt;

/// Runs a kernel as it was written, one thread at a time, and reports what other accelerators cannot see. It is
/// slow, and a debugger can step through it.
///
/// Besides every fault of the other accelerators, it reports a data race on a shared array or a buffer, within a
/// block or between blocks. A race and a divergent barrier name both threads and both lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checked {
    reports_overflow: bool,
}

impl Checked {
    /// The same, with integer overflow a fault too, wherever a debug build of Rust would panic.
    pub fn reporting_overflow(self) -> Self {
        Self { reports_overflow: true }
    }
}

impl Device for Checked {
    type Stream = HostStream<Self>;

    fn open(ordinal: usize) -> Result<Self> {
        crate::host::open("checked", ordinal).map(|_| Self { reports_overflow: false })
    }

    fn properties(&self) -> &Properties {
        &crate::host::PROPERTIES
    }
}

impl Runner for Checked {
    unsafe fn run<C: Code>(self, extents: &Extents, arguments: &[*mut [u8]]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { scheduler::run(C::NAME, C::run_thread, extents, arguments, self.reports_overflow) }
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("checked")
    }
}
