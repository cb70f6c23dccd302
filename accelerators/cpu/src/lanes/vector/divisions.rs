//! Shifts and divisions of integers by one number for all lanes, which is often a constant.

use super::*;
use std::any::type_name;

pub const fn has_form_by_one(op: Op) -> bool {
    matches!(op, Op::div | Op::rem | Op::is_multiple_of | Op::shl | Op::shr)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn apply_by_one<S: Isa, O: Intrinsic, P: Primitive>(
    isa: S,
    lanes: Lanes<P>,
    by: P,
) -> Lanes<O::Output<P>> {
    let bits = P::raw_bits(by);
    // SAFETY: all but `is_multiple_of` give their operands' type, whose lanes are an array. It gives what `eq` does.
    unsafe {
        if const { matches!(O::OP, Op::shl | Op::shr) } {
            return same(shifted::<S, O, P>(isa, lanes, bits as u32 % (8 * size_of::<P>() as u32)));
        }
        if const { !P::KIND.is_signed() } && bits.is_power_of_two() {
            if const { matches!(O::OP, Op::div) } {
                return same(shifted::<S, table::shr, P>(isa, lanes, bits.trailing_zeros()));
            }
            let (low_bits, zeros) = (splat(isa, P::from_raw_bits(bits - 1)), splat(isa, P::default()));
            let rest = apply::<S, table::bitand, P>(isa, [lanes, low_bits, low_bits]);
            return if const { matches!(O::OP, Op::rem) } {
                same(rest)
            } else {
                same(apply::<S, table::eq, P>(isa, [same(rest), zeros, zeros]))
            };
        }
        // Spelled out where it stands, since by a constant it becomes a product.
        let (mut results, mut holds) = ([O::Output::<P>::default(); WIDTH], 0);
        for (at, result) in results.iter_mut().enumerate() {
            *result = O::eval(lane(&lanes, at), by, by);
            holds |= (Primitive::raw_bits(*result) as u32) << at;
        }
        if const { matches!(O::OP, Op::is_multiple_of) } { same(flags(isa, holds)) } else { same(results) }
    }
}

pub const fn has_form_for_a_run(op: Op) -> bool {
    matches!(op, Op::div | Op::rem | Op::div_euclid | Op::rem_euclid)
}

/// Divides `first + lane` with one division, as in `i / width` or `(i + 1) % n`. That takes a run that is not negative,
/// does not wrap, and passes at most one multiple of the divisor.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn divide_run<S: Isa, O: Intrinsic, P: Primitive>(
    isa: S,
    first: P,
    by: P,
) -> Option<Lanes<O::Output<P>>> {
    let greatest = u64::MAX >> (64 - 8 * size_of::<P>() + usize::from(P::KIND.is_signed()));
    let (start, divisor, width) = (P::raw_bits(first), P::raw_bits(by), WIDTH as u64);
    // A shift or a mask is cheaper still.
    let has_shortcut = const { !P::KIND.is_signed() && has_form_by_one(O::OP) } && divisor.is_power_of_two();
    if has_shortcut || start > greatest - (width - 1) || !(width..=greatest).contains(&divisor) {
        return None;
    }
    let (quotient, rest, one) = (start / divisor, start % divisor, P::from_raw_bits(1));
    let (rests, by) = (ramp(isa, P::from_raw_bits(rest), one), splat(isa, by));
    let (before, after) = if const { matches!(O::OP, Op::div | Op::div_euclid) } {
        (splat(isa, P::from_raw_bits(quotient)), splat(isa, P::from_raw_bits(quotient + 1)))
    } else {
        (rests, apply::<S, table::sub, P>(isa, [rests, by, by]))
    };
    let is_past = flags(isa, ALL << (divisor - rest).min(width) & ALL);
    // SAFETY: a division gives its operands' type.
    Some(unsafe { same(select::<S, P>(isa, is_past, after, before)) })
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn shifted<S: Isa, O: Intrinsic, P: Primitive>(isa: S, lanes: Lanes<P>, count: u32) -> Lanes<P> {
    with_features!(
        isa,
        with_vector!(P, V => floats unreachable!("{} does not shift", type_name::<V<S>>()), integers by_parts!(V<S>, at => {
            let part = part::<S, V<S>, _>(isa, &lanes, at);
            if const { matches!(O::OP, Op::shl) } { part << count } else { part >> count }
        }))
    )
}
