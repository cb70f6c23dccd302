//! Operations on the lanes of one primitive: in SIMD where there is a form for it, else lane by lane.
//!
//! Each function is compiled once with the instruction set's features, and inlined when it is already small.

use super::Isa;
use super::mask::ALL;
use super::stages::with_features;
use fearless_simd::{prelude::*, *};
use guanaco_core::intrinsic::{Intrinsic, Op, table};
use guanaco_core::lanes::{Flags, WIDTH};
use guanaco_core::{Kind, Number, Primitive, Value, same};
use std::mem::MaybeUninit;

type Lanes<P> = <P as Value>::Lanes;

/// Evaluates `$body` with `$V` as the vector type for the number `$P`. The lanes are one or two of those. A half
/// is only moved this way, as an integer.
macro_rules! with_vector {
    ($P:ty, $V:ident => $body:expr) => { with_vector!($P, $V => floats $body, integers $body) };
    ($P:ty, $V:ident => floats $float:expr, integers $integer:expr) => {
        with_vector!(@each $P, $V;
            F32 f32x16 $float, F64 f64x8 $float,
            I8 i8x16 $integer, I16 i16x16 $integer, I32 i32x16 $integer, I64 i64x8 $integer,
            U8 u8x16 $integer, U16 u16x16 $integer, U32 u32x16 $integer, U64 u64x8 $integer,
            F16 u16x16 $integer, Bf16 u16x16 $integer)
    };
    (@each $P:ty, $V:ident; $($kind:ident $vector:ident $body:expr),*) => {
        $(if const { <$P>::KIND.is(Kind::$kind) } {
            type $V<S> = $vector<S>;
            $body
        } else)* {
            unreachable!("`bool` is handled apart")
        }
    };
}

/// The lanes that `$body` makes, a `$V` at a time.
macro_rules! by_parts {
    ($V:ty, $part:ident => $body:expr) => {{
        let $part = 0;
        let low: $V = $body;
        if const { <$V>::LEN == WIDTH } {
            // SAFETY: a vector is its lanes in order.
            unsafe { same(low) }
        } else {
            let $part = 1;
            let high: $V = $body;
            // SAFETY: a vector is its lanes in order.
            unsafe { same([low, high]) }
        }
    }};
}

mod casts;
mod divisions;
mod functions;

pub use casts::convert;
pub use divisions::{apply_by_one, divide_run, has_form_by_one, has_form_for_a_run};

