//! Operators in the instrumented scalar body.

use super::Trap;
use crate::intrinsic::table::*;
use crate::operator::Assigning;
use crate::{Dim, Index, Integer, Primitive, Real, Site, Value, Vector};
use num_complex::Complex;
use std::cmp::Ordering;

/// The operator `O`, with `Self` on the left and an `R` on the right. A unary one is given its operand twice.
#[diagnostic::on_unimplemented(
    message = "a kernel has no such operator for `{Self}` and `{R}`",
    note = "it needs an `impl` that is written out and marked `#[device]`"
)]
pub trait ScalarOperator<H: Trap, O, R = Self>: Sized {
    /// The result.
    type Output: Value;

    /// Applies it. As a method it would add a call, whose arguments a debug build stores even when it is inlined.
    const APPLY: fn(Self, R, &'static Site) -> Self::Output;
}

macro_rules! operator {
    ([$($generics:tt)*] $op:ty, $left:ty, $right:ty => $output:ty, $apply:expr) => {
        impl<H: Trap, $($generics)*> ScalarOperator<H, $op, $right> for $left {
            type Output = $output;

            const APPLY: fn(Self, $right, &'static Site) -> $output = $apply;
        }
    };
}

macro_rules! of_primitives {
    ($output:ty: $($op:ty, $native:ident;)*) => {$(
        operator!([T: Primitive] $op, T, T => $output, T::$native::<H>);
    )*};
}

of_primitives! { T:
    add, native_add; Assigning<add>, native_add;
    sub, native_sub; Assigning<sub>, native_sub;
    mul, native_mul; Assigning<mul>, native_mul;
    div, native_div; Assigning<div>, native_div;
    rem, native_rem; Assigning<rem>, native_rem;
    bitand, native_bitand; Assigning<bitand>, native_bitand;
    bitor, native_bitor; Assigning<bitor>, native_bitor;
    bitxor, native_bitxor; Assigning<bitxor>, native_bitxor;
    neg, native_neg; not, native_not;
}

of_primitives!(bool: eq, native_eq; ne, native_ne; lt, native_lt; le, native_le; gt, native_gt; ge, native_ge;);

macro_rules! shifts {
    ($($op:ty, $native:ident;)*) => {$(
        operator!([T: Integer, R: Integer] $op, T, R => T, T::$native::<H, R>);
    )*};
}

shifts!(shl, native_shl; Assigning<shl>, native_shl; shr, native_shr; Assigning<shr>, native_shr;);

macro_rules! of_complex {
    ($($op:ident $plain:tt $assigning:tt),*) => {$(
        operator!([T: Real] $op, Complex<T>, Complex<T> => Complex<T>, |a, b, _| a $plain b);
        operator!([T: Real] $op, Complex<T>, T => Complex<T>, |a, b, _| a $plain b);
        operator!([] $op, f32, Complex<f32> => Complex<f32>, |a, b, _| a $plain b);
        operator!([] $op, f64, Complex<f64> => Complex<f64>, |a, b, _| a $plain b);
        operator!([T: Real] Assigning<$op>, Complex<T>, Complex<T> => Complex<T>, |mut a, b, _| { a $assigning b; a });
        operator!([T: Real] Assigning<$op>, Complex<T>, T => Complex<T>, |mut a, b, _| { a $assigning b; a });
    )*};
}

of_complex!(add + +=, sub - -=, mul * *=, div / /=);
operator!([T: Real] neg, Complex<T>, Complex<T> => Complex<T>, |a, _, _| -a);

/// A type that can be compared with itself.
pub trait Equal<H: Trap>: Value + ScalarOperator<H, eq, Output = bool> {}

impl<H: Trap, T: Value + ScalarOperator<H, eq, Output = bool>> Equal<H> for T {}

fn equal<H: Trap, T: Equal<H>>(a: T, b: T, site: &'static Site) -> bool {
    T::APPLY(a, b, site)
}

macro_rules! equalities {
    ($($generics:tt $ty:ty, $equal:expr;)*) => {$(
        operator!($generics eq, $ty, $ty => bool, $equal);
        operator!($generics ne, $ty, $ty => bool, |a, b, site| !equal::<H, _>(a, b, site));
    )*};
}

equalities! {
    [] Ordering, |a, b, _| a == b;
    [T: Real] Complex<T>, |a, b, _| a == b;
    [I: Index, D: Dim] Vector<I, D>, |a, b, _| a == b;
    [T: Equal<H>] Option<T>, |a, b, site| a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| equal::<H, _>(a, b, site));
    [T: Equal<H>, const N: usize] [T; N], |a, b, site| a.into_iter().zip(b).all(|(a, b)| equal::<H, _>(a, b, site));
    [A: Equal<H>, B: Equal<H>] (A, B), |a, b, site| equal::<H, _>(a.0, b.0, site) && equal::<H, _>(a.1, b.1, site);
    [A: Equal<H>, B: Equal<H>, C: Equal<H>] (A, B, C), |a, b, site| {
        equal::<H, _>(((a.0, a.1), a.2), ((b.0, b.1), b.2), site)
    };
    [A: Equal<H>, B: Equal<H>, C: Equal<H>, D: Equal<H>] (A, B, C, D), |a, b, site| {
        equal::<H, _>(((a.0, a.1), (a.2, a.3)), ((b.0, b.1), (b.2, b.3)), site)
    };
}
