//! The operations on which Rust can panic. Here they fault, or wrap as in a release build.

use super::thread::{Thread, fail};
use guanaco_core::intrinsic::{Intrinsic, table};
use guanaco_core::{Cause, Index, Number, Primitive, Site};

fn exact<T: Primitive>(value: T) -> i128 {
    T::KIND.integer(T::raw_bits(value))
}

fn unless_overflow<T>(result: T, overflows: impl FnOnce() -> bool, site: &Site) -> T {
    if Thread::running().launch().reports_overflow && overflows() {
        fail(Cause::Overflow, site);
    }
    result
}

macro_rules! wrapping {
    ($($name:ident($a:ident $(, $b:ident)?) = $exact:expr;)*) => {$(
        pub fn $name<T: Primitive>($a: T, $($b: T,)? site: &Site) -> T {
            let result = table::$name::eval($a, [$($b,)? $a][0], $a);
            let is_exact = || {
                let ($a, $($b)?) = (exact($a), $(exact($b))?);
                $exact == exact(result)
            };
            unless_overflow(result, || T::KIND.is_integer() && !is_exact(), site)
        }
    )*};
}

wrapping! {
    add(a, b) = a + b;
    sub(a, b) = a - b;
    mul(a, b) = a.saturating_mul(b);
    neg(a) = -a;
    abs(a) = a.abs();
}

macro_rules! dividing {
    ($($name:ident)*) => {$(
        pub fn $name<T: Primitive>(a: T, b: T, site: &Site) -> T {
            if T::KIND.is_integer() && exact(b) == 0 {
                fail(Cause::DivisionByZero, site);
            }
            if T::KIND.is_signed() && exact(b) == -1 && exact(a) == T::KIND.bounds().0 {
                fail(Cause::DivisionOverflow, site);
            }
            table::$name::eval(a, b, b)
        }
    )*};
}

dividing!(div rem div_ceil div_euclid rem_euclid);

macro_rules! shifting {
    ($($name:ident)*) => {$(
        pub fn $name<T: Number>(a: T, count: impl Number, site: &Site) -> T {
            let overflows = || !(0..8 * size_of::<T>() as i128).contains(&exact(count));
            unless_overflow(table::$name::eval(a, T::of(count), a), overflows, site)
        }
    )*};
}

shifting!(shl shr);

pub fn clamp<T: Primitive>(value: T, min: T, max: T, site: &Site) -> T {
    if !table::le::eval(min, max, max) {
        fail(Cause::Panic(guanaco_core::intrinsic::BAD_CLAMP), site);
    }
    table::clamp::eval(value, min, max)
}

pub fn step<I: Index>(step: I, site: &Site) -> usize {
    if step <= I::zero() {
        fail(Cause::Panic(guanaco_core::intrinsic::BAD_STEP), site);
    }
    usize::of(step)
}

pub fn unwrap<T>(option: Option<T>, site: &Site) -> T {
    option.unwrap_or_else(|| fail(Cause::Panic(guanaco_core::intrinsic::UNWRAPPED_NONE), site))
}
