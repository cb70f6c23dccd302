//! Intrinsics and casts, each in the cheapest form that the operands' shapes allow. None of them faults, so
//! lanes that are off may compute on anything.

use super::mask::ALL;
use super::stages::with_features;
use super::{Group, Isa, Shape, Val, vector};
use guanaco_core::enums::Cast;
use guanaco_core::intrinsic::{Intrinsic, Op};
use guanaco_core::lanes::shape::{Form, Join, Varying};
use guanaco_core::lanes::{Both, WIDTH};
use guanaco_core::{Number, Primitive, same};
use std::hint::cold_path;

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn unary<O: Intrinsic, T: Primitive, A: Shape>(
    group: Group<impl Isa>,
    a: Val<T, A>,
) -> Val<O::Output<T>, A::Mixed> {
    any_shapes::<O, T, _, _, _, _>(group.isa, a, a, a)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn binary<O: Intrinsic, T: Primitive, A: Shape, B: Shape>(
    group: Group<impl Isa>,
    a: Val<T, A>,
    b: Val<T, B>,
) -> Val<O::Output<T>, O::Shape<A, B>> {
    let isa = group.isa;
    if const { matches!(<O::Shape<A, B>>::FORM, Form::Consecutive | Form::Strided) } {
        return with_features!(isa, {
            let (first_a, first_b) = (a.first_and_step().0, b.first_and_step().0);
            let step = match O::OP {
                Op::add => step(a).wrapping_add(step(b)),
                Op::sub => step(a).wrapping_sub(step(b)),
                // One factor is uniform, so one of these terms is zero.
                _ => step(a)
                    .wrapping_mul(T::raw_bits(first_b))
                    .wrapping_add(step(b).wrapping_mul(T::raw_bits(first_a))),
            };
            Val::linear(O::eval(first_a, first_b, first_b), Primitive::from_raw_bits(step))
        });
    }
    if const { A::FORM.is(Form::Consecutive) && B::FORM.is_uniform() && is_ordering(O::OP) } {
        let (all_hold, none_holds) = settled::<T>(O::OP, a.first_and_step().0, b.lane(0));
        let mut bits = ALL;
        if !all_hold {
            cold_path();
            bits = 0;
            if !none_holds {
                // SAFETY: an ordering gives a `bool`.
                bits = unsafe {
                    same::<_, Val<bool, Varying>>(evaluated::<O, T, _, _, _, Varying>(isa, a, b, b))
                }
                .bits();
            }
        }
        // SAFETY: an ordering gives a `bool`, whose lanes are `Flags`.
        return Val::varying(unsafe { same(vector::flags(isa, bits)) });
    }
    if const { A::FORM.is(Form::Consecutive) && B::FORM.is_uniform() && vector::has_form_for_a_run(O::OP) }
        && let Some(lanes) = vector::divide_run::<_, O, T>(isa, a.lane(0), b.lane(0))
    {
        return Val::varying(lanes);
    }
    if const {
        !A::FORM.is_uniform()
            && B::FORM.is_uniform()
            && T::KIND.is_integer()
            && vector::has_form_by_one(O::OP)
    } {
        return Val::varying(vector::apply_by_one::<_, O, T>(isa, a.lanes(isa), b.lane(0)));
    }
    any_shapes::<O, T, _, _, _, _>(isa, a, b, b)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn ternary<O: Intrinsic, T: Primitive, A: Shape, B: Shape, C: Shape>(
    group: Group<impl Isa>,
    a: Val<T, A>,
    b: Val<T, B>,
    c: Val<T, C>,
) -> Val<O::Output<T>, Join<A, Join<B, C>>> {
    any_shapes::<O, T, _, _, _, _>(group.isa, a, b, c)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn any_shapes<O: Intrinsic, T: Primitive, A: Shape, B: Shape, C: Shape, R: Shape>(
    isa: impl Isa,
    a: Val<T, A>,
    b: Val<T, B>,
    c: Val<T, C>,
) -> Val<O::Output<T>, R> {
    // Any other might be too long to be inlined.
    if const { vector::is_short::<T>(O::OP) } {
        with_features!(isa, evaluated::<O, T, A, B, C, R>(isa, a, b, c))
    } else {
        evaluated::<O, T, A, B, C, R>(isa, a, b, c)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn evaluated<O: Intrinsic, T: Primitive, A: Shape, B: Shape, C: Shape, R: Shape>(
    isa: impl Isa,
    a: Val<T, A>,
    b: Val<T, B>,
    c: Val<T, C>,
) -> Val<O::Output<T>, R> {
    if const { R::FORM.is_uniform() } {
        Val::uniform(O::eval(a.lane(0), b.lane(0), c.lane(0)))
    } else {
        Val::varying(vector::apply::<_, O, T>(isa, [a.lanes(isa), b.lanes(isa), c.lanes(isa)]))
    }
}

/// The step between the lanes of an integer with a linear shape, as bits.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn step<T: Primitive, S: Shape>(value: Val<T, S>) -> u64 {
    let Both(_, step) = value.first_and_step();
    if const { S::FORM.is(Form::Strided) } { T::raw_bits(step) } else { S::FORM.is(Form::Consecutive).into() }
}

const fn is_ordering(op: Op) -> bool {
    matches!(op, Op::lt | Op::le | Op::gt | Op::ge)
}

/// Whether `first + lane` is in the order `op` to `limit`, surely in all lanes and surely in none: a guard like `i < n`,
/// without a vector.
#[cfg_attr(not(debug_assertions), inline(always))]
fn settled<T: Primitive>(op: Op, first: T, limit: T) -> (bool, bool) {
    // Flipping the sign bit makes signed integers order as unsigned ones.
    let greatest = u64::MAX >> (64 - 8 * size_of::<T>());
    let flip = if T::KIND.is_signed() { greatest / 2 + 1 } else { 0 };
    let (first, limit, reach) = (T::raw_bits(first) ^ flip, T::raw_bits(limit) ^ flip, WIDTH as u64 - 1);
    // These bounds depend on the limit alone, so they are lifted out of loops.
    let least_above = limit.saturating_add(matches!(op, Op::le | Op::gt).into());
    let (lows, highs) = (least_above.saturating_sub(reach), (greatest - reach).saturating_sub(least_above));
    let (is_below, is_above) = (first < lows, first.wrapping_sub(least_above) < highs);
    if matches!(op, Op::lt | Op::le) { (is_below, is_above) } else { (is_above, is_below) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn convert<To: Number, From: Cast, S: Shape>(
    group: Group<impl Isa>,
    value: Val<From, S>,
) -> Val<To, S::Mixed> {
    if const { S::FORM.is_uniform() } {
        return Val::uniform(To::of(From::source(value.lane(0))));
    }
    // SAFETY: `Cast` promises it.
    Val::varying(vector::convert::<_, To, From::Source>(group.isa, unsafe { same(value.lanes(group.isa)) }))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn reinterpret<To: Number, From: Number, S: Shape>(
    group: Group<impl Isa>,
    value: Val<From, S>,
) -> Val<To, S::Mixed> {
    const { assert!(size_of::<To>() == size_of::<From>()) };
    // SAFETY: any bits are a number, and numbers of one size have lanes of one layout.
    unsafe { same(value.reshape::<_, S::Mixed>(group.isa)) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn convert_like<To: Number, From: Primitive, S: Shape>(
    group: Group<impl Isa>,
    value: Val<From, S>,
    _: Val<To, impl Shape>,
) -> Val<To, S::Mixed> {
    convert(group, value)
}
