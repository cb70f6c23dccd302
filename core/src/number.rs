use crate::intrinsic::{Intrinsic, table};
use crate::lanes::{Shape, WIDTH};
use crate::scalar::{Native, Steps};
use crate::{Element, Kind, Value};
use num_traits::{Float, FloatConst, NumAssign, PrimInt, WrappingAdd, WrappingMul, WrappingNeg, WrappingSub};
use std::fmt::{Debug, Display};

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("guanaco needs a 64-bit little-endian target, so that data means the same on a GPU");

/// A number or a `bool`.
///
/// # Safety
/// `KIND` has the layout of `Self`. Only this crate implements the trait.
pub unsafe trait Primitive: Value + Native + PartialOrd + Default + Debug + Display {
    #[doc(hidden)]
    const KIND: Kind;

    /// The representation, zero-extended.
    #[doc(hidden)]
    fn raw_bits(value: Self) -> u64;

    /// The primitive with these low bits.
    #[doc(hidden)]
    fn from_raw_bits(bits: u64) -> Self;

    /// `value as To`.
    #[doc(hidden)]
    fn convert<To: Number>(value: Self) -> To;

    /// For a half-precision float, the one nearest to `value`.
    #[doc(hidden)]
    fn nearest(_value: f32) -> Self {
        unreachable!("only a half is rounded")
    }

    /// For a half-precision float, its lanes as `f32`s.
    #[doc(hidden)]
    fn widen_lanes(_: &Self::Lanes) -> [f32; WIDTH] {
        unreachable!("only a half is widened")
    }

    /// The reverse, rounded.
    #[doc(hidden)]
    fn narrow_lanes(_: &[f32; WIDTH]) -> Self::Lanes {
        unreachable!("only a half is narrowed")
    }
}

/// A primitive number.
///
/// # Safety
/// Every bit pattern is a value, and the lanes are `[Self; WIDTH]`. Only this crate implements the trait.
pub unsafe trait Number: Primitive + Element + NumAssign {
    /// `value as Self`, for generic code: `T::of(2.0)`, `I::of(1)`, `T::of(count)`. A number becomes an `f16` or a
    /// `bf16` by way of `f32`.
    #[inline(always)]
    fn of<From: Primitive>(value: From) -> Self {
        From::convert(value)
    }

    /// The number with the bits of another of its size.
    #[doc(hidden)]
    #[inline(always)]
    fn with_bits_of<From: Number>(value: From) -> Self {
        Self::from_raw_bits(From::raw_bits(value))
    }
}

/// `f32` or `f64`; with the feature `half`, also `f16` or `bf16`.
///
/// Its methods are the functions that stable Rust lacks. Outside a kernel or a helper, rustc warns of `x.erf()` on an
/// `f32` or an `f64` that the standard library may take the name; `Real::erf(x)` avoids that.
pub trait Real: Number + Float + FloatConst {
    /// The error function.
    fn erf(self) -> Self {
        table::erf::eval(self, self, self)
    }

    /// `1 - erf(self)`, accurate where that is tiny.
    fn erfc(self) -> Self {
        table::erfc::eval(self, self, self)
    }

    /// `1 / sqrt(self)`. On a GPU it is faster than that, and may round differently.
    fn rsqrt(self) -> Self {
        table::rsqrt::eval(self, self, self)
    }

    /// IEEE 754's remainder: `self` less the nearest multiple of `divisor`, or of two the even one. It is exact.
    fn remainder(self, divisor: Self) -> Self {
        table::remainder::eval(self, divisor, divisor)
    }
}

/// A primitive integer of up to 64 bits.
pub trait Integer: Number + Steps + PrimInt + WrappingAdd + WrappingSub + WrappingMul + WrappingNeg {
    /// `start..end`, which stable Rust cannot iterate for a generic type.
    #[doc(hidden)]
    fn until(start: Self, end: Self) -> impl DoubleEndedIterator<Item = Self>;

    /// `start..=end`.
    #[doc(hidden)]
    fn through(start: Self, end: Self) -> impl DoubleEndedIterator<Item = Self>;
}

/// An integer that can number threads and index memory: `usize`, `isize`, or one of 32 or 64 bits.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an index type", note = "cast it with `as usize`")]
pub trait Index: Integer {
    /// The shape of an index of shape `S`, as a `usize`. Widening does not keep a step that wraps.
    #[doc(hidden)]
    type AsUsize<S: Shape>: Shape;

