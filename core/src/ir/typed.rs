//! The builder's typed half, which the macro calls. The macro knows no types: rustc infers each handle's `T`
//! just as it does for the scalar body, and the traits turn it into an IR type. It runs once for each kernel, so nothing
//! is inlined, which would only slow the build.

#![allow(missing_docs, reason = "one method for each form of the macro's tree")]

use super::{Builder, Expr, Type, ValueId, VariableId};
use crate::arguments::{Scalars, Words};
use crate::enums::Cast;
use crate::field::{Field, Place, blank};
use crate::intrinsic::Intrinsic;
use crate::{
    Acc, Index, Indexed, Integer, Kind, Number, Origin, Primitive, Site, Tuple, UnitOf, Value, Vector,
};
use std::marker::PhantomData;

/// A value of type `T`.
#[derive(Clone, Copy)]
pub struct Sym<T>(pub(super) ValueId, pub(super) PhantomData<T>);

/// A mutable variable of type `T`.
#[derive(Clone, Copy)]
pub struct Var<T>(VariableId, PhantomData<T>);

pub(super) fn sym<T>(value: ValueId) -> Sym<T> {
    Sym(value, PhantomData)
}

#[inline(never)]
fn values<T>(symbols: &[Sym<T>]) -> Vec<ValueId> {
    symbols.iter().map(|symbol| symbol.0).collect()
}

impl Sym<usize> {
    /// Found before the trait's method: see [`Subscript`](crate::scalar::Subscript).
    pub fn subscript(self) -> Self {
        self
    }
}

impl<T: Value> Sym<T> {
    pub fn like(self, _: Self) -> Self {
        self
    }

    /// Something of its type, through which to find a method's products.
    pub fn stand_in(self) -> T {
        blank()
    }
}

impl<T> crate::scalar::KeepSubscript for Sym<T> {}

impl Builder {
    pub(super) fn typed<T: Value>(&mut self, expr: Expr) -> Sym<T> {
        sym(self.define(T::ir_type(), expr))
    }

    #[inline(never)]
    pub fn constant<T: Value>(&mut self, value: T) -> Sym<T> {
        let mut bits = Words::new();
        value.append_to(&mut bits);
        sym(self.of_bits(&T::ir_type(), &bits))
    }

    fn of_bits(&mut self, ty: &Type, bits: &[u64]) -> ValueId {
        let mut bits = bits.iter().copied();
        self.assemble(ty, &mut |builder, kind| builder.scalar(kind, Expr::Constant(bits.next().unwrap_or(0))))
    }

    #[inline(never)]
    pub fn zeroed<T: Value>(&mut self) -> Sym<T> {
        self.typed(Expr::Zeroed)
    }

    fn vector<V: Value>(&mut self, levels: &[crate::Level], is_index: bool) -> Sym<V> {
        let mut axes = 0..;
        sym(self.assemble(&V::ir_type(), &mut |builder, kind| {
            let component = builder.geometry(levels, axes.next().unwrap_or(0), is_index);
            builder.converted(component, kind)
        }))
    }

    #[inline(never)]
    pub fn idx<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(
        &mut self,
        _: PhantomData<A>,
    ) -> Sym<Vector<I, A::Dim>> {
        self.vector(U::LEVELS, true)
    }

    #[inline(never)]
    pub fn extent<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(
        &mut self,
        _: PhantomData<A>,
    ) -> Sym<Vector<I, A::Dim>> {
        self.vector(U::LEVELS, false)
    }

    #[inline(never)]
    pub fn linear_idx<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(&mut self, _: PhantomData<A>) -> Sym<I> {
        let index = self.linear_geometry(U::LEVELS, true);
        sym(self.converted(index, I::KIND))
    }

    #[inline(never)]
    pub fn linear_extent<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(
        &mut self,
        _: PhantomData<A>,
    ) -> Sym<I> {
        let extent = self.linear_geometry(U::LEVELS, false);
        sym(self.converted(extent, I::KIND))
    }

    #[inline(never)]
    pub fn warp_size<A: Acc<I>, I: Index>(&mut self, _: PhantomData<A>) -> Sym<I> {
        let size = self.scalar(Kind::U64, Expr::WarpSize);
        sym(self.converted(size, I::KIND))
    }

    /// Both vendors give a thread up to 256 registers of four bytes.
    #[inline(never)]
    pub fn register_bytes<A: Acc<I>, I: Index>(&mut self, _: PhantomData<A>) -> Sym<I> {
        self.constant(I::of(1024))
    }

    /// An intrinsic, after the checks that Rust makes for it.
    #[inline(never)]
    pub fn checked_apply<O: Intrinsic, T: Primitive>(
        &mut self,
        operands: &[Sym<T>],
        site: &Site,
    ) -> Sym<O::Output<T>> {
        O::exists_for::<T>();
        let operands = values(&operands[..O::OP.operands().len()]);
        self.check_operands(O::OP, T::KIND, &operands, site);
        self.typed(Expr::Apply(O::OP, operands))
    }

