//! The GPU's arithmetic that LLVM has no portable form of. Where an instruction approximates, this rounds correctly.

use super::lane::instructions;

/// The bits of 2/π after the point.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

unsafe extern "C" {
    safe fn frexp(value: f64, exponent: &mut i32) -> f64;
    safe fn ldexp(value: f64, exponent: i32) -> f64;
}

/// The 53 bits of 2/π that a part of the reduction of `angle` needs, in their place.
fn segment_of_two_over_pi(angle: f64, segment: u32) -> f64 {
    let exponent = (angle.to_bits() >> 52 & 0x7ff) as usize;
    let first = 53 * (segment as usize & 31) + exponent.saturating_sub(1077);
    let bit = |at: usize| TWO_OVER_PI.get(at / 64).map_or(0, |word| word >> (63 - at % 64) & 1);
    let bits = (first..first + 53).fold(0, |bits, at| bits << 1 | bit(at));
    ldexp(bits as f64, if exponent >= 1968 { 128 } else { 0 } - 53 - first as i32)
}

/// What the GPU does where the code allows an error: it multiplies by a reciprocal.
fn by_reciprocal(a: f32, b: f32) -> f32 {
    let mut exponent = 0;
    let reciprocal = (frexp(b.into(), &mut exponent) as f32).recip();
    ldexp(f64::from(a) * f64::from(reciprocal), -exponent) as f32
}

/// Up to an ulp out, as the GPU's may be where the code allows it.
fn truncated_sqrt(a: f32) -> f32 {
    if f64::from(a.sqrt()) > f64::from(a).sqrt() { a.sqrt().next_down() } else { a.sqrt() }
}

fn exponent(value: f64) -> i32 {
    let mut exponent = 0;
    frexp(value, &mut exponent);
    exponent
}

instructions! {
    canonicalize_f32(a: f32) -> f32 = a;
    canonicalize_f64(a: f64) -> f64 = a;
    // The device library counts on their being fused.
    fmuladd_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    fmuladd_f64(a: f64, b: f64, c: f64) -> f64 = a.mul_add(b, c);
    rcp_f32(a: f32) -> f32 = a.recip();
    rcp_f64(a: f64) -> f64 = a.recip();
    rsq_f32(a: f32) -> f32 = f64::from(a).sqrt().recip() as f32;
    rsq_f64(a: f64) -> f64 = a.sqrt().recip();
    sqrt_f32(a: f32) -> f32 = a.sqrt();
    log_f32(a: f32) -> f32 = a.log2();
    exp2_f32(a: f32) -> f32 = a.exp2();
    sin_f32(turns: f32) -> f32 = (f64::from(turns) * std::f64::consts::TAU).sin() as f32;
    cos_f32(turns: f32) -> f32 = (f64::from(turns) * std::f64::consts::TAU).cos() as f32;
    rough_div(a: f32, b: f32) -> f32 = by_reciprocal(a, b);
    rough_sqrt(a: f32) -> f32 = truncated_sqrt(a);
    frexp_mant_f32(a: f32) -> f32 = frexp(a.into(), &mut 0) as f32;
    frexp_exp_i32_f32(a: f32) -> i32 = exponent(a.into());
    frexp_mant_f64(a: f64) -> f64 = frexp(a, &mut 0);
    frexp_exp_i32_f64(a: f64) -> i32 = exponent(a);
    trig_preop_f64(angle: f64, segment: u32) -> f64 = segment_of_two_over_pi(angle, segment);
}
