//! Finds the `for` loops whose stores are consecutive in the counter, as along a row. Threads side by side would
//! scatter, so such a loop also gets a form that takes one thread at a time, with iterations in the lanes.
//!
//! That is sound when no iteration needs another's result. Through variables, the syntax shows it. Through
//! memory, the distances between the accesses do, and those are compared when the loop starts.

use super::copies::renamed;
use super::weights;
use crate::tree::{
    self, Access, Direction, For, Function, Hazard, Memory, Names, Operand, Pace, Rvalue, Stmt, Sweep, Var,
};
use proc_macro2::Span;
use std::collections::{BTreeSet, HashMap};

/// Why each `for` loop has no iterations in its lanes, by the [`place`] of its counter, which copies keep.
pub type Refusals = HashMap<(usize, usize), &'static str>;

pub fn place(names: &Names, counter: Var) -> (usize, usize) {
    line_and_column(names.span(counter))
}

fn line_and_column(span: Span) -> (usize, usize) {
    (span.unwrap().line(), span.unwrap().column())
}

const LEAPS: &str = "it does not count up by one over `start..end`";

pub fn choose(function: &mut Function) -> Refusals {
    let definitions = tree::definitions(&function.body).into_iter();
    let literals =
        definitions.filter(|(_, value)| matches!(value, Rvalue::Const(..))).map(|(var, _)| var).collect();
    let (Function { body, names, memories, .. }, mut refusals) = (&mut *function, Refusals::new());
    visit(body, names, (memories, &literals), &mut refusals);
    // A loop over elements is meant to leap.
    let meant = Vec::from_iter(function.element_loops.iter().copied().map(line_and_column));
    refusals.retain(|place, reason| *reason != LEAPS || !meant.contains(place));
    refusals
}

fn visit(stmts: &mut [Stmt], names: &mut Names, known: (&[Memory], &BTreeSet<Var>), refusals: &mut Refusals) {
    for stmt in stmts {
        let mut chosen = None;
        if let Stmt::For(counted) = stmt {
            let ((memories, literals), place) = (known, place(names, counted.counter));
            let is_plain =
                matches!(counted, For { inclusive: false, step: None, direction: Direction::Up, .. });
            let swept = if is_plain { sweep(counted, names, memories) } else { Err(LEAPS) };
            // `elements` is several loops in one place, of which the first is the usual one.
            refusals.entry(place).or_insert(swept.as_ref().err().unwrap_or(&"it is short"));
            chosen = swept.ok().or_else(|| {
                (is_plain && !literals.contains(&counted.start)).then(|| alone(counted, names))?
            });
        }
        stmt.bodies_mut().into_iter().for_each(|body| visit(body, names, known, refusals));
        if let Some(sweep) = chosen {
            *stmt = Stmt::Sweep(Sweep { otherwise: vec![stmt.clone()], ..sweep });
        }
    }
}

/// A loop that each thread starts in a place of its own, as along a sparse row. Side by side they would gather, and
/// wait for the longest, so it also gets a form that is scalar code.
fn alone(For { counter, start, end, body, .. }: &For, names: &mut Names) -> Option<Sweep> {
    weights::is_mostly_accesses(body).then_some(())?;
    let (mut setup, mutable) = (Vec::new(), tree::assigned(body));
    let captured = tree::free(body).into_iter().filter(|var| var != counter);
    let mut own: HashMap<Var, Var> =
        captured.map(|var| (var, names.define(&mut setup, names.span(var), Rvalue::OfLane(var)))).collect();
    let pace = Pace::Alone(mutable.into_iter().filter_map(|var| Some((var, *own.get(&var)?))).collect());
    own.insert(*counter, names.var(names.span(*counter)));
    let body = renamed(body.clone(), &mut own, names);
    Some(Sweep { start: *start, end: *end, setup, pace, counter: own[counter], body, otherwise: Vec::new() })
}

/// How a value changes from one iteration to the next.
#[derive(Clone, Copy, PartialEq)]
enum Motion {
    Stays,
    /// It grows by one.
    Moves,
}

