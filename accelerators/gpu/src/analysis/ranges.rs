//! Bounds every integer, from the block's extents and, for one launch, from its grid and arguments too. A check
//! whose condition is then always true is needless. Values are bounded along each path, and variables by all
//! that is ever written to them.

use super::Facts;
use super::interval::Interval;
use crate::Launch;
use crate::launch::Geometry;
use guanaco_core::intrinsic::Op;
use guanaco_core::ir::{Expr, Program, Stmt, Type, ValueId};
use guanaco_core::{Kind, Level};

const SMALL: Interval = Interval::new(0, i32::MAX as i128);
const NOTHING: Interval = Interval::new(i128::MAX, i128::MIN);
const MEANINGLESS: Interval = Interval::all(Kind::I64);

pub fn analyse(program: &Program, geometry: Geometry, launch: Option<&Launch>) -> Facts {
    let run = |assumed: &[Interval]| Pass::new(program, geometry, launch, assumed).run();
    let mut assumed = vec![NOTHING; program.variables.len()];
    // A variable of an inner loop may move only because an outer one does, so it gets time to settle after that.
    let mut patience = vec![0; assumed.len()];
    note_depths(&program.body, 0, &mut patience);
    loop {
        let (_, written) = run(&assumed);
        if written.iter().zip(&assumed).all(|(written, assumed)| written.is_within(*assumed)) {
            // The assumptions hold, so what is written bounds each variable too, and often more tightly.
            return run(&written).0;
        }
        for (((assumed, written), ty), patience) in
            assumed.iter_mut().zip(written).zip(&program.variables).zip(&mut patience)
        {
            // A bound that keeps moving goes to the end of its type, so this loop ends.
            let limit = if assumed.is_empty() || *patience > 0 { written } else { unbounded(ty) };
            *patience = patience.saturating_sub(1);
            assumed.low = if written.low < assumed.low { limit.low } else { assumed.low };
            assumed.high = if written.high > assumed.high { limit.high } else { assumed.high };
        }
    }
}

/// Gives each variable three passes for each loop around its writes but the first.
fn note_depths(stmts: &[Stmt], depth: usize, patience: &mut [usize]) {
    for stmt in stmts {
        match stmt {
            Stmt::Write { variable, .. } => {
                patience[variable.0] = patience[variable.0].max(3 * depth.saturating_sub(1))
            }
            Stmt::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|arm| note_depths(arm, depth, patience))
            }
            Stmt::Block(_, body) => note_depths(body, depth, patience),
            Stmt::Loop(_, body) => note_depths(body, depth + 1, patience),
            _ => {}
        }
    }
}

/// The kind of a value that has bounds.
fn bounded(ty: &Type) -> Option<Kind> {
    ty.kind().filter(|kind| !kind.is_float())
}

fn unbounded(ty: &Type) -> Interval {
    bounded(ty).map_or(MEANINGLESS, Interval::all)
}

/// Narrower types wrap within an `int`, so they are left as they are.
fn can_be_small(ty: &Type) -> bool {
    bounded(ty).is_some_and(|kind| kind.size() >= 4)
}

struct Pass<'a> {
    program: &'a Program,
    geometry: Geometry,
    launch: Option<&'a Launch>,
    assumed: &'a [Interval],
    written: Vec<Interval>,
    values: Vec<Interval>,
    /// What the conditions on the current path have tightened, and what it was before.
    tightened: Vec<(ValueId, Interval)>,
    /// What they have put in order: the lesser, the greater, and the least that lies between.
    ordered: Vec<(ValueId, ValueId, i128)>,
    facts: Facts,
}

impl<'a> Pass<'a> {
    fn new(
        program: &'a Program,
        geometry: Geometry,
        launch: Option<&'a Launch>,
        assumed: &'a [Interval],
    ) -> Self {
        // Anything holds of code that is never reached.
        let facts = Facts {
            needless: vec![true; program.checks.len()],
            small_values: program.values.iter().map(|(ty, _)| can_be_small(ty)).collect(),
            small_variables: program.variables.iter().map(can_be_small).collect(),
        };
        let (written, values) = (vec![NOTHING; assumed.len()], vec![MEANINGLESS; program.values.len()]);
        Self {
            program,
            geometry,
            launch,
            assumed,
            written,
            values,
            tightened: Vec::new(),
            ordered: Vec::new(),
            facts,
        }
    }

    fn run(mut self) -> (Facts, Vec<Interval>) {
        self.scope(None, &self.program.body);
        (self.facts, self.written)
    }

    /// Follows statements that run when a condition has the given value. Gives whether they can reach their end.
    fn scope(&mut self, condition: Option<(ValueId, bool)>, stmts: &[Stmt]) -> bool {
        let (depth, orders) = (self.tightened.len(), self.ordered.len());
        let ends = condition.is_none_or(|(condition, holds)| self.assume(condition, holds))
            && stmts.iter().all(|stmt| self.stmt(stmt));
        for (value, before) in self.tightened.drain(depth..).rev() {
            self.values[value.0] = before;
        }
        self.ordered.truncate(orders);
        ends
    }

