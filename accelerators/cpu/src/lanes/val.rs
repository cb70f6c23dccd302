//! A value for each lane of a group, held as compactly as its shape allows.

use super::mask::ALL;
use super::stages::with_features_if_small;
use super::{Group, Isa, Shape, vector};
use guanaco_core::field::blank;
use guanaco_core::lanes::shape::{self, Form};
use guanaco_core::lanes::{Both, Flags, Leaves, Offsets, Sink, Supply, WIDTH};
use guanaco_core::scalar::KeepSubscript;
use guanaco_core::{Primitive, Value, fits_a_thread, same};
use std::mem::MaybeUninit;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Val<T: Value, S: Shape>(pub(super) S::Repr<T>);

type Halves<T, S> =
    (Val<<T as Value>::Head, <S as Shape>::First>, Val<<T as Value>::Tail, <S as Shape>::Rest>);

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn constant<T: Value>(value: T) -> Val<T, shape::Block> {
    const { fits_a_thread::<T>() };
    Val(value)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn zeroed<T: Value>() -> Val<T, shape::Block> {
    Val(blank())
}

impl<S: Shape> Val<usize, S> {
    /// Found before the trait's method: see [`Subscript`](guanaco_core::scalar::Subscript).
    #[inline(always)]
    pub fn subscript(self) -> Self {
        self
    }
}

impl<T: Value, S: Shape> KeepSubscript for Val<T, S> {}

impl<T: Value, S: Shape> Val<T, S> {
    /// For the shapes that hold just lane 0.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn uniform(value: T) -> Self {
        assert!(const { S::FORM.is_uniform() || S::FORM.is(Form::Consecutive) });
        // SAFETY: those shapes hold a `T`.
        unsafe { same(value) }
    }

    /// For the linear shapes. Those whose step is fixed ignore `step`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn linear(first: T, step: T) -> Self {
        if const { S::FORM.is(Form::Strided) } {
            // SAFETY: this is what `Strided` holds.
            unsafe { same(Both(first, step)) }
        } else {
            Self::uniform(first)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn varying(lanes: T::Lanes) -> Self {
        assert!(const { S::FORM.is(Form::Varying) });
        // SAFETY: this is what `Varying` holds.
        unsafe { same(lanes) }
    }

    /// Any value, for lanes that will not use it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn blank(group: Group<impl Isa>) -> Self {
        if const { S::FORM.is_linear() } {
            Self::linear(blank(), blank())
        } else {
            constant(blank()).reshape(group.isa)
        }
    }

    /// Lane 0, and the step if the shape holds one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn first_and_step(self) -> Both<T, T> {
        assert!(const { S::FORM.is_linear() });
        // SAFETY: `Strided` holds both, and the other linear shapes hold a `T`.
        unsafe { if const { S::FORM.is(Form::Strided) } { same(self) } else { Both(same(self), same(self)) } }
    }

    /// The head and the tail of a tuple or a struct.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn halves(self) -> Halves<T, S> {
        if const { S::FORM.is_linear() } {
            let (head, tail) = T::into_parts(self.lane(0));
            (Val::uniform(head), Val::uniform(tail))
        } else {
            // SAFETY: `Pair` holds the two halves, and `Value` promises the same of a tuple's lanes.
            let Both(head, tail) = unsafe { same(self) };
            (head, tail)
        }
    }

    /// One lane's value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lane(self, lane: usize) -> T {
        if const { S::FORM.is_uniform() } {
            // SAFETY: those shapes hold a `T`.
            unsafe { same(self) }
        } else if const { S::FORM.is(Form::Pair) } {
            let (head, tail) = self.halves();
            T::from_parts(head.lane(lane), tail.lane(lane))
        } else {
            T::put_together(0, &mut OneLane { from: &self, lane: lane % WIDTH })
        }
    }

    #[inline(always)]
    pub fn like(self, _: &Val<T, impl Shape>) -> Self {
        self
    }

    /// An operator's result, in the shape that its operands give it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn widened<R: Shape>(self, group: Group<impl Isa>) -> Val<T, R> {
        self.reshape(group.isa)
    }

    /// Something of its type, through which to find a method's products.
    #[inline(always)]
    pub fn stand_in(&self) -> T {
        blank()
    }

    /// One lane's value, for a sweep. It is read in place, since a copy of all the lanes would be made for each.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of_lane(&self, lane: usize) -> Val<T, shape::Group> {
        if const { S::FORM.is(Form::Varying) } {
            Val(T::put_together(0, &mut OneLane { from: self, lane: lane % WIDTH }))
        } else {
            Val(self.lane(lane))
        }
    }

    /// Every lane's value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn lanes<X: Isa>(self, isa: X) -> T::Lanes {
        if const { S::FORM.is(Form::Varying) } {
            // SAFETY: this is what `Varying` holds.
            unsafe { same(self) }
        } else {
            with_features_if_small!(T, isa, self.spread(isa))
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spread<X: Isa>(self, isa: X) -> T::Lanes {
        if const { S::FORM.is(Form::Pair) } {
            let (head, tail) = self.halves();
            // SAFETY: `Value` promises this layout.
            unsafe { same(Both(head.lanes(isa), tail.lanes(isa))) }
        } else {
            let mut lanes = MaybeUninit::<T::Lanes>::uninit();
            let mut sink = AllLanes { isa, from: &self, to: lanes.as_mut_ptr().cast() };
            T::take_apart(&self.first_and_step().0, 0, &mut sink);
            // SAFETY: every leaf has been written.
            unsafe { lanes.assume_init() }
        }
    }

    /// The same values in a shape that is at least as wide.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn reshape<X: Isa, R: Shape>(self, isa: X) -> Val<T, R> {
        if const { R::FORM.is(Form::Varying) } {
            Val::varying(self.lanes(isa))
        } else if const { R::FORM.is_uniform() } {
            assert!(
                const { <S::Mixed as Shape>::FORM as u8 <= R::FORM as u8 },
                "the macro's bound is too narrow"
            );
            Val::uniform(self.lane(0))
        } else {
            assert!(const { R::FORM.is(S::FORM) }, "the macro's bound is too narrow");
            let Both(first, step) = self.first_and_step();
            Val::linear(first, step)
        }
    }

    /// Lane 0 and the step, as bits, of the primitive whose lanes start `at`.
    ///
    /// # Safety
    /// The shape is a stepped one, so that `T` is an integer or a position, and made of `P`s.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn leaf<P: Primitive>(&self, at: usize) -> (P, u64) {
        let at = at / WIDTH;
        // SAFETY: a linear shape starts with a `T`, and `Strided` has another after it.
        let read = |start: usize| unsafe { (&raw const *self).byte_add(start + at).cast::<P>().read() };
        let step = match S::FORM {
            Form::Strided => P::raw_bits(read(size_of::<T>())),
            _ => u64::from(at + size_of::<P>() == size_of::<T>()),
        };
        (read(0), step)
    }
}

