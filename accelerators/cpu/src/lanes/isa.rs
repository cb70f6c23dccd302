//! The instruction sets that lane code is compiled for.

use fearless_simd::Simd;

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use fearless_simd::Fallback as Baseline;
pub use fearless_simd::Level;
#[cfg(target_arch = "aarch64")]
pub use fearless_simd::Neon as Baseline;
#[cfg(target_arch = "x86_64")]
pub use fearless_simd::{Avx2, Avx512, Sse2 as Baseline};

/// Proof that the processor has an instruction set.
pub trait Isa: Simd {
    /// The width of its vector registers.
    const BITS: u32;
}

impl Isa for Baseline {
    const BITS: u32 = 128;
}

#[cfg(target_arch = "x86_64")]
impl Isa for Avx2 {
    const BITS: u32 = 256;
}

#[cfg(target_arch = "x86_64")]
impl Isa for Avx512 {
    const BITS: u32 = 512;
}

/// The instruction set that the target guarantees.
#[inline]
pub fn baseline() -> Baseline {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: every processor of these targets has it.
    return unsafe { Baseline::assume_supported() };
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    return Baseline::new();
}
