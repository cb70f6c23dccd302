//! Operators, methods and casts on edge values. Each result has the bits that Rust gives on the host.

use crate::harness::*;
use guanaco::Result;
use guanaco::prelude::*;

macro_rules! integers {
    ($($test:ident $ty:ty),*) => {$(
        pairs!($test, $ty, [0, 1, 2, 7, 8, 33, 100, <$ty>::MAX - 1, <$ty>::MAX, <$ty>::MIN, <$ty>::MIN + 1, !0, !6], std::convert::identity, [
            add = |a, b| a.wrapping_add(b);
            sub = |a, b| a.wrapping_sub(b);
            mul = |a, b| a.wrapping_mul(b);
            neg = |a, _b| a.wrapping_neg();
            div = |a, b| if b == 0 || b == !0 { 0 } else { a / b };
            rem = |a, b| if b == 0 || b == !0 { 0 } else { a % b };
            bits = |a, b| (a & b) ^ (!a | b >> 1);
            shl = |a, b| a.wrapping_shl(b as u32);
            shr = |a, b| a.wrapping_shr(b as u32);
            order = |a, b| (a < b) as $ty + 2 * (a <= b) as $ty + 4 * (a > b) as $ty + 8 * (a >= b) as $ty + 16 * (a != b) as $ty;
            ends = |a, b| a.min(b) ^ a.max(b).clamp(2, 100);
            saturating_add = |a, b| a.saturating_add(b);
            saturating_sub = |a, b| a.saturating_sub(b);
            euclid = |a, b| if b == 0 || b == !0 { 0 } else { a.rem_euclid(b) ^ a.div_euclid(b) << 1 };
            counts = |a, b| (a.count_ones() + 3 * b.count_zeros()) as $ty;
            zeros = |a, b| (a.leading_zeros() + 3 * b.trailing_zeros()) as $ty;
            rotations = |a, b| a.rotate_left(b as u32) ^ b.reverse_bits().rotate_right(a as u32);
            checked_sums = |a, b| a.checked_add(b).unwrap_or(42) ^ a.checked_sub(b).unwrap_or(17) << 1;
            checked_products = |a, b| a.checked_mul(b).unwrap_or(42);
            checked_quotients = |a, b| a.checked_div(b).unwrap_or(42) ^ a.checked_rem(b).unwrap_or(17) << 1;
            saturating_mul = |a, b| a.saturating_mul(b);
            bytes = |a, b| a.swap_bytes() ^ (b.leading_ones() + 9 * b.trailing_ones()) as $ty;
            powers = |a, b| a.wrapping_pow(b as u32 % 70) ^ a.checked_pow(b as u32 % 9).unwrap_or(5) ^ (a % 3).pow(b as u32 % 7);
            saturating_pow = |a, b| a.saturating_pow(b as u32 % 9);
            overflowing = |a, b| {
                let ((sum, x), (difference, y), (product, z)) = (a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b));
                (sum ^ difference ^ product).wrapping_add(x as $ty + 2 * y as $ty + 4 * z as $ty)
            };
            checked_others = |a, b| a.checked_neg().unwrap_or(3) ^ a.checked_shl(b as u32).unwrap_or(5) ^ a.checked_shr(b as u32).unwrap_or(9);
            wrapping_quotients = |a, b| if b == 0 { 0 } else { a.wrapping_div(b) ^ a.wrapping_rem(b) };
            logarithms = |a, b| a.max(0).isqrt() ^ b.max(1).ilog2() as $ty;
            distance = |a, b| (a.abs_diff(b) as $ty).wrapping_add(a.cmp(&b) as $ty);
            narrowed = |a, b| (a as i8 as u32 ^ b as u16 as u32) as $ty;
            through_floats = |a, b| (a as f32) as $ty ^ (b as f64 * 0.5) as $ty;
        ]);
    )*};
}

integers!(on_i8 i8, on_u8 u8, on_i16 i16, on_u16 u16, on_u32 u32, on_i32 i32, on_i64 i64, on_usize usize);

pairs!(on_unsigned, u8, [0, 1, 2, 6, 15, 16, 17, 128, 255], std::convert::identity, [
    rounded_up = |a, b| (a / 2).next_power_of_two() ^ (a / 2).next_multiple_of(b / 2 + 1);
    other_sign = |a, b| a.cast_signed().unsigned_abs() ^ (b as i8).cast_unsigned() ^ (a as i8).is_negative() as u8 ^ (b as i8).is_positive() as u8;
    add_signed = |a, b| a.saturating_add_signed(b as i8) ^ a.checked_add_signed(b as i8).unwrap_or(a.wrapping_add_signed(3)).rotate_left(3);
    div_ceil = |a, b| a.div_ceil(b | 1);
    tests = |a, b| a.is_multiple_of(b) as u8 + 2 * a.is_power_of_two() as u8;
    signs = |a, b| ((a as i8).signum() + (b as i8 | 1).abs() / 2) as u8;
]);

// Around these squares, the root of the nearest `f64` is not the root of the integer.
pairs!(on_large_squares, u64, [0, 1, 94_906_265, 94_906_267, 3_037_000_499, (1 << 31) + 1, u32::MAX as u64], std::convert::identity, [
    below = |a, b| (a * a).saturating_sub(b & 1).isqrt();
    above = |a, b| (a * a + b).isqrt();
]);

