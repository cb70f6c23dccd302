//! From a launch into a kernel's lane code.

use super::rows::{Part, Parts};
use super::{Block, Blocks, Isa, group, racy};
use crate::scratch::Scratch;
use guanaco_core::kernel::{Code, Job};
use guanaco_core::lanes::WIDTH;
use guanaco_core::{Level, Result};
use std::ops::Range;

/// A kernel's lane code.
pub trait Body: Code {
    /// The dimensions of its grid.
    const DIMS: usize;
    const BLOCKS: Blocks;
    /// Whether it has a loop over elements, whose forms its copies divide between them.
    const HAS_FORMS: bool;

    /// Runs one block, or as `BLOCKS` allows, part of a row. With `IS_WHOLE` each lane is a thread, which has one
    /// element if the kernel `HAS_FORMS`.
    ///
    /// # Safety
    /// The block's arguments match the kernel's parameters.
    unsafe fn block<S: Isa, const IS_WHOLE: bool>(block: &Block<'_, S>) -> Option<()>;
}

/// A copy in which every lane is a thread, so that the masks fold away. Few machines run x86's baseline, which is spared
/// the build time.
const fn has_whole_copy<K: Body, S: Isa>() -> bool {
    K::THREADS.is_none() && (S::BITS > 128 || !cfg!(target_arch = "x86_64"))
}

/// Whether a copy has the forms of a loop over elements that are for one element a thread. The general form also serves
/// for those, so a copy that is seldom run has only that.
pub const fn has_short_forms<K: Body>(is_whole: bool) -> bool {
    is_whole || K::THREADS.is_some()
}

/// Runs blocks with one instruction set.
///
/// # Safety
/// As for [`Code::run`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn run_blocks<K: Body, S: Isa>(isa: S, job: &Job<'_>, blocks: Range<usize>) -> Result<()> {
    let (scratch, extents) = (Scratch::borrow(job.extents), *job.extents);
    let (mut parts, mut outcome) = (Parts::<K>::new(&extents, blocks), Ok(()));
    let is_single = !K::HAS_FORMS || extents.count(Level::Elems) == 1;
    while let Some(part) = parts.next() {
        // SAFETY: the caller's promise.
        let ran = unsafe {
            if const { K::THREADS.is_some() } {
                K::block::<S, false>(&Block::of_fixed_size::<K>(isa, job, &extents, &scratch, part))
            } else if const { has_whole_copy::<K, S>() } && is_single && part.len.is_multiple_of(WIDTH) {
                let block = &Block::new::<K>(isa, job, &extents, &scratch, part, true);
                // Unoptimised, the copies would differ only in their forms.
                if const { K::HAS_FORMS || !cfg!(debug_assertions) } {
                    K::block::<S, true>(block)
                } else {
                    K::block::<S, false>(block)
                }
            } else {
                K::block::<S, false>(&Block::new::<K>(isa, job, &extents, &scratch, part, false))
            }
        };
        if ran.is_none() {
            let Part { number, position: [a, b, c, d], first: [e, f, g, h], len } = part;
            // A copy, so that only this path puts it in memory.
            let part = Part { number, position: [a, b, c, d], first: [e, f, g, h], len };
            outcome = group::take_error(K::NAME, job.extents, &scratch, (part, Parts::<K>::ARE_ROWS));
            break;
        }
    }
    racy::finish_streaming();
    outcome
}

/// Defines `run`, which picks an instruction set, and an entry point for each. Each kernel has them in a module
/// of its own, so that rustc optimises kernels in parallel.
///
/// The features are those of `fearless_simd`'s tokens, which prove that the processor has them.
#[doc(hidden)]
#[macro_export]
macro_rules! entry_points {
    () => {
        use ::core::ops::Range;
        use $crate::lanes::__core::{Result, kernel::Job};
        use $crate::lanes::{Body, run_blocks};

        #[cfg(target_arch = "x86_64")]
        #[inline(never)]
        #[target_feature(enable = "avx2,bmi1,bmi2,cmpxchg16b,f16c,fma,fxsr,lzcnt,movbe,popcnt,xsave")]
        unsafe fn avx2<K: Body>(isa: $crate::lanes::Avx2, job: &Job<'_>, blocks: Range<usize>) -> Result<()> {
            // SAFETY: the caller's promise.
            unsafe { run_blocks::<K, _>(isa, job, blocks) }
        }

        #[cfg(target_arch = "x86_64")]
        #[inline(never)]
        #[target_feature(enable = "adx,aes,avx512bitalg,avx512bw,avx512cd,avx512dq,avx512f,avx512ifma")]
        #[target_feature(enable = "avx512vbmi,avx512vbmi2,avx512vl,avx512vnni,avx512vpopcntdq,bmi1,bmi2")]
        #[target_feature(enable = "cmpxchg16b,fma,fxsr,gfni,lzcnt,movbe,pclmulqdq,popcnt,rdrand,rdseed,sha")]
        #[target_feature(enable = "vaes,vpclmulqdq,xsave,xsavec,xsaveopt,xsaves")]
        unsafe fn avx512<K: Body>(
            isa: $crate::lanes::Avx512,
            job: &Job<'_>,
            blocks: Range<usize>,
        ) -> Result<()> {
            // SAFETY: the caller's promise.
            unsafe { run_blocks::<K, _>(isa, job, blocks) }
        }

        #[inline(never)]
        pub unsafe fn run<K: Body>(job: &Job<'_>, blocks: Range<usize>) -> Result<()> {
            #[cfg(target_arch = "x86_64")]
            {
                let level = $crate::lanes::Level::new();
                if let Some(isa) = level.as_avx512().filter(|_| job.vector_bits >= 512) {
                    // SAFETY: the token proves the features, and the caller promises the rest.
                    return unsafe { avx512::<K>(isa, job, blocks) };
                }
                if let Some(isa) = level.as_avx2().filter(|_| job.vector_bits >= 256) {
                    // SAFETY: the token proves the features, and the caller promises the rest.
                    return unsafe { avx2::<K>(isa, job, blocks) };
                }
            }
            // SAFETY: the caller's promise.
            unsafe { run_blocks::<K, _>($crate::lanes::baseline(), job, blocks) }
        }
    };
}
