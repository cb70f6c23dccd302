//! Proves that each thread of a launch reaches a slice only at its own index. Memory safety rests on it, so whatever is not
//! followed exactly is unknown.

use super::Slice;
use crate::arguments::{Argument, Words};
use crate::intrinsic::Op;
use crate::ir::{Expr, MemoryId, Program, Stmt, ValueId, Word};
use crate::{Extents, Kind, Level};

/// `per_block × block + per_thread × thread`, plus something from `least` to `most`. No part is negative.
#[derive(Clone, Copy, PartialEq)]
struct Linear {
    per_block: u64,
    per_thread: u64,
    least: u64,
    most: u64,
}

impl Linear {
    fn between(least: u64, most: u64) -> Self {
        Self { per_block: 0, per_thread: 0, least, most }
    }

    fn constant(self) -> Option<u64> {
        (self == Self::between(self.least, self.least)).then_some(self.least)
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> Option<u64>) -> Option<Self> {
        Some(Self {
            per_block: combine(self.per_block, other.per_block)?,
            per_thread: combine(self.per_thread, other.per_thread)?,
            least: combine(self.least, other.least)?,
            most: combine(self.most, other.most)?,
        })
    }

    fn times(self, factor: u64) -> Option<Self> {
        self.zip(self, |part, _| part.checked_mul(factor))
    }
}

/// For each slice of a launch over one dimension. `slices` are those among `arguments`.
pub(super) fn windows(
    program: &Program,
    extents: &Extents,
    arguments: &[Argument<'_>],
    slices: &[Slice],
) -> Vec<bool> {
    let memories = program
        .words
        .iter()
        .filter_map(|word| if let Word::Address(memory) = word { Some(*memory) } else { None });
    let mut element_bytes = vec![None; program.memories.len()];
    memories
        .clone()
        .zip(slices)
        .for_each(|(memory, slice)| element_bytes[memory.0] = Some(slice.layout.frame.element_bytes as u64));
    let (mut words, variables) = (Words::new(), vec![None; program.variables.len()]);
    arguments.iter().for_each(|argument| argument.append_to(&mut words));
    let values = vec![None; program.values.len()];
    let mut proof = Proof { program, extents, words, values, variables, element_bytes, has_changed: true };
    while std::mem::take(&mut proof.has_changed) {
        proof.stmts(&program.body);
    }
    memories.map(|memory| proof.element_bytes[memory.0].is_some()).collect()
}

struct Proof<'a> {
    program: &'a Program,
    extents: &'a Extents,
    words: Words,
    values: Vec<Option<Linear>>,
    /// Once one has been written, what every write gives it.
    variables: Vec<Option<Option<Linear>>>,
    /// For each memory that is still thought to be reached only at a thread's own index.
    element_bytes: Vec<Option<u64>>,
    has_changed: bool,
}

