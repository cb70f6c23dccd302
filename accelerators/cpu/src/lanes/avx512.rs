//! AVX-512's forms of the accesses that are not plain runs. Those that may race are in assembly, as in `racy`.
//!
//! Each function requires AVX-512, and that the elements it reaches are in bounds.

pub mod elements;

use super::pattern::LONGEST_STEP;
use super::{Access, racy};
use guanaco_core::lanes::WIDTH;
use guanaco_core::{Number, same};
use std::arch::asm;
use std::arch::x86_64::*;

const BYTES: usize = size_of::<__m512i>();

/// The lanes of any number, in the low bytes.
type Registers = [__m512i; 2];

#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn to_registers<T: Copy>(values: [T; WIDTH]) -> Registers {
    // SAFETY: the sizes agree.
    unsafe {
        match size_of::<T>() {
            1 => [_mm512_castsi128_si512(same(values)); 2],
            2 => [_mm512_castsi256_si512(same(values)); 2],
            4 => [same(values); 2],
            _ => same(values),
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn to_lanes<T: Copy>(registers: Registers) -> [T; WIDTH] {
    // SAFETY: the sizes agree.
    unsafe {
        match size_of::<T>() {
            1 => same(_mm512_castsi512_si128(registers[0])),
            2 => same(_mm512_castsi512_si256(registers[0])),
            4 => same(registers[0]),
            _ => same(registers),
        }
    }
}

/// How many registers the lanes of a `T` take, and how many bytes of each.
const fn layout<T>() -> (usize, usize) {
    let count = (WIDTH * size_of::<T>()).div_ceil(BYTES);
    (count, WIDTH * size_of::<T>() / count)
}

/// Defines functions that move the elements of one register that a mask has on.
macro_rules! masked_moves {
    ($($size:literal $mov:literal),*) => {
        #[inline]
        #[target_feature(enable = "avx512bw")]
        unsafe fn read_masked<T>(from: *mut T, on: u64) -> __m512i {
            let register;
            // SAFETY: the module's requirement.
            unsafe {
                match size_of::<T>() {
                    $($size => asm!(concat!($mov, " {} {{{}}} {{z}}, [{}]"), lateout(zmm_reg) register, in(kreg) on, in(reg) from,
                        options(readonly, nostack, preserves_flags)),)*
                    _ => unreachable!(),
                }
            }
            register
        }

        #[inline]
        #[target_feature(enable = "avx512bw")]
        unsafe fn write_masked<T>(to: *mut T, on: u64, register: __m512i) {
            // SAFETY: the module's requirement.
            unsafe {
                match size_of::<T>() {
                    $($size => asm!(concat!($mov, " [{}] {{{}}}, {}"), in(reg) to, in(kreg) on, in(zmm_reg) register,
                        options(nostack, preserves_flags)),)*
                    _ => unreachable!(),
                }
            }
        }
    };
}

masked_moves!(1 "vmovdqu8", 2 "vmovdqu16", 4 "vmovdqu32", 8 "vmovdqu64");

#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn read_some<T: Number>(from: *mut T, lanes: u32) -> [T; WIDTH] {
    // SAFETY: the module's requirement.
    unsafe {
        let low = read_masked(from, lanes.into());
        to_lanes([
            low,
            if size_of::<T>() == 8 { read_masked(from.wrapping_add(8), (lanes >> 8).into()) } else { low },
        ])
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn write_some<T: Number>(to: *mut T, lanes: u32, values: [T; WIDTH]) {
    // SAFETY: the module's requirement.
    unsafe {
        let [low, high] = to_registers(values);
        write_masked(to, lanes.into(), low);
        if size_of::<T>() == 8 {
            write_masked(to.wrapping_add(8), (lanes >> 8).into(), high);
        }
    }
}

/// Where the lanes of one register are, at some step, in the vectors of memory that they span.
#[derive(Clone, Copy)]
struct Interleaving {
    /// For each byte of the register, its place in its pair of vectors.
    places: [u8; BYTES],
    vectors: [Stretch; LONGEST_STEP],
}

/// One of those vectors.
#[derive(Clone, Copy)]
struct Stretch {
    /// The bytes of the register that are in it.
    bytes: u64,
    /// Its elements that are lanes, and the first of those lanes.
    elements: u64,
    first_lane: u32,
    /// For each of its bytes that is a lane's, which of the register's that is.
    sources: [u8; BYTES],
}

/// For each step.
const fn interleavings<T>() -> [Interleaving; LONGEST_STEP + 1] {
    let empty = Stretch { bytes: 0, elements: 0, first_lane: 0, sources: [0; BYTES] };
    let (mut all, size) = ([Interleaving { places: [0; BYTES], vectors: [empty; _] }; _], size_of::<T>());
    let mut step = 1;
    while step <= LONGEST_STEP {
        let mut byte = layout::<T>().1;
        while byte > 0 {
            byte -= 1;
            let place = byte / size * step * size + byte % size;
            all[step].places[byte] = (place % (2 * BYTES)) as u8;
            let vector = &mut all[step].vectors[place / BYTES];
            vector.bytes |= 1 << byte;
            vector.elements |= 1 << (place % BYTES / size);
            (vector.first_lane, vector.sources[place % BYTES]) = ((byte / size) as u32, byte as u8);
        }
        step += 1;
    }
    all
}

/// Every `step`th element. As many as sixteen steps cover are in bounds.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn read_interleaved<T: Number, A: Access>(from: *mut T, step: usize) -> [T; WIDTH] {
    let (Interleaving { places, vectors }, (count, bytes)) =
        (&const { &interleavings::<T>() }[step], layout::<T>());
    // SAFETY: the module's requirement, and the sizes agree.
    unsafe {
        let mut registers = [_mm512_setzero_si512(); 2];
        for (part, register) in registers.iter_mut().enumerate().take(count) {
            let (from, span) = (from.byte_add(part * bytes * step).cast::<u8>(), bytes * step);
            for pair in 0..span.div_ceil(2 * BYTES) {
                let (low, high) = (2 * pair, 2 * pair + 1);
                let first = read_vector::<A>(from.add(low * BYTES), span - low * BYTES);
                let second = if span > high * BYTES {
                    read_vector::<A>(from.add(high * BYTES), span - high * BYTES)
                } else {
                    first
                };
                let picked = _mm512_permutex2var_epi8(first, same(*places), second);
                *register = if pair == 0 {
                    picked
                } else {
                    _mm512_mask_blend_epi8(vectors[low].bytes | vectors[high].bytes, *register, picked)
                };
            }
        }
        to_lanes(registers)
    }
}

/// No more than `room` bytes of it.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn read_vector<A: Access>(from: *mut u8, room: usize) -> __m512i {
    // SAFETY: the module's requirement.
    unsafe {
        match (room < BYTES, A::RACY) {
            (true, true) => read_masked(from, (1 << room) - 1),
            (true, false) => _mm512_maskz_loadu_epi8((1 << room) - 1, from.cast()),
            (false, true) => same(racy::read_512_4(from)),
            (false, false) => _mm512_loadu_si512(from.cast()),
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn write_interleaved<T: Number>(to: *mut T, step: usize, lanes: u32, values: [T; WIDTH]) {
    let (vectors, (count, bytes)) = (&const { &interleavings::<T>() }[step].vectors, layout::<T>());
    // SAFETY: the module's requirement, and the sizes agree.
    unsafe {
        for (part, register) in to_registers(values).into_iter().enumerate().take(count) {
            for (number, vector) in vectors.iter().enumerate().take((bytes * step).div_ceil(BYTES)) {
                let on =
                    _pdep_u64((lanes >> (part * WIDTH / 2) >> vector.first_lane).into(), vector.elements);
                write_masked(
                    to.wrapping_byte_add(part * bytes * step + number * BYTES),
                    on,
                    _mm512_permutexvar_epi8(same(vector.sources), register),
                );
            }
        }
    }
}

/// Each lane takes the value at its place, modulo 16. A `T` has 4 or 8 bytes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn permuted<T: Number>(values: [T; WIDTH], places: [u32; WIDTH]) -> [T; WIDTH] {
    // SAFETY: the sizes agree.
    unsafe {
        let [low, high] = to_registers(values);
        if size_of::<T>() == 4 {
            return to_lanes([_mm512_permutexvar_epi32(same(places), low); 2]);
        }
        let [early, late]: [__m256i; 2] = same(places);
        to_lanes([
            _mm512_permutex2var_epi64(low, _mm512_cvtepu32_epi64(early), high),
            _mm512_permutex2var_epi64(low, _mm512_cvtepu32_epi64(late), high),
        ])
    }
}

/// A `T` has 4 or 8 bytes.
#[inline]
#[target_feature(enable = "avx512f")]
pub unsafe fn gather<T: Number>(start: *mut T, lanes: u32, indices: [u32; WIDTH]) -> [T; WIDTH] {
    let mut registers = [_mm512_setzero_si512(); 2];
    // SAFETY: the module's requirement, and the sizes agree.
    unsafe {
        if size_of::<T>() == 4 {
            asm!("vpgatherdd {} {{{}}}, [{} + {} * 4]", inout(zmm_reg) registers[0], inout(kreg) lanes as u16 => _,
                in(reg) start, in(zmm_reg) same::<_, __m512i>(indices), options(readonly, nostack, preserves_flags));
        } else {
            for (part, indices) in same::<_, [__m256i; 2]>(indices).into_iter().enumerate() {
                asm!("vpgatherdq {} {{{}}}, [{} + {} * 8]", inout(zmm_reg) registers[part], inout(kreg) (lanes >> (8 * part)) as u16 => _,
                    in(reg) start, in(ymm_reg) indices, options(readonly, nostack, preserves_flags));
            }
        }
        to_lanes(registers)
    }
}

/// A `T` has 4 or 8 bytes.
#[inline]
#[target_feature(enable = "avx512f")]
pub unsafe fn scatter<T: Number>(start: *mut T, lanes: u32, indices: [u32; WIDTH], values: [T; WIDTH]) {
    // SAFETY: the module's requirement, and the sizes agree.
    unsafe {
        let registers = to_registers(values);
        if size_of::<T>() == 4 {
            asm!("vpscatterdd [{} + {} * 4] {{{}}}, {}", in(reg) start, in(zmm_reg) same::<_, __m512i>(indices),
                inout(kreg) lanes as u16 => _, in(zmm_reg) registers[0], options(nostack, preserves_flags));
        } else {
            for (part, indices) in same::<_, [__m256i; 2]>(indices).into_iter().enumerate() {
                asm!("vpscatterdq [{} + {} * 8] {{{}}}, {}", in(reg) start, in(ymm_reg) indices,
                    inout(kreg) (lanes >> (8 * part)) as u16 => _, in(zmm_reg) registers[part], options(nostack, preserves_flags));
            }
        }
    }
}
