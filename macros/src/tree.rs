//! A function, reduced to a few forms. Operands are variables, so evaluation order is the order of statements,
//! and every early exit is a `Break`.

use proc_macro2::{Ident, Span, TokenStream};
use std::collections::{BTreeMap, BTreeSet};
use syn::Path;

/// A value. Names are resolved, so shadowing is gone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub usize);

/// A slice parameter or a shared array.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mem(pub usize);

/// The end of a loop or a block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub usize);

#[derive(Clone, Default)]
pub struct Function {
    pub parameters: Vec<Operand>,
    pub memories: Vec<Memory>,
    /// The `const` and `use` items of the body.
    pub items: Vec<syn::Item>,
    pub body: Vec<Stmt>,
    /// What a helper returns.
    pub result: Option<Var>,
    /// In a kernel, the label of `return`.
    pub exit: Option<Label>,
    /// Whether the signature says how many dimensions the grid has.
    pub has_fixed_dims: bool,
    pub names: Names,
}

/// Hands out variables and labels.
#[derive(Clone, Default)]
pub struct Names {
    spans: Vec<Span>,
    labels: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Acc,
    Value(Var),
    Memory(Mem),
}

#[derive(Clone)]
pub struct Memory {
    pub writable: bool,
    /// For a shared array, its `T, N`.
    pub shared: Option<TokenStream>,
}

#[derive(Clone)]
pub enum Rvalue {
    /// Rust that the host evaluates. Copies of it have the same `Var` here, and so one type.
    Const(TokenStream, Var),
    Zeroed,
    Copy(Var),
    /// The same integer; `usize` if nothing else has settled its type.
    Subscript(Var),
    /// `acc.method::<origin, unit>()`.
    Query {
        method: Ident,
        origin: TokenStream,
        unit: TokenStream,
    },
    /// The intrinsic of this name. It never faults.
    Apply(Ident, Vec<Var>),
    Convert(Var, TokenStream),
    /// The first, which has the type of the second.
    Like(Var, Var),
    /// The first, as the type of the second.
    ConvertLike(Var, Var),
    /// `value`, known to be a whole number of steps from `from` towards `to`, and not past it.
    Counter {
        value: Var,
        from: Var,
        to: Var,
        step: Var,
    },
    /// A tuple, from its first field and a tuple of the rest.
    Pair(Var, Var),
    /// A field of a tuple or a struct, by its key.
    Field(Var, u64),
    /// The first, with the last as this field.
    WithField(Var, u64, Var),
    Array(Vec<Var>),
    Repeat(Var, TokenStream),
    Len(Var),
    /// `axis` is the index, where that is a literal that could name an axis of a position.
    Element {
        array: Var,
        index: Var,
        axis: Option<usize>,
    },
    SliceLen(Mem),
    Load(Mem, Var),
    /// A part of an element of a memory.
    LoadPart(Mem, Var, Vec<Part>),
    Call(Callee, Vec<Operand>),
    /// A condition on which these barriers depend, so the block must agree on it.
    Vote(Var, Barriers),
    /// In a sweep, the value of the thread in hand.
    OfLane(Var),
}

/// One step into an element of a memory.
#[derive(Clone, Copy)]
pub enum Part {
    Field(u64),
    Element(Var),
}

fn subscripts(parts: &mut [Part]) -> impl Iterator<Item = &mut Var> {
    parts.iter_mut().filter_map(|part| if let Part::Element(index) = part { Some(index) } else { None })
}

/// A `#[device]` function. One that takes references gives a tuple: its result, then what each refers to.
#[derive(Clone)]
pub enum Callee {
    Function(Path),
    Associated(syn::ExprPath),
    /// Of the first operand, which counts as a reference. Unless `is_mutable`, the method may not change it.
    Method {
        name: Ident,
        turbofish: TokenStream,
        is_mutable: bool,
    },
}

#[derive(Clone)]
pub enum Stmt {
    Let {
        var: Var,
        ty: Option<TokenStream>,
        value: Rvalue,
    },
    Assign {
        var: Var,
        value: Var,
    },
    AssignElement {
        array: Var,
        index: Var,
        value: Var,
    },
    StorePart {
        memory: Mem,
        index: Var,
        parts: Vec<Part>,
        value: Var,
    },
    Store {
        memory: Mem,
        index: Var,
        value: Var,
    },
    /// Faults unless `holds`, at the line of `holds`.
    Require {
        holds: Var,
        message: TokenStream,
    },
    /// Faults where Rust's `dividend / divisor` panics.
    CheckDivision {
        dividend: Var,
        divisor: Var,
        span: Span,
    },
    Barrier,
    If {
        condition: Var,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
        span: Span,
    },
    /// Repeats until a `Break` leaves it.
    Loop(Label, Vec<Stmt>),
    Block(Label, Vec<Stmt>),
    Break(Label),
    /// Becomes a `Loop`, once lane code has chosen its vector axis.
    For(For),
    /// In lane code only.
    Sweep(Sweep),
    /// In lane code only.
    Proof(Proof),
}

#[derive(Clone)]
pub struct For {
    pub label: Label,
    pub counter: Var,
    pub start: Var,
    pub end: Var,
    pub inclusive: bool,
    pub step: Option<Var>,
    pub direction: Direction,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Up,
    /// `.rev().step_by(..)`
    DownFromEnd,
    /// `.step_by(..).rev()`
    DownToStart,
}

/// A `for` loop that can run one thread at a time, with its iterations in the lanes.
#[derive(Clone)]
pub struct Sweep {
    pub start: Var,
    pub end: Var,
    /// Takes the thread's own values, and computes the indices that `hazards` name for the first iteration.
    pub setup: Vec<Stmt>,
    pub hazards: Vec<Hazard>,
    pub counter: Var,
    pub body: Vec<Stmt>,
    /// The same loop with a thread in each lane, for when it is short.
    pub otherwise: Vec<Stmt>,
}