impl<S: Shape> Val<bool, S> {
    /// The lanes that are true.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn bits(self) -> u32 {
        if const { S::FORM.is(Form::Varying) } {
            // SAFETY: this is what a varying `bool` holds.
            unsafe { same::<_, Flags>(self) }.bits
        } else {
            if self.lane(0) { ALL } else { 0 }
        }
    }
}

struct OneLane<'a, T: Value, S: Shape> {
    from: &'a Val<T, S>,
    lane: usize,
}

impl<T: Value, S: Shape> Supply for OneLane<'_, T, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn give<P: Primitive>(&mut self, at: usize) -> P {
        // SAFETY: `Value` promises a `P`'s lanes at this offset, and a shape that is not varying is stepped here.
        unsafe {
            if const { S::FORM.is(Form::Varying) } {
                vector::lane::<P>(&*(&raw const *self.from).byte_add(at).cast(), self.lane)
            } else {
                let (first, step) = self.from.leaf::<P>(at);
                P::from_raw_bits(P::raw_bits(first).wrapping_add(step.wrapping_mul(self.lane as u64)))
            }
        }
    }
}

struct AllLanes<'a, X, T: Value, S: Shape> {
    isa: X,
    from: &'a Val<T, S>,
    to: *mut u8,
}

impl<X: Isa, T: Value, S: Shape> Sink for AllLanes<'_, X, T, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<P: Primitive>(&mut self, first: P, at: usize) {
        // SAFETY: `Value` promises a `P`'s lanes at this offset, and a shape that is not uniform is stepped here.
        unsafe {
            let lanes = if const { S::FORM.is_uniform() } {
                vector::splat(self.isa, first)
            } else {
                vector::ramp(self.isa, first, P::from_raw_bits(self.from.leaf::<P>(at).1))
            };
            self.to.add(at).cast::<P::Lanes>().write(lanes);
        }
    }
}

/// `new` where the flag is set, else `old`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn select<X: Isa, T: Value>(isa: X, flags: Flags, new: T::Lanes, mut old: T::Lanes) -> T::Lanes {
    struct Select<X>(X, Flags, *const u8, *mut u8);
    impl<X: Isa> Leaves for Select<X> {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn leaf<P: Primitive>(&mut self, at: Offsets) {
            let Self(isa, flags, new, old) = *self;
            // SAFETY: `Value` promises a `P`'s lanes at this offset.
            unsafe {
                let (new, old) = (new.add(at.lanes).cast::<P::Lanes>(), old.add(at.lanes).cast::<P::Lanes>());
                *old = vector::select::<X, P>(isa, flags, *new, *old);
            }
        }
    }
    with_features_if_small!(T, isa, {
        T::leaves(
            Offsets::default(),
            &mut Select(isa, flags, (&raw const new).cast(), (&raw mut old).cast()),
        );
        old
    })
}
