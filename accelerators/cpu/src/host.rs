use guanaco_core::{DeviceKind, Error, Properties, Result};

/// As on GPUs, so that a work division that runs here runs there.
pub(crate) const MAX_BLOCK_THREADS: usize = 1024;
pub(crate) const MAX_SHARED_BYTES: usize = 64 << 20;
pub(crate) const WARP_SIZE: usize = 32;

pub(crate) fn too_much_shared(kernel: &'static str, needed: usize) -> Error {
    Error::KernelTooLarge { kernel, resource: "bytes of shared memory", needed, limit: MAX_SHARED_BYTES }
}

/// The vector instructions that lane code uses. A CPU device opens with the widest that the machine has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum InstructionSet {
    /// What every processor of the target has: SSE2 on x86-64, NEON on AArch64.
    Baseline = 128,
    /// AVX2 and FMA.
    Avx2 = 256,
    /// AVX-512, as on Ice Lake, Zen 4 and later.
    Avx512 = 512,
}

impl InstructionSet {
    /// Those that this machine has, narrowest first.
    pub fn available() -> Vec<Self> {
        #[allow(unused_mut)]
        let mut sets = vec![Self::Baseline];
        #[cfg(target_arch = "x86_64")]
        {
            let level = fearless_simd::Level::new();
            sets.extend(level.as_avx2().map(|_| Self::Avx2));
            sets.extend(level.as_avx512().map(|_| Self::Avx512));
        }
        sets
    }

    fn widest() -> Self {
        Self::available().pop().unwrap_or(Self::Baseline)
    }
}

/// The machine's one processor, for the accelerator `name`.
pub(crate) fn open(name: &str, ordinal: usize) -> Result<InstructionSet> {
    if ordinal > 0 {
        let reason = "the host is a single device, number 0".into();
        return Err(Error::NoDevice { name: format!("{name}:{ordinal}"), reason });
    }
    Ok(InstructionSet::widest())
}

/// Those of a device that uses this many cores.
pub(crate) fn properties(cores: usize) -> Properties {
    Properties {
        model: format!("{} CPU ({:?})", std::env::consts::ARCH, InstructionSet::widest()),
        kind: DeviceKind::Cpu,
        total_memory: crate::memory::total_and_free().0,
        multiprocessors: cores,
        lanes: guanaco_core::lanes::WIDTH,
        warp_size: WARP_SIZE,
        max_block_threads: MAX_BLOCK_THREADS,
        max_grid_blocks: isize::MAX as usize,
        max_shared_bytes: MAX_SHARED_BYTES,
        max_block_registers: None,
        blocks_per_multiprocessor: 1,
        threads_per_multiprocessor: MAX_BLOCK_THREADS,
        registers_per_multiprocessor: None,
        shared_bytes_per_multiprocessor: MAX_SHARED_BYTES,
    }
}

/// Defines a device that runs lane code. They differ only in how they share out blocks.
macro_rules! device {
    ($(#[$doc:meta])* $device:ident, $name:literal) => {
        $(#[$doc])*
        ///
        /// In a debug build it runs one thread at a time on the calling core, since unoptimised vector code is slower.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $device {
            widest: $crate::InstructionSet,
            is_limited: bool,
            /// If it has only some of the cores.
            part: Option<&'static $crate::part::Part>,
        }

        impl $device {
            /// The same processor, held to `widest` or less. Results do not depend on it; speed does.
            pub fn limited_to(self, widest: $crate::InstructionSet) -> Self {
                Self { widest: self.widest.min(widest), is_limited: true, ..self }
            }
        }

        impl guanaco_core::Device for $device {
            const NEEDS: guanaco_core::kernel::Needs = $crate::stream::LANES;

            fn backend(&self) -> &dyn guanaco_core::backend::Backend {
                $crate::stream::OnHost::of(self)
            }

            fn open(ordinal: usize) -> guanaco_core::Result<Self> {
                $crate::host::open($name, ordinal).map(|widest| Self { widest, is_limited: false, part: None })
            }

            fn properties(&self) -> &guanaco_core::Properties {
                static PROPERTIES: std::sync::LazyLock<guanaco_core::Properties> =
                    std::sync::LazyLock::new(|| $crate::host::properties(<$device>::cores()));
                self.part.map_or(&PROPERTIES, |part| &part.properties)
            }
        }

        impl $crate::stream::Vectors for $device {
            fn widest(self) -> $crate::InstructionSet {
                self.widest
            }

            fn is_limited(self) -> bool {
                self.is_limited
            }
        }

        impl std::fmt::Display for $device {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.part.map_or($name, |part| &part.name))
            }
        }
    };
}
pub(crate) use device;
