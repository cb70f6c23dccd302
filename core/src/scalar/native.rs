//! The operators of each primitive, in plain Rust: what the table of intrinsics is tested against.

#![allow(missing_docs, reason = "one function for each operator")]

use crate::{Cause, Primitive, Site};

/// Where the scalar body goes when Rust would panic.
pub trait Trap {
    /// Ends the thread.
    fn fault(cause: Cause, site: &Site) -> !;

    /// Notes that an operation wraps, which is a fault only on request.
    fn overflow(site: &Site);

    /// The same, for an operation with this result.
    fn wrapped<T>(result: T, site: &Site) -> T {
        Self::overflow(site);
        result
    }
}

macro_rules! declare {
    ($($name:ident -> $output:ty),*; $($shift:ident),*) => {
        /// rustc has checked the written body, so an operator that a type lacks is never reached.
        pub trait Native: Sized {
            $(#[doc(hidden)]
            fn $name<H: Trap>(_: Self, _: Self, _: &Site) -> $output {
                unreachable!()
            })*

            $(#[doc(hidden)]
            fn $shift<H: Trap, Count: Primitive>(_: Self, _: Count, _: &Site) -> Self {
                unreachable!()
            })*
        }
    };
}

declare! {
    native_add -> Self, native_sub -> Self, native_mul -> Self, native_div -> Self, native_rem -> Self, native_neg -> Self,
    native_not -> Self, native_bitand -> Self, native_bitor -> Self, native_bitxor -> Self,
    native_eq -> bool, native_ne -> bool, native_lt -> bool, native_le -> bool, native_gt -> bool, native_ge -> bool;
    native_shl, native_shr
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
    ($($name:ident($a:ident, $b:ident) = $overflowing:expr;)*) => {$(
        #[inline(always)]
        fn $name<H: Trap>($a: Self, $b: Self, site: &Site) -> Self {
            match $overflowing {
                (result, false) => result,
                _ => H::wrapped($overflowing.0, site),
            }
        }
    )*};
}

macro_rules! shifting {
    ($($name:ident $operator:tt),*) => {$(
        #[inline(always)]
        fn $name<H: Trap, Count: Primitive>(a: Self, count: Count, site: &Site) -> Self {
            let count = Count::raw_bits(count);
            if count >= Self::BITS as u64 {
                H::overflow(site);
            }
            a $operator (count & const { Self::BITS as u64 - 1 })
        }
    )*};
}

macro_rules! dividing {
    ($($name:ident $operator:tt),*) => {$(
        #[inline(always)]
        fn $name<H: Trap>(a: Self, b: Self, site: &Site) -> Self {
            if b == 0 {
                H::fault(Cause::DivisionByZero, site);
            } else if const { Self::MIN != 0 } && b == !0 && a == Self::MIN {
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
            shifting!(native_shl <<, native_shr >>);
            wrapping! {
                native_add(a, b) = a.overflowing_add(b);
                native_sub(a, b) = a.overflowing_sub(b);
                native_mul(a, b) = a.overflowing_mul(b);
                native_neg(a, _b) = a.overflowing_neg();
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
