//! The float functions on a CPU. Each is one algorithm for `f32` and `f64`, and for one value or a vector of them.
//!
//! A branch on [`Register::all`] only skips work: no lane's result depends on its neighbours.

pub(super) mod algebraic;
pub(super) mod angles;
mod coefficients;
pub(super) mod error_function;
pub(super) mod exponential;
pub(super) mod fast;
mod floats;
pub(super) mod hyperbolic;
pub(super) mod logarithm;
pub(super) mod power;
mod register;
pub(super) mod trigonometric;

pub use super::table::evaluate;
pub(super) use floats::Floats;
pub use register::Register;

use super::Intrinsic;

/// The function `O` of one value. Without the instruction, each of its `mul_add`s would be a call.
#[inline(never)]
pub(super) fn of_one<O: Intrinsic, R: Register>(a: R, b: R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("fma") {
        #[target_feature(enable = "fma")]
        fn fused<O: Intrinsic, R: Register>(a: R, b: R) -> R {
            evaluate::<O, R>(a, b)
        }
        // SAFETY: the processor has the feature.
        return unsafe { fused::<O, R>(a, b) };
    }
    evaluate::<O, R>(a, b)
}