fn sweep(counted: &For, names: &mut Names, memories: &[Memory]) -> Result<Sweep, &'static str> {
    let For { counter, start, end, body, .. } = counted;
    let (inside, mutable) = (tree::defined(body), tree::assigned(body));
    if !mutable.is_subset(&inside) {
        return Err("it carries a variable from one iteration to the next");
    } else if !tree::escapes(body).is_empty() {
        return Err("it can be left early");
    }
    let accesses =
        accesses(body, memories).ok_or("it has a barrier or an atomic, or lends `acc` or writable memory")?;
    let captured: Vec<Var> = tree::free(body).into_iter().filter(|var| var != counter).collect();
    let motions = motions(body, *counter, &captured, &mutable);
    let mut hazards = Vec::new();
    for store in accesses.iter().filter(|access| access.writes) {
        (motions.get(&store.index) == Some(&Motion::Moves))
            .then_some(())
            .ok_or("a store's index is not the counter plus a fixed offset")?;
        for other in
            accesses.iter().filter(|other| other.memory == store.memory && other.index != store.index)
        {
            let other_moves =
                *motions.get(&other.index).ok_or("it may read what another iteration writes")?
                    == Motion::Moves;
            hazards.push(Hazard { stored: store.index, other: other.index, other_moves });
        }
    }
    let store = accesses.iter().find(|access| access.writes).ok_or("it stores nothing")?;

    let mut setup = Vec::new();
    let mut own = |var: Var| (var, names.define(&mut setup, names.span(var), Rvalue::OfLane(var)));
    let captures: HashMap<Var, Var> = captured.into_iter().map(&mut own).collect();
    let mut first_iteration = captures.clone();
    first_iteration.insert(*counter, own(*start).1);
    let probed = tree::needed_for(
        body,
        hazards.iter().flat_map(|hazard| [hazard.stored, hazard.other]).chain([store.index]).collect(),
    );
    setup.extend(renamed(probed, &mut first_iteration, names));
    for hazard in &mut hazards {
        (hazard.stored, hazard.other) = (first_iteration[&hazard.stored], first_iteration[&hazard.other]);
    }
    let (mut in_lanes, lanes_counter) = (captures, names.var(names.span(*counter)));
    in_lanes.insert(*counter, lanes_counter);
    let body = renamed(body.clone(), &mut in_lanes, names);
    Ok(Sweep {
        start: *start,
        end: *end,
        setup,
        pace: Pace::InLanes { hazards, store: (store.memory, first_iteration[&store.index]) },
        counter: lanes_counter,
        body,
        otherwise: Vec::new(),
    })
}

/// Every load and store, unless a barrier or a helper hides some that matter.
fn accesses(body: &[Stmt], memories: &[Memory]) -> Option<Vec<Access>> {
    let is_opaque = |operand: &Operand| match operand {
        Operand::Acc => true,
        _ => operand.memory().is_some_and(|memory| memories[memory.0].writable),
    };
    let is_hidden = |stmt: &&Stmt| match stmt {
        Stmt::Let { value: Rvalue::Call(_, operands), .. } => operands.iter().any(is_opaque),
        _ => matches!(stmt, Stmt::Barrier | Stmt::Fence(_) | Stmt::Let { value: Rvalue::Atomic(_), .. }),
    };
    let stmts = tree::all(body);
    (!stmts.iter().any(is_hidden)).then(|| stmts.into_iter().filter_map(Stmt::access).collect())
}

/// The values that stay or move, and that can be computed ahead of the loop.
fn motions(body: &[Stmt], counter: Var, captured: &[Var], mutable: &BTreeSet<Var>) -> HashMap<Var, Motion> {
    use Motion::{Moves, Stays};
    let mut motions: HashMap<_, _> =
        captured.iter().map(|var| (*var, Stays)).chain([(counter, Moves)]).collect();
    for stmt in tree::all(body) {
        let Stmt::Let { var, value, .. } = stmt else { continue };
        let operands: Option<Vec<Motion>> =
            value.operands().iter().map(|operand| motions.get(operand).copied()).collect();
        let Some(operands) = operands.filter(|_| value.is_total() && !mutable.contains(var)) else {
            continue;
        };
        let is = |intrinsic: &str| value.intrinsic().is_some_and(|(name, _)| name == intrinsic);
        let motion = match (value, &operands[..]) {
            (Rvalue::Zeroed, _) => continue,
            _ if !operands.contains(&Moves) => Stays,
            (Rvalue::Copy(_) | Rvalue::Like(..) | Rvalue::Subscript(_), _) => Moves,
            (Rvalue::Offset(..), [Stays, Moves]) => Moves,
            // A user's `+` or `-` cannot give an integer, so if this reaches an index it is the intrinsic.
            (_, [Moves, Stays]) if is("add") || is("sub") => Moves,
            (_, [Stays, Moves]) if is("add") => Moves,
            _ => continue,
        };
        motions.insert(*var, motion);
    }
    motions
}
