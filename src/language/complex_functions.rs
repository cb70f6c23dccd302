//! The functions of a `Complex`, with the branch cuts and the usual formulas that `num-complex` has.

use crate::Real;
use guanaco_macros::library;
use num_complex::Complex;

#[library(ComplexFunctions)]
impl<T: Real> Complex<T> {
    fn norm(self) -> T {
        self.re.hypot(self.im)
    }

    fn arg(self) -> T {
        self.im.atan2(self.re)
    }

    fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }

    fn cis(angle: T) -> Self {
        Complex { re: angle.cos(), im: angle.sin() }
    }

    fn from_polar(length: T, angle: T) -> Self {
        Self::cis(angle) * length
    }

    fn exp(self) -> Self {
        let (length, zero) = (self.re.exp(), T::zero());
        // Here the product would be NaN, although all or part of the result is known.
        let has_no_angle = !self.im.is_finite() & self.re.is_infinite();
        let re = if has_no_angle { length } else { length * self.im.cos() };
        let is_real = (self.im == zero) | has_no_angle & (length == zero);
        Complex { re, im: if is_real { zero.copysign(self.im) } else { length * self.im.sin() } }
    }

    fn ln(self) -> Self {
        Complex { re: self.norm().ln(), im: self.arg() }
    }

    fn log2(self) -> Self {
        self.ln() / T::LN_2()
    }

    fn log10(self) -> Self {
        self.ln() / T::LN_10()
    }

    fn log(self, base: T) -> Self {
        self.ln() / base.ln()
    }

    /// The larger part comes from a sum that cannot cancel, and the smaller from the larger.
    fn sqrt(self) -> Self {
        // Scaling by a square keeps the sum from overflowing, or from losing bits as a subnormal.
        let is_huge = self.re.abs().max(self.im.abs()) > T::max_value() * T::of(0.125);
        let (z, back) =
            if is_huge { (self * T::of(0.125), T::of(2.0)) } else { (self * T::of(2.0), T::of(0.5)) };
        let larger = (z.re.abs() + z.norm()).sqrt() * back;
        let height = self.im.abs();
        let smaller =
            if (height == T::zero()) | height.is_infinite() { height } else { height / (larger + larger) };
        let (re, im) = if self.re < T::zero() { (smaller, larger) } else { (larger, smaller) };
        Complex { re, im: im.copysign(self.im) }
    }

    fn cbrt(self) -> Self {
        Self::from_polar(self.norm().cbrt(), self.arg() / T::of(3.0))
    }

    fn powf(self, exponent: T) -> Self {
        let (length, angle) = (self.norm().powf(exponent), self.arg() * exponent);
        if exponent == T::zero() {
            Complex { re: T::one(), im: T::zero() }
        } else {
            Complex { re: length * angle.cos(), im: length * angle.sin() }
        }
    }

    fn powc(self, exponent: Self) -> Self {
        let is_zero = (exponent.re == T::zero()) & (exponent.im == T::zero());
        if is_zero { Complex { re: T::one(), im: T::zero() } } else { (exponent * self.ln()).exp() }
    }

    fn expf(self, base: T) -> Self {
        Self::from_polar(base.powf(self.re), self.im * base.ln())
    }

    fn sin(self) -> Self {
        Complex { re: self.re.sin() * self.im.cosh(), im: self.re.cos() * self.im.sinh() }
    }

    fn cos(self) -> Self {
        Complex { re: self.re.cos() * self.im.cosh(), im: -self.re.sin() * self.im.sinh() }
    }

    fn tan(self) -> Self {
        let mirrored = Complex { re: self.im, im: self.re }.tanh();
        Complex { re: mirrored.im, im: mirrored.re }
    }

    fn sinh(self) -> Self {
        Complex { re: self.re.sinh() * self.im.cos(), im: self.re.cosh() * self.im.sin() }
    }

    fn cosh(self) -> Self {
        Complex { re: self.re.cosh() * self.im.cos(), im: self.re.sinh() * self.im.sin() }
    }

    fn tanh(self) -> Self {
        let twice = self + self;
        Complex { re: twice.re.sinh(), im: twice.im.sin() } / (twice.re.cosh() + twice.im.cos())
    }

    fn asin(self) -> Self {
        let one = Complex { re: T::one(), im: T::zero() };
        -Self::i() * (Self::i() * self + (one - self * self).sqrt()).ln()
    }

    fn acos(self) -> Self {
        let one = Complex { re: T::one(), im: T::zero() };
        -Self::i() * (self + Self::i() * (one - self * self).sqrt()).ln()
    }

    fn atan(self) -> Self {
        let turned = (Self::i() * self).atanh();
        Complex { re: turned.im, im: -turned.re }
    }

    fn asinh(self) -> Self {
        let one = Complex { re: T::one(), im: T::zero() };
        (self + (self * self + one).sqrt()).ln()
    }

    fn acosh(self) -> Self {
        let (one, two) = (Complex { re: T::one(), im: T::zero() }, Complex { re: T::of(2.0), im: T::zero() });
        (((self + one) / two).sqrt() + ((self - one) / two).sqrt()).ln() * two.re
    }

    fn atanh(self) -> Self {
        let one = Complex { re: T::one(), im: T::zero() };
        ((one + self).ln() - (one - self).ln()) * T::of(0.5)
    }
}