impl Proof<'_> {
    fn stmts(&mut self, stmts: &[Stmt]) {
        let mut narrowed = Vec::new();
        for stmt in stmts {
            match *stmt {
                Stmt::Let(value) => {
                    self.values[value.0] = self.evaluate(value).filter(|&linear| self.fits(linear, value));
                    if let Expr::Load(memory, index) | Expr::Atomic { memory, index, .. } =
                        *self.program.expr(value)
                    {
                        self.reach(memory, index, value);
                    }
                }
                Stmt::Store { memory, index, value } => self.reach(memory, index, value),
                Stmt::Write { variable, element, value } => {
                    let (known, written) =
                        (&mut self.variables[variable.0], self.values[value.0].filter(|_| element.is_none()));
                    let joined = Some(written.filter(|_| known.is_none_or(|known| known == written)));
                    self.has_changed |= std::mem::replace(known, joined) != joined;
                }
                Stmt::Check { holds, .. } => narrowed.extend(self.assume(holds)),
                Stmt::If { condition, ref then, ref otherwise } => {
                    let known = self.values[condition.0].and_then(Linear::constant);
                    [(then, 0), (otherwise, 1)]
                        .into_iter()
                        .filter(|&(_, skipped_by)| known != Some(skipped_by))
                        .for_each(|(arm, _)| self.stmts(arm));
                }
                Stmt::Loop(_, ref body) | Stmt::Block(_, ref body) => self.stmts(body),
                _ => {}
            }
        }
        narrowed.into_iter().for_each(|value: ValueId| self.values[value.0] = None);
    }

    /// After a check that an unknown subscript is below a constant, it is known for the rest of these statements.
    fn assume(&mut self, holds: ValueId) -> Option<ValueId> {
        let Expr::Apply(Op::lt, ref operands) = *self.program.expr(holds) else { return None };
        let (subscript, most) = (operands[0], self.values[operands[1].0]?.constant()?.checked_sub(1)?);
        (self.values[subscript.0].is_none() && self.program.kind(subscript) == Some(Kind::U64)).then(|| {
            self.values[subscript.0] = Some(Linear::between(0, most));
            subscript
        })
    }

    fn evaluate(&self, value: ValueId) -> Option<Linear> {
        let (exactly, of) =
            (|number: u64| Some(Linear::between(number, number)), |value: &ValueId| self.values[value.0]);
        match self.program.expr(value) {
            Expr::Constant(bits) => exactly(*bits),
            Expr::Zeroed => exactly(0),
            Expr::Word(at) => exactly(self.words[*at]),
            Expr::Extent(level, axis) => exactly(self.extents.of(*level)[*axis] as u64),
            Expr::Position(Level::Blocks, _) => Some(Linear { per_block: 1, ..exactly(0)? }),
            Expr::Position(Level::Threads, _) => Some(Linear { per_thread: 1, ..exactly(0)? }),
            Expr::Convert(from) => of(from),
            Expr::Read(variable, None) => self.variables[variable.0]?,
            Expr::Apply(op, operands) => {
                let [a, b] = operands[..] else { return None };
                let (a, b) = (of(&a)?, of(&b)?);
                match (op, a.constant(), b.constant()) {
                    (Op::add, ..) => a.zip(b, u64::checked_add),
                    (Op::mul, _, Some(factor)) => a.times(factor),
                    (Op::mul, Some(factor), _) => b.times(factor),
                    (Op::bitand, Some(a), Some(b)) => exactly(a & b),
                    (Op::min, Some(a), Some(b)) => exactly(a.min(b)),
                    (Op::eq, Some(a), Some(b)) => exactly((a == b).into()),
                    (Op::le, Some(a), Some(b)) => exactly((a <= b).into()),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether the value is an integer or a `bool` that holds it in every thread, so that nothing has wrapped.
    fn fits(&self, linear: Linear, value: ValueId) -> bool {
        let reach = |step: u64, level| u128::from(step) * (self.extents.count(level) as u128 - 1);
        let greatest = reach(linear.per_block, Level::Blocks)
            + reach(linear.per_thread, Level::Threads)
            + u128::from(linear.most);
        match self.program.kind(value) {
            Some(Kind::Bool) => greatest <= 1,
            kind => kind.is_some_and(|kind| kind.is_integer() && greatest <= kind.bounds().1 as u128),
        }
    }

    /// An index counts primitives of the size of the one that is moved.
    fn reach(&mut self, memory: MemoryId, index: ValueId, moved: ValueId) {
        let (size, threads) = (
            self.program.kind(moved).map_or(0, Kind::size) as u64,
            self.extents.count(Level::Threads) as u64,
        );
        let bytes = self.values[index.0].and_then(|index| index.times(size));
        self.element_bytes[memory.0].take_if(|&mut element| {
            !bytes.is_some_and(|at| {
                at.per_thread == element && at.per_block == element * threads && at.most < element
            })
        });
    }
}