/// A nest of loops, with a copy that leaves out the range checks which can be made in front of it.
#[derive(Clone)]
pub struct Proof {
    /// The statements of `checked` that the claims' indices come from. A `For` here has no body.
    pub steps: Vec<Stmt>,
    /// Each index, in `checked`, and what it must be in range of.
    pub claims: Vec<(Mem, Var)>,
    /// The same indices in `unchecked`.
    pub proven: Vec<Var>,
    pub unchecked: Vec<Stmt>,
    pub checked: Vec<Stmt>,
}

/// A store that moves with a sweep's counter, and another access to the same memory.
#[derive(Clone, Copy)]
pub struct Hazard {
    pub stored: Var,
    pub other: Var,
    pub other_moves: bool,
}

/// The barriers in some statements. Only rustc knows whether a helper has any.
#[derive(Clone, Default)]
pub struct Barriers {
    pub certain: bool,
    pub helpers: Vec<Path>,
}

impl Function {
    /// The parameters that are passed by value.
    pub fn value_parameters(&self) -> impl Iterator<Item = Var> {
        self.parameters
            .iter()
            .filter_map(|operand| if let Operand::Value(var) = operand { Some(*var) } else { None })
    }
}

impl Names {
    pub fn var(&mut self, span: Span) -> Var {
        self.spans.push(span);
        Var(self.spans.len() - 1)
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub fn span(&self, var: Var) -> Span {
        self.spans[var.0]
    }

    /// Appends `let fresh = value;`.
    pub fn define(&mut self, to: &mut Vec<Stmt>, span: Span, value: Rvalue) -> Var {
        let var = self.var(span);
        to.push(Stmt::Let { var, ty: None, value });
        var
    }

    pub fn constant(&mut self, to: &mut Vec<Stmt>, span: Span, rust: TokenStream) -> Var {
        self.define(to, span, Rvalue::Const(rust, Var(self.spans.len())))
    }

    pub fn apply(&mut self, to: &mut Vec<Stmt>, span: Span, intrinsic: &str, operands: &[Var]) -> Var {
        self.define(to, span, Rvalue::Apply(Ident::new(intrinsic, span), operands.to_vec()))
    }
}

impl Rvalue {
    pub fn operands_mut(&mut self) -> Vec<&mut Var> {
        use Rvalue::*;
        match self {
            Const(..) | Zeroed | Query { .. } | SliceLen(_) => vec![],
            Copy(a) | Subscript(a) | Convert(a, _) | Field(a, _) | Repeat(a, _) | Len(a) => vec![a],
            Load(_, a) | Vote(a, _) | OfLane(a) => vec![a],
            Like(a, b)
            | ConvertLike(a, b)
            | Pair(a, b)
            | WithField(a, _, b)
            | Element { array: a, index: b, .. } => {
                vec![a, b]
            }
            LoadPart(_, index, parts) => subscripts(parts).chain([index]).collect(),
            Counter { value, from, to, step } => vec![value, from, to, step],
            Apply(_, operands) | Array(operands) => operands.iter_mut().collect(),
            Call(_, operands) => operands
                .iter_mut()
                .filter_map(|it| if let Operand::Value(var) = it { Some(var) } else { None })
                .collect(),
        }
    }

    pub fn operands(&self) -> Vec<Var> {
        self.clone().operands_mut().into_iter().map(|var| *var).collect()
    }

    /// Whether it touches no memory and cannot fault, so that computing it needlessly changes nothing.
    pub fn is_total(&self) -> bool {
        !matches!(
            self,
            Self::Element { .. } | Self::Load(..) | Self::LoadPart(..) | Self::Call(..) | Self::Vote(..)
        )
    }

    pub fn passes_acc(&self) -> bool {
        matches!(self, Self::Call(_, operands) if operands.contains(&Operand::Acc))
    }
}

impl Stmt {
    /// The variables that this statement itself defines, reads or sets.
    pub fn vars_mut(&mut self) -> Vec<&mut Var> {
        match self {
            Self::Let { var, value, .. } => value.operands_mut().into_iter().chain([var]).collect(),
            Self::Assign { var: a, value: b }
            | Self::Store { index: a, value: b, .. }
            | Self::CheckDivision { dividend: a, divisor: b, .. }
            | Self::Sweep(Sweep { start: a, end: b, .. }) => vec![a, b],
            Self::StorePart { index, parts, value, .. } => subscripts(parts).chain([index, value]).collect(),
            Self::AssignElement { array, index, value } => vec![array, index, value],
            Self::Require { holds: var, .. } | Self::If { condition: var, .. } => vec![var],
            Self::For(For { counter, start, end, step, .. }) => {
                [counter, start, end].into_iter().chain(step).collect()
            }
            Self::Barrier | Self::Loop(..) | Self::Block(..) | Self::Break(_) | Self::Proof(_) => vec![],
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

impl Barriers {
    pub fn within(stmts: &[Stmt]) -> Self {
        let mut barriers = Self::default();
        for stmt in all(stmts) {
            match stmt {
                Stmt::Barrier => barriers.certain = true,
                Stmt::Let { value: value @ Rvalue::Call(Callee::Function(path), _), .. }
                    if value.passes_acc() =>
                {
                    barriers.helpers.push(path.clone())
                }
                _ => {}
            }
        }
        barriers
    }

    pub fn and(mut self, other: &Self) -> Self {
        self.certain |= other.certain;
        self.helpers.extend(other.helpers.iter().cloned());
        self
    }

    pub fn are_possible(&self) -> bool {
        self.certain || !self.helpers.is_empty()
    }
}
