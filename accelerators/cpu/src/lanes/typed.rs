use super::{Shape, Span, Val, constant};
use guanaco_core::Value;
use guanaco_core::lanes::shape;
use std::marker::PhantomData;

/// The type of one expression of the source. Lane code may repeat a literal or a call, and each copy must get the
/// type that all the uses together give it.
#[derive(Clone, Copy)]
pub struct Typed<T>(PhantomData<T>);

impl<T: Value> Typed<T> {
    pub const OPEN: Self = Self(PhantomData);

    #[inline(always)]
    pub fn constant(self, value: T) -> Val<T, shape::Block> {
        constant(value)
    }

    #[inline(always)]
    pub fn value<S: Shape>(self, value: Val<T, S>) -> Val<T, S> {
        value
    }

    #[inline(always)]
    pub fn span(self, _: Span<T>) {}
}
