//! Mutable variables. One keeps the widest shape that it ever takes, which the macro bounds by the shapes of
//! what flows into it.

use super::{Group, Isa, Mask, Shape, Source, Val};
use guanaco_core::Value;
use guanaco_core::lanes::shape::{self, Form, Join};
use std::marker::PhantomData;

/// A shape, as a value, so that the macro can speak of shapes that only rustc knows.
#[derive(Clone, Copy)]
pub struct Bound<S>(PhantomData<S>);

pub const BLOCK: Bound<shape::Block> = Bound(PhantomData);
pub const GROUP: Bound<shape::Group> = Bound(PhantomData);
pub const VARYING: Bound<shape::Varying> = Bound(PhantomData);

impl<S: Shape> Bound<S> {
    /// A bound that a later `tie` settles.
    pub const OPEN: Self = Self(PhantomData);

    #[inline(always)]
    pub fn tie<T: Value>(self, _: &Val<T, S>) {}

    #[inline(always)]
    pub fn tie_stored(self, _: &impl Source<Shape = S>) {}

    #[inline(always)]
    pub fn join<R: Shape>(self, _: Bound<R>) -> Bound<Join<S, R>> {
        Bound(PhantomData)
    }

    /// `value`, in the shape that this bounds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn widen<X: Isa, T: Value, V: Shape>(self, group: Group<X>, value: Val<T, V>) -> Val<T, S::Mixed> {
        value.reshape(group.isa)
    }

    /// A variable that is only ever moved by amounts within this bound, and so keeps its step between lanes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn counter<X: Isa, T: Value, V: Shape>(
        self,
        group: Group<X>,
        initial: Val<T, V>,
    ) -> Val<T, V::Plus<S::Mixed>> {
        initial.reshape(group.isa)
    }
}

impl<T: Value, S: Shape> Val<T, S> {
    /// Assigns to every lane, where those that are off will not read the variable again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn assign<X: Isa, V: Shape>(&mut self, group: Group<X>, value: Val<T, V>) {
        *self = value.reshape(group.isa);
    }

    /// Takes back a thread's own copy. If the variable does not vary, nothing reads it again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_lane<X: Isa>(&mut self, group: Group<X>, lane: usize, value: Val<T, impl Shape>) {
        if const { S::FORM.is(Form::Varying) } {
            self.blend(group, Mask::from_bits(group.isa, 1 << lane), value);
        }
    }

    /// Assigns to the lanes that are on. If the variable does not vary, the macro has shown that all are.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn blend<X: Isa, V: Shape>(&mut self, group: Group<X>, mask: Mask, value: Val<T, V>) {
        if const { S::FORM.is(Form::Varying) } {
            *self = Self::varying(super::val::select::<X, T>(
                group.isa,
                mask.0,
                value.lanes(group.isa),
                self.lanes(group.isa),
            ));
        } else {
            self.assign(group, value);
        }
    }
}
