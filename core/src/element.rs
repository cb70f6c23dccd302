use crate::{Number, Value};

/// What a buffer or a shared array can hold: numbers, and arrays and derived structs of those. A `bool` is not one,
/// since a data race may leave any bits in writable memory.
///
/// # Safety
/// Every bit pattern is a valid `Self`. `#[derive(Value)]` implements it where that holds of each field.
#[diagnostic::on_unimplemented(
    message = "a buffer or a shared array cannot hold a `{Self}`",
    note = "they hold numbers, and arrays and `#[derive(Value)]` structs of numbers"
)]
pub unsafe trait Element: Value {
    /// A number itself. For anything else, it means nothing.
    #[doc(hidden)]
    type AsNumber: Number;
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        // SAFETY: any bits are a number.
        unsafe impl Element for $ty {
            type AsNumber = Self;
        }
    )*};
}

numbers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64);

// SAFETY: any bits are each element.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    type AsNumber = u8;
}
