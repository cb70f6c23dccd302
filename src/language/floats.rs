//! The methods of floats that are not intrinsics.

use crate::{Number, Real};
use guanaco_macros::library;

pub mod in_scope {
    #[cfg(feature = "half")]
    pub use super::{OfBf16 as _, OfF16 as _};
    pub use super::{OfF32 as _, OfF64 as _, OfReals as _};
}

#[library(OfReals)]
impl<T: Real> T {
    /// By squaring, from the lowest bit of the exponent up.
    fn powi(self, exponent: i32) -> Self {
        let (mut power, mut square, mut bits) = (T::one(), self, exponent.wrapping_abs() as u32);
        while bits != 0 {
            if bits & 1 != 0 {
                power *= square;
            }
            (square, bits) = (square * square, bits >> 1);
        }
        if exponent < 0 { T::one() / power } else { power }
    }
}

macro_rules! floats {
    ($($name:ident $ty:ident $bits:ident $degrees:expr;)*) => {$(
        #[library($name)]
        impl $ty {
            fn to_bits(self) -> $bits {
                $bits::with_bits_of(self)
            }

            fn to_degrees(self) -> Self {
                self * const { $degrees }
            }

            fn to_radians(self) -> Self {
                self * const { std::$ty::consts::PI / 180.0 }
            }
        }
    )*};
}

floats! {
    OfF32 f32 u32 1f32.to_degrees();
    OfF64 f64 u64 1f64.to_degrees();
}

#[cfg(feature = "half")]
macro_rules! halves {
    ($($name:ident $ty:ident),*) => {$(
        #[library($name)]
        impl half::$ty {
            fn to_bits(self) -> u16 {
                u16::with_bits_of(self)
            }

            fn to_f32(self) -> f32 {
                f32::of(self)
            }

            fn to_f64(self) -> f64 {
                f64::of(self)
            }
        }
    )*};
}

#[cfg(feature = "half")]
halves!(OfF16 f16, OfBf16 bf16);
