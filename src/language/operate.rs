//! Operators in lane code and in the IR. The macro knows no types, so rustc picks each one's meaning here.

use guanaco_core::intrinsic::Intrinsic;
use guanaco_core::intrinsic::table::{self, *};
use guanaco_core::ir::{Builder, Sym};
use guanaco_core::operator::{Assigning, BuiltIn, Primitives};
use guanaco_core::scalar::ScalarOperator;
use guanaco_core::{Integer, Primitive, Site, Value};
use guanaco_cpu::lanes::{self, Group, Isa, Join, Mask, Shape, Span, Val};
use guanaco_cpu::scalar::Faults;

/// The operator `O`, with an `L` on the left and an `R` on the right. A unary one is given its operand twice.
#[diagnostic::on_unimplemented(
    message = "a kernel has no such operator for `{L}` and `{R}`",
    note = "it needs an `impl` that is written out and marked `#[device]`"
)]
pub trait Operator<O, R: Value = Self, L: Value = Self> {
    type Output: Value;
    type Shape<A: Shape, B: Shape>: Shape;

    fn describe(builder: &mut Builder, left: Sym<L>, right: Sym<R>, site: &'static Site)
    -> Sym<Self::Output>;

    /// The mask may have no lanes.
    fn lanes<A: Shape, B: Shape>(
        group: Group<impl Isa>,
        mask: Mask,
        left: Val<L, A>,
        right: Val<R, B>,
        site: &'static Site,
    ) -> Option<Val<Self::Output, Self::Shape<A, B>>>;

    #[inline(always)]
    fn span(_: Span<L>, _: Span<R>) -> Span<Self::Output> {
        Span::UNKNOWN
    }
}

/// What a bound such as `T: AddAssign` promises the products.
pub trait Assigns<O, R: Value = Self>:
    Value + Operator<O, R, Output = Self> + ScalarOperator<Faults, O, R, Output = Self>
{
}

impl<O, R: Value, T: Value + Operator<O, R, Output = T> + ScalarOperator<Faults, O, R, Output = T>>
    Assigns<O, R> for T
{
}

pub fn describe<O, L: Value + Operator<O, R>, R: Value>(
    builder: &mut Builder,
    left: Sym<L>,
    right: Sym<R>,
    site: &'static Site,
) -> Sym<L::Output> {
    L::describe(builder, left, right, site)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn lanes<O, L: Value + Operator<O, R>, R: Value, A: Shape, B: Shape>(
    group: Group<impl Isa>,
    mask: Mask,
    left: Val<L, A>,
    right: Val<R, B>,
    site: &'static Site,
) -> Option<Val<L::Output, L::Shape<A, B>>> {
    L::lanes(group, mask, left, right, site)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn span<O, L: Value + Operator<O, R>, R: Value>(left: Span<L>, right: Span<R>) -> Span<L::Output> {
    L::span(left, right)
}

/// Lane code takes an integer that comes of `+` or `-` to step from lane to lane as its operands do.
pub const fn gives_no_integer<T: Value>() {
    assert!(
        !matches!(T::AS_PRIMITIVE, Some(kind) if kind.is_integer()),
        "in a kernel, an overloaded `+` or `-` cannot give an integer; write a method"
    );
}

/// An operator that on primitives takes two of one type, as all do but the shifts.
pub trait OfOneType {}

impl<O: OfOneType, T: BuiltIn<Family: Operator<O, T, T>>> Operator<O, T, T> for T {
    type Output = <T::Family as Operator<O, T, T>>::Output;
    type Shape<A: Shape, B: Shape> = <T::Family as Operator<O, T, T>>::Shape<A, B>;

    fn describe(
        builder: &mut Builder,
        left: Sym<T>,
        right: Sym<T>,
        site: &'static Site,
    ) -> Sym<Self::Output> {
        T::Family::describe(builder, left, right, site)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lanes<A: Shape, B: Shape>(
        group: Group<impl Isa>,
        mask: Mask,
        left: Val<T, A>,
        right: Val<T, B>,
        site: &'static Site,
    ) -> Option<Val<Self::Output, Self::Shape<A, B>>> {
        T::Family::lanes(group, mask, left, right, site)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn span(left: Span<T>, right: Span<T>) -> Span<Self::Output> {
        T::Family::span(left, right)
    }
}

macro_rules! of_primitives {
    ($output:ty: $($row:ident [$($op:ty),*] $span:tt)*) => {$($( of_primitives!(@one $output, $row, $op, $span); )*)*};
    (@one $output:ty, $row:ident, $op:ty, [$($span:ident)?]) => {
        impl OfOneType for $op {}

        impl<T: Primitive> Operator<$op, T, T> for Primitives<T> {
            type Output = $output;
            type Shape<A: Shape, B: Shape> = <table::$row as Intrinsic>::Shape<A, B>;

            fn describe(builder: &mut Builder, left: Sym<T>, right: Sym<T>, site: &Site) -> Sym<$output> {
                builder.checked_apply::<$row, T>(&[left, right], site)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn lanes<A: Shape, B: Shape>(
                group: Group<impl Isa>,
                mask: Mask,
                left: Val<T, A>,
                right: Val<T, B>,
                site: &Site,
            ) -> Option<Val<$output, Self::Shape<A, B>>> {
                if const { $row::OP.divides() } {
                    lanes::check_operands::<$row, T>(group, mask, (left, right, right), site)?;
                }
                Some(lanes::binary::<$row, T, A, B>(group, left, right))
            }

            $(#[cfg_attr(not(debug_assertions), inline(always))]
            fn span(left: Span<T>, right: Span<T>) -> Span<T> {
                left.$span(right)
            })?
        }
    };
}

of_primitives! { T:
    add [add, Assigning<add>] [add]
    sub [sub, Assigning<sub>] [sub]
    mul [mul, Assigning<mul>] [mul]
    div [div, Assigning<div>] []
    rem [rem, Assigning<rem>] []
    bitand [bitand, Assigning<bitand>] []
    bitor [bitor, Assigning<bitor>] []
    bitxor [bitxor, Assigning<bitxor>] []
    neg [neg] []
    not [not] []
}

of_primitives!(bool: eq [eq] [] ne [ne] [] lt [lt] [] le [le] [] gt [gt] [] ge [ge] []);

// Only a count's low bits matter, and any integer type keeps those.
macro_rules! shifts {
    ($($row:ident $op:ty),*) => {$(
        impl<T: Integer, R: Integer> Operator<$op, R, T> for T {
            type Output = T;
            type Shape<A: Shape, B: Shape> = Join<A, B::Mixed>;

            fn describe(builder: &mut Builder, left: Sym<T>, count: Sym<R>, _: &Site) -> Sym<T> {
                let count = builder.convert(count);
                builder.apply::<$row, T>(&[left, count])
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn lanes<A: Shape, B: Shape>(
                group: Group<impl Isa>,
                _: Mask,
                left: Val<T, A>,
                count: Val<R, B>,
                _: &Site,
            ) -> Option<Val<T, Self::Shape<A, B>>> {
                Some(lanes::binary::<$row, T, A, _>(group, left, lanes::convert(group, count)))
            }
        }
    )*};
}

shifts!(shl shl, shl Assigning<shl>, shr shr, shr Assigning<shr>);
