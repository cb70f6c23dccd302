//! Each intrinsic: its operands, result and shape rule, then for each class of types its meaning in Rust and
//! in C++. The macro turns an operator or a method call into the type of that name.
//!
//! In Rust, `P` is the operands' type. In C++, `T` is, `U` is an unsigned type of at least 32 bits that is
//! as wide, `BITS`, `MIN` and `MAX` describe `T`, `ONES` is a `u64` with `BITS` ones, and the result is
//! converted to the result's type. For `f16` and `bf16`, both `P` and `T` are `f32`.
//!
//! The functions come first. Each is of floats, and its meaning in Rust is an algorithm that also runs on vectors.

#![allow(non_camel_case_types, missing_docs)]
#![allow(clippy::bool_comparison, clippy::unnecessary_cast, reason = "one expression serves many types")]

use super::maths::{self, Floats, Register, of_one};
use super::{
    Class, Difference, Intrinsic, Mixed, Product, Sum, as_f32, in_class, intrinsics, with_functions,
};
use crate::lanes::Shape;
use crate::number::Same;
use crate::{Kind, Primitive};

with_functions! {
    functions {
        exp(a) = maths::exponential::exp => "exp(a)";
        exp2(a) = maths::exponential::exp2 => "exp2(a)";
        exp_m1(a) = maths::exponential::exp_m1 => "expm1(a)";
        ln(a) = maths::logarithm::ln => "log(a)";
        log2(a) = maths::logarithm::log2 => "log2(a)";
        log10(a) = maths::logarithm::log10 => "log10(a)";
        ln_1p(a) = maths::logarithm::ln_1p => "log1p(a)";
        powf(a, b) = maths::power::powf => "pow(a, b)";
        sin(a) = maths::trigonometric::sin => "sin(a)";
        cos(a) = maths::trigonometric::cos => "cos(a)";
        tan(a) = maths::trigonometric::tan => "tan(a)";
        asin(a) = maths::angles::asin => "asin(a)";
        acos(a) = maths::angles::acos => "acos(a)";
        atan(a) = maths::angles::atan => "atan(a)";
        atan2(a, b) = maths::angles::atan2 => "atan2(a, b)";
        sinh(a) = maths::hyperbolic::sinh => "sinh(a)";
        cosh(a) = maths::hyperbolic::cosh => "cosh(a)";
        tanh(a) = maths::hyperbolic::tanh => "tanh(a)";
        asinh(a) = maths::hyperbolic::asinh => "asinh(a)";
        acosh(a) = maths::hyperbolic::acosh => "acosh(a)";
        atanh(a) = maths::hyperbolic::atanh => "atanh(a)";
        cbrt(a) = maths::algebraic::cbrt => "cbrt(a)";
        hypot(a, b) = maths::algebraic::hypot => "hypot(a, b)";
        remainder(a, b) = maths::algebraic::remainder => "remainder(a, b)";
        // The vector form of `rem` on floats.
        fmod(a, b) = maths::algebraic::fmod => "fmod(a, b)";
        erf(a) = maths::error_function::erf => "erf(a)";
        erfc(a) = maths::error_function::erfc => "erfc(a)";

        // These have a cheaper algorithm for `f32`, and the usual one for `f64`.
        fast_math_exp(a) = maths::fast::exp, maths::exponential::exp => "sizeof(T) == 4 ? __expf(a) : exp(a)";
        fast_math_exp2(a) = maths::fast::exp2, maths::exponential::exp2 => "exp2(a)";
        fast_math_ln(a) = maths::fast::ln, maths::logarithm::ln => "sizeof(T) == 4 ? __logf(a) : log(a)";
        fast_math_log2(a) = maths::fast::log2, maths::logarithm::log2 => "sizeof(T) == 4 ? __log2f(a) : log2(a)";
        fast_math_log10(a) = maths::fast::log10, maths::logarithm::log10 =>
            "sizeof(T) == 4 ? __log10f(a) : log10(a)";
        fast_math_powf(a, b) = maths::fast::powf, maths::power::powf =>
            "sizeof(T) == 4 ? __powf(a, b) : pow(a, b)";
        fast_math_sin(a) = maths::fast::sin, maths::trigonometric::sin => "sizeof(T) == 4 ? __sinf(a) : sin(a)";
        fast_math_cos(a) = maths::fast::cos, maths::trigonometric::cos => "sizeof(T) == 4 ? __cosf(a) : cos(a)";
        fast_math_tan(a) = maths::fast::tan, maths::trigonometric::tan => "sizeof(T) == 4 ? __tanf(a) : tan(a)";
        fast_math_tanh(a) = maths::fast::tanh, maths::hyperbolic::tanh =>
            "sizeof(T) == 4 ? 1 - __fdividef(2, __expf(a + a) + 1) : tanh(a)";
    }

    add(a, b) -> T, Sum { Int: a.wrapping_add(b) => "(U)a + (U)b"; Float: a + b => "a + b"; }
    sub(a, b) -> T, Difference { Int: a.wrapping_sub(b) => "(U)a - (U)b"; Float: a - b => "a - b"; }
    mul(a, b) -> T, Product { Int: a.wrapping_mul(b) => "(U)a * (U)b"; Float: a * b => "a * b"; }
    div(a, b) -> T, Mixed { Int: a.checked_div(b).unwrap_or(0) => "b == 0 ? 0 : MIN < 0 && b == (T)-1 ? (U)0 - (U)a : a / b"; Float: a / b => "a / b"; }
    rem(a, b) -> T, Mixed { Int: a.checked_rem(b).unwrap_or(0) => "b == 0 || MIN < 0 && b == (T)-1 ? 0 : a % b"; Float: a % b => "fmod(a, b)"; }
    neg(a) -> T, Mixed { Int: a.wrapping_neg() => "(U)0 - (U)a"; Float: -a => "-a"; }

    not(a) -> T, Mixed { Int: !a => "~a"; Bool: !a => "!a"; }
    bitand(a, b) -> T, Mixed { Int: a & b => "a & b"; Bool: a & b => "a & b"; }
    bitor(a, b) -> T, Mixed { Int: a | b => "a | b"; Bool: a | b => "a | b"; }
    bitxor(a, b) -> T, Mixed { Int: a ^ b => "a ^ b"; Bool: a ^ b => "a ^ b"; }
    shl(a, b) -> T, Mixed { Int: a.wrapping_shl(b as u32) => "(U)a << (b & (BITS - 1))"; }
    shr(a, b) -> T, Mixed { Int: a.wrapping_shr(b as u32) => "a >> (b & (BITS - 1))"; }

    eq(a, b) -> bool, Mixed { Any: a == b => "a == b"; }
    ne(a, b) -> bool, Mixed { Any: a != b => "a != b"; }
    lt(a, b) -> bool, Mixed { Any: a < b => "a < b"; }
    le(a, b) -> bool, Mixed { Any: a <= b => "a <= b"; }
    gt(a, b) -> bool, Mixed { Any: a > b => "a > b"; }
    ge(a, b) -> bool, Mixed { Any: a >= b => "a >= b"; }

    min(a, b) -> T, Mixed { Int: a.min(b) => "a < b ? a : b"; Float: a.min(b) => "fmin(a, b)"; }
    max(a, b) -> T, Mixed { Int: a.max(b) => "a < b ? b : a"; Float: a.max(b) => "fmax(a, b)"; }
    clamp(a, b, c) -> T, Mixed { Any: if a < b { b } else if a > c { c } else { a } => "a < b ? b : a > c ? c : a"; }
    abs(a) -> T, Mixed { Signed: a.wrapping_abs() => "a < 0 ? (U)0 - (U)a : (U)a"; Float: a.abs() => "fabs(a)"; }

    saturating_add(a, b) -> T, Mixed {
        Unsigned: a.saturating_add(b) => "a > MAX - b ? MAX : a + b";
        Signed: a.saturating_add(b) => "b > 0 ? (a > MAX - b ? MAX : a + b) : (a < MIN - b ? MIN : a + b)";
    }
    saturating_sub(a, b) -> T, Mixed {
        Unsigned: a.saturating_sub(b) => "a < b ? 0 : a - b";
        Signed: a.saturating_sub(b) => "b < 0 ? (a > MAX + b ? MAX : a - b) : (a < MIN + b ? MIN : a - b)";
    }
    div_ceil(a, b) -> T, Mixed { Unsigned: if b == 0 { 0 } else { a.div_ceil(b) } => "b == 0 ? 0 : a / b + (a % b != 0)"; }

    saturating_mul(a, b) -> T, Mixed {
        Unsigned: a.saturating_mul(b) => "b != 0 && a > MAX / b ? MAX : (U)a * (U)b";
        Signed: a.saturating_mul(b) =>
            "b == 0 || (b == -1 ? a != MIN : (T)((U)a * (U)b) / b == a) ? (T)((U)a * (U)b) : (a < 0) != (b < 0) ? MIN : MAX";
    }
    // The high half of the whole product, which `carrying_mul` gives.
    high_product(a, b) -> T, Mixed {
        Unsigned: ((a as u128 * b as u128) >> P::BITS) as P =>
            "BITS == 64 ? __umul64hi(a, b) : BITS == 32 ? __umulhi(a, b) : (u32)a * (u32)b >> BITS % 32";
    }
    is_multiple_of(a, b) -> bool, Mixed { Unsigned: a.is_multiple_of(b) => "b == 0 ? a == 0 : a % b == 0"; }
    is_power_of_two(a) -> bool, Mixed { Unsigned: a.is_power_of_two() => "a != 0 && (a & (a - 1)) == 0"; }
    rem_euclid(a, b) -> T, Mixed {
        Int: a.checked_rem_euclid(b).unwrap_or(0) =>
            "b == 0 || MIN < 0 && b == (T)-1 ? 0 : a % b >= 0 ? (U)(a % b) : b < 0 ? (U)(a % b) - (U)b : (U)(a % b) + (U)b";
        Float: a.rem_euclid(b) => "fmod(a, b) < 0 ? fmod(a, b) + fabs(b) : fmod(a, b)";
    }
    div_euclid(a, b) -> T, Mixed {
        Int: a.checked_div_euclid(b).unwrap_or(0) =>
            "b == 0 ? 0 : MIN < 0 && b == (T)-1 ? (U)0 - (U)a : a % b >= 0 ? a / b : b < 0 ? a / b + 1 : a / b - 1";
        Float: a.div_euclid(b) => "fmod(a, b) < 0 ? trunc(a / b) + (b > 0 ? -1 : 1) : trunc(a / b)";
    }
    signum(a) -> T, Mixed { Signed: a.signum() => "(a > 0) - (a < 0)"; Float: a.signum() => "a != a ? a : copysign((T)1, a)"; }

    count_ones(a) -> u32, Mixed { Int: a.count_ones() => "__popcll(a & ONES)"; }
    count_zeros(a) -> u32, Mixed { Int: a.count_zeros() => "BITS - __popcll(a & ONES)"; }
    leading_zeros(a) -> u32, Mixed { Int: a.leading_zeros() => "__clzll(a & ONES) - (64 - BITS)"; }
    trailing_zeros(a) -> u32, Mixed { Int: a.trailing_zeros() => "a == 0 ? BITS : __ffsll((i64)a) - 1"; }
    reverse_bits(a) -> T, Mixed { Int: a.reverse_bits() => "__brevll(a) >> (64 - BITS)"; }
    swap_bytes(a) -> T, Mixed {
        Int: a.swap_bytes() => "((u64)reverse_bytes(a) << 32 | reverse_bytes((u64)a >> 32)) >> (64 - BITS)";
    }
    rotate_left(a, b) -> T, Mixed {
        Int: a.rotate_left(b as u32) => "(U)a << (b & (BITS - 1)) | (U)(a & ONES) >> (-(U)b & (BITS - 1))";
    }
    rotate_right(a, b) -> T, Mixed {
        Int: a.rotate_right(b as u32) => "(U)(a & ONES) >> (b & (BITS - 1)) | (U)a << (-(U)b & (BITS - 1))";
    }

    sqrt(a) -> T, Mixed { Float: a.sqrt() => "sqrt(a)"; }
    rsqrt(a) -> T, Mixed { Float: a.sqrt().recip() => "rsqrt(a)"; }
    recip(a) -> T, Mixed { Float: a.recip() => "(T)1 / a"; }
    mul_add(a, b, c) -> T, Mixed { Float: a.mul_add(b, c) => "fma(a, b, c)"; }
    copysign(a, b) -> T, Mixed { Float: a.copysign(b) => "copysign(a, b)"; }
    floor(a) -> T, Mixed { Float: a.floor() => "floor(a)"; }
    ceil(a) -> T, Mixed { Float: a.ceil() => "ceil(a)"; }
    trunc(a) -> T, Mixed { Float: a.trunc() => "trunc(a)"; }
    round(a) -> T, Mixed { Float: a.round() => "round(a)"; }
    round_ties_even(a) -> T, Mixed { Float: a.round_ties_even() => "rint(a)"; }
    fract(a) -> T, Mixed { Float: a.fract() => "a - trunc(a)"; }
    is_nan(a) -> bool, Mixed { Float: a.is_nan() => "a != a"; }
    is_finite(a) -> bool, Mixed { Float: a.is_finite() => "isfinite(a)"; }
    is_infinite(a) -> bool, Mixed { Float: a.is_infinite() => "isinf(a)"; }
    is_sign_negative(a) -> bool, Mixed { Float: a.is_sign_negative() => "copysign((T)1, a) < 0"; }
    is_sign_positive(a) -> bool, Mixed { Float: a.is_sign_positive() => "copysign((T)1, a) > 0"; }

    // Whether the `checked_` form of an operator is `Some`.
    add_fits(a, b) -> bool, Mixed { Int: a.checked_add(b).is_some() => "b > 0 ? a <= MAX - b : a >= MIN - b"; }
    sub_fits(a, b) -> bool, Mixed { Int: a.checked_sub(b).is_some() => "b < 0 ? a <= MAX + b : a >= MIN + b"; }
    mul_fits(a, b) -> bool, Mixed {
        Int: a.checked_mul(b).is_some() => "b == 0 || (MIN < 0 && b == (T)-1 ? a != MIN : (T)((U)a * (U)b) / b == a)";
    }
    div_fits(a, b) -> bool, Mixed { Int: a.checked_div(b).is_some() => "b != 0 && !(MIN < 0 && a == MIN && b == (T)-1)"; }

    // The ends of an operand's type, which the macro cannot name.
    least_of_type(a) -> T, Mixed { Int: P::MIN => "MIN"; }
    greatest_of_type(a) -> T, Mixed { Int: P::MAX => "MAX"; }
}
