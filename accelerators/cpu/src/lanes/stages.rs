//! Has the optimiser simplify a part of a kernel before it inlines it. Forced inlining comes before any simplifying, and takes
//! time as the square of a function's size. A stage is short, or is called from one place, so it is inlined afterwards.

use super::{Group, Isa, Shape, Val};
use guanaco_core::Value;
use guanaco_core::kernel::Code;

/// `work` must be `#[inline(always)]`, so that it is compiled for the instruction set. A kernel that names its block is tuned
/// by hand and has few copies, so it is inlined whole.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn staged<K: Code, R>(group: Group<impl Isa>, work: impl FnOnce() -> R) -> R {
    #[inline]
    fn stage<R>(isa: impl Isa, work: impl FnOnce() -> R) -> R {
        isa.vectorize(work)
    }
    if const { K::THREADS.is_some() || cfg!(debug_assertions) } { work() } else { stage(group.isa, work) }
}

/// The same for a load, if it is of more than one number.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn staged_load<K: Code, T: Value, S: Shape>(
    group: Group<impl Isa>,
    load: impl FnOnce() -> Option<Val<T, S>>,
) -> Option<Val<T, S>> {
    if const { T::AS_PRIMITIVE.is_some() } { load() } else { staged::<K, _>(group, load) }
}

/// A short operation as a function of its own, which is compiled once, with the instruction set's features.
macro_rules! with_features {
    ($isa:expr, $body:expr) => {
        $isa.vectorize(
            #[cfg_attr(not(debug_assertions), inline(always))]
            move || $body,
        )
    };
}
pub(super) use with_features;

/// The same for an operation on each primitive of a `T`, unless they are so many that it might not be inlined.
macro_rules! with_features_if_small {
    ($T:ty, $isa:expr, $body:expr) => {
        if const { size_of::<$T>() <= 64 } {
            $crate::lanes::stages::with_features!($isa, $body)
        } else {
            $body
        }
    };
}
pub(super) use with_features_if_small;