    /// What `compute` gives where each guard has its value. Plain arithmetic is done regardless, with no branch.
    #[inline(never)]
    pub fn guarded<T: Value>(
        &mut self,
        guards: &[(Sym<bool>, bool)],
        compute: impl FnOnce(&mut Self) -> Sym<T>,
    ) -> Sym<T> {
        let start = self.program.body.len();
        let result = compute(self);
        sym(self.guard_from(start, guards, result.0))
    }

    #[inline(never)]
    pub fn apply<O: Intrinsic, T: Primitive>(&mut self, operands: &[Sym<T>]) -> Sym<O::Output<T>> {
        self.typed(Expr::Apply(O::OP, values(operands)))
    }

    #[inline(never)]
    pub fn convert<To: Number, From: Cast>(&mut self, value: Sym<From>) -> Sym<To> {
        let source = if From::AS_PRIMITIVE.is_some() { value.0 } else { self.half(value.0, 0) };
        sym(self.converted(source, To::KIND))
    }

    #[inline(never)]
    pub fn reinterpret<To: Number, From: Number>(&mut self, value: Sym<From>) -> Sym<To> {
        self.typed(Expr::Reinterpret(value.0))
    }

    #[inline(never)]
    pub fn convert_like<To: Number, From: Primitive>(&mut self, value: Sym<From>, _: Sym<To>) -> Sym<To> {
        self.convert(value)
    }

    #[inline(never)]
    pub fn counter<T: Integer>(&mut self, value: Sym<T>, from: Sym<T>, to: Sym<T>, step: Sym<u64>) -> Sym<T> {
        self.typed(Expr::Counter { value: value.0, from: from.0, to: to.0, step: step.0 })
    }

    #[inline(never)]
    pub fn pair<H: Value, T: Tuple>(&mut self, head: Sym<H>, tail: Sym<T>) -> Sym<T::After<H>> {
        self.typed(Expr::Aggregate(vec![head.0, tail.0]))
    }

    #[inline(never)]
    pub fn field<const KEY: u64, T: Field<KEY>>(&mut self, whole: Sym<T>) -> Sym<T::Type> {
        sym(self.nth(whole.0, T::Place::BEFORE))
    }

    #[inline(never)]
    pub fn with_field<const KEY: u64, T: Field<KEY>>(
        &mut self,
        whole: Sym<T>,
        value: Sym<T::Type>,
    ) -> Sym<T> {
        sym(self.replaced(whole.0, T::Place::BEFORE, value.0))
    }

    #[inline(never)]
    pub fn array<T: Value, const N: usize>(&mut self, elements: [Sym<T>; N]) -> Sym<[T; N]> {
        self.typed(Expr::Aggregate(values(&elements)))
    }

    #[inline(never)]
    pub fn repeat<T: Value, const N: usize>(&mut self, element: Sym<T>) -> Sym<[T; N]> {
        self.typed(Expr::Repeat(element.0))
    }

    #[inline(never)]
    pub fn len<T: Indexed>(&mut self, _: Sym<T>) -> Sym<usize> {
        self.constant(T::LEN)
    }

    fn position<T: Indexed, I: Index>(&mut self, index: Sym<I>, site: &Site) -> ValueId {
        let len = self.size(T::LEN);
        self.checked(index, len, site)
    }

    #[inline(never)]
    pub fn element<T: Indexed, I: Index>(
        &mut self,
        array: Sym<T>,
        index: Sym<I>,
        site: &Site,
    ) -> Sym<T::Item> {
        let position = self.position::<T, I>(index, site);
        let at = if let Expr::Constant(at) = self.program.expr(position) { Some(*at as usize) } else { None };
        sym(self.part(array.0, at, T::Item::ir_type(), Expr::Element(array.0, position)))
    }

    #[inline(never)]
    pub fn variable<T: Value>(&mut self, initial: Sym<T>) -> Var<T> {
        let variable = Var(self.declare(T::ir_type()), PhantomData);
        self.assign(variable, initial);
        variable
    }

    #[inline(never)]
    pub fn read<T>(&mut self, variable: Var<T>) -> Sym<T> {
        sym(self.current(variable.0))
    }

    #[inline(never)]
    pub fn assign<T>(&mut self, variable: Var<T>, value: Sym<T>) {
        self.write(variable.0, None, value.0);
    }

    #[inline(never)]
    pub fn read_element<T: Indexed, I: Index>(
        &mut self,
        array: Var<T>,
        index: Sym<I>,
        site: &Site,
    ) -> Sym<T::Item> {
        let position = self.position::<T, I>(index, site);
        self.typed(Expr::Read(array.0, Some(position)))
    }

    #[inline(never)]
    pub fn assign_element<T: Indexed, I: Index>(
        &mut self,
        array: Var<T>,
        index: Sym<I>,
        value: Sym<T::Item>,
        site: &Site,
    ) {
        let position = self.position::<T, I>(index, site);
        self.write(array.0, Some(position), value.0);
    }

    pub fn begin_if(&mut self, condition: Sym<bool>) {
        self.begin_branch(condition.0);
    }
}
