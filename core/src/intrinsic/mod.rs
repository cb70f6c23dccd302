//! Operators and methods on primitives. [`table`] declares each one once, for every accelerator.

pub mod maths;
pub mod table;

use crate::lanes::shape::{Join, Shape};
use crate::{Kind, Primitive};

pub use table::Op;

/// The message of a fault in `clamp`.
pub const BAD_CLAMP: &str = "`clamp` needs min <= max";
/// The message of a fault in `unwrap`.
pub const UNWRAPPED_NONE: &str = "called `Option::unwrap()` on a `None` value";
/// The message of a fault in `step_by`.
pub const BAD_STEP: &str = "the step of `step_by` must be positive";

/// What comes before the name of a function, in that of its form for `fast_math`.
pub const FAST: &str = "fast_math_";

/// One row of the table, as a type.
pub trait Intrinsic {
    /// The same row, as data.
    const OP: Op;
    /// The result, for operands of type `T`.
    type Output<T: Primitive>: Primitive;
    /// The result's shape.
    type Shape<L: Shape, R: Shape>: Shape;

    /// The meaning. It is total: what Rust would panic on is checked apart. Spare operands are ignored.
    fn eval<T: Primitive>(a: T, b: T, c: T) -> Self::Output<T>;

    /// Refuses, when a kernel is compiled, a type that has no such operation.
    fn exists_for<T: Primitive>();
}

impl Op {
    /// Whether Rust panics on it for a zero divisor, or a quotient that overflows.
    pub const fn divides(self) -> bool {
        matches!(self, Self::div | Self::rem | Self::div_ceil | Self::div_euclid | Self::rem_euclid)
    }
}

/// An intrinsic on half-precision floats.
#[inline]
fn as_f32<O: Intrinsic, T: Primitive>(a: T, b: T, c: T) -> O::Output<T> {
    let wide = O::eval::<f32>(T::convert(a), T::convert(b), T::convert(c));
    let gives_a_float = const { <O::Output<T>>::KIND.is_half() };
    if gives_a_float {
        Primitive::nearest(Primitive::convert(wide))
    } else {
        Primitive::from_raw_bits(Primitive::raw_bits(wide))
    }
}

/// The types that one definition of an intrinsic serves.
#[derive(Clone, Copy)]
enum Class {
    Bool,
    Signed,
    Unsigned,
    Int,
    Float,
    Any,
}

impl Class {
    const fn holds(self, kind: Kind) -> bool {
        match self {
            Self::Bool => kind.is(Kind::Bool),
            Self::Signed => kind.is_signed(),
            Self::Unsigned => kind.is_integer() && !kind.is_signed(),
            Self::Int => kind.is_integer(),
            Self::Float => kind.is_float(),
            Self::Any => true,
        }
    }
}

// The shape rules that the table names. Wrapping arithmetic keeps a fixed step between lanes exactly.
type Sum<L, R> = <L as Shape>::Plus<R>;
type Difference<L, R> = <L as Shape>::Plus<<R as Shape>::Scaled>;
type Product<L, R> = <L as Shape>::Times<R>;
type Mixed<L, R> = Join<L, R>;

/// Runs `$body` with `P` as the type that `T` is, if that is in the class.
macro_rules! in_class {
    (Bool $body:block) => { in_class!([bool] $body) };
    (Signed $body:block) => { in_class!([i8 i16 i32 i64] $body) };
    (Unsigned $body:block) => { in_class!([u8 u16 u32 u64] $body) };
    (Int $body:block) => { in_class!([i8 i16 i32 i64 u8 u16 u32 u64] $body) };
    (Float $body:block) => { in_class!([f32 f64] $body) };
    (Any $body:block) => { in_class!([bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64] $body) };
    ([$($ty:ty)*] $body:block) => {{$(
        if const { T::KIND.is(<$ty>::KIND) } {
            type P = $ty;
            $body
        }
    )*}};
}