#[cfg_attr(not(debug_assertions), inline(always))]
fn part<S: Isa, V: SimdBase<S>, L>(_: S, lanes: &L, part: usize) -> V {
    assert!((part + 1) * size_of::<V>() <= size_of::<L>());
    // SAFETY: it is in bounds, any bits are a vector, and its token is proved by ours.
    unsafe { (&raw const *lanes).cast::<V>().add(part).read_unaligned() }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn lane<P: Primitive>(lanes: &Lanes<P>, lane: usize) -> P {
    let lanes = &raw const *lanes;
    // SAFETY: a `bool`'s lanes are `Flags`, and a number's are an array.
    unsafe {
        if const { P::KIND.is(Kind::Bool) } {
            same((*lanes.cast::<Flags>()).bits >> (lane % WIDTH) & 1 != 0)
        } else {
            (*lanes.cast::<[P; WIDTH]>())[lane % WIDTH]
        }
    }
}

/// Lane by lane, which the optimiser may still vectorise.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn from_fn<S: Isa, P: Primitive>(isa: S, value: impl Fn(usize) -> P) -> Lanes<P> {
    with_features!(isa, {
        let (mut numbers, mut bits, mut lane) = ([MaybeUninit::<P>::uninit(); WIDTH], 0, 0);
        while lane < WIDTH {
            if const { P::KIND.is(Kind::Bool) } {
                bits |= (P::raw_bits(value(lane)) as u32) << lane;
            } else {
                numbers[lane].write(value(lane));
            }
            lane += 1;
        }
        // SAFETY: a `bool`'s lanes are `Flags`, and a number's are an array, which has been filled.
        unsafe { if const { P::KIND.is(Kind::Bool) } { same(flags(isa, bits)) } else { same(numbers) } }
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn flags<S: Isa>(isa: S, bits: u32) -> Flags {
    with_features!(isa, Flags { wide: mask32x16::from_bitmask(isa, bits.into()).to_vector().into(), bits })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn and<S: Isa>(isa: S, a: Flags, b: Flags) -> Flags {
    with_features!(
        isa,
        Flags {
            wide: (i32x16::load_array(isa, a.wide) & i32x16::load_array(isa, b.wide)).into(),
            bits: a.bits & b.bits
        }
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn or<S: Isa>(isa: S, a: Flags, b: Flags) -> Flags {
    with_features!(
        isa,
        Flags {
            wide: (i32x16::load_array(isa, a.wide) | i32x16::load_array(isa, b.wide)).into(),
            bits: a.bits | b.bits
        }
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn not<S: Isa>(isa: S, a: Flags) -> Flags {
    with_features!(isa, Flags { wide: (!i32x16::load_array(isa, a.wide)).into(), bits: a.bits ^ ALL })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn splat<S: Isa, P: Primitive>(isa: S, value: P) -> Lanes<P> {
    if const { P::KIND.is(Kind::Bool) } {
        // SAFETY: a `bool`'s lanes are `Flags`.
        return unsafe { same(flags(isa, if P::raw_bits(value) != 0 { ALL } else { 0 })) };
    }
    // SAFETY: the vector's element is of `P`'s kind.
    with_features!(isa, with_vector!(P, V => by_parts!(V<S>, _part => V::splat(isa, unsafe { same(value) }))))
}

/// `first + lane * step`, for an integer.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn ramp<S: Isa, P: Primitive>(isa: S, first: P, step: P) -> Lanes<P> {
    let offsets = from_fn::<S, P>(isa, |lane| P::from_raw_bits(P::raw_bits(step).wrapping_mul(lane as u64)));
    let first = splat(isa, first);
    with_features!(
        isa,
        with_vector!(P, V => by_parts!(V<S>, at => part::<S, V<S>, _>(isa, &first, at) + part::<S, V<S>, _>(isa, &offsets, at)))
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn select<S: Isa, P: Primitive>(isa: S, flags: Flags, new: Lanes<P>, old: Lanes<P>) -> Lanes<P> {
    if const { P::KIND.is(Kind::Bool) } {
        // SAFETY: a `bool`'s lanes are `Flags`.
        return unsafe { same(or(isa, and(isa, flags, same(new)), and(isa, not(isa, flags), same(old)))) };
    }
    with_features!(
        isa,
        with_vector!(P, V => by_parts!(V<S>, at => {
            mask::<S, V<S>>(isa, &flags, at).select(part::<S, V<S>, _>(isa, &new, at), part(isa, &old, at))
        }))
    )
}

/// The mask for one part of the lanes. Only AVX-512 keeps masks as bits.
#[cfg_attr(not(debug_assertions), inline(always))]
fn mask<S: Isa, V: SimdBase<S>>(isa: S, flags: &Flags, at: usize) -> V::Mask {
    if const { S::BITS < 512 && size_of::<V::Element>() == 4 } {
        V::Mask::from_vector(part(isa, &flags.wide, at))
    } else if const { S::BITS < 512 && size_of::<V::Element>() == 8 } {
        V::Mask::from_vector(part(isa, &convert::<S, i64, i32>(isa, flags.wide), at))
    } else {
        V::Mask::from_bitmask(isa, (flags.bits >> (at * V::LEN)).into())
    }
}

/// Defines `$has`, which says whether an intrinsic is in the list, and `$apply`, which applies it.
macro_rules! forms {
    ($has:ident, $apply:ident<$V:ident: $bound:ident>($a:ident, $b:ident, $c:ident) -> $output:ty { $($op:ident => $form:expr,)* }) => {
        const fn $has(op: Op) -> bool {
            matches!(op, $(Op::$op)|*)
        }

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $apply<S: Isa, O: Intrinsic, $V: $bound<S>, L>(isa: S, operands: &[L; 3], at: usize) -> $output {
            let ($a, $b, $c): ($V, $V, $V) = (part(isa, &operands[0], at), part(isa, &operands[1], at), part(isa, &operands[2], at));
            $(if const { matches!(O::OP, Op::$op) } { $form } else)* { unreachable!() }
        }
    };
}

// The `precise` forms are those that agree with Rust's scalars on NaN and on rounding.
forms!(has_float_form, float_form<V: SimdFloat>(a, b, c) -> V {
    add => a + b,
    sub => a - b,
    mul => a * b,
    div => a / b,
    neg => -a,
    abs => a.abs(),
    min => a.min_precise(b),
    max => a.max_precise(b),
    sqrt => a.sqrt(),
    mul_add => a.mul_add_precise(b, c),
    copysign => a.copysign(b),
    floor => a.floor(),
    ceil => a.ceil(),
    trunc => a.trunc(),
    round => a.round(),
    round_ties_even => a.round_ties_even(),
    fract => a - a.trunc(),
    recip => a.recip(),
    rsqrt => a.sqrt().recip(),
});

forms!(has_integer_form, integer_form<V: SimdInt>(a, b, _c) -> V {
    add => a + b,
    sub => a - b,
    mul => a * b,
    not => !a,
    bitand => a & b,
    bitor => a | b,
    bitxor => a ^ b,
    min => a.min(b),
    max => a.max(b),
    saturating_add => a.saturating_add(b),
    saturating_sub => a.saturating_sub(b),
});

forms!(is_comparison, comparison<V: SimdBase>(a, b, _c) -> V::Mask {
    eq => a.simd_eq(b),
    ne => !a.simd_eq(b),
    lt => a.simd_lt(b),
    le => a.simd_le(b),
    gt => a.simd_gt(b),
    ge => a.simd_ge(b),
});

#[cfg_attr(not(debug_assertions), inline(always))]
fn compare<S: Isa, O: Intrinsic, V: SimdBase<S>, L>(isa: S, operands: &[L; 3]) -> Flags {
    let low = comparison::<S, O, V, L>(isa, operands, 0);
    let mut bits = low.to_bitmask() as u32;
    if const { V::LEN < WIDTH && S::BITS < 512 } {
        let both = [low.to_vector(), comparison::<S, O, V, L>(isa, operands, 1).to_vector()];
        // SAFETY: they are sixteen 64-bit lanes.
        let wide = convert::<S, i32, i64>(isa, unsafe { same(both) });
        return Flags {
            wide,
            bits: mask32x16::from_vector(i32x16::load_array(isa, wide)).to_bitmask() as u32,
        };
    } else if const { V::LEN < WIDTH } {
        bits |= (comparison::<S, O, V, L>(isa, operands, 1).to_bitmask() as u32) << V::LEN;
    }
    if const { size_of::<V::Element>() == 4 } {
        // SAFETY: they are sixteen 32-bit lanes.
        Flags { wide: unsafe { same(low.to_vector()) }, bits }
    } else {
        flags(isa, bits)
    }
}

/// Whether an intrinsic is an instruction or two on each vector.
pub const fn is_short<P: Primitive>(op: Op) -> bool {
    match P::KIND {
        Kind::Bool => matches!(op, Op::bitand | Op::bitor | Op::not),
        Kind::F16 | Kind::Bf16 => false,
        Kind::F32 | Kind::F64 => is_comparison(op) || has_float_form(op),
        _ => is_comparison(op) || has_integer_form(op),
    }
}

/// An intrinsic, in every lane.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn apply<S: Isa, O: Intrinsic, P: Primitive>(isa: S, operands: [Lanes<P>; 3]) -> Lanes<O::Output<P>> {
    if const { P::KIND.is_half() } {
        let [a, b, c] = &operands;
        let wide = apply_natively::<S, O, f32>(
            isa,
            [widen::<S, P>(isa, a), widen::<S, P>(isa, b), widen::<S, P>(isa, c)],
        );
        // SAFETY: the intrinsic gives its operands' type, or else the same type on each.
        unsafe {
            if const { <O::Output<P>>::KIND.is_half() } {
                same(narrow::<S, P>(isa, &same(wide)))
            } else {
                same(wide)
            }
        }
    } else {
        apply_natively::<S, O, P>(isa, operands)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn widen<S: Isa, P: Primitive>(isa: S, lanes: &Lanes<P>) -> [f32; WIDTH] {
    with_features!(isa, P::widen_lanes(lanes))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn narrow<S: Isa, P: Primitive>(isa: S, wide: &[f32; WIDTH]) -> Lanes<P> {
    with_features!(isa, P::narrow_lanes(wide))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn apply_natively<S: Isa, O: Intrinsic, P: Primitive>(
    isa: S,
    operands: [Lanes<P>; 3],
) -> Lanes<O::Output<P>> {
    // SAFETY: where `P` is `bool` its lanes are `Flags`, and each of these intrinsics gives a `bool`.
    unsafe {
        if const { P::KIND.is(Kind::Bool) && matches!(O::OP, Op::bitand) } {
            return same(and(isa, same(operands[0]), same(operands[1])));
        } else if const { P::KIND.is(Kind::Bool) && matches!(O::OP, Op::bitor) } {
            return same(or(isa, same(operands[0]), same(operands[1])));
        } else if const { P::KIND.is(Kind::Bool) && matches!(O::OP, Op::not) } {
            return same(not(isa, same(operands[0])));
        } else if const { !P::KIND.is(Kind::Bool) && is_comparison(O::OP) } {
            return same(with_features!(isa, with_vector!(P, V => compare::<S, O, V<S>, _>(isa, &operands))));
        }
    }
    if const { O::OP.is_function() } {
        // SAFETY: a function gives its operands' type.
        unsafe { same(functions::apply::<S, O, P>(isa, &operands[0], &operands[1])) }
    } else if const { P::KIND.is_float() && matches!(O::OP, Op::rem) } {
        // SAFETY: so does `rem`.
        unsafe { same(functions::apply::<S, table::fmod, P>(isa, &operands[0], &operands[1])) }
    } else if const { P::KIND.is(Kind::U32) && matches!(O::OP, Op::high_product) } {
        // SAFETY: so does `high_product`.
        unsafe { same(high_products(isa, part(isa, &operands[0], 0), part(isa, &operands[1], 0))) }
    } else if const {
        P::KIND.is_float() && has_float_form(O::OP) || P::KIND.is_integer() && has_integer_form(O::OP)
    } {
        with_features!(
            isa,
            with_vector!(P, V =>
            floats by_parts!(V<S>, at => float_form::<S, O, V<S>, _>(isa, &operands, at)),
            integers by_parts!(V<S>, at => integer_form::<S, O, V<S>, _>(isa, &operands, at)))
        )
    } else {
        let [a, b, c] = &operands;
        from_fn(
            isa,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at| O::eval::<P>(lane(a, at), lane(b, at), lane(c, at)),
        )
    }
}

/// Each operand is sixteen `u32`s. The even lanes and the odd ones are multiplied where they lie, with no shuffle.
#[cfg_attr(not(debug_assertions), inline(always))]
fn high_products<S: Isa>(isa: S, a: u64x8<S>, b: u64x8<S>) -> u64x8<S> {
    const EVEN: u64 = u32::MAX as u64;
    with_features!(isa, (((a & EVEN) * (b & EVEN)) >> 32) | (((a >> 32) * (b >> 32)) & !EVEN))
}

/// Each vector passes through an operation that changes nothing. Without one, the optimiser would see lanes that
/// are only moved as bytes, and copy them through the stack.
///
/// # Safety
/// Sixteen elements can be read there.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn read<S: Isa, P: Number>(isa: S, from: *const P) -> Lanes<P> {
    // SAFETY: the caller's promise.
    let lanes = unsafe { &*from.cast::<Lanes<P>>() };
    with_features!(
        isa,
        with_vector!(P, V =>
        floats by_parts!(V<S>, at => -(-part::<S, V<S>, _>(isa, lanes, at))),
        integers by_parts!(V<S>, at => !!part::<S, V<S>, _>(isa, lanes, at)))
    )
}

/// # Safety
/// Sixteen elements can be written there.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn write<S: Isa, P: Number>(_: S, to: *mut P, lanes: Lanes<P>) {
    // SAFETY: the caller's promise.
    unsafe { to.cast::<Lanes<P>>().write(lanes) }
}
