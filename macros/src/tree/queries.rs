//! What statements use, define and contain.

use super::*;
use proc_macro2::TokenStream;
use std::collections::{BTreeMap, BTreeSet};

fn subscripts(parts: &mut [Part]) -> impl Iterator<Item = &mut Var> {
    parts.iter_mut().filter_map(|part| if let Part::Element(index) = part { Some(index) } else { None })
}

impl Operand {
    pub fn vars_mut(&mut self) -> Vec<&mut Var> {
        match self {
            Self::Value(var) => vec![var],
            Self::Slice(Slice { window: Some(Window { start, len }), .. }) => vec![start, len],
            _ => vec![],
        }
    }

    pub fn memory(self) -> Option<Mem> {
        match self {
            Self::Slice(Slice { memory, .. }) | Self::Fields(memory) => Some(memory),
            Self::Acc | Self::Value(_) => None,
        }
    }
}

impl Rvalue {
    pub fn operands_mut(&mut self) -> Vec<&mut Var> {
        use Rvalue::*;
        match self {
            Const(..) | Zeroed | Query { .. } | SliceLen(_) | Argument(_) => vec![],
            Copy(a) | Subscript(a) | Convert(a, _) | Field(a, _) | Repeat(a, _) | Len(a) => vec![a],
            Reinterpret(a, _) | Changes(a, _) | Load(_, a) | Vote(a, _) | OfLane(a) => vec![a],
            Like(a, b)
            | ConvertLike(a, b)
            | Pair(a, b)
            | Offset(a, b)
            | LaterStart(a, b)
            | WithField(a, _, b)
            | Element { array: a, index: b, .. } => {
                vec![a, b]
            }
            LoadPart(_, index, parts) => subscripts(parts).chain([index]).collect(),
            Atomic(super::Atomic { index, parts, operands, .. }) => {
                subscripts(parts).chain([index]).chain(operands).collect()
            }
            Counter { value, from, to, step } => vec![value, from, to, step],
            Apply(_, operands) | Array(operands) => operands.iter_mut().collect(),
            Operate(Operation { operands, guards, .. }) => {
                operands.iter_mut().chain(guards.iter_mut().map(|(guard, _)| guard)).collect()
            }
            Call(_, operands) => operands.iter_mut().flat_map(Operand::vars_mut).collect(),
        }
    }

    pub fn operands(&self) -> Vec<Var> {
        self.clone().operands_mut().into_iter().map(|var| *var).collect()
    }

    /// Whether it touches no memory and cannot fault, so that computing it needlessly changes nothing. An
    /// [`Operation`] that counts must be guarded, in case it is a user's.
    pub fn is_total(&self) -> bool {
        match self {
            Self::Operate(operation) => !crate::parse::can_fault(&operation.name.to_string()),
            Self::Element { .. } | Self::Load(..) | Self::LoadPart(..) | Self::Atomic(_) => false,
            Self::Call(..) | Self::Vote(..) => false,
            _ => true,
        }
    }

    /// The intrinsic that it is on primitives, and the operands.
    pub fn intrinsic(&self) -> Option<(&Ident, &[Var])> {
        match self {
            Self::Apply(name, operands) | Self::Operate(Operation { name, operands, .. }) => {
                Some((name, operands))
            }
            _ => None,
        }
    }

    pub fn passes_acc(&self) -> bool {
        matches!(self, Self::Call(_, operands) if operands.contains(&Operand::Acc))
    }
}

/// A load, a store or an atomic. One of a part counts as one of the whole element.
#[derive(Clone, Copy)]
pub struct Access {
    pub memory: Mem,
    pub index: Var,
    pub reads: bool,
    pub writes: bool,
}

impl Access {
    pub fn is_atomic(self) -> bool {
        self.reads && self.writes
    }
}

impl Stmt {
    pub fn access(&self) -> Option<Access> {
        let (memory, index, reads, writes) = match *self {
            Self::Store { memory, index, .. } | Self::StorePart { memory, index, .. } => {
                (memory, index, false, true)
            }
            Self::Let { value: Rvalue::Load(memory, index) | Rvalue::LoadPart(memory, index, _), .. } => {
                (memory, index, true, false)
            }
            Self::Let { value: Rvalue::Atomic(Atomic { memory, index, .. }), .. } => {
                (memory, index, true, true)
            }
            _ => return None,
        };
        Some(Access { memory, index, reads, writes })
    }

