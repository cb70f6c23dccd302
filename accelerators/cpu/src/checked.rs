use crate::host;
use crate::scalar::Settings;
use crate::stream::{OnHost, Runner, run_scalar};
use guanaco_core::backend::Backend;
use guanaco_core::kernel::{Needs, Products};
use guanaco_core::{Device, Error, Extents, Properties, Result};
use std::fmt;
use std::sync::LazyLock;

/// Runs a kernel as it was written, one thread at a time, and reports what other accelerators cannot see. It is
/// slow, and a debugger can step through it.
///
/// Besides every fault of the other accelerators, it reports a data race on a shared array or a buffer, within a
/// block or between blocks. A race and a divergent barrier name both threads and both lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checked(Settings);

impl Checked {
    /// The same, with integer overflow a fault too, wherever a debug build of Rust would panic.
    pub fn reporting_overflow(self) -> Self {
        Self(Settings { reports_overflow: true, ..self.0 })
    }

    /// The same, with warps of 32 threads as on NVIDIA's GPUs, which is the default, or of 64 as on many of AMD's.
    pub fn with_warp_size(self, warp_size: usize) -> Result<Self> {
        if warp_size != 32 && warp_size != 64 {
            let reason = format!("its warps have 32 or 64 threads, and not {warp_size}");
            return Err(Error::NoDevice { name: self.to_string(), reason });
        }
        Ok(Self(Settings { warp_size, ..self.0 }))
    }
}

impl Device for Checked {
    const NEEDS: Needs = Needs { scalar: true, debug_scalar: true, ..Needs::NOTHING };

    fn backend(&self) -> &dyn Backend {
        OnHost::of(self)
    }

    fn open(ordinal: usize) -> Result<Self> {
        host::open("checked", ordinal).map(|_| Self(Settings { reports_races: true, ..Settings::UNWATCHED }))
    }

    fn properties(&self) -> &Properties {
        static NARROW: LazyLock<Properties> =
            LazyLock::new(|| Properties { lanes: 1, ..host::properties(1) });
        static WIDE: LazyLock<Properties> = LazyLock::new(|| Properties { warp_size: 64, ..NARROW.clone() });
        if self.0.warp_size == WIDE.warp_size { &WIDE } else { &NARROW }
    }
}

impl Runner for Checked {
    unsafe fn run(self, kernel: &Products, extents: &Extents, arguments: &[*mut [u8]]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { run_scalar(kernel, extents, arguments, self.0) }
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("checked")
    }
}
