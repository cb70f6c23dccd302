//! What threads do together.

#![allow(missing_docs, reason = "one method for each form of the macro's tree")]

use super::cursor::Cursor;
use super::typed::sym;
use super::{Builder, Expr, Stmt, Sym};
use crate::atomic::{self, Update};
use crate::{MemoryScope, Number, Value};
use std::marker::PhantomData;

impl Builder {
    pub fn atomic<S: MemoryScope, T: Number>(
        &mut self,
        update: Update,
        Cursor(memory, index, _): Cursor<T>,
        operands: &[Sym<T>],
    ) -> Sym<T> {
        atomic::exists_for::<T>();
        let operands = operands.iter().map(|operand| operand.0).collect();
        self.typed(Expr::Atomic { update, reach: S::REACH, memory, index, operands })
    }

    pub fn fence<S: MemoryScope>(&mut self) {
        self.push(Stmt::Fence(S::REACH));
    }

    pub fn ballot(&mut self, condition: Sym<bool>) -> Sym<u64> {
        self.typed(Expr::Ballot(condition.0))
    }

    pub fn shuffle<T: Value>(&mut self, value: Sym<T>, lane: Sym<u32>) -> Sym<T> {
        let mut primitives = self.primitives(value.0).into_iter();
        sym(self.assemble(&T::ir_type(), &mut |builder, kind| {
            let primitive = primitives.next().expect("a type has the primitives of its values");
            builder.scalar(kind, Expr::Shuffle(primitive, lane.0))
        }))
    }

    pub fn sync_warp(&mut self) -> Sym<()> {
        self.push(Stmt::WarpBarrier);
        self.zeroed()
    }

    pub fn is_cooperative<A, I>(&mut self, _: PhantomData<A>) -> Sym<bool> {
        self.typed(Expr::IsCooperative)
    }

    pub fn sync_grid(&mut self) -> Sym<()> {
        self.program.waits_for_grid = true;
        self.push(Stmt::GridBarrier);
        self.zeroed()
    }

    pub fn count(&mut self, condition: Sym<bool>) -> Sym<u32> {
        self.typed(Expr::Count(condition.0))
    }
}
