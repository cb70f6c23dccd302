//! A function, reduced to a few forms. Operands are variables, so evaluation order is the order of statements,
//! and every early exit is a `Break`.

mod notes;
mod queries;
mod quotes;

pub use notes::{Note, Notes};
pub use queries::*;
pub use quotes::Quotes;

use proc_macro2::{Ident, Span, TokenStream};
use std::collections::BTreeMap;
use syn::Path;

/// A value. Names are resolved, so shadowing is gone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub usize);

/// A slice parameter, a shared array, a table, a struct of arguments or one of its fields.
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
    /// The conditions that choose among the forms of a kernel's loops over elements.
    pub forks: BTreeMap<Var, Fork>,
    /// Where each loop over elements is.
    pub element_loops: Vec<Span>,
    pub notes: Notes,
    pub names: Names,
}

/// Where it holds, a short form runs in place of a more general one.
#[derive(Clone, Copy, PartialEq)]
pub enum Fork {
    /// There is a thread for each point.
    IsCovered,
    /// Each thread has one element.
    IsSingle,
}

/// Hands out variables and labels.
#[derive(Clone, Default)]
pub struct Names {
    spans: Vec<Span>,
    labels: usize,
    /// Whether a fault names the line of the call, as those of guanaco's own methods do.
    pub blames_caller: bool,
    pub quotes: Quotes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Acc,
    Value(Var),
    /// Or any field of a struct of arguments, of which only rustc knows whether it is a slice.
    Slice(Slice),
    /// A struct of arguments.
    Fields(Mem),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Slice {
    pub memory: Mem,
    /// Its part of the memory, unless it is known to be the whole.
    pub window: Option<Window>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Window {
    /// Of a type that implements `Start`.
    pub start: Var,
    pub len: Var,
}

#[derive(Clone)]
pub struct Memory {
    /// True too where that is not known.
    pub writable: bool,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Origin {
    Parameter,
    /// With the array's `T, N`.
    Shared(TokenStream),
    /// A shared array, with the parameter that gives its length.
    SizedAtLaunch(Var),
    /// The path of a `const` or a `static`.
    Table(TokenStream),
    /// Of a struct of arguments.
    Field(Mem, syn::Member),
}

/// An intrinsic on primitives, and on other types whatever they define. That may fault or print.
#[derive(Clone)]
pub struct Operation {
    pub dispatch: Dispatch,
    pub name: Ident,
    pub operands: Vec<Var>,
    /// On the right of `&&` or `||`, each condition that must have this value for the operation to be reached.
    pub guards: Vec<(Var, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dispatch {
    Operator,
    /// As `+=`, which gives the new value.
    Assigning,
    /// Of the first operand, with a tuple of arguments.
    Call,
    Method,
}

#[derive(Clone)]
pub enum Rvalue {
    /// Rust that the host evaluates. Copies of it have the same `Var` here, and so one type.
    Const(TokenStream, Var),
    Zeroed,
    Copy(Var),
    /// The same integer; `usize` if nothing else has settled its type.
    Subscript(Var),
    /// `acc.method::<generics>()`.
    Query {
        method: Ident,
        generics: TokenStream,
    },
    /// The intrinsic of this name. It never faults.
    Apply(Ident, Vec<Var>),
    Operate(Operation),
    Convert(Var, TokenStream),
    /// The same bits, as this type.
    Reinterpret(Var, TokenStream),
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
    /// Where an index is in its memory, given its slice's start.
    Offset(Var, Var),
    /// A start, moved on by a `usize`.
    LaterStart(Var, Var),
    /// A field of a struct of arguments that is a value.
    Argument(Mem),
    /// Whether the method of this name takes its receiver as `&mut self`.
    Changes(Var, Ident),
    Load(Mem, Var),
    /// A part of an element of a memory.
    LoadPart(Mem, Var, Vec<Part>),
    Atomic(Atomic),
    Call(Callee, Vec<Operand>),
    /// A condition on which these barriers depend, so the block must agree on it.
    Vote(Var, Barriers),
    /// In a sweep, the value of the thread in hand.
    OfLane(Var),
}

/// An update of a number in a memory, which gives what it was.
#[derive(Clone)]
pub struct Atomic {
    pub update: Ident,
    pub scope: TokenStream,
    pub memory: Mem,
    pub index: Var,
    pub parts: Vec<Part>,
    pub operands: Vec<Var>,
}

/// One step into an element of a memory.
#[derive(Clone, Copy)]
pub enum Part {
    Field(u64),
    Element(Var),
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
        /// What was read from there. The primitives that are still the same are not stored.
        old: Option<Var>,
    },
    Store {
        memory: Mem,
        index: Var,
        value: Var,
    },
    /// Faults unless `holds`, at the line of `holds`. `cause` is a closure that takes `values`.
    Require {
        holds: Var,
        values: Var,
        cause: TokenStream,
    },
    /// `line` is a closure that takes `values`.
    Print {
        values: Var,
        line: TokenStream,
    },
    /// Faults unless the index is within a sub-slice, which may be this axis of a view.
    CheckWithin(Window, Var, Option<usize>),
    Barrier,
    /// With its scope.
    Fence(TokenStream),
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

/// A `for` loop that can run one thread at a time.
#[derive(Clone)]
pub struct Sweep {
    pub start: Var,
    pub end: Var,
    /// Takes the thread's own values, and computes the indices that `pace` names for the first iteration.
    pub setup: Vec<Stmt>,
    pub pace: Pace,
    pub counter: Var,
    pub body: Vec<Stmt>,
    /// The same loop with a thread in each lane, for when it is short.
    pub otherwise: Vec<Stmt>,
}

/// How many iterations of a sweep run at once.
#[derive(Clone)]
pub enum Pace {
    /// As many as the hazards allow. `store` is the first store's memory, and its first index.
    InLanes { hazards: Vec<Hazard>, store: (Mem, Var) },
    /// One, as scalar code. With each variable that the loop assigns, and the thread's own copy.
    Alone(Vec<(Var, Var)>),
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

/// The barriers in some statements. Only rustc knows whether a call that passes `acc` has any.
#[derive(Clone, Default)]
pub struct Barriers {
    pub certain: bool,
    /// What carries the answer for each such call.
    pub calls: Vec<Ident>,
}

impl Function {
    /// The values that it is given.
    pub fn value_parameters(&self) -> impl Iterator<Item = Var> {
        self.parameters
            .clone()
            .into_iter()
            .flat_map(|mut operand| operand.vars_mut().into_iter().map(|var| *var).collect::<Vec<_>>())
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
