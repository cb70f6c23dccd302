//! The methods on which Rust can panic. Here they fault, or wrap as in a release build.

use super::{At, Faults, fail};
use guanaco_core::intrinsic::{BAD_CLAMP, BAD_STEP, Intrinsic, Op};
use guanaco_core::scalar::Trap;
use guanaco_core::{Cause, Index, Primitive, Site};

/// An intrinsic, after the checks that Rust makes for it. Spare operands are ignored.
#[inline(always)]
pub fn intrinsic<O: Intrinsic, T: Primitive>(a: T, b: T, c: T, site: &Site) -> O::Output<T> {
    O::exists_for::<T>();
    if const { O::OP.divides() && T::KIND.is_integer() } {
        T::native_div::<Faults>(a, b, site);
    }
    if const { matches!(O::OP, Op::clamp) } {
        check_bounds(b, c, site);
    }
    if const { matches!(O::OP, Op::abs) && T::KIND.is_signed() } {
        check_magnitude(a, site);
    }
    O::eval(a, b, c)
}

#[inline(always)]
fn check_bounds<T: Primitive>(least: T, greatest: T, site: &Site) {
    if !T::native_le::<Faults>(least, greatest, site) {
        fail(Cause::Panic(BAD_CLAMP.into()), site);
    }
}

#[inline(always)]
fn check_magnitude<T: Primitive>(value: T, site: &Site) {
    if T::raw_bits(value) == const { 1 << (8 * size_of::<T>() - 1) } {
        Faults::overflow(site);
    }
}

#[inline(always)]
pub fn step<I: Index>(At(step, site): At<I>) -> usize {
    if step <= I::zero() {
        fail(Cause::Panic(BAD_STEP.into()), site);
    }
    I::to_position(step)
}

#[inline(always)]
pub fn expect<T>(option: Option<T>, message: &str, site: &Site) -> T {
    if let Some(value) = option { value } else { fail(Cause::Panic(message.into()), site) }
}
