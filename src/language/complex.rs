//! `Complex`, with each operation rounded in the order that `num-complex` rounds it.

use crate::Real;
use guanaco_macros::library;
use num_complex::Complex;

#[library(ComplexMethods)]
impl<T: Real> Complex<T> {
    fn new(re: T, im: T) -> Self {
        Complex { re, im }
    }

    fn i() -> Self {
        Complex { re: T::zero(), im: T::one() }
    }

    fn conj(&self) -> Self {
        Complex { re: self.re, im: -self.im }
    }

    fn norm_sqr(&self) -> T {
        self.re * self.re + self.im * self.im
    }

    fn l1_norm(&self) -> T {
        self.re.abs() + self.im.abs()
    }

    fn scale(&self, factor: T) -> Self {
        *self * factor
    }

    fn unscale(&self, divisor: T) -> Self {
        *self / divisor
    }

    fn inv(&self) -> Self {
        self.conj() / self.norm_sqr()
    }

    fn is_nan(self) -> bool {
        self.re.is_nan() | self.im.is_nan()
    }

    fn is_finite(self) -> bool {
        self.re.is_finite() & self.im.is_finite()
    }

    fn is_infinite(self) -> bool {
        !self.is_nan() & !self.is_finite()
    }
}

/// Defines an operator and the form of it that assigns, whose results are the same.
macro_rules! operators {
    ($($plain:ident::$method:ident, $assigning:ident::$assign:ident($z:ident, $w:ident: $right:ty) = $result:expr;)*) => {$(
        #[library]
        impl<T: Real> $plain<$right> for Complex<T> {
            type Output = Complex<T>;

            fn $method(self, $w: $right) -> Complex<T> {
                let $z = self;
                $result
            }
        }

        #[library]
        impl<T: Real> $assigning<$right> for Complex<T> {
            fn $assign(&mut self, $w: $right) {
                let $z = *self;
                *self = $result;
            }
        }
    )*};
}

operators! {
    Add::add, AddAssign::add_assign(z, w: Complex<T>) = Complex::new(z.re + w.re, z.im + w.im);
    Sub::sub, SubAssign::sub_assign(z, w: Complex<T>) = Complex::new(z.re - w.re, z.im - w.im);
    Mul::mul, MulAssign::mul_assign(z, w: Complex<T>) = Complex::new(z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re);
    Div::div, DivAssign::div_assign(z, w: Complex<T>) =
        Complex::new(z.re * w.re + z.im * w.im, z.im * w.re - z.re * w.im) / w.norm_sqr();
    Add::add, AddAssign::add_assign(z, x: T) = Complex::new(z.re + x, z.im);
    Sub::sub, SubAssign::sub_assign(z, x: T) = Complex::new(z.re - x, z.im);
    Mul::mul, MulAssign::mul_assign(z, x: T) = Complex::new(z.re * x, z.im * x);
    Div::div, DivAssign::div_assign(z, x: T) = Complex::new(z.re / x, z.im / x);
}

/// Rust lets a real stand on the left only where its type is known.
macro_rules! after_a_real {
    ($($operator:ident::$method:ident($x:ident, $z:ident) = $result:expr;)*) => {$(
        after_a_real!(@of f32, $operator::$method($x, $z) = $result);
        after_a_real!(@of f64, $operator::$method($x, $z) = $result);
    )*};
    (@of $real:ty, $operator:ident::$method:ident($x:ident, $z:ident) = $result:expr) => {
        #[library]
        impl $operator<Complex<$real>> for $real {
            type Output = Complex<$real>;

            fn $method(self, $z: Complex<$real>) -> Complex<$real> {
                let $x = self;
                $result
            }
        }
    };
}

// Subtracting from zero is not negating: it never gives a negative zero.
after_a_real! {
    Add::add(x, z) = z + x;
    Sub::sub(x, z) = Complex::new(x - z.re, 0.0 - z.im);
    Mul::mul(x, z) = z * x;
    Div::div(x, z) = Complex::new(x * z.re / z.norm_sqr(), 0.0 - x * z.im / z.norm_sqr());
}

#[library]
impl<T: Real> Neg for Complex<T> {
    type Output = Complex<T>;

    fn neg(self) -> Complex<T> {
        Complex::new(-self.re, -self.im)
    }
}

#[library]
impl<T: Real> PartialEq for Complex<T> {
    fn eq(&self, other: &Complex<T>) -> bool {
        (self.re == other.re) & (self.im == other.im)
    }
}
