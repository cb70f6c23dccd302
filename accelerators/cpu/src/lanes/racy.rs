//! Accesses for which a data race is defined: it gives unspecified numbers, and nothing worse.
//!
//! One element is a relaxed atomic. A run of them is a vector move in assembly, which to Rust is those same
//! atomics, at the speed of a plain move.
//!
//! Each function requires that the elements it names are in bounds, and are reached only through this module
//! while the launch runs.

use super::Isa;
use super::mask::lanes_of;
use guanaco_core::Number;
use guanaco_core::lanes::WIDTH;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

#[inline]
pub unsafe fn read<T: Number>(from: *mut T) -> T {
    // SAFETY: the module's requirement; a number is aligned to its size.
    T::from_raw_bits(unsafe {
        match size_of::<T>() {
            1 => AtomicU8::from_ptr(from.cast()).load(Relaxed).into(),
            2 => AtomicU16::from_ptr(from.cast()).load(Relaxed).into(),
            4 => AtomicU32::from_ptr(from.cast()).load(Relaxed).into(),
            _ => AtomicU64::from_ptr(from.cast()).load(Relaxed),
        }
    })
}

#[inline]
pub unsafe fn write<T: Number>(to: *mut T, value: T) {
    let bits = T::raw_bits(value);
    // SAFETY: the module's requirement; a number is aligned to its size.
    unsafe {
        match size_of::<T>() {
            1 => AtomicU8::from_ptr(to.cast()).store(bits as u8, Relaxed),
            2 => AtomicU16::from_ptr(to.cast()).store(bits as u16, Relaxed),
            4 => AtomicU32::from_ptr(to.cast()).store(bits as u32, Relaxed),
            _ => AtomicU64::from_ptr(to.cast()).store(bits, Relaxed),
        }
    }
}

#[inline(never)]
unsafe fn write_each<T: Number>(to: *mut T, lanes: u32, values: [T; WIDTH]) {
    // SAFETY: the module's requirement.
    lanes_of(lanes).for_each(|lane| unsafe { write(to.add(lane), values[lane]) });
}

#[cfg(not(target_arch = "x86_64"))]
pub use portable::*;
#[cfg(target_arch = "x86_64")]
pub use x86::*;

#[cfg(not(target_arch = "x86_64"))]
mod portable {
    use super::*;

    #[inline]
    pub unsafe fn read_run<S: Isa, T: Number>(_: S, from: *mut T) -> [T; WIDTH] {
        // SAFETY: the module's requirement.
        std::array::from_fn(|lane| unsafe { read(from.add(lane)) })
    }

    #[inline]
    pub unsafe fn write_run<S: Isa, T: Number>(_: S, to: *mut T, values: [T; WIDTH]) {
        // SAFETY: the module's requirement.
        (0..WIDTH).for_each(|lane| unsafe { write(to.add(lane), values[lane]) });
    }

    #[inline]
    pub unsafe fn write_some<S: Isa, T: Number>(_: S, to: *mut T, lanes: u32, values: [T; WIDTH]) {
        // SAFETY: the module's requirement.
        unsafe { write_each(to, lanes, values) }
    }

    #[inline]
    pub unsafe fn stream_run<S: Isa, T: Number>(_: S, _: *mut T, _: [T; WIDTH]) -> bool {
        false
    }

    #[inline]
    pub fn finish_streaming() {}
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::*;
    use guanaco_core::same;
    use std::arch::asm;
    use std::arch::x86_64::*;

    /// Defines functions that read the registers at these byte offsets.
    macro_rules! reads {
        ($($read:ident: $feature:literal $mov:literal $class:ident $register:ty, $count:literal at [$($at:literal)*];)*) => {$(
            #[inline]
            #[target_feature(enable = $feature)]
            pub unsafe fn $read(from: *mut u8) -> [$register; $count] {
                [$({
                    let register;
                    // SAFETY: the module's requirement. Not `pure`, so that one load is never made two.
                    unsafe {
                        asm!(concat!($mov, " {}, [{} + ", $at, "]"), lateout($class) register, in(reg) from,
                            options(readonly, nostack, preserves_flags));
                    }
                    register
                }),*]
            }
        )*};
    }

    macro_rules! writes {
        ($($write:ident: $feature:literal $mov:literal $class:ident $register:ty, $count:literal at [$($at:literal)*];)*) => {$(
            #[inline]
            #[target_feature(enable = $feature)]
            pub unsafe fn $write(to: *mut u8, registers: [$register; $count]) {
                $(
                    // SAFETY: the module's requirement.
                    unsafe {
                        asm!(concat!($mov, " [{} + ", $at, "], {}"), in(reg) to,
                            in($class) registers[$at / size_of::<$register>()], options(nostack, preserves_flags));
                    }
                )*
            }
        )*};
    }

    macro_rules! moves {
        ($($read:ident $write:ident: $feature:literal $mov:literal $class:ident $register:ty, $count:literal at $at:tt;)*) => {
            reads! { $($read: $feature $mov $class $register, $count at $at;)* }
            writes! { $($write: $feature $mov $class $register, $count at $at;)* }
        };
    }

