//! The builder's typed half, which the macro calls. The macro knows no types: rustc infers each handle's `T`
//! just as it does for the scalar body, and the traits turn it into an IR type.

#![allow(missing_docs, reason = "one method for each form of the macro's tree")]

use super::{Builder, Expr, Memory, MemoryId, Space, Stmt, ValueId, VariableId, Word};
use crate::field::{Field, Place, blank};
use crate::intrinsic::{Intrinsic, Op};
use crate::kernel::Scalars;
use crate::{
    Acc, Cause, Element, Index, Indexed, Integer, Kind, Number, Origin, Primitive, Site, Tuple, UnitOf,
    Value, Vector,
};
use std::any::TypeId;
use std::marker::PhantomData;

/// A value of type `T`.
#[derive(Clone, Copy)]
pub struct Sym<T>(pub(super) ValueId, PhantomData<T>);

/// A mutable variable of type `T`.
#[derive(Clone, Copy)]
pub struct Var<T>(VariableId, PhantomData<T>);

/// A memory of `T`s, and its length.
#[derive(Clone, Copy)]
pub struct Slice<T>(pub(super) MemoryId, pub(super) Sym<usize>, PhantomData<T>);

pub(super) fn sym<T>(value: ValueId) -> Sym<T> {
    Sym(value, PhantomData)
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

impl<T> Slice<T> {
    pub fn length(self) -> Sym<usize> {
        self.1
    }
}

impl Builder {
    fn typed<T: Value>(&mut self, expr: Expr) -> Sym<T> {
        sym(self.define(T::ir_type(), expr))
    }

    fn memory<T: Element>(&mut self, space: Space) -> MemoryId {
        let unit = T::AS_PRIMITIVE.unwrap_or(Kind::U8);
        self.program.memories.push(Memory { unit, space });
        MemoryId(self.program.memories.len() - 1)
    }

    pub fn parameter<T: Value>(&mut self) -> Sym<T> {
        sym(self.assemble(&T::ir_type(), &mut Self::word))
    }

    pub fn slice_parameter<T: Element>(&mut self, writable: bool) -> Slice<T> {
        let memory = self.memory::<T>(if writable { Space::Writable } else { Space::ReadOnly });
        self.program.words.push(Word::Address(memory));
        Slice(memory, self.parameter(), PhantomData)
    }

    /// The array that the function `Owner` declares in place `nth`.
    pub fn shared<Owner: 'static, T: Element, const N: usize>(&mut self, nth: usize) -> Slice<T> {
        let key = (TypeId::of::<Owner>(), nth);
        let memory = self
            .shared
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.memory::<T>(Space::Shared { bytes: size_of::<[T; N]>() }));
        self.shared.insert(key, memory);
        Slice(memory, self.constant(N), PhantomData)
    }

    pub fn constant<T: Value>(&mut self, value: T) -> Sym<T> {
        let mut bits = Vec::new();
        value.append_to(&mut bits);
        let mut bits = bits.into_iter();
        let mut leaf =
            |builder: &mut Self, kind| builder.scalar(kind, Expr::Constant(bits.next().unwrap_or(0)));
        sym(self.assemble(&T::ir_type(), &mut leaf))
    }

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

    pub fn idx<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(
        &mut self,
        _: PhantomData<A>,
    ) -> Sym<Vector<I, A::Dim>> {
        self.vector(U::LEVELS, true)
    }

    pub fn extent<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(
        &mut self,
        _: PhantomData<A>,
    ) -> Sym<Vector<I, A::Dim>> {
        self.vector(U::LEVELS, false)
    }

    pub fn linear_idx<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(&mut self, _: PhantomData<A>) -> Sym<I> {
        let index = self.linear_geometry(U::LEVELS, true);
        sym(self.converted(index, I::KIND))
    }

    pub fn linear_extent<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(
        &mut self,
        _: PhantomData<A>,
    ) -> Sym<I> {
        let extent = self.linear_geometry(U::LEVELS, false);
        sym(self.converted(extent, I::KIND))
    }

    pub fn apply<O: Intrinsic, T: Primitive>(&mut self, operands: &[Sym<T>]) -> Sym<O::Output<T>> {
        self.typed(Expr::Apply(O::OP, operands.iter().map(|operand| operand.0).collect()))
    }

    pub fn convert<To: Number, From: Primitive>(&mut self, value: Sym<From>) -> Sym<To> {
        sym(self.converted(value.0, To::KIND))
    }

    pub fn convert_like<To: Number, From: Primitive>(&mut self, value: Sym<From>, _: Sym<To>) -> Sym<To> {
        self.convert(value)
    }

    pub fn counter<T: Integer>(&mut self, value: Sym<T>, from: Sym<T>, to: Sym<T>, step: Sym<u64>) -> Sym<T> {
        self.typed(Expr::Counter { value: value.0, from: from.0, to: to.0, step: step.0 })
    }

    pub fn pair<H: Value, T: Tuple>(&mut self, head: Sym<H>, tail: Sym<T>) -> Sym<T::After<H>> {
        self.typed(Expr::Aggregate(vec![head.0, tail.0]))
    }

    pub fn field<const KEY: u64, T: Field<KEY>>(&mut self, whole: Sym<T>) -> Sym<T::Type> {
        let rest = (0..T::Place::BEFORE).fold(whole.0, |fields, _| self.half(fields, 1));
        sym(self.half(rest, 0))
    }

    pub fn with_field<const KEY: u64, T: Field<KEY>>(
        &mut self,
        whole: Sym<T>,
        value: Sym<T::Type>,
    ) -> Sym<T> {
        sym(self.replaced(whole.0, T::Place::BEFORE, value.0))
    }

    pub fn array<T: Value, const N: usize>(&mut self, elements: [Sym<T>; N]) -> Sym<[T; N]> {
        self.typed(Expr::Aggregate(elements.iter().map(|element| element.0).collect()))
    }

    pub fn repeat<T: Value, const N: usize>(&mut self, element: Sym<T>) -> Sym<[T; N]> {
        self.typed(Expr::Repeat(element.0))
    }

    pub fn len<T: Indexed>(&mut self, _: Sym<T>) -> Sym<usize> {
        self.constant(T::LEN)
    }

    fn position<T: Indexed, I: Index>(&mut self, index: Sym<I>, site: &Site) -> ValueId {
        let len = self.size(T::LEN);
        self.checked(index.0, len, site)
    }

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

    pub fn variable<T: Value>(&mut self, initial: Sym<T>) -> Var<T> {
        self.program.variables.push(T::ir_type());
        let variable = Var(VariableId(self.program.variables.len() - 1), PhantomData);
        self.assign(variable, initial);
        variable
    }

    pub fn read<T>(&mut self, variable: Var<T>) -> Sym<T> {
        sym(self.current(variable.0))
    }

    pub fn assign<T>(&mut self, variable: Var<T>, value: Sym<T>) {
        self.write(variable.0, None, value.0);
    }

    pub fn read_element<T: Indexed, I: Index>(
        &mut self,
        array: Var<T>,
        index: Sym<I>,
        site: &Site,
    ) -> Sym<T::Item> {
        let position = self.position::<T, I>(index, site);
        self.typed(Expr::Read(array.0, Some(position)))
    }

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

    pub fn require(&mut self, holds: Sym<bool>, message: &'static str, site: &Site) {
        self.check(holds.0, site, Cause::Panic(message));
    }

    pub fn check_division<T: Primitive>(&mut self, dividend: Sym<T>, divisor: Sym<T>, site: &Site) {
        let mut differs = |value: ValueId, bits: u64| {
            let constant = self.scalar(T::KIND, Expr::Constant(bits));
            self.test(Op::ne, value, constant)
        };
        let all_ones = u64::MAX >> (64 - 8 * T::KIND.size());
        let nonzero = T::KIND.is_integer().then(|| differs(divisor.0, 0));
        let fits = T::KIND
            .is_signed()
            .then(|| (differs(dividend.0, all_ones / 2 + 1), differs(divisor.0, all_ones)));
        if let Some(nonzero) = nonzero {
            self.check(nonzero, site, Cause::DivisionByZero);
        }
        if let Some((not_least, not_minus_one)) = fits {
            let holds = self.scalar(Kind::Bool, Expr::Apply(Op::bitor, vec![not_least, not_minus_one]));
            self.check(holds, site, Cause::DivisionOverflow);
        }
    }

    /// A vote on `condition`, if it does enclose a barrier.
    pub fn vote(&mut self, condition: Sym<bool>, encloses_barrier: bool, site: &Site) -> Sym<bool> {
        if encloses_barrier {
            let id = self.new_check(site, Cause::DivergentBarrier);
            self.push(Stmt::Vote { id, condition: condition.0 });
        }
        condition
    }

    pub fn begin_if(&mut self, condition: Sym<bool>) {
        self.begin_branch(condition.0);
    }
}