    /// `usize::of`, at less cost in a debug build.
    #[doc(hidden)]
    fn to_position(index: Self) -> usize;

    /// The reverse.
    #[doc(hidden)]
    fn from_position(position: usize) -> Self;
}

/// Converts between two spellings of one primitive. Unlike a call, it is cheap in a debug build.
pub(crate) union Same<A: Copy, B: Copy> {
    pub from: A,
    pub to: B,
}

macro_rules! convert {
    ($value:expr => $($to:ty),*) => {{
        $(if const { To::KIND.is(<$to>::KIND) } {
            // SAFETY: equal kinds have one layout.
            return unsafe { Same { from: $value as $to }.to };
        })*
        To::nearest($value as f32)
    }};
}

macro_rules! primitive {
    ($ty:ty, $kind:ident, |$value:ident| $bits:expr, $from_bits:expr, $number:expr $(, $half:item)*) => {
        // SAFETY: each line below pairs a type with its own kind.
        unsafe impl Primitive for $ty {
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn raw_bits($value: Self) -> u64 {
                $bits as u64
            }

            #[inline(always)]
            fn from_raw_bits($value: u64) -> Self {
                $from_bits
            }

            #[inline(always)]
            fn convert<To: Number>($value: Self) -> To {
                convert!($number => i8, i16, i32, i64, u8, u16, u32, u64, f32, f64)
            }

            $($half)*
        }
    };
}

macro_rules! integers {
    ($($ty:ty: $kind:ident, $unsigned:ty;)*) => {$(
        primitive!($ty, $kind, |value| value as $unsigned, value as $ty, value);

        // SAFETY: any bits are an integer.
        unsafe impl Number for $ty {}

        impl Integer for $ty {
            #[inline]
            fn until(start: Self, end: Self) -> impl DoubleEndedIterator<Item = Self> {
                start..end
            }

            #[inline]
            fn through(start: Self, end: Self) -> impl DoubleEndedIterator<Item = Self> {
                start..=end
            }
        }
    )*};
}

integers! {
    i8: I8, u8;
    i16: I16, u16;
    i32: I32, u32;
    i64: I64, u64;
    isize: I64, u64;
    u8: U8, u8;
    u16: U16, u16;
    u32: U32, u32;
    u64: U64, u64;
    usize: U64, u64;
}

primitive!(bool, Bool, |value| value, value & 1 != 0, value as u8);
primitive!(f32, F32, |value| value.to_bits(), f32::from_bits(value as u32), value);
primitive!(f64, F64, |value| value.to_bits(), f64::from_bits(value), value);

// SAFETY: any bits are a float.
unsafe impl Number for f32 {}
// SAFETY: any bits are a float.
unsafe impl Number for f64 {}

impl Real for f32 {}
impl Real for f64 {}

#[cfg(feature = "half")]
macro_rules! halves {
    ($($ty:ty: $kind:ident),*) => {$(
        primitive!($ty, $kind, |value| value.to_bits(), Self::from_bits(value as u16), value.to_f32(),
            #[inline]
            fn nearest(value: f32) -> Self {
                Self::from_f32(value)
            },
            #[inline]
            fn widen_lanes(lanes: &[Self; WIDTH]) -> [f32; WIDTH] {
                let mut wide = [0.0; WIDTH];
                half::slice::HalfFloatSliceExt::convert_to_f32_slice(&lanes[..], &mut wide);
                wide
            },
            #[inline]
            fn narrow_lanes(wide: &[f32; WIDTH]) -> [Self; WIDTH] {
                let mut lanes = [Self::ZERO; WIDTH];
                half::slice::HalfFloatSliceExt::convert_from_f32_slice(&mut lanes[..], wide);
                lanes
            }
        );

        // SAFETY: any bits are a float.
        unsafe impl Number for $ty {}

        impl Real for $ty {}
    )*};
}

#[cfg(feature = "half")]
halves!(half::f16: F16, half::bf16: Bf16);

macro_rules! indices {
    ($($ty:ty => $shape:ty),*) => {$(
        impl Index for $ty {
            type AsUsize<S: Shape> = $shape;

            #[inline(always)]
            fn to_position(index: Self) -> usize {
                index as usize
            }

            #[inline(always)]
            fn from_position(position: usize) -> Self {
                position as Self
            }
        }
    )*};
}

indices!(i32 => S::Mixed, u32 => S::Mixed, i64 => S, u64 => S, isize => S, usize => S);