    moves! {
        read_sse_1 write_sse_1: "sse2" "movups" xmm_reg __m128, 1 at [0];
        read_sse_2 write_sse_2: "sse2" "movups" xmm_reg __m128, 2 at [0 16];
        read_sse_4 write_sse_4: "sse2" "movups" xmm_reg __m128, 4 at [0 16 32 48];
        read_sse_8 write_sse_8: "sse2" "movups" xmm_reg __m128, 8 at [0 16 32 48 64 80 96 112];
        read_avx_1 write_avx_1: "avx" "vmovups" xmm_reg __m128, 1 at [0];
        read_avx_2 write_avx_2: "avx" "vmovups" ymm_reg __m256, 1 at [0];
        read_avx_4 write_avx_4: "avx" "vmovups" ymm_reg __m256, 2 at [0 32];
        read_avx_8 write_avx_8: "avx" "vmovups" ymm_reg __m256d, 4 at [0 32 64 96];
        read_512_4 write_512_4: "avx512f" "vmovups" zmm_reg __m512, 1 at [0];
        read_512_8 write_512_8: "avx512f" "vmovups" zmm_reg __m512d, 2 at [0 64];
    }

    writes! {
        stream_avx_4: "avx" "vmovntps" ymm_reg __m256, 2 at [0 32];
        stream_avx_8: "avx" "vmovntps" ymm_reg __m256d, 4 at [0 32 64 96];
        stream_512_4: "avx512f" "vmovntps" zmm_reg __m512, 1 at [0];
        stream_512_8: "avx512f" "vmovntps" zmm_reg __m512d, 2 at [0 64];
    }

    /// Picks by instruction set and element size, at compile time.
    macro_rules! pick {
        ($($case:pat => $arm:expr,)*) => {
            $(if const { matches!((S::BITS, size_of::<T>()), $case) } { $arm } else)* { unreachable!() }
        };
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn read_run<S: Isa, T: Number>(_: S, from: *mut T) -> [T; WIDTH] {
        let from = from.cast();
        // SAFETY: the module's requirement. The token proves the features, and the sizes agree.
        unsafe {
            pick! {
                (128, 1) => same(read_sse_1(from)),
                (128, 2) => same(read_sse_2(from)),
                (128, 4) => same(read_sse_4(from)),
                (128, 8) => same(read_sse_8(from)),
                (_, 1) => same(read_avx_1(from)),
                (_, 2) => same(read_avx_2(from)),
                (256, 4) => same(read_avx_4(from)),
                (256, 8) => same(read_avx_8(from)),
                (_, 4) => same(read_512_4(from)),
                _ => same(read_512_8(from)),
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn write_run<S: Isa, T: Number>(_: S, to: *mut T, values: [T; WIDTH]) {
        let to = to.cast();
        // SAFETY: the module's requirement. The token proves the features, and the sizes agree.
        unsafe {
            pick! {
                (128, 1) => write_sse_1(to, same(values)),
                (128, 2) => write_sse_2(to, same(values)),
                (128, 4) => write_sse_4(to, same(values)),
                (128, 8) => write_sse_8(to, same(values)),
                (_, 1) => write_avx_1(to, same(values)),
                (_, 2) => write_avx_2(to, same(values)),
                (256, 4) => write_avx_4(to, same(values)),
                (256, 8) => write_avx_8(to, same(values)),
                (_, 4) => write_512_4(to, same(values)),
                _ => write_512_8(to, same(values)),
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn write_some<S: Isa, T: Number>(_: S, to: *mut T, lanes: u32, values: [T; WIDTH]) {
        // SAFETY: the module's requirement. The token proves the features, and the sizes agree.
        unsafe {
            pick! {
                (256, 4 | 8) => crate::lanes::avx2::write_some(to, lanes, values),
                (512, _) => crate::lanes::avx512::write_some(to, lanes, values),
                _ => write_each(to, lanes, values),
            }
        }
    }

    /// Writes a run past the caches, if it is whole lines. Gives whether it has.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn stream_run<S: Isa, T: Number>(_: S, to: *mut T, values: [T; WIDTH]) -> bool {
        if const { S::BITS == 128 || size_of::<T>() < 4 } || !to.addr().is_multiple_of(64) {
            return false;
        }
        let to = to.cast();
        // SAFETY: the module's requirement. The token proves the features, the sizes agree, and it is aligned.
        unsafe {
            pick! {
                (256, 4) => stream_avx_4(to, same(values)),
                (256, 8) => stream_avx_8(to, same(values)),
                (512, 4) => stream_512_4(to, same(values)),
                (512, 8) => stream_512_8(to, same(values)),
            }
        }
        true
    }

    /// What has been streamed is otherwise not ordered with later stores, as other cores see them.
    #[inline]
    pub fn finish_streaming() {
        // SAFETY: every x86-64 processor has it.
        unsafe { _mm_sfence() }
    }
}
