//! Loads and stores. An element that is an array or a struct moves a primitive at a time.

#![allow(missing_docs, reason = "one method for each form of the macro's tree")]

use super::typed::sym;
use super::{Builder, Expr, MemoryId, Slice, Space, Stmt, Sym, ValueId};
use crate::field::Field;
use crate::intrinsic::Op;
use crate::lanes::each_leaf;
use crate::{Index, Indexed, Kind, Site, Value};
use std::marker::PhantomData;

/// Where a `T` is in a memory, in multiples of its alignment. It has been checked.
#[derive(Clone, Copy)]
pub struct Cursor<T>(pub(super) MemoryId, pub(super) ValueId, pub(super) PhantomData<T>);

/// The offset and the size of each primitive of a `T`, in bytes.
pub(super) fn leaves<T: Value>() -> Vec<(usize, usize)> {
    let mut leaves = Vec::new();
    each_leaf::<T>(|offset, size| leaves.push((offset, size)));
    leaves
}

fn leaf_offsets<T: Value>() -> impl Iterator<Item = usize> {
    leaves::<T>().into_iter().map(|(offset, _)| offset)
}

impl Builder {
    /// `offset * factor + addend`.
    fn scaled(&mut self, mut offset: ValueId, factor: usize, addend: usize) -> ValueId {
        for (op, operand, identity) in [(Op::mul, factor, 1), (Op::add, addend, 0)] {
            if operand != identity {
                let operand = self.size(operand);
                offset = self.scalar(Kind::U64, Expr::Apply(op, vec![offset, operand]));
            }
        }
        offset
    }

    #[inline(never)]
    pub fn at<T, I: Index>(&mut self, slice: Slice<T>, index: Sym<I>, site: &Site) -> Cursor<T> {
        let position =
            if self.within.contains(&index.0) { index.0 } else { self.checked(index, slice.1.0, site) };
        Cursor(slice.0, self.scaled(position, size_of::<T>() / align_of::<T>(), 0), PhantomData)
    }

    #[inline(never)]
    pub fn at_field<const KEY: u64, T: Field<KEY>>(&mut self, whole: Cursor<T>) -> Cursor<T::Type> {
        let unit = align_of::<T::Type>();
        Cursor(whole.0, self.scaled(whole.1, align_of::<T>() / unit, T::OFFSET / unit), PhantomData)
    }

    #[inline(never)]
    pub fn at_element<T: Indexed, I: Index>(
        &mut self,
        array: Cursor<T>,
        index: Sym<I>,
        site: &Site,
    ) -> Cursor<T::Item> {
        let len = self.size(T::LEN);
        let position = self.checked(index, len, site);
        let within = self.scaled(position, size_of::<T::Item>() / align_of::<T>(), 0);
        Cursor(array.0, self.scalar(Kind::U64, Expr::Apply(Op::add, vec![array.1, within])), PhantomData)
    }

    fn leaf_at<T>(&mut self, whole: &Cursor<T>, kind: Kind, bytes: Option<usize>) -> ValueId {
        self.scaled(
            whole.1,
            align_of::<T>() / kind.size(),
            bytes.expect("each leaf has an offset") / kind.size(),
        )
    }

    #[inline(never)]
    pub fn load<T: Value>(&mut self, from: Cursor<T>) -> Sym<T> {
        let mut offsets = leaf_offsets::<T>();
        sym(self.assemble(&T::ir_type(), &mut |builder, kind| {
            let index = builder.leaf_at(&from, kind, offsets.next());
            builder.scalar(kind, Expr::Load(from.0, index))
        }))
    }

    /// Leaves alone each primitive that has the same bits in `unless`.
    #[inline(never)]
    pub fn store<T: Value>(&mut self, to: Cursor<T>, value: Sym<T>, unless: Option<Sym<T>>) {
        // rustc has checked that such a store is never reached.
        if self.program.memories[to.0.0].space == Space::ReadOnly {
            return;
        }
        let (mut offsets, olds) = (leaf_offsets::<T>(), unless.map(|old| self.primitives(old.0)));
        for (at, value) in self.primitives(value.0).into_iter().enumerate() {
            let kind = self.program.kind(value).expect("it is a primitive");
            let store = Stmt::Store { memory: to.0, index: self.leaf_at(&to, kind, offsets.next()), value };
            match olds.as_ref().map(|olds| olds[at]) {
                None => self.push(store),
                Some(old) if old == value => {}
                Some(old) => {
                    let [old, new] = [old, value].map(|value| self.bits(value, kind));
                    let differs = self.test(Op::ne, old, new);
                    self.begin_branch(differs);
                    self.push(store);
                    self.end();
                }
            }
        }
    }

    fn bits(&mut self, value: ValueId, kind: Kind) -> ValueId {
        let integer = match kind {
            Kind::F16 | Kind::Bf16 => Kind::U16,
            Kind::F32 => Kind::U32,
            Kind::F64 => Kind::U64,
            _ => return value,
        };
        self.scalar(integer, Expr::Reinterpret(value))
    }
}
