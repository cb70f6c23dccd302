use crate::{Number, Value};

/// What a buffer can hold for kernels to read: any [`Element`], `bool`, field-less enums, and arrays, tuples and derived
/// structs of those.
///
/// # Safety
/// `Value::leaves` gives the true offset of each primitive within a `Self`.
#[diagnostic::on_unimplemented(
    message = "a buffer cannot hold a `{Self}`",
    note = "a buffer holds numbers, `bool`, `Complex`, and arrays, tuples and `#[derive(Value)]` types of those",
    note = "`f16` and `bf16` need guanaco's feature `half`"
)]
pub unsafe trait Readable: Value {
    /// A number itself. For anything else, it means nothing.
    #[doc(hidden)]
    type AsNumber: Number;
}

/// What a kernel can write to a buffer or a shared array: numbers, `Complex`, and arrays and derived structs of
/// those. A `bool` or an enum is not one, since a data race may leave any bits in writable memory.
///
/// # Safety
/// Every bit pattern is a valid `Self`. `#[derive(Value)]` implements it where that holds of each field.
#[diagnostic::on_unimplemented(
    message = "writable memory cannot hold a `{Self}`",
    note = "a race may leave any bits there, so it holds only numbers, and arrays and `#[derive(Value)]` structs of numbers",
    note = "`f16` and `bf16` need guanaco's feature `half`"
)]
pub unsafe trait Element: Readable {}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        // SAFETY: a number is its own only leaf.
        unsafe impl Readable for $ty {
            type AsNumber = Self;
        }

        // SAFETY: any bits are a number.
        unsafe impl Element for $ty {}
    )*};
}

numbers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64);
#[cfg(feature = "half")]
numbers!(half::f16, half::bf16);

// SAFETY: it is its own only leaf.
unsafe impl Readable for bool {
    type AsNumber = u8;
}

// SAFETY: an array is its elements.
unsafe impl<T: Readable, const N: usize> Readable for [T; N] {
    type AsNumber = u8;
}

// SAFETY: any bits are each element.
unsafe impl<T: Element, const N: usize> Element for [T; N] {}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        // SAFETY: a tuple visits each field at its own offset.
        unsafe impl<$first: Readable, $($rest: Readable),*> Readable for ($first, $($rest),*) {
            type AsNumber = u8;
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H);