    /// The variables that this statement itself defines, reads or sets.
    pub fn vars_mut(&mut self) -> Vec<&mut Var> {
        match self {
            Self::Let { var, value, .. } => value.operands_mut().into_iter().chain([var]).collect(),
            Self::Assign { var: a, value: b }
            | Self::Store { index: a, value: b, .. }
            | Self::Require { holds: a, values: b, .. }
            | Self::Sweep(Sweep { start: a, end: b, .. }) => vec![a, b],
            Self::StorePart { index, parts, value, old, .. } => {
                subscripts(parts).chain([index, value]).chain(old).collect()
            }
            Self::AssignElement { array, index, value } => vec![array, index, value],
            Self::CheckWithin(Window { start, len }, index, _) => vec![start, len, index],
            Self::Print { values: var, .. } | Self::If { condition: var, .. } => vec![var],
            Self::For(For { counter, start, end, step, .. }) => {
                [counter, start, end].into_iter().chain(step).collect()
            }
            Self::Barrier
            | Self::Fence(_)
            | Self::Loop(..)
            | Self::Block(..)
            | Self::Break(_)
            | Self::Proof(_) => vec![],
        }
    }

    pub fn vars(&self) -> Vec<Var> {
        match self {
            Self::If { condition, .. } => vec![*condition],
            Self::Sweep(Sweep { start, end, .. }) => vec![*start, *end],
            Self::For(For { counter, start, end, step, .. }) => {
                [*counter, *start, *end].into_iter().chain(*step).collect()
            }
            Self::Loop(..) | Self::Block(..) | Self::Proof(_) => vec![],
            flat => flat.clone().vars_mut().into_iter().map(|var| *var).collect(),
        }
    }

    pub fn bodies(&self) -> Vec<&Vec<Stmt>> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Loop(_, body) | Self::Block(_, body) | Self::For(For { body, .. }) => vec![body],
            Self::Sweep(sweep) => vec![&sweep.setup, &sweep.body, &sweep.otherwise],
            Self::Proof(proof) => vec![&proof.unchecked, &proof.checked],
            _ => vec![],
        }
    }

    pub fn bodies_mut(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Loop(_, body) | Self::Block(_, body) | Self::For(For { body, .. }) => vec![body],
            Self::Sweep(sweep) => vec![&mut sweep.setup, &mut sweep.body, &mut sweep.otherwise],
            Self::Proof(proof) => vec![&mut proof.unchecked, &mut proof.checked],
            _ => vec![],
        }
    }

    /// The variable that this statement brings into scope.
    pub fn defined(&self) -> Option<Var> {
        match self {
            Self::Let { var, .. }
            | Self::For(For { counter: var, .. })
            | Self::Sweep(Sweep { counter: var, .. }) => Some(*var),
            _ => None,
        }
    }

    pub fn label(&self) -> Option<Label> {
        match self {
            Self::Loop(label, _) | Self::Block(label, _) | Self::For(For { label, .. }) => Some(*label),
            _ => None,
        }
    }
}

/// Every statement, outer ones first.
pub fn all(stmts: &[Stmt]) -> Vec<&Stmt> {
    fn collect<'a>(stmts: &'a [Stmt], into: &mut Vec<&'a Stmt>) {
        for stmt in stmts {
            into.push(stmt);
            stmt.bodies().into_iter().for_each(|body| collect(body, into));
        }
    }
    let mut found = Vec::new();
    collect(stmts, &mut found);
    found
}

pub fn for_each_mut(stmts: &mut [Stmt], visit: &mut impl FnMut(&mut Stmt)) {
    for stmt in stmts {
        visit(stmt);
        stmt.bodies_mut().into_iter().for_each(|body| for_each_mut(body, visit));
    }
}

/// The variables that are assigned to. No other changes after its `Let`.
pub fn assigned(stmts: &[Stmt]) -> BTreeSet<Var> {
    let target = |stmt: &Stmt| match stmt {
        Stmt::Assign { var, .. } | Stmt::AssignElement { array: var, .. } => Some(*var),
        _ => None,
    };
    all(stmts).into_iter().filter_map(target).collect()
}

