//! AVX2's forms of the accesses that are not plain runs, for numbers of 4 or 8 bytes. Those that may race are in assembly,
//! as in `racy`.
//!
//! Each function requires AVX2, and that the elements it reaches are in bounds.

use guanaco_core::lanes::WIDTH;
use guanaco_core::{Number, same};
use std::arch::asm;
use std::arch::x86_64::*;

/// The lanes of a number, of which 4-byte ones fill the first two.
type Registers = [__m256i; 4];

/// A loop over the registers that the lanes of a `T` fill.
macro_rules! each_register {
    ($T:ty, $number:ident => $body:expr) => {
        for $number in 0..size_of::<$T>() / 2 {
            $body;
        }
    };
}

#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn to_lanes<T: Number>(registers: Registers) -> [T; WIDTH] {
    // SAFETY: the sizes agree.
    unsafe { if size_of::<T>() == 4 { same([registers[0], registers[1]]) } else { same(registers) } }
}

/// The bits of `lanes` that are of one register.
#[inline(always)]
fn bits_of<T>(register: usize, lanes: u32) -> u32 {
    let count = size_of::<__m256i>() / size_of::<T>();
    lanes >> (register * count) & ((1 << count) - 1)
}

/// Those as a mask, of which the instructions read the top bit of each 32.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn mask_of<T>(register: usize, lanes: u32) -> __m256i {
    // SAFETY: the module's requirement.
    unsafe {
        let to_top = if size_of::<T>() == 4 {
            _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24)
        } else {
            _mm256_setr_epi32(31, 31, 30, 30, 29, 29, 28, 28)
        };
        _mm256_sllv_epi32(_mm256_set1_epi32(bits_of::<T>(register, lanes) as i32), to_top)
    }
}

#[inline]
#[target_feature(enable = "avx2")]
pub unsafe fn read_some<T: Number>(from: *mut T, lanes: u32) -> [T; WIDTH] {
    let mut registers = [_mm256_setzero_si256(); 4];
    // SAFETY: the module's requirement.
    unsafe {
        each_register!(T, at => if bits_of::<T>(at, lanes) != 0 {
            asm!("vmaskmovps {}, {}, [{}]", lateout(ymm_reg) registers[at], in(ymm_reg) mask_of::<T>(at, lanes),
                in(reg) from.cast::<__m256i>().wrapping_add(at), options(readonly, nostack, preserves_flags))
        });
        to_lanes(registers)
    }
}

/// A masked store is slow on AMD's processors, so a register that is all on or all off does without.
#[inline]
#[target_feature(enable = "avx2")]
pub unsafe fn write_some<T: Number>(to: *mut T, lanes: u32, values: [T; WIDTH]) {
    // SAFETY: the module's requirement, and the values fill that many registers.
    unsafe {
        each_register!(T, at => {
            let (to, value) = (to.cast::<__m256i>().wrapping_add(at), values.as_ptr().cast::<__m256i>().add(at).read_unaligned());
            match bits_of::<T>(at, lanes) {
                0 => {}
                on if on == bits_of::<T>(0, u32::MAX) => super::racy::write_avx_2(to.cast(), same(value)),
                _ => asm!("vmaskmovps [{}], {}, {}", in(reg) to, in(ymm_reg) mask_of::<T>(at, lanes), in(ymm_reg) value,
                    options(nostack, preserves_flags)),
            }
        });
    }
}

#[inline]
#[target_feature(enable = "avx2")]
pub unsafe fn gather<T: Number>(start: *mut T, lanes: u32, indices: [u32; WIDTH]) -> [T; WIDTH] {
    let mut registers = [_mm256_setzero_si256(); 4];
    // SAFETY: the module's requirement, and the sizes agree.
    unsafe {
        each_register!(T, at => if size_of::<T>() == 4 {
            asm!("vpgatherdd {}, [{} + {} * 4], {}", inout(ymm_reg) registers[at], in(reg) start,
                in(ymm_reg) same::<_, [__m256i; 2]>(indices)[at], inout(ymm_reg) mask_of::<T>(at, lanes) => _,
                options(readonly, nostack, preserves_flags))
        } else {
            asm!("vpgatherdq {}, [{} + {} * 8], {}", inout(ymm_reg) registers[at], in(reg) start,
                in(xmm_reg) same::<_, [__m128i; 4]>(indices)[at], inout(ymm_reg) mask_of::<T>(at, lanes) => _,
                options(readonly, nostack, preserves_flags))
        });
        to_lanes(registers)
    }
}

/// Each lane takes the value at its place, modulo 16. A `T` has 4 bytes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn permuted<T: Number>(values: [T; WIDTH], places: [u32; WIDTH]) -> [T; WIDTH] {
    // SAFETY: the module's requirement, and the sizes agree.
    unsafe {
        let ([low, high], mut halves): ([__m256; 2], [__m256i; 2]) = (same(values), same(places));
        for half in &mut halves {
            let is_high = same(_mm256_slli_epi32::<28>(*half));
            *half = same(_mm256_blendv_ps(
                _mm256_permutevar8x32_ps(low, *half),
                _mm256_permutevar8x32_ps(high, *half),
                is_high,
            ));
        }
        same(halves)
    }
}
