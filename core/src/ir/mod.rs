//! The typed IR that GPUs compile: structured control flow over single-assignment values, with helpers
//! inlined and every check spelled out.

mod builder;
mod control;
mod cursor;
mod geometry;
mod memory;
mod reports;
mod together;
mod typed;

pub use builder::Builder;
pub use memory::Slice;
pub use reports::Report;
pub use typed::{Sym, Var};

use crate::atomic::Update;
use crate::intrinsic::Op;
use crate::{Cause, Kind, Level, Line, Reach, Shuffle, Site};

/// The type of a value. A tuple or a struct is a nest of pairs that ends in `Unit`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Type {
    Unit,
    Scalar(Kind),
    Pair(Box<(Type, Type)>),
    Array(Box<Type>, usize),
}

impl Type {
    /// The primitive that this is, if it is one.
    pub fn kind(&self) -> Option<Kind> {
        if let Self::Scalar(kind) = self { Some(*kind) } else { None }
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);
    )*};
}

handles! {
    /// An entry of [`Program::values`].
    ValueId
    /// An entry of [`Program::variables`].
    VariableId
    /// An entry of [`Program::memories`].
    MemoryId
    /// An entry of [`Program::checks`].
    CheckId
    /// A loop or a block.
    Label
}

/// One instantiation of a kernel.
#[derive(Default)]
pub struct Program {
    /// The kernel's name.
    pub name: &'static str,
    /// The dimensions of its grid.
    pub dims: usize,
    /// What a launch passes, one machine word each.
    pub words: Vec<Word>,
    /// Slice parameters, shared arrays and tables.
    pub memories: Vec<Memory>,
    /// The bytes of each memory that is a table.
    pub tables: Vec<(MemoryId, Vec<u8>)>,
    /// Each value's type and definition.
    pub values: Vec<(Type, Expr)>,
    /// The line that each value comes from. Only the feature `line-info` records them.
    pub sites: Vec<Option<&'static Site>>,
    /// Each mutable variable's type.
    pub variables: Vec<Type>,
    /// Each place that can fault, and how.
    pub checks: Vec<(Site, Report<Cause>)>,
    /// Each place that prints, and what.
    pub prints: Vec<Report<Line>>,
    /// Whether it has a [`Stmt::GridBarrier`].
    pub waits_for_grid: bool,
    /// The statements.
    pub body: Vec<Stmt>,
}

impl Program {
    /// What defines a value.
    pub fn expr(&self, value: ValueId) -> &Expr {
        &self.values[value.0].1
    }

    /// Whether any of its statements passes a test.
    pub fn contains(&self, test: impl Fn(&Stmt) -> bool) -> bool {
        self.body.iter().any(|stmt| stmt.contains(&test))
    }

    /// A value's kind, if it is a primitive.
    pub fn kind(&self, value: ValueId) -> Option<Kind> {
        self.values[value.0].0.kind()
    }
}

/// One word of a launch's arguments. A slice is an address and then a length.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Word {
    Address(MemoryId),
    Scalar(Kind),
}

/// Something that loads and stores reach.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Memory {
    /// Its elements, if they are primitives, and otherwise bytes.
    pub unit: Kind,
    pub space: Space,
}

/// Where a memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Space {
    ReadOnly,
    Writable,
    Shared {
        bytes: usize,
    },
    /// Shared, with as many elements as this word says, and as the next says for each thread.
    SizedAtLaunch {
        word: usize,
        element_bytes: usize,
    },
}

