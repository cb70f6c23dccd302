//! Divides a body at barriers, at calls that pass `acc`, and around grid-stride loops. What lies between is a
//! piece: a loop over the block's lane groups. A value that another piece needs is recomputed there if that is
//! cheap, and stored otherwise.

use crate::tree::{self, Function, Label, Operand, Rvalue, Stmt, Var};
use std::collections::{BTreeSet, HashMap};

/// The most operations that are repeated to save a store. Index arithmetic fits, and its constants stay in sight.
const MOST_RECOMPUTED: usize = 16;

const CHEAP: &[&str] = &["add", "sub", "mul", "bitand", "bitor", "not", "lt", "le", "gt", "ge", "eq", "ne"];

pub enum Step<'a> {
    Piece(&'a [Stmt]),
    /// A piece that only assigns a helper's result, which nothing else uses.
    Handover {
        piece: &'a [Stmt],
        var: Var,
        result: Var,
    },
    /// A statement that the block takes together.
    Together(&'a Stmt),
}

pub struct Cuts<'a> {
    strided: BTreeSet<Label>,
    /// The definitions that are cheap to repeat.
    pub recomputed: HashMap<Var, &'a Stmt>,
    pub stored: BTreeSet<Var>,
    /// The results of calls that pass `acc`, where one statement alone uses them.
    used_once: BTreeSet<Var>,
}

impl<'a> Cuts<'a> {
    pub fn of(function: &'a Function, mutable: &BTreeSet<Var>, strided: BTreeSet<Label>) -> Self {
        let mut cuts =
            Self { strided, recomputed: HashMap::new(), stored: BTreeSet::new(), used_once: BTreeSet::new() };
        let mentions: Vec<Var> =
            tree::all(&function.body).into_iter().flat_map(Stmt::vars).chain(function.result).collect();
        let mut costs: HashMap<Var, usize> = function.value_parameters().map(|var| (var, 0)).collect();
        for stmt in tree::all(&function.body) {
            let Stmt::Let { var, value, .. } = stmt else { continue };
            let cost: Option<usize> = value.operands().iter().map(|operand| costs.get(operand)).sum();
            if value.passes_acc() {
                costs.insert(*var, 0);
                cuts.used_once
                    .extend((mentions.iter().filter(|&mention| mention == var).count() == 2).then_some(var));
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
        let mut steps = Vec::new();
        for run in stmts.chunk_by(|a, b| !self.is_cut(a) && !self.is_cut(b)) {
            match (steps.last(), &run[0]) {
                (_, first) if self.is_cut(first) => steps.push(Step::Together(first)),
                (Some(Step::Together(call)), &Stmt::Assign { var, value })
                    if call.defined() == Some(value) && self.used_once.contains(&value) =>
                {
                    steps.push(Step::Handover { piece: &run[..1], var, result: value });
                    steps.extend((run.len() > 1).then(|| Step::Piece(&run[1..])));
                }
                _ => steps.push(Step::Piece(run)),
            }
        }
        steps
    }

    /// Whether a helper only asks `acc`, itself or through others, and does cheap arithmetic on the answers.
    pub fn is_all_recomputed(&self, function: &Function) -> bool {
        let is_recomputed = |stmt: &Stmt| match stmt {
            Stmt::Let { value: Rvalue::Call(_, operands), .. } => operands == &[Operand::Acc],
            _ => stmt.defined().is_some_and(|var| self.recomputed.contains_key(&var)),
        };
        function.parameters == [Operand::Acc]
            && function.result.is_some()
            && function.body.iter().all(is_recomputed)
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
                Step::Piece(piece) | Step::Handover { piece, .. } => self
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
        _ if let Some((name, _)) = value.intrinsic() => CHEAP.iter().any(|cheap| name == cheap),
        Element { axis, .. } => axis.is_some(),
        Const(..) | Copy(_) | Subscript(_) | Query { .. } | Pair(..) | Field(..) | Len(_) | SliceLen(_) => {
            true
        }
        Offset(..) | LaterStart(..) | Argument(_) => true,
        _ => false,
    }
}