    /// Gives whether the next statement can be reached.
    fn stmt(&mut self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Let(value) => {
                self.values[value.0] = self.evaluate(*value);
                if let Expr::Counter { value: counted, .. } = *self.program.expr(*value) {
                    self.tighten(counted, self.values[value.0]);
                }
                self.facts.small_values[value.0] &= self.values[value.0].is_within(SMALL);
                return !self.values[value.0].is_empty();
            }
            Stmt::Write { variable, value, .. } => {
                let bounds = if bounded(&self.program.variables[variable.0]).is_some() {
                    self.values[value.0]
                } else {
                    MEANINGLESS
                };
                self.written[variable.0] = self.written[variable.0].hull(bounds);
                self.facts.small_variables[variable.0] &= bounds.is_within(SMALL);
            }
            Stmt::Check { id, holds } => {
                self.facts.needless[id.0] &= self.values[holds.0].low == 1;
                return self.assume(*holds, true);
            }
            Stmt::Vote { id, condition } => {
                self.facts.needless[id.0] &= self.values[condition.0].single().is_some()
            }
            Stmt::If { condition, then, otherwise } => {
                let ends = (
                    self.scope(Some((*condition, true)), then),
                    self.scope(Some((*condition, false)), otherwise),
                );
                return ends == (true, true) || ends != (false, false) && self.assume(*condition, ends.0);
            }
            Stmt::Loop(_, body) | Stmt::Block(_, body) => _ = self.scope(None, body),
            Stmt::Break(_) | Stmt::Return => return false,
            Stmt::Store { .. }
            | Stmt::Print(_)
            | Stmt::Barrier
            | Stmt::WarpBarrier
            | Stmt::GridBarrier
            | Stmt::Fence(_) => {}
        }
        true
    }

    /// Gives whether the value can be within `bounds`.
    fn tighten(&mut self, value: ValueId, bounds: Interval) -> bool {
        self.tightened.push((value, self.values[value.0]));
        self.values[value.0] = self.values[value.0].meet(bounds);
        !self.values[value.0].is_empty()
    }

    /// Gives whether the condition can have this value.
    fn assume(&mut self, condition: ValueId, holds: bool) -> bool {
        if !self.tighten(condition, Interval::exactly(holds.into())) {
            return false;
        }
        let Expr::Apply(op, operands) = self.program.expr(condition) else { return true };
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        match (op, holds) {
            _ if bounded(&self.program.values[a.0].0).is_none() => true,
            (Op::not, _) => self.assume(a, !holds),
            (Op::bitand, true) | (Op::bitor, false) => self.assume(a, holds) && self.assume(b, holds),
            (Op::lt, true) | (Op::ge, false) => self.order(a, 1, b),
            (Op::le, true) | (Op::gt, false) => self.order(a, 0, b),
            (Op::gt, true) | (Op::le, false) => self.order(b, 1, a),
            (Op::ge, true) | (Op::lt, false) => self.order(b, 0, a),
            (Op::eq, true) | (Op::ne, false) => self.order(a, 0, b) && self.order(b, 0, a),
            _ => true,
        }
    }

    /// Assumes `below + gap <= above`.
    fn order(&mut self, below: ValueId, gap: i128, above: ValueId) -> bool {
        self.ordered.push((below, above, gap));
        let (low, high) = (self.values[below.0].low, self.values[above.0].high);
        self.tighten(below, Interval::new(low, high - gap))
            && self.tighten(above, Interval::new(low + gap, high))
    }

    fn extent(&self, level: Level, axis: usize) -> Interval {
        match (level, self.launch) {
            (_, Some(launch)) => Interval::exactly(launch.extents.of(level)[axis] as i128),
            (Level::Threads, None) => Interval::exactly(self.geometry.threads[axis] as i128),
            (Level::Blocks, None) => Interval::new(1, i32::MAX.into()),
            (Level::Elems, None) => {
                Interval::new(1, if self.geometry.single_elements { 1 } else { u64::MAX.into() })
            }
        }
    }

    fn evaluate(&self, value: ValueId) -> Interval {
        let (ty, expr) = &self.program.values[value.0];
        let Some(kind) = bounded(ty) else { return MEANINGLESS };
        let operand = |value: &ValueId| {
            bounded(&self.program.values[value.0].0).map(|kind| (kind, self.values[value.0]))
        };
        match expr {
            Expr::Constant(bits) => Interval::exactly(kind.integer(*bits)),
            Expr::Zeroed => Interval::exactly(0),
            Expr::Word(at) if let Some(launch) = self.launch => {
                Interval::exactly(kind.integer(launch.words[*at]))
            }
            Expr::IsCooperative => Interval::exactly(self.geometry.is_cooperative.into()),
            Expr::WarpSize => Interval::new(32, 64),
            Expr::Count(_) => Interval::new(0, self.geometry.threads.iter().product::<usize>() as i128),
            Expr::Extent(level, axis) => self.extent(*level, *axis),
            Expr::Position(level, axis) => Interval::new(0, self.extent(*level, *axis).high - 1),
            Expr::Convert(from) if let Some((_, bounds)) = operand(from) => bounds.wrapped(kind),
            Expr::Read(variable, None) => self.assumed[variable.0].hull(self.written[variable.0]),
            Expr::Apply(Op::clamp, operands) => {
                Interval::new(self.values[operands[1].0].low, self.values[operands[2].0].high)
            }
            Expr::Apply(Op::sub, operands)
                if let Some(&(below, above, gap)) =
                    self.ordered.iter().find(|(below, above, _)| operands[..] == [*above, *below]) =>
            {
                let (below, above) = (self.values[below.0], self.values[above.0]);
                Interval::new(gap.max(above.low - below.high), above.high - below.low).wrapped(kind)
            }
            Expr::Apply(op, operands) if let Some((kind, first)) = operand(&operands[0]) => {
                Interval::apply(*op, kind, first, self.values[operands[operands.len() - 1].0])
            }
            Expr::Counter { value, from, to, step } => {
                let (from, to) = (self.values[from.0], self.values[to.0]);
                let mut bounds = from.hull(to);
                if let (Some(first), Some(step @ 1..)) = (from.single(), self.values[step.0].single()) {
                    bounds = Interval::new(
                        bounds.low + (first - bounds.low) % step,
                        bounds.high - (bounds.high - first) % step,
                    );
                }
                bounds.meet(self.values[value.0])
            }
            _ => Interval::all(kind),
        }
    }
}
