//! Every float function, with its reference and a kernel that runs it. The bench `maths` shares this.

use guanaco::prelude::*;
use std::f64::consts::PI;

pub struct Function {
    pub name: &'static str,
    /// What selects it in the kernels.
    pub number: u32,
    /// Correctly rounded.
    pub reference: fn(f64, f64) -> f64,
    /// Where each operand usually lies.
    pub usual: [(f64, f64); 2],
    /// Errors are counted in ulps of the result, or of this if it is larger.
    pub least_scale: f64,
}

macro_rules! functions {
    ($list:ident, $kernel:ident($($option:ident)?), $host:ident, |$x:ident, $y:ident| {
        $($number:literal $name:ident: $result:expr, $reference:expr, $usual:expr $(, by $second:expr)? $(, absolute $scale:expr)?;)*
    }) => {
        pub const $list: &[Function] = &[$(Function {
            name: stringify!($name),
            number: $number,
            reference: |$x, #[allow(unused_variables)] $y| $reference,
            usual: [$usual, [$($second,)? $usual][0]],
            least_scale: [$($scale,)? 0.0][0],
        }),*];

        #[kernel($($option)?)]
        pub fn $kernel<A: Acc<Dim = U1>, T: Real>(acc: &A, out: &mut [T], xs: &[T], ys: &[T], function: u32) {
            let i = acc.global_idx();
            if i < out.len() {
                let ($x, $y) = (xs[i], ys[i]);
                out[i] = match function {
                    $($number => $result,)*
                    _ => $x,
                };
            }
        }

        /// A plain loop over the standard library's function, where it has one.
        #[allow(dead_code, reason = "only the bench has a use for it")]
        pub fn $host<T: Real>(out: &mut [T], xs: &[T], ys: &[T], function: u32) {
            let places = out.iter_mut().zip(xs.iter().zip(ys));
            match function {
                $($number => places.for_each(|(out, (&$x, &$y))| *out = ($result, $y).0),)*
                _ => {}
            }
        }
    };
}

const WIDE: (f64, f64) = (-10.0, 10.0);
const POSITIVE: (f64, f64) = (0.001, 100.0);
const UNIT: (f64, f64) = (-1.0, 1.0);

functions!(ACCURATE, accurate(), plain_loop, |x, y| {
    0 exp: x.exp(), pxfm::f_exp(x), WIDE;
    1 exp2: x.exp2(), pxfm::f_exp2(x), WIDE;
    2 exp_m1: x.exp_m1(), pxfm::f_expm1(x), (-2.0, 2.0);
    3 ln: x.ln(), pxfm::f_log(x), POSITIVE;
    4 log2: x.log2(), pxfm::f_log2(x), POSITIVE;
    5 log10: x.log10(), pxfm::f_log10(x), POSITIVE;
    6 ln_1p: x.ln_1p(), pxfm::f_log1p(x), (-1.0, 3.0);
    7 powf: x.powf(y), pxfm::f_pow(x, y), POSITIVE, by WIDE;
    8 sin: x.sin(), pxfm::f_sin(x), WIDE;
    9 cos: x.cos(), pxfm::f_cos(x), WIDE;
    10 tan: x.tan(), pxfm::f_tan(x), WIDE;
    11 asin: x.asin(), pxfm::f_asin(x), UNIT;
    12 acos: x.acos(), pxfm::f_acos(x), UNIT;
    13 atan: x.atan(), pxfm::f_atan(x), (-3.0, 3.0);
    14 atan2: x.atan2(y), pxfm::f_atan2(x, y), WIDE;
    15 sinh: x.sinh(), pxfm::f_sinh(x), (-3.0, 3.0);
    16 cosh: x.cosh(), pxfm::f_cosh(x), (-3.0, 3.0);
    17 tanh: x.tanh(), pxfm::f_tanh(x), (-3.0, 3.0);
    18 asinh: x.asinh(), pxfm::f_asinh(x), (-3.0, 3.0);
    19 acosh: x.acosh(), pxfm::f_acosh(x), (1.0, 3.0);
    20 atanh: x.atanh(), pxfm::f_atanh(x), UNIT;
    21 cbrt: x.cbrt(), pxfm::f_cbrt(x), WIDE;
    22 hypot: x.hypot(y), pxfm::f_hypot(x, y), WIDE;
    23 rsqrt: x.rsqrt(), pxfm::f_rsqrt(x), POSITIVE;
    24 remainder: x.remainder(y), libm::remainder(x, y), (-1000.0, 1000.0), by WIDE;
    25 erf: x.erf(), pxfm::f_erf(x), (-3.0, 3.0);
    26 erfc: x.erfc(), pxfm::f_erfc(x), (-3.0, 9.0);
    27 fmod: x % y, libm::fmod(x, y), (-1000.0, 1000.0), by WIDE;
});

// Their bounds hold only where the operands usually lie.
functions!(FAST, fast(fast_math), plain_loop_for_fast, |x, y| {
    0 exp: x.exp(), pxfm::f_exp(x), WIDE;
    1 exp2: T::exp2(x), pxfm::f_exp2(x), (-126.0, 127.0);
    2 ln: x.ln(), pxfm::f_log(x), POSITIVE, absolute 1.0;
    3 log2: x.log2(), pxfm::f_log2(x), POSITIVE, absolute 1.0;
    4 log10: x.log10(), pxfm::f_log10(x), POSITIVE, absolute 1.0;
    5 powf: x.powf(y), pxfm::f_pow(x, y), (0.1, 10.0), by (-4.0, 4.0);
    6 sin: x.sin(), pxfm::f_sin(x), (-PI, PI), absolute 1.0;
    7 cos: x.sin_cos().1, pxfm::f_cos(x), (-PI, PI), absolute 1.0;
    8 tan: x.tan(), pxfm::f_tan(x), UNIT, absolute 1.0;
    9 tanh: x.tanh(), pxfm::f_tanh(x), WIDE, absolute 1.0;
});