pub fn defined(stmts: &[Stmt]) -> BTreeSet<Var> {
    all(stmts).into_iter().filter_map(Stmt::defined).collect()
}

/// The variables that are used here and defined outside.
pub fn free(stmts: &[Stmt]) -> BTreeSet<Var> {
    &all(stmts).into_iter().flat_map(Stmt::vars).collect() - &defined(stmts)
}

/// The labels outside that something here jumps to.
pub fn escapes(stmts: &[Stmt]) -> BTreeSet<Label> {
    let all = all(stmts);
    let targets =
        all.iter().filter_map(|stmt| if let Stmt::Break(label) = stmt { Some(*label) } else { None });
    &targets.collect() - &all.iter().filter_map(|stmt| stmt.label()).collect::<BTreeSet<_>>()
}

/// What defines each variable that a `Let` does.
pub fn definitions(stmts: &[Stmt]) -> BTreeMap<Var, &Rvalue> {
    all(stmts)
        .into_iter()
        .filter_map(|stmt| if let Stmt::Let { var, value, .. } = stmt { Some((*var, value)) } else { None })
        .collect()
}

/// The definitions of `wanted`, and of what they are computed from, in order.
pub fn needed_for(body: &[Stmt], mut wanted: BTreeSet<Var>) -> Vec<Stmt> {
    let mut needed = Vec::new();
    for stmt in all(body).into_iter().rev() {
        if stmt.defined().is_some_and(|var| wanted.contains(&var)) {
            wanted.extend(stmt.vars());
            needed.push(stmt.clone());
        }
    }
    needed.reverse();
    needed
}

impl Function {
    /// The conditions that are constants, such as `const { N > 4 }`. The arm that one rules out need not be compiled.
    pub fn constant_conditions(&self) -> BTreeMap<Var, TokenStream> {
        let (definitions, mutable) = (definitions(&self.body), assigned(&self.body));
        let constant = |stmt: &Stmt| match *stmt {
            Stmt::If { condition, .. }
                if !mutable.contains(&condition)
                    && let Some(Rvalue::Const(rust, _)) = definitions.get(&condition) =>
            {
                Some((condition, rust.clone()))
            }
            _ => None,
        };
        all(&self.body).into_iter().filter_map(constant).collect()
    }

    /// Whether running `first` may change a variable or a memory that `second` uses.
    pub fn disturbs(&self, first: &[Stmt], second: &[Stmt]) -> bool {
        let lent = |stmt: &Stmt| match stmt {
            Stmt::Let { value: Rvalue::Call(_, operands), .. } => operands
                .iter()
                .filter(|it| matches!(it, Operand::Slice(_)))
                .filter_map(|it| it.memory())
                .collect(),
            _ => Vec::new(),
        };
        let stored = |stmt: &Stmt| match stmt.access() {
            Some(Access { memory, writes: true, .. }) => vec![memory],
            _ => lent(stmt)
                .into_iter()
                .filter(|memory| {
                    matches!(
                        &self.memories[memory.0],
                        Memory {
                            writable: true,
                            origin: Origin::Parameter | Origin::Shared(_) | Origin::SizedAtLaunch(_)
                        }
                    )
                })
                .collect(),
        };
        let loaded = |stmt: &Stmt| match stmt.access() {
            Some(Access { memory, reads: true, .. }) => vec![memory],
            _ => lent(stmt),
        };
        let written: Vec<Mem> = all(first).into_iter().flat_map(stored).collect();
        !assigned(first).is_disjoint(&free(second))
            || all(second).into_iter().flat_map(loaded).any(|memory| written.contains(&memory))
    }
}

impl Barriers {
    pub fn within(stmts: &[Stmt]) -> Self {
        let mut barriers = Self::default();
        for stmt in all(stmts) {
            match stmt {
                Stmt::Barrier => barriers.certain = true,
                Stmt::Let { var, value, .. } if value.passes_acc() => barriers.calls.push(var.named("waits")),
                _ => {}
            }
        }
        barriers
    }

    pub fn and(mut self, other: &Self) -> Self {
        self.certain |= other.certain;
        self.calls.extend(other.calls.iter().cloned());
        self
    }

    pub fn are_possible(&self) -> bool {
        self.certain || !self.calls.is_empty()
    }
}