macro_rules! intrinsics {
    ($(
        $name:ident($($operand:ident),*) -> $output:ty, $shape:ident { $($class:ident: $rust:expr => $cpp:literal;)* }
    )*) => {
        /// An intrinsic, as data.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op { $($name),* }

        impl Op {
            /// Every row.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The row of this name.
            pub fn named(name: &str) -> Option<Self> {
                match name { $(stringify!($name) => Some(Self::$name),)* _ => None }
            }

            /// The names of the operands.
            pub fn operands(self) -> &'static [&'static str] {
                match self { $(Self::$name => &[$(stringify!($operand)),*]),* }
            }

            /// The meaning on `kind`, as a C++ expression. See the table for the names in it.
            pub fn cpp(self, kind: Kind) -> &'static str {
                match self {
                    $($(Self::$name if Class::$class.holds(kind) => $cpp,)*)*
                    _ => unreachable!("rustc accepted `{self:?}` on {kind:?}"),
                }
            }
        }

        $(
            pub struct $name;

            impl Intrinsic for $name {
                const OP: Op = Op::$name;
                type Output<T: Primitive> = $output;
                type Shape<L: Shape, R: Shape> = $shape<L, R>;

                #[inline(always)]
                fn exists_for<T: Primitive>() {
                    const {
                        let defined = false $(|| Class::$class.holds(T::KIND))*;
                        assert!(defined, concat!("kernels have no `", stringify!($name), "` for this type"));
                    }
                }

                #[inline(always)]
                #[allow(unused_variables)]
                fn eval<T: Primitive>(a: T, b: T, c: T) -> $output {
                    if const { T::KIND.is_half() } {
                        return as_f32::<Self, T>(a, b, c);
                    }
                    intrinsics!(@classes [a b c] [$($operand)*] $($class: $rust;)*);
                    unreachable!()
                }
            }
        )*
    };
    (@classes $given:tt $names:tt $($class:ident: $rust:expr;)*) => {$(
        in_class!($class {
            intrinsics!(@operands $given $names);
            // SAFETY: the table gives the result's type.
            return unsafe { Same { from: $rust }.to };
        });
    )*};
    (@operands $given:tt []) => {};
    (@operands [$given:ident $($later:ident)*] [$name:ident $($names:ident)*]) => {
        // SAFETY: `P` and `T` are of one kind.
        let $name: P = unsafe { Same { from: $given }.to };
        intrinsics!(@operands [$($later)*] [$($names)*]);
    };
}

/// Makes rows of the float functions, each of which names its algorithm in [`maths`].
macro_rules! with_functions {
    (
        functions { $($name:ident($($operand:ident),*) = $single:path $(, $double:path)? => $cpp:literal;)* }
        $($rows:tt)*
    ) => {
        intrinsics! {
            $($rows)*
            $($name($($operand),*) -> T, Mixed {
                Float: with_functions!(@of_one $($operand)*) => $cpp;
            })*
        }

        impl Op {
            /// Whether [`evaluate`] has it.
            pub const fn is_function(self) -> bool {
                matches!(self, $(Self::$name)|*)
            }
        }

        /// A float function, in each lane. A spare operand is ignored.
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn evaluate<O: Intrinsic, R: Register>(a: R, b: R) -> R {
            $(if const { matches!(O::OP, Op::$name) } {
                let [$($operand,)* ..] = [Floats(a), Floats(b)];
                return with_functions!(@call ($($operand),*) $single $(, $double)?).0;
            })*
            unreachable!("it is no function")
        }
    };
    (@of_one $a:ident) => { of_one::<Self, P>($a, $a) };
    (@of_one $a:ident $b:ident) => { of_one::<Self, P>($a, $b) };
    (@call $operands:tt $either:path) => { $either $operands };
    (@call $operands:tt $single:path, $double:path) => {
        if const { R::IS_DOUBLE } { $double $operands } else { $single $operands }
    };
}

use {in_class, intrinsics, with_functions};
