//! Finds the shared arrays that need no barrier after they are zeroed. Until the kernel's own first barrier, each thread
//! then reaches only elements of its own, and so can zero those itself.

use super::interval::Interval;
use crate::launch::Geometry;
use guanaco_core::ir::{Expr, MemoryId, Program, Space, Stmt, ValueId};
use guanaco_core::{Kind, Level, MAX_DIMS};
use std::collections::{BTreeSet, HashMap};

/// So that a long kernel is not followed through in every thread.
const MOST_STEPS: usize = 64;

struct Access {
    index: ValueId,
    kind: Option<Kind>,
    reads: bool,
}

/// What each thread zeroes. Every element that is ever read is some thread's.
pub struct OwnElements {
    /// The values to compute, in order.
    pub steps: Vec<ValueId>,
    pub indices: Vec<ValueId>,
    pub unit: Kind,
}

pub fn own_elements(program: &Program, geometry: Geometry, memory: MemoryId) -> Option<OwnElements> {
    let Space::Shared { bytes } = program.memories[memory.0].space else { return None };
    let (early, late) =
        program.body.split_at(program.body.iter().position(|stmt| matches!(stmt, Stmt::Barrier))?);
    let (early, late) = (accesses(program, early, memory), accesses(program, late, memory));
    let unit = early.first()?.kind?;
    let (len, threads) = (bytes / unit.size(), geometry.threads.iter().product());
    let elements = |access: &Access| {
        let steps = steps(program, &[access.index]).filter(|_| access.kind == Some(unit))?;
        let element = |thread| {
            usize::try_from(evaluate(program, geometry, &steps, thread)?).ok().filter(|&at| at < len)
        };
        (0..threads).map(element).collect::<Option<Vec<usize>>>()
    };
    let mut owners = HashMap::new();
    for access in &early {
        let mut reached = elements(access)?.into_iter().enumerate();
        reached.all(|(thread, element)| *owners.entry(element).or_insert(thread) == thread).then_some(())?;
    }
    let is_owned =
        |access: &Access| elements(access).is_some_and(|all| all.iter().all(|at| owners.contains_key(at)));
    (owners.len() * unit.size() == bytes || late.iter().filter(|access| access.reads).all(is_owned))
        .then_some(())?;
    let indices = Vec::from_iter(early.iter().map(|access| access.index));
    Some(OwnElements { steps: steps(program, &indices)?, indices, unit })
}

fn accesses(program: &Program, stmts: &[Stmt], of: MemoryId) -> Vec<Access> {
    let mut accesses = Vec::new();
    let mut visit = |stmt: &Stmt| match *stmt {
        Stmt::Store { memory, index, value } if memory == of => {
            accesses.push(Access { index, kind: program.kind(value), reads: false })
        }
        Stmt::Let(value)
            if let Expr::Load(memory, index) | Expr::Atomic { memory, index, .. } = *program.expr(value)
                && memory == of =>
        {
            accesses.push(Access { index, kind: program.kind(value), reads: true })
        }
        _ => {}
    };
    stmts.iter().for_each(|stmt| stmt.walk(&mut visit));
    accesses
}

/// Some values and all that they are computed from, earliest first.
fn steps(program: &Program, wanted: &[ValueId]) -> Option<Vec<ValueId>> {
    let (mut steps, mut pending) = (BTreeSet::new(), wanted.to_vec());
    while let Some(value) = pending.pop() {
        if steps.insert(value) {
            pending.extend(program.expr(value).operands());
        }
        (steps.len() <= MOST_STEPS).then_some(())?;
    }
    Some(Vec::from_iter(steps))
}

/// The last of the steps, if it depends only on where the thread is in its block.
fn evaluate(program: &Program, geometry: Geometry, steps: &[ValueId], mut thread: usize) -> Option<i128> {
    let (mut position, mut values) = ([0; MAX_DIMS], Vec::<i128>::new());
    for (at, len) in position.iter_mut().zip(geometry.threads).rev() {
        (*at, thread) = (thread % len, thread / len);
    }
    for &step in steps {
        let kind = program.kind(step).filter(|kind| kind.is_integer())?;
        let known = |value: &ValueId| Some(Interval::exactly(*values.get(steps.binary_search(value).ok()?)?));
        let bounds = match program.expr(step) {
            Expr::Constant(bits) => Interval::exactly(kind.integer(*bits)),
            Expr::Position(Level::Threads, axis) => Interval::exactly(position[*axis] as i128),
            Expr::Extent(Level::Threads, axis) => Interval::exactly(geometry.threads[*axis] as i128),
            Expr::Convert(from) => known(from)?.wrapped(kind),
            Expr::Apply(op, operands) if let [a, b] = &operands[..] => {
                Interval::apply(*op, program.kind(*a)?, known(a)?, known(b)?)
            }
            _ => return None,
        };
        // The generator may have given it an `int`, for what it is where the kernel computes it.
        values.push(bounds.single().filter(|&value| (0..=i32::MAX.into()).contains(&value))?);
    }
    values.pop()
}
