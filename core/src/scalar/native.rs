//! The operators of each primitive, in plain Rust: what the table of intrinsics is tested against.

#![allow(missing_docs, reason = "one function for each operator")]

use crate::{Cause, Site};

/// Where the scalar body goes when Rust would panic.
pub trait Trap {
    /// Ends the thread.
    fn fault(cause: Cause, site: &Site) -> !;

    /// Notes that an operation wraps, which is a fault only on request.
    fn overflow(site: &Site);
}

macro_rules! declare {
    ($($name:ident($right:ty) -> $output:ty;)*) => {
        /// rustc has checked the written body, so an operator that a type lacks is never reached.
        pub trait Native: Sized {$(
            #[doc(hidden)]
            fn $name<H: Trap>(_: Self, _: $right, _: &Site) -> $output {
                unreachable!()
            }
        )*}
    };
}

declare! {
    native_add(Self) -> Self;
    native_sub(Self) -> Self;
    native_mul(Self) -> Self;
    native_div(Self) -> Self;
    native_rem(Self) -> Self;
    native_neg(Self) -> Self;
    native_not(Self) -> Self;
    native_bitand(Self) -> Self;
    native_bitor(Self) -> Self;
    native_bitxor(Self) -> Self;
    native_shl(u64) -> Self;
    native_shr(u64) -> Self;
    native_eq(Self) -> bool;
    native_ne(Self) -> bool;
    native_lt(Self) -> bool;
    native_le(Self) -> bool;
    native_gt(Self) -> bool;
    native_ge(Self) -> bool;
}

macro_rules! total {
    ($output:ty: $($name:ident $operator:tt),*) => {$(
        #[inline(always)]
        #[allow(clippy::bool_comparison)]
        fn $name<H: Trap>(a: Self, b: Self, _: &Site) -> $output {
            a $operator b
        }
    )*};
    (compared) => { total!(bool: native_eq ==, native_ne !=, native_lt <, native_le <=, native_gt >, native_ge >=); };
    (bitwise) => {
        total!(Self: native_bitand &, native_bitor |, native_bitxor ^);

        #[inline(always)]
        fn native_not<H: Trap>(a: Self, _: Self, _: &Site) -> Self {
            !a
        }
    };
}

macro_rules! wrapping {
    ($($name:ident($a:ident, $b:ident: $right:ty) = $overflowing:expr;)*) => {$(
        #[inline(always)]
        fn $name<H: Trap>($a: Self, $b: $right, site: &Site) -> Self {
            let result = $overflowing;
            if result.1 {
                H::overflow(site);
            }
            result.0
        }
    )*};
}

macro_rules! dividing {
    ($($name:ident $operator:tt),*) => {$(
        #[inline(always)]
        fn $name<H: Trap>(a: Self, b: Self, site: &Site) -> Self {
            if b == 0 {
                H::fault(Cause::DivisionByZero, site);
            } else if Self::MIN != 0 && b == !0 && a == Self::MIN {
                H::fault(Cause::DivisionOverflow, site);
            }
            a $operator b
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Native for $ty {
            total!(compared);
            total!(bitwise);
            dividing!(native_div /, native_rem %);
            wrapping! {
                native_add(a, b: Self) = a.overflowing_add(b);
                native_sub(a, b: Self) = a.overflowing_sub(b);
                native_mul(a, b: Self) = a.overflowing_mul(b);
                native_neg(a, _b: Self) = a.overflowing_neg();
                native_shl(a, count: u64) = (a << (count & (Self::BITS as u64 - 1)), count >= Self::BITS as u64);
                native_shr(a, count: u64) = (a >> (count & (Self::BITS as u64 - 1)), count >= Self::BITS as u64);
            }
        }
    )*};
}

macro_rules! floats {
    ($($ty:ty),*) => {$(
        impl Native for $ty {
            total!(compared);
            total!(Self: native_add +, native_sub -, native_mul *, native_div /, native_rem %);

            #[inline(always)]
            fn native_neg<H: Trap>(a: Self, _: Self, _: &Site) -> Self {
                -a
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
floats!(f32, f64);
#[cfg(feature = "half")]
floats!(half::f16, half::bf16);

impl Native for bool {
    total!(compared);
    total!(bitwise);
}
