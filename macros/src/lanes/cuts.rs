//! Divides a body at barriers, at calls that pass `acc`, and around grid-stride loops. What lies between is a
//! piece: a loop over the block's lane groups. A value that another piece needs is recomputed there if that is
//! cheap, and stored otherwise.

use super::strides;
use crate::tree::{self, Function, Label, Rvalue, Stmt, Var};
use std::collections::{BTreeSet, HashMap};

/// The most operations that are repeated to save a store. Index arithmetic fits, and its constants stay in sight.
const MOST_RECOMPUTED: usize = 16;

const CHEAP: &[&str] = &["add", "sub", "mul", "bitand", "bitor", "not", "lt", "le", "gt", "ge", "eq", "ne"];

pub enum Step<'a> {
    Piece(&'a [Stmt]),
    /// A statement that the block takes together.
    Together(&'a Stmt),
}

pub struct Cuts<'a> {
    strided: BTreeSet<Label>,
    /// The definitions that are cheap to repeat.
    pub recomputed: HashMap<Var, &'a Stmt>,
    pub stored: BTreeSet<Var>,
}

impl<'a> Cuts<'a> {
    pub fn of(function: &'a Function, mutable: &BTreeSet<Var>) -> Self {
        let mut cuts = Self {
            strided: strides::strided_loops(&function.body),
            recomputed: HashMap::new(),
            stored: BTreeSet::new(),
        };
        let mut costs: HashMap<Var, usize> = function.value_parameters().map(|var| (var, 0)).collect();
        for stmt in tree::all(&function.body) {
            let Stmt::Let { var, value, .. } = stmt else { continue };
            let cost: Option<usize> = value.operands().iter().map(|operand| costs.get(operand)).sum();
            if value.passes_acc() {
                costs.insert(*var, 0);
            } else if let Some(cost) =
                cost.filter(|&cost| cost < MOST_RECOMPUTED && is_cheap(value) && !mutable.contains(var))
            {
                costs.insert(*var, cost + 1);
                cuts.recomputed.insert(*var, stmt);
            }
        }
        cuts.stored.extend(function.result);
        cuts.find_stored(&function.body);
        cuts
    }

    pub fn steps<'s>(&self, stmts: &'s [Stmt]) -> Vec<Step<'s>> {
        let runs = stmts.chunk_by(|a, b| !self.is_cut(a) && !self.is_cut(b));
        runs.map(|run| if self.is_cut(&run[0]) { Step::Together(&run[0]) } else { Step::Piece(run) })
            .collect()
    }

    fn is_cut(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Barrier | Stmt::Let { value: Rvalue::Vote(..), .. } => true,
            Stmt::Let { value, .. } => value.passes_acc(),
            Stmt::Loop(label, _) if self.strided.contains(label) => true,
            Stmt::Sweep(_) => false,
            _ => stmt.bodies().into_iter().flatten().any(|inner| self.is_cut(inner)),
        }
    }

    fn find_stored(&mut self, stmts: &[Stmt]) {
        for step in self.steps(stmts) {
            match step {
                Step::Piece(piece) => self
                    .stored
                    .extend(tree::free(piece).into_iter().filter(|var| !self.recomputed.contains_key(var))),
                Step::Together(stmt) => {
                    self.stored.extend(stmt.vars());
                    stmt.bodies().into_iter().for_each(|body| self.find_stored(body));
                }
            }
        }
    }
}

fn is_cheap(value: &Rvalue) -> bool {
    use Rvalue::*;
    match value {
        Apply(name, _) => CHEAP.iter().any(|cheap| name == cheap),
        Element { axis, .. } => axis.is_some(),
        Const(..) | Copy(_) | Subscript(_) | Query { .. } | First(_) | Rest(_) | Len(_) | SliceLen(_) => true,
        _ => false,
    }
}