macro_rules! floats {
    ($($test:ident $ty:ident),*) => {$(
        pairs!($test, $ty, [
            0.0, -0.0, 1.0, -2.5, 0.5, 0.1, 3.9, 1.0 + $ty::EPSILON, 5e9, -5e9, 2147483648.0, 1e19, $ty::MAX,
            $ty::MIN_POSITIVE / 4.0, $ty::INFINITY, $ty::NEG_INFINITY, $ty::NAN,
        ], |x: $ty| (!x.is_nan()).then(|| x.to_bits()), [
            add = |a, b| a + b;
            sub = |a, b| a - b;
            mul = |a, b| a * b;
            div = |a, b| a / b;
            rem = |a, b| a % b;
            unfused = |a, b| a * a - b;
            fused = |a, b| a.mul_add(a, -b);
            sqrt = |a, b| a.sqrt() + b.abs().recip();
            // Which of two zeros is the least is left open, so the sum makes both positive.
            min = |a, b| a.min(b) + 0.0;
            max = |a, b| $ty::max(a, b) + 0.0;
            clamp = |a, _b| a.clamp(-1.0, 2.0);
            sign = |a, b| if b.is_nan() { -a } else { a.copysign(b) };
            euclid = |a, b| a.rem_euclid(b) + a.div_euclid(b);
            ties = |a, b| a.round_ties_even() + b.fract() * a.signum();
            bits = |a, b| if a.is_nan() || b.is_nan() { 0.0 } else { $ty::from_bits(a.to_bits() ^ (b.to_bits() & 255)) };
            signs = |a, b| (a.is_nan() || a.is_sign_negative()) as u8 as $ty - (b.is_nan() || b.is_sign_positive()) as u8 as $ty * 4.0;
            angles = |a, b| a.to_degrees() - b.to_radians();
            powers = |a, b| a.powi(2) + a.powi(b as i32 % 2);
            ordering = |a, b| match a.partial_cmp(&b) { Some(order) => order as i8 as $ty, None => 7.0 };
            literals = |a, b| if a < b { $ty::NAN } else if a > b { $ty::NEG_INFINITY } else { 0.1 + 1e-40 };
            floor = |a, _b| a.floor();
            ceil = |a, _b| a.ceil();
            trunc = |a, _b| a.trunc();
            round = |a, _b| a.round();
            order = |a, b| ((a < b) as u8 + 2 * (a >= b) as u8 + 4 * (a == b) as u8 + 8 * (a != b) as u8) as $ty;
            class = |a, b| (a.is_finite() as u8 + 2 * (b.is_infinite() ^ a.is_nan()) as u8) as $ty;
            to_32_bits = |a, b| (a as u32 % 1021) as $ty + (b as i32 % 1021) as $ty * 2048.0;
            to_64_bits = |a, b| (a as u64 % 1021) as $ty + (b as i64 % 1021) as $ty * 2048.0;
            to_8_bits = |a, b| a as u8 as $ty + b as i8 as $ty * 512.0;
            other_width = |a, b| (a as f32 as f64 + b as f64) as $ty;
        ]);
    )*};
}

floats!(on_f32 f32, on_f64 f64);

#[kernel]
#[allow(clippy::unnecessary_cast, reason = "the cast must settle the type of its literal")]
fn wrap<A: Acc<Dim = U1>>(acc: &A, out: &mut [i64], big: i32, count: u32) {
    let t = acc.thread_idx() as i32;
    let wide: u64 = 1 << 40;
    let results = [
        (big + t) as i64,
        (big * (t + 1)) as i64,
        (1 << (count + t as u32)) as i64,
        (-(-big - t)) as i64,
        3_000_000_000 as i64 + wide as i64,
    ];
    for at in 0..5 {
        out[at * 2 + acc.thread_idx()] = results[at];
    }
}

fn operators_wrap_as_in_a_release_build(queue: &TestQueue) -> Result<()> {
    let got = output(queue, 10, |out| queue.launch(blocks_of(1, 2), wrap(out, i32::MAX, 33)))?;
    let (max, min, literals) = (i32::MAX.into(), i32::MIN.into(), 3_000_000_000 + (1 << 40));
    assert_eq!(got, [max, min, max, -2, 2, 4, max, min, literals, literals]);
    Ok(())
}

#[kernel]
fn guarded_division<A: Acc<Dim = U1>>(acc: &A, out: &mut [i32], d: &[i32]) {
    let g = acc.global_idx();
    let (dividend, divisor) = if g < d.len() { (60, d[g]) } else { (i32::MIN, -1) };
    if g < d.len() {
        (out[g], out[5 + g]) = if divisor != 0 { (dividend / divisor, dividend % divisor) } else { (-1, -1) };
    }
}

fn threads_that_are_off_do_not_divide(queue: &TestQueue) -> Result<()> {
    let d = queue.upload(&[3, 0, 7, 0, 60])?;
    let got = output(queue, 10, |out| queue.launch(blocks_of(1, 8), guarded_division(out, &d)))?;
    assert_eq!(got, [20, -1, 8, -1, 1, 0, -1, 4, -1, 0]);
    Ok(())
}

conformance!(on_large_squares);
conformance!(on_unsigned, on_i8, on_u8, on_i16, on_u16, on_u32, on_i32, on_i64, on_usize, on_f32, on_f64);
conformance!(operators_wrap_as_in_a_release_build, threads_that_are_off_do_not_divide);
