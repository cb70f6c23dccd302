//! The builder's untyped half: it appends values and keeps variables.

use super::control::Open;
use super::{Expr, MemoryId, Program, Stmt, Type, ValueId, VariableId, Word};
use crate::intrinsic::Op;
use crate::{Kind, Site};
use std::any::TypeId;
use std::collections::{HashMap, HashSet};

/// What a kernel's `describe` writes its IR with.
#[derive(Default)]
pub struct Builder {
    pub(super) program: Program,
    /// The array of each declaration that has been reached.
    pub(super) shared: HashMap<(TypeId, usize), MemoryId>,
    /// The positions in a memory that a sub-slice has vouched for.
    pub(super) within: HashSet<ValueId>,
    /// The value that each variable is known to hold. Reading one value twice lets a test on the first read
    /// bound the second.
    pub(super) known: HashMap<VariableId, ValueId>,
    /// A variable that is a pair is two, so that what is known of one field does not depend on the others.
    halves: HashMap<VariableId, [VariableId; 2]>,
    pub(super) open: Vec<Open>,
    pub(super) labels: usize,
    site: Option<&'static Site>,
}

impl Builder {
    /// The IR of a kernel, on a grid of `dims` dimensions.
    pub fn build(name: &'static str, dims: usize, describe: fn(&mut Self)) -> Program {
        let mut builder = Self::default();
        (builder.program.name, builder.program.dims) = (name, dims);
        describe(&mut builder);
        builder.program
    }

    /// Says which line the next values come from.
    pub fn at_line(&mut self, site: &'static Site) {
        self.site = Some(site);
    }

    pub(super) fn push(&mut self, stmt: Stmt) {
        self.program.body.push(stmt);
    }

    pub(super) fn define(&mut self, ty: Type, expr: Expr) -> ValueId {
        let value = ValueId(self.program.values.len());
        self.program.values.push((ty, expr));
        self.program.sites.push(self.site);
        self.push(Stmt::Let(value));
        value
    }

    pub(super) fn scalar(&mut self, kind: Kind, expr: Expr) -> ValueId {
        self.define(Type::Scalar(kind), expr)
    }

    pub(super) fn size(&mut self, size: usize) -> ValueId {
        self.scalar(Kind::U64, Expr::Constant(size as u64))
    }

    pub(super) fn test(&mut self, op: Op, a: ValueId, b: ValueId) -> ValueId {
        self.scalar(Kind::Bool, Expr::Apply(op, vec![a, b]))
    }

    pub(super) fn converted(&mut self, value: ValueId, to: Kind) -> ValueId {
        let from = self.program.kind(value).expect("casts take primitives");
        if from == to {
            return value;
        }
        let is_indirect = (from.is_half() || to.is_half()) && from != Kind::F32 && to != Kind::F32;
        let value = if is_indirect { self.converted(value, Kind::F32) } else { value };
        self.scalar(to, Expr::Convert(value))
    }

    pub(super) fn word(&mut self, kind: Kind) -> ValueId {
        self.program.words.push(Word::Scalar(kind));
        self.scalar(kind, Expr::Word(self.program.words.len() - 1))
    }

    /// A value of type `ty` whose primitives `leaf` makes, in order.
    pub(super) fn assemble(
        &mut self,
        ty: &Type,
        leaf: &mut dyn FnMut(&mut Self, Kind) -> ValueId,
    ) -> ValueId {
        let parts = match ty {
            Type::Scalar(kind) => return leaf(self, *kind),
            Type::Unit => return self.define(Type::Unit, Expr::Zeroed),
            Type::Pair(halves) => vec![self.assemble(&halves.0, leaf), self.assemble(&halves.1, leaf)],
            Type::Array(element, len) => (0..*len).map(|_| self.assemble(element, leaf)).collect(),
        };
        self.define(ty.clone(), Expr::Aggregate(parts))
    }

    /// Part `at` of `whole`. Where the aggregate is in sight this is the part itself, whose range is known.
    pub(super) fn part(&mut self, whole: ValueId, at: Option<usize>, ty: Type, expr: Expr) -> ValueId {
        match (self.program.expr(whole), at) {
            (Expr::Aggregate(parts), Some(at)) if at < parts.len() => parts[at],
            (Expr::Zeroed, _) => self.define(ty, Expr::Zeroed),
            _ => self.define(ty, expr),
        }
    }

    pub(super) fn half(&mut self, pair: ValueId, half: usize) -> ValueId {
        let Type::Pair(halves) = &self.program.values[pair.0].0 else {
            unreachable!("only a pair has fields")
        };
        let ty = [&halves.0, &halves.1][half].clone();
        self.part(pair, Some(half), ty, Expr::Half(pair, half))
    }

    /// The field that has `before` before it.
    pub(super) fn nth(&mut self, fields: ValueId, before: usize) -> ValueId {
        let rest = (0..before).fold(fields, |fields, _| self.half(fields, 1));
        self.half(rest, 0)
    }

    /// `fields`, with `value` as the one that has `before` before it.
    pub(super) fn replaced(&mut self, fields: ValueId, before: usize, value: ValueId) -> ValueId {
        let (head, tail) = (self.half(fields, 0), self.half(fields, 1));
        let halves =
            if before == 0 { vec![value, tail] } else { vec![head, self.replaced(tail, before - 1, value)] };
        self.define(self.program.values[fields.0].0.clone(), Expr::Aggregate(halves))
    }

    /// The primitives of a value, in order.
    pub(super) fn primitives(&mut self, value: ValueId) -> Vec<ValueId> {
        let (mut primitives, mut pending) = (Vec::new(), vec![value]);
        while let Some(value) = pending.pop() {
            match self.program.values[value.0].0.clone() {
                Type::Unit => {}
                Type::Scalar(_) => primitives.push(value),
                Type::Pair(_) => pending.extend([self.half(value, 1), self.half(value, 0)]),
                Type::Array(element, len) => pending.extend((0..len).rev().map(|at| {
                    let position = self.size(at);
                    self.part(value, Some(at), (*element).clone(), Expr::Element(value, position))
                })),
            }
        }
        primitives
    }

    pub(super) fn whole_variable(&mut self, ty: Type) -> VariableId {
        self.program.variables.push(ty);
        VariableId(self.program.variables.len() - 1)
    }

    pub(super) fn declare(&mut self, ty: Type) -> VariableId {
        let variable = self.whole_variable(ty.clone());
        if let Type::Pair(halves) = ty {
            let halves = [self.declare(halves.0), self.declare(halves.1)];
            self.halves.insert(variable, halves);
        }
        variable
    }

    pub(super) fn current(&mut self, variable: VariableId) -> ValueId {
        if let Some(&halves) = self.halves.get(&variable) {
            let halves = halves.map(|half| self.current(half)).into();
            return self.define(self.program.variables[variable.0].clone(), Expr::Aggregate(halves));
        }
        if let Some(&value) = self.known.get(&variable) {
            return value;
        }
        let value = self.define(self.program.variables[variable.0].clone(), Expr::Read(variable, None));
        self.known.insert(variable, value);
        value
    }

    pub(super) fn write(&mut self, variable: VariableId, element: Option<ValueId>, value: ValueId) {
        if let Some(&halves) = self.halves.get(&variable) {
            for (at, half) in halves.into_iter().enumerate() {
                let part = self.half(value, at);
                self.write(half, None, part);
            }
            return;
        } else if element.is_none() && self.known.get(&variable) == Some(&value) {
            return;
        }
        self.push(Stmt::Write { variable, element, value });
        match element {
            None => self.known.insert(variable, value),
            Some(_) => self.known.remove(&variable),
        };
    }
}
