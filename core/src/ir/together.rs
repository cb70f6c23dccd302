//! What threads do together.

#![allow(missing_docs, reason = "one method for each form of the macro's tree")]

use super::cursor::Cursor;
use super::typed::sym;
use super::{Builder, Expr, Stmt, Sym};
use crate::atomic::{self, Update};
use crate::intrinsic::Op;
use crate::{Kind, MemoryScope, Number, Shuffle, Value};
use std::marker::PhantomData;

fn is_foldable<T: Value>() -> bool {
    matches!(T::AS_PRIMITIVE, Some(Kind::U32 | Kind::I32))
}

impl Builder {
    #[inline(never)]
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

    #[inline(never)]
    pub fn fence<S: MemoryScope>(&mut self) {
        self.push(Stmt::Fence(S::REACH));
    }

    pub fn ballot(&mut self, condition: Sym<bool>) -> Sym<u64> {
        self.typed(Expr::Ballot(condition.0))
    }

    pub fn is_whole_warp(&mut self) -> Sym<bool> {
        self.typed(Expr::IsWholeWarp)
    }

    #[inline(never)]
    pub fn shuffle<T: Value>(
        &mut self,
        shuffle: Shuffle,
        value: Sym<T>,
        amount: Sym<u32>,
        width: Sym<u32>,
    ) -> Sym<T> {
        let mut primitives = self.primitives(value.0).into_iter();
        sym(self.assemble(&T::ir_type(), &mut |builder, kind| {
            let primitive = primitives.next().expect("a type has the primitives of its values");
            builder.scalar(kind, Expr::Shuffle(shuffle, [primitive, amount.0, width.0]))
        }))
    }

    /// Whether [`fold`](Self::fold) serves.
    #[inline(never)]
    pub fn can_fold<T: Value>(&mut self, _: Sym<T>) -> Sym<bool> {
        if is_foldable::<T>() { self.is_whole_warp() } else { self.constant(false) }
    }

    #[inline(never)]
    pub fn fold<T: Value>(&mut self, op: Op, value: Sym<T>) -> Sym<T> {
        if is_foldable::<T>() { self.typed(Expr::Fold(op, value.0)) } else { value }
    }

    pub fn has_matrix_unit(&mut self) -> Sym<bool> {
        self.typed(Expr::HasMatrixUnit)
    }

    pub fn matrix_product(&mut self, a: Sym<[f64; 2]>, b: Sym<f64>, c: Sym<[f64; 4]>) -> Sym<[f64; 4]> {
        self.typed(Expr::MatrixProduct([a.0, b.0, c.0]))
    }

    pub fn sync_warp(&mut self) -> Sym<()> {
        self.push(Stmt::WarpBarrier);
        self.zeroed()
    }

    #[inline(never)]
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
