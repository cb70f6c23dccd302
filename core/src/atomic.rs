//! What each atomic does to the value that it finds.

use crate::intrinsic::{Intrinsic, table};
use crate::{Number, Primitive};

macro_rules! updates {
    ($($name:ident($($operand:ident),*) |$old:ident| $new:expr;)*) => {
        /// A method of [`AtomicOps`](crate::AtomicOps), as data.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[allow(non_camel_case_types, missing_docs)]
        pub enum Update { $($name),* }

        impl Update {
            /// The one that a method of this name makes.
            pub fn named(name: &str) -> Option<Self> {
                match name { $(stringify!($name) => Some(Self::$name),)* _ => None }
            }

            /// The names of the operands after the place.
            pub fn operands(self) -> &'static [&'static str] {
                match self { $(Self::$name => &[$(stringify!($operand)),*]),* }
            }

            /// What takes the place of `old`. Spare operands are ignored.
            #[inline(always)]
            pub fn applied<T: Number>(self, old: T, operands: [T; 2]) -> T {
                match self {
                    $(Self::$name => {
                        let ($old, [$($operand,)* ..]) = (old, operands);
                        $new
                    })*
                }
            }
        }
    };
}

updates! {
    atomic_add(a) |old| table::add::eval(old, a, a);
    atomic_sub(a) |old| table::sub::eval(old, a, a);
    atomic_min(a) |old| table::min::eval(old, a, a);
    atomic_max(a) |old| table::max::eval(old, a, a);
    atomic_exchange(a) |_old| a;
    atomic_compare_exchange(a, b) |old| if T::raw_bits(old) == T::raw_bits(a) { b } else { old };
    atomic_increment(a) |old| if old >= a { T::zero() } else { old + T::one() };
    atomic_decrement(a) |old| if old == T::zero() || old > a { a } else { table::sub::eval(old, T::one(), a) };
    atomic_and(a) |old| table::bitand::eval(old, a, a);
    atomic_or(a) |old| table::bitor::eval(old, a, a);
    atomic_xor(a) |old| table::bitxor::eval(old, a, a);
    atomic_load() |old| old;
}

/// Refuses, when a kernel is compiled, a number that GPUs cannot update.
#[inline(always)]
pub fn exists_for<T: Primitive>() {
    const { assert!(size_of::<T>() >= 4, "an atomic takes a number of 32 or 64 bits") }
}
