//! Tuples, structs, arrays and positions. Each primitive's lanes lie together, so a field is a plain move.

use super::{Group, Isa, Mask, Shape, Val, constant, val};
use guanaco_core::field::{Field, Place};
use guanaco_core::lanes::Both;
use guanaco_core::lanes::shape::{self, Form, Join, Pair};
use guanaco_core::{Dim, Index, Indexed, Number, Site, Tuple, Value, fits_a_thread, same};

type ItemLanes<T> = <<T as Indexed>::Item as Value>::Lanes;

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pair<H: Value, T: Tuple, A: Shape, B: Shape>(
    head: Val<H, A>,
    tail: Val<T, B>,
) -> Val<T::After<H>, Pair<A, B>> {
    Val(Both(head.0, tail.0))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn field<const KEY: u64, T: Field<KEY>, S: Shape>(
    whole: Val<T, S>,
) -> Val<T::Type, <T::Place as Place>::Of<S>> {
    // SAFETY: `Field` promises the type, and `Place` gives the shape.
    unsafe { nth::<T::Place, _, _, _>(whole) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn with_field<const KEY: u64, T: Field<KEY>, S: Shape, V: Shape>(
    whole: Val<T, S>,
    value: Val<T::Type, V>,
) -> Val<T, <T::Place as Place>::With<S, V>> {
    // SAFETY: `Field` promises the type.
    unsafe { with_nth::<T::Place, _, _, _, _>(whole, value) }
}

/// # Safety
/// The field in place `P` is an `F`.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn nth<P: Place, T: Value, S: Shape, F: Copy>(fields: Val<T, S>) -> F {
    let (head, tail) = fields.halves();
    // SAFETY: the caller's promise.
    unsafe { if const { P::BEFORE == 0 } { same(head) } else { nth::<P::InTail, _, _, F>(tail) } }
}

/// # Safety
/// The field in place `P` is an `F`.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn with_nth<P: Place, T: Value, S: Shape, F: Value, V: Shape>(
    fields: Val<T, S>,
    value: Val<F, V>,
) -> Val<T, P::With<S, V>> {
    let (head, tail) = fields.halves();
    // SAFETY: the caller's promise, and the shape is a `Pair`, which holds its two halves.
    unsafe {
        if const { P::BEFORE == 0 } {
            same(Both(value, tail))
        } else {
            same(Both(head, with_nth::<P::InTail, _, _, F, V>(tail, value)))
        }
    }
}

/// An array of elements that have been widened to one shape.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn array<T: Value, S: Shape, const N: usize>(elements: [Val<T, S>; N]) -> Val<[T; N], S> {
    const { fits_a_thread::<[T; N]>() };
    assert!(const { S::FORM.is_uniform() || S::FORM.is(Form::Varying) });
    // SAFETY: in those shapes an array is its elements.
    unsafe { same(elements) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn repeat<const N: usize, T: Value, S: Shape>(
    group: Group<impl Isa>,
    element: Val<T, S>,
) -> Val<[T; N], S::Mixed> {
    array([element.reshape(group.isa); N])
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn len<T: Indexed>(_: &Val<T, impl Shape>) -> Val<usize, shape::Block> {
    constant(T::LEN)
}

impl<T: Indexed, S: Shape> Val<T, S> {
    /// Element `at` in all lanes, which must fit the shape `R`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn item<R: Shape>(&self, at: usize) -> Val<T::Item, R> {
        assert!(at < T::LEN);
        let start = &raw const *self;
        // SAFETY: `Indexed` promises these layouts. A linear shape starts with a `T`, and `Strided` has two.
        unsafe {
            if const { S::FORM.is(Form::Varying) } {
                Val::varying(start.cast::<ItemLanes<T>>().add(at).read())
            } else {
                let step = if const { S::FORM.is(Form::Strided) } { T::LEN + at } else { at };
                Val::linear(start.cast::<T::Item>().add(at).read(), start.cast::<T::Item>().add(step).read())
            }
        }
    }

    /// Element `at` of a variable, whose shape is never a stepped one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn item_mut(&mut self, at: usize) -> &mut Val<T::Item, S> {
        assert!(at < T::LEN && const { S::FORM.is_uniform() || S::FORM.is(Form::Varying) });
        // SAFETY: in those shapes an array is its elements.
        unsafe { &mut *(&raw mut *self).cast::<Val<T::Item, S>>().add(at) }
    }
}

/// The position that `lane` asks for, if it is in range.
#[cfg_attr(not(debug_assertions), inline(always))]
fn checked<I: Index>(
    group: Group<impl Isa>,
    lane: usize,
    index: I,
    len: usize,
    site: &Site,
) -> Option<usize> {
    if usize::of(index) >= len {
        group.out_of_range(lane as u32, index, len, site);
        return None;
    }
    Some(usize::of(index))
}

/// A subscript that is a literal below 4, which may name an axis of a position.
macro_rules! axes {
    ($($name:ident $at:literal $axis:ident),*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $name<T: Indexed, S: Shape>(group: Group<impl Isa>, mask: Mask, array: &Val<T, S>, site: &Site) -> Option<Val<T::Item, <T::Axes as Dim>::$axis<S>>> {
            Some(array.item(checked::<usize>(group, mask.first_lane() as usize, $at, T::LEN, site)?))
        }
    )*};
}

axes!(axis0 0 Axis0, axis1 1 Axis1, axis2 2 Axis2, axis3 3 Axis3);

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn element<T: Indexed, I: Index, S: Shape, P: Shape>(
    group: Group<impl Isa>,
    mask: Mask,
    array: &Val<T, S>,
    index: Val<I, P>,
    site: &Site,
) -> Option<Val<T::Item, Join<S, P>>> {
    let isa = group.isa;
    let widened;
    let array: &Val<T, S::Mixed> = if const { S::FORM.is(<S::Mixed>::FORM) } {
        // SAFETY: one form is one shape.
        unsafe { &*(&raw const *array).cast() }
    } else {
        widened = array.reshape(isa);
        &widened
    };
    if const { P::FORM.is_uniform() } {
        let at = checked(group, mask.first_lane() as usize, index.lane(0), T::LEN, site)?;
        return Some(array.item::<S::Mixed>(at).reshape(isa));
    }
    let mut gathered = val::zeroed::<T::Item>().reshape::<_, Join<S, P>>(isa);
    for lane in mask.lanes() {
        let at = checked(group, lane, index.lane(lane), T::LEN, site)?;
        gathered.blend(group, Mask::from_bits(isa, 1 << lane), array.item::<S::Mixed>(at));
    }
    Some(gathered)
}

/// Sets one element of a variable. Unless `BLEND`, lanes that are off will not read the variable again.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn assign_element<const BLEND: bool, T: Indexed, I: Index, P: Shape>(
    group: Group<impl Isa>,
    mask: Mask,
    array: &mut Val<T, impl Shape>,
    index: Val<I, P>,
    value: Val<T::Item, impl Shape>,
    site: &Site,
) -> Option<()> {
    if const { P::FORM.is_uniform() } {
        let item = array.item_mut(checked(group, mask.first_lane() as usize, index.lane(0), T::LEN, site)?);
        if BLEND {
            item.blend(group, mask, value)
        } else {
            item.assign(group, value)
        }
        return Some(());
    }
    for lane in mask.lanes() {
        let item = array.item_mut(checked(group, lane, index.lane(lane), T::LEN, site)?);
        item.blend(group, Mask::from_bits(group.isa, 1 << lane), value);
    }
    Some(())
}
