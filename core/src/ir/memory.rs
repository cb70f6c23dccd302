//! Parameters, shared arrays and sub-slices.

#![allow(missing_docs, reason = "one method for each form of the macro's tree")]

use super::cursor::leaves;
use super::typed::sym;
use super::{Builder, Expr, Memory, MemoryId, Space, Sym, Word};
use crate::arguments::{Receiver, Scalars, Words};
use crate::intrinsic::Op;
use crate::{Element, Index, Indexed, Kind, Level, Readable, Shared, Site, Start, Value};
use std::any::TypeId;
use std::marker::PhantomData;

/// A memory of `T`s, and its length.
#[derive(Clone, Copy)]
pub struct Slice<T>(pub(super) MemoryId, pub(super) Sym<usize>, PhantomData<T>);

impl<T: Value> Slice<T> {
    pub fn length(self, _: &mut Builder) -> Sym<usize> {
        self.1
    }

    /// As a helper takes it. Nothing reads the start of a whole slice.
    pub fn lent(self) -> (Self, Sym<()>, Sym<usize>) {
        (self, sym(self.1.0), self.1)
    }

    pub fn load<I: Index>(self, builder: &mut Builder, index: Sym<I>, site: &Site) -> Sym<T> {
        let cursor = builder.at(self, index, site);
        builder.load(cursor)
    }
}

// The macro cannot tell which fields of a struct of arguments are slices, so the others answer to the same names.
impl<T: Value> Sym<T> {
    pub fn lent(self) -> Self {
        self
    }
}

impl<T: Indexed> Sym<T> {
    pub fn length(self, builder: &mut Builder) -> Sym<usize> {
        builder.len(self)
    }

    pub fn load<I: Index>(self, builder: &mut Builder, index: Sym<I>, site: &Site) -> Sym<T::Item> {
        builder.element(self, index, site)
    }
}

impl Receiver for Builder {
    type Slice<T: Readable> = Slice<T>;
    type SliceMut<T: Element> = Slice<T>;
    type Value<T: Value> = Sym<T>;

    unsafe fn slice<T: Readable>(&mut self) -> Slice<T> {
        self.slice_parameter(Space::ReadOnly)
    }

    unsafe fn slice_mut<T: Element>(&mut self) -> Slice<T> {
        self.slice_parameter(Space::Writable)
    }

    unsafe fn value<T: Value>(&mut self) -> Sym<T> {
        sym(self.assemble(&T::ir_type(), &mut Self::word))
    }
}

impl Builder {
    fn memory<T: Readable>(&mut self, space: Space) -> MemoryId {
        let unit = T::AS_PRIMITIVE.unwrap_or(Kind::U8);
        self.program.memories.push(Memory { unit, space });
        MemoryId(self.program.memories.len() - 1)
    }

    fn slice_parameter<T: Readable>(&mut self, space: Space) -> Slice<T> {
        let memory = self.memory::<T>(space);
        self.program.words.push(Word::Address(memory));
        Slice(memory, sym(self.word(Kind::U64)), PhantomData)
    }

    /// The array that the function `Owner` declares in place `nth`.
    #[inline(never)]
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

    /// The array of a `Shared` parameter. A launch checks that its length does not overflow.
    #[inline(never)]
    pub fn sized_at_launch<Owner, T: Element>(&mut self, _: usize, size: Sym<Shared<T>>) -> Slice<T> {
        let [for_block, per_thread] = self.primitives(size.0)[..] else {
            unreachable!("a size is two numbers")
        };
        let Expr::Word(word) = *self.program.expr(for_block) else { unreachable!("a size is a parameter") };
        let threads = self.linear_geometry(&[Level::Threads], false);
        let for_threads = self.scalar(Kind::U64, Expr::Apply(Op::mul, vec![per_thread, threads]));
        let len = self.typed(Expr::Apply(Op::add, vec![for_threads, for_block]));
        Slice(
            self.memory::<T>(Space::SizedAtLaunch { word, element_bytes: size_of::<T>() }),
            len,
            PhantomData,
        )
    }

    /// Equal tables are one memory, however often a helper that names one is inlined.
    #[inline(never)]
    pub fn table<T: Readable>(&mut self, elements: &[T]) -> Slice<T> {
        let (leaves, mut bytes, mut bits) = (leaves::<T>(), vec![0; size_of_val(elements)], Words::new());
        elements.iter().for_each(|element| element.append_to(&mut bits));
        for (at, bits) in bits.into_iter().enumerate() {
            let (offset, size) = leaves[at % leaves.len()];
            let start = at / leaves.len() * size_of::<T>() + offset;
            bytes[start..start + size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        let known = self.program.tables.iter().find(|(_, known)| *known == bytes).map(|(memory, _)| *memory);
        let memory = known.unwrap_or_else(|| {
            let memory = self.memory::<T>(Space::ReadOnly);
            self.program.tables.push((memory, bytes));
            memory
        });
        Slice(memory, self.constant(elements.len()), PhantomData)
    }

    #[inline(never)]
    pub fn check_within<S: Start, I: Index>(
        &mut self,
        _: Sym<S>,
        index: Sym<I>,
        len: Sym<usize>,
        site: &Site,
    ) {
        if S::IS_PART {
            self.checked(index, len.0, site);
        }
    }

    /// A sub-slice lies within its memory, so what is within it needs no second check.
    #[inline(never)]
    pub fn offset<S: Start, I: Index>(&mut self, start: Sym<S>, index: Sym<I>) -> Sym<S::Position<I>> {
        if !S::IS_PART {
            return sym(index.0);
        }
        let index = self.converted(index.0, Kind::U64);
        let position = self.scalar(Kind::U64, Expr::Apply(Op::add, vec![start.0, index]));
        self.within.insert(position);
        sym(position)
    }

    #[inline(never)]
    pub fn later_start<S: Start>(&mut self, start: Sym<S>, skipped: Sym<usize>) -> Sym<usize> {
        if S::IS_PART { self.typed(Expr::Apply(Op::add, vec![start.0, skipped.0])) } else { skipped }
    }
}