/// How a value is computed. None of these faults: a [`Stmt::Check`] comes first.
#[derive(Clone, Debug)]
pub enum Expr {
    /// A primitive with these bits.
    Constant(u64),
    /// All zeros.
    Zeroed,
    /// An entry of [`Program::words`].
    Word(usize),
    /// The block's position in the grid, or the thread's in the block, on one axis.
    Position(Level, usize),
    /// The work division, on one axis.
    Extent(Level, usize),
    /// The threads in a warp.
    WarpSize,
    /// Whether the blocks can wait for each other.
    IsCooperative,
    /// An intrinsic.
    Apply(Op, Vec<ValueId>),
    /// `value as` this value's type.
    Convert(ValueId),
    /// The bits of a number of the same size.
    Reinterpret(ValueId),
    /// A pair or an array of these.
    Aggregate(Vec<ValueId>),
    /// An array with this in each place.
    Repeat(ValueId),
    /// One half of a pair.
    Half(ValueId, usize),
    /// An element of an array.
    Element(ValueId, ValueId),
    /// What a variable, or one element of it, holds now.
    Read(VariableId, Option<ValueId>),
    /// A primitive in a memory, counted in primitives of its own size.
    Load(MemoryId, ValueId),
    /// Updates such a primitive, and gives what it was.
    #[allow(missing_docs)]
    Atomic { update: Update, reach: Reach, memory: MemoryId, index: ValueId, operands: Vec<ValueId> },
    /// A bit for each active lane of the warp in which this holds.
    Ballot(ValueId),
    /// Whether every lane of the warp is active.
    IsWholeWarp,
    /// The first, as another lane has it, if that is active. The others are the amount and the width.
    Shuffle(Shuffle, [ValueId; 3]),
    /// The sum, the least or the greatest of a 32-bit integer over a whole warp: `add`, `min` or `max`.
    Fold(Op, ValueId),
    /// Whether [`MatrixProduct`](Self::MatrixProduct) can be used.
    HasMatrixUnit,
    /// [`warp_mul_add`](crate::WarpOps::warp_mul_add) of a whole warp.
    MatrixProduct([ValueId; 3]),
    /// A barrier that counts the threads in which this holds.
    Count(ValueId),
    /// `value`, known to be a whole number of steps from `from` towards `to`, and not past it.
    #[allow(missing_docs)]
    Counter { value: ValueId, from: ValueId, to: ValueId, step: ValueId },
}

impl Expr {
    /// The values that it is computed from.
    pub fn operands(&self) -> Vec<ValueId> {
        match *self {
            Self::Apply(_, ref operands) | Self::Aggregate(ref operands) => operands.clone(),
            Self::Atomic { index, ref operands, .. } => [&[index], &operands[..]].concat(),
            Self::Element(array, at) => vec![array, at],
            Self::Shuffle(_, operands) | Self::MatrixProduct(operands) => operands.into(),
            Self::Read(_, at) => at.into_iter().collect(),
            Self::Convert(value)
            | Self::Reinterpret(value)
            | Self::Repeat(value)
            | Self::Half(value, _)
            | Self::Load(_, value)
            | Self::Ballot(value)
            | Self::Fold(_, value)
            | Self::Count(value)
            | Self::Counter { value, .. } => vec![value],
            Self::Constant(_)
            | Self::Zeroed
            | Self::Word(_)
            | Self::Position(..)
            | Self::Extent(..)
            | Self::IsCooperative
            | Self::HasMatrixUnit
            | Self::IsWholeWarp
            | Self::WarpSize => {
                vec![]
            }
        }
    }
}

/// One step of a kernel.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Stmt {
    /// Computes a value.
    Let(ValueId),
    /// Sets a variable, or one element of it.
    Write {
        variable: VariableId,
        element: Option<ValueId>,
        value: ValueId,
    },
    Store {
        memory: MemoryId,
        index: ValueId,
        value: ValueId,
    },
    /// Faults unless `holds`.
    Check {
        id: CheckId,
        holds: ValueId,
    },
    /// Prints an entry of [`Program::prints`].
    Print(usize),
    /// Faults unless the block's remaining threads agree on `condition`.
    Vote {
        id: CheckId,
        condition: ValueId,
    },
    Barrier,
    WarpBarrier,
    /// Reached only in a cooperative launch.
    GridBarrier,
    Fence(Reach),
    If {
        condition: ValueId,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    /// Repeats until a `Break` leaves it.
    Loop(Label, Vec<Stmt>),
    /// Runs once, unless a `Break` leaves it early.
    Block(Label, Vec<Stmt>),
    Break(Label),
    /// Ends the thread.
    Return,
}

impl Stmt {
    /// Whether this statement or any within it passes a test.
    pub fn contains(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |stmt| found |= test(stmt));
        found
    }

    /// Visits this statement and all within it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match self {
            Self::If { then, otherwise, .. } => {
                then.iter().chain(otherwise).for_each(|stmt| stmt.walk(visit))
            }
            Self::Loop(_, body) | Self::Block(_, body) => body.iter().for_each(|stmt| stmt.walk(visit)),
            _ => {}
        }
    }
}
