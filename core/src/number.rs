use crate::lanes::Shape;
use crate::{Element, Kind, Value, same};
use num_traits::{Float, FloatConst, NumAssign, PrimInt, WrappingAdd, WrappingMul, WrappingNeg, WrappingSub};
use std::fmt::{Debug, Display};

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("guanaco needs a 64-bit little-endian target, so that data means the same on a GPU");

/// A number or a `bool`.
///
/// # Safety
/// `KIND` has the layout of `Self`. Only this crate implements the trait.
pub unsafe trait Primitive: Value + PartialOrd + Default + Debug + Display {
    #[doc(hidden)]
    const KIND: Kind;

    /// The representation, zero-extended.
    #[doc(hidden)]
    fn raw_bits(value: Self) -> u64;

    /// `value as To`.
    #[doc(hidden)]
    fn convert<To: Number>(value: Self) -> To;
}

/// A primitive number.
///
/// # Safety
/// Every bit pattern is a value, and the lanes are `[Self; WIDTH]`. Only this crate implements the trait.
pub unsafe trait Number: Primitive + Element + NumAssign {
    /// `value as Self`, for generic code: `T::of(2.0)`, `I::of(1)`, `T::of(count)`.
    #[inline]
    fn of<From: Primitive>(value: From) -> Self {
        From::convert(value)
    }
}

/// `f32` or `f64`.
pub trait Real: Number + Float + FloatConst {}

/// A primitive integer of up to 64 bits.
pub trait Integer: Number + PrimInt + WrappingAdd + WrappingSub + WrappingMul + WrappingNeg {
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
}

macro_rules! convert {
    ($value:expr => $($to:ty),*) => {{
        $(if const { To::KIND.is(<$to>::KIND) } {
            // SAFETY: equal kinds have one layout.
            return unsafe { same($value as $to) };
        })*
        unreachable!("every number has one of these kinds")
    }};
}

macro_rules! primitive {
    ($ty:ty, $kind:ident, |$value:ident| $bits:expr, $number:expr) => {
        // SAFETY: each line below pairs a type with its own kind.
        unsafe impl Primitive for $ty {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn raw_bits($value: Self) -> u64 {
                $bits as u64
            }

            #[inline]
            fn convert<To: Number>($value: Self) -> To {
                convert!($number => i8, i16, i32, i64, u8, u16, u32, u64, f32, f64)
            }
        }
    };
}

macro_rules! integers {
    ($($ty:ty: $kind:ident, $unsigned:ty;)*) => {$(
        primitive!($ty, $kind, |value| value as $unsigned, value);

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

primitive!(bool, Bool, |value| value, u8::from(value));
primitive!(f32, F32, |value| value.to_bits(), value);
primitive!(f64, F64, |value| value.to_bits(), value);

// SAFETY: any bits are a float.
unsafe impl Number for f32 {}
// SAFETY: any bits are a float.
unsafe impl Number for f64 {}

impl Real for f32 {}
impl Real for f64 {}

macro_rules! indices {
    ($($ty:ty => $shape:ty),*) => {$(
        impl Index for $ty {
            type AsUsize<S: Shape> = $shape;
        }
    )*};
}

indices!(i32 => S::Mixed, u32 => S::Mixed, i64 => S, u64 => S, isize => S, usize => S);
