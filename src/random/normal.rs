//! The Box-Muller transform. The usual `ln` and `cos` differ between accelerators in their last bits, so this sums
//! Taylor series with operations that do not.

use crate::{Real, device};

/// `1/3, 1/5, 1/7…`: the series of `(atanh(s) - s) / s³` in `s²`.
const fn atanh_terms<const N: usize>() -> [f64; N] {
    let (mut terms, mut at) = ([0.0; N], 0);
    while at < N {
        terms[at] = 1.0 / (2 * at + 3) as f64;
        at += 1;
    }
    terms
}

/// `-1/3!, 1/5!, -1/7!…`: the series of `(sin(x) - x) / x³` in `x²`.
const fn sin_terms<const N: usize>() -> [f64; N] {
    let (mut terms, mut term, mut at) = ([0.0; N], 1.0, 0);
    while at < N {
        term /= -(((2 * at + 2) * (2 * at + 3)) as f64);
        terms[at] = term;
        at += 1;
    }
    terms
}

/// `x + x³ p(x²)`.
#[device]
fn odd_series<T: Real, const N: usize>(x: T, terms: [f64; N]) -> T {
    let (square, mut sum) = (x * x, T::of(terms[N - 1]));
    for at in (0..N - 1).rev() {
        sum = sum * square + T::of(terms[at]);
    }
    x + x * square * sum
}

macro_rules! transforms {
    ($($name:ident($bits:ident $signed:ident) -> $float:ident, $atanh_terms:literal and $sin_terms:literal terms;)*) => {$(
        /// The radius is `√(-2 ln(u))`, where `u` is the middle of the step that `radial` numbers in `(0, 1)`.
        ///
        /// The high bits of `angular` give an angle within `π/4` of zero. Bit 0 reflects it in the diagonal, and bit 1
        /// turns it by `π`.
        #[device]
        #[inline]
        pub fn $name(radial: $bits, angular: $bits) -> ($float, $float) {
            const PLACES: u32 = $float::MANTISSA_DIGITS - 1;
            const STEP: $float = 1.0 / $bits::MAX as $float;
            const ROOT_HALF: $bits = std::$float::consts::FRAC_1_SQRT_2.to_bits();

            // `u = 2ᵉ m`, with `m` between `√½` and `√2`.
            let u = ((radial as $float + 0.5) * STEP).to_bits();
            let e = u.wrapping_sub(ROOT_HALF) as $signed >> PLACES;
            let m = $float::from_bits(u.wrapping_sub((e << PLACES) as $bits));
            let half_ln_m = odd_series((m - 1.0) / (m + 1.0), const { atanh_terms::<$atanh_terms>() });
            let squared = e.wrapping_neg() as i32 as $float * (2.0 * std::$float::consts::LN_2) - 4.0 * half_ln_m;
            let radius = if angular & 2 == 0 { squared.sqrt() } else { -squared.sqrt() };

            // Setting the bits that are dropped to a half makes the angles symmetric about zero.
            let angle = (angular & !3 | 2) as $signed as $float * (STEP * std::$float::consts::FRAC_PI_2);
            let sin = odd_series(angle, const { sin_terms::<$sin_terms>() });
            let cos = (1.0 - sin * sin).sqrt();
            if angular & 1 == 0 { (radius * cos, radius * sin) } else { (radius * sin, radius * cos) }
        }
    )*};
}

transforms! {
    normals_of_32_bits(u32 i32) -> f32, 4 and 4 terms;
    normals_of_64_bits(u64 i64) -> f64, 9 and 7 terms;
}
