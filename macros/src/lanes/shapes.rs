//! Upper bounds on shapes. rustc computes each expression's shape from its operands', but a mutable variable
//! needs the widest that it will ever take, and that is a fixed point. A bound is a floor joined with the shapes
//! of some atoms: values whose shapes only rustc knows, such as a helper's parameters and results.

use super::liveness::{Guard, Liveness};
use crate::tree::{self, Function, Label, Pace, Rvalue, Stmt, Var};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// In a generic helper a shape is an expression that can double with each line. Past this size, a value is
/// widened to its bound, which is short.
const LARGEST_SHAPE: usize = 40;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Floor {
    #[default]
    Block,
    Group,
    Varying,
}

#[derive(Clone, Default, PartialEq)]
pub struct Bound {
    pub floor: Floor,
    pub atoms: BTreeSet<Var>,
}

impl Bound {
    fn at_least(floor: Floor) -> Self {
        Self { floor, atoms: BTreeSet::new() }
    }

    fn atom(var: Var) -> Self {
        Self { floor: Floor::Block, atoms: [var].into() }
    }

    fn join(mut self, other: Self) -> Self {
        self.floor = self.floor.max(other.floor);
        self.atoms.extend(other.atoms);
        if self.floor == Floor::Varying { Self::at_least(Floor::Varying) } else { self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Value(Var),
    /// The amounts that a counter is moved by, and the guards on those moves.
    Moves(Var),
    /// The conditions that decide who jumps to a label.
    Jumps(Label),
}

#[derive(Default)]
pub struct Shapes {
    bounds: HashMap<Key, Bound>,
    atoms: BTreeSet<Var>,
    oversized: BTreeSet<Var>,
    pub mutable: BTreeSet<Var>,
    /// The mutable variables that are ever set other than by `+=` and `-=`.
    reset: BTreeSet<Var>,
    changed: bool,
}

impl Shapes {
    pub fn of(function: &Function, liveness: &Liveness) -> Self {
        let mut shapes = Self { mutable: tree::assigned(&function.body), changed: true, ..Self::default() };
        shapes.find_atoms(function);
        let definitions = tree::definitions(&function.body);
        while std::mem::take(&mut shapes.changed) {
            shapes.propagate(&function.body, &mut Vec::new(), liveness, &definitions);
        }
        shapes
    }

    pub fn is_atom(&self, var: Var) -> bool {
        self.atoms.contains(&var)
    }

    pub fn is_oversized(&self, var: Var) -> bool {
        self.oversized.contains(&var)
    }

    pub fn value(&self, var: Var) -> Bound {
        if self.is_atom(var) { Bound::atom(var) } else { self.get(Key::Value(var)) }
    }

    /// For a variable that is only ever moved, by how much. It keeps the step between its lanes.
    pub fn moves(&self, var: Var) -> Option<Bound> {
        (!self.reset.contains(&var)).then(|| self.get(Key::Moves(var)))
    }

    pub fn jumps(&self, label: Label) -> Bound {
        self.get(Key::Jumps(label))
    }

    fn get(&self, key: Key) -> Bound {
        self.bounds.get(&key).cloned().unwrap_or_default()
    }

    fn raise(&mut self, key: Key, by: Bound) {
        let (old, new) = (self.get(key), self.get(key).join(by));
        self.changed |= new != old;
        self.bounds.insert(key, new);
    }

    /// An atom's shape must not depend on a mutable variable's, or rustc would have a cycle to infer.
    fn find_atoms(&mut self, function: &Function) {
        let mut settled: BTreeSet<Var> = function.value_parameters().collect();
        // A kernel's own parameters are the same in the whole block.
        self.atoms.extend(settled.iter().filter(|_| function.exit.is_none()));
        let mut sizes: HashMap<Var, usize> = self.atoms.iter().map(|var| (*var, 1)).collect();
        let has_calls =
            tree::definitions(&function.body).values().any(|value| matches!(value, Rvalue::Call(..)));
        let has_unknowns = has_calls || !self.atoms.is_empty() || !function.has_fixed_dims;
        for stmt in tree::all(&function.body) {
            let Stmt::Let { var, value, .. } = stmt else { continue };
            if self.mutable.contains(var) {
                sizes.insert(*var, usize::from(has_unknowns));
                continue;
            }
            let operands = shaping(value);
            let is_opaque = match value {
                Rvalue::Query { method, .. } => method.to_string().ends_with("idx"),
                Rvalue::Call(..) | Rvalue::Element { axis: Some(_), .. } | Rvalue::Field(..) => true,
                _ => false,
            };
            let size: usize = operands.iter().filter_map(|operand| sizes.get(operand)).sum();
            let is_oversized =
                size >= LARGEST_SHAPE && !value.passes_acc() && !matches!(value, Rvalue::Vote(..));
            // A shape that rustc can work out at once stays small, whatever is done with it.
            let is_unknown = matches!(value, Rvalue::Call(..))
                || matches!(value, Rvalue::Element { axis: Some(_), .. }) && !function.has_fixed_dims;
            let grows = is_unknown
                || size > 0
                    && !matches!(value, Rvalue::Copy(_) | Rvalue::Subscript(_) | Rvalue::Counter { .. });
            sizes.insert(*var, if is_oversized { 1 } else { size.min(LARGEST_SHAPE) + usize::from(grows) });
            self.oversized.extend(is_oversized.then_some(var));
            if operands.iter().all(|operand| settled.contains(operand)) && !matches!(value, Rvalue::OfLane(_))
            {
                settled.insert(*var);
                self.atoms.extend((is_opaque && !is_oversized).then_some(var));
            }
        }
    }

    fn computed(&self, value: &Rvalue) -> Bound {
        let floor = match value {
            _ if value.passes_acc() => Floor::Varying,
            Rvalue::Atomic(_) => Floor::Varying,
            Rvalue::Call(_, operands) if operands.iter().any(|it| it.memory().is_some()) => Floor::Group,
            Rvalue::OfLane(_) | Rvalue::Load(..) | Rvalue::LoadPart(..) => Floor::Group,
            _ => Floor::Block,
        };
        shaping(value)
            .into_iter()
            .fold(Bound::at_least(floor), |bound, operand| bound.join(self.value(operand)))
    }

    fn guarded(&self, guards: impl Iterator<Item = Guard>) -> Bound {
        guards.fold(Bound::default(), |bound, guard| match guard {
            Guard::Condition(condition) => bound.join(self.value(condition)),
            Guard::Jumps(label) => bound.join(self.jumps(label)),
        })
    }

    fn propagate(
        &mut self,
        stmts: &[Stmt],
        enclosing: &mut Vec<Guard>,
        liveness: &Liveness,
        definitions: &BTreeMap<Var, &Rvalue>,
    ) {
        for stmt in stmts {
            let mut guard = stmt.label().map(Guard::Jumps);
            match *stmt {
                Stmt::Let { var, ref value, .. } => self.raise(Key::Value(var), self.computed(value)),
                Stmt::Assign { var, value } => {
                    let guards = self.guarded(liveness.guards(var, value));
                    self.raise(Key::Value(var), self.value(value).join(guards.clone()));
                    match amount_moved(var, value, definitions) {
                        Some(amount) => self.raise(Key::Moves(var), self.value(amount).join(guards)),
                        None => self.reset.extend([var]),
                    }
                }
                Stmt::AssignElement { array, index, value } => {
                    let guards = self.guarded(liveness.guards(array, value));
                    self.raise(Key::Value(array), self.value(value).join(self.value(index)).join(guards));
                    self.reset.insert(array);
                }
                Stmt::Break(label) => {
                    let between =
                        enclosing.iter().rev().copied().take_while(|guard| *guard != Guard::Jumps(label));
                    self.raise(Key::Jumps(label), self.guarded(between));
                }
                Stmt::If { condition, .. } => guard = Some(Guard::Condition(condition)),
                Stmt::Sweep(ref sweep) => {
                    let floor =
                        if matches!(sweep.pace, Pace::Alone(_)) { Floor::Group } else { Floor::Varying };
                    self.raise(Key::Value(sweep.counter), Bound::at_least(floor))
                }
                _ => {}
            }
            let depth = enclosing.len();
            enclosing.extend(guard);
            stmt.bodies().into_iter().for_each(|body| self.propagate(body, enclosing, liveness, definitions));
            enclosing.truncate(depth);
        }
    }
}

/// The operands whose shapes decide that of the result.
fn shaping(value: &Rvalue) -> Vec<Var> {
    match *value {
        Rvalue::Vote(_, ref barriers) if barriers.certain => vec![],
        Rvalue::Len(_) | Rvalue::OfLane(_) | Rvalue::Changes(..) => vec![],
        Rvalue::Operate(ref operation) => operation.operands.clone(),
        Rvalue::Like(value, _) | Rvalue::ConvertLike(value, _) | Rvalue::Counter { value, .. } => vec![value],
        _ => value.operands(),
    }
}

/// The `amount`, if `value` is `var + amount`, `amount + var` or `var - amount`.
fn amount_moved(var: Var, value: Var, definitions: &BTreeMap<Var, &Rvalue>) -> Option<Var> {
    let (name, operands) = definitions.get(&value)?.intrinsic()?;
    let is_old = |operand: &Var| matches!(definitions.get(operand), Some(Rvalue::Copy(of)) if *of == var);
    match operands {
        [old, amount] if is_old(old) && (name == "add" || name == "sub") => Some(*amount),
        [amount, old] if is_old(old) && name == "add" => Some(*amount),
        _ => None,
    }
}
