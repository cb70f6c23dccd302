//! Which assignments must leave the lanes that are off alone. A lane that is off waits somewhere: at an `else`,
//! after an `if`, or at the end of what it jumped out of. Only a variable that it will read from there needs a
//! blend, so nothing that is dead after a loop is blended in it.

use crate::tree::{Function, Label, Pace, Stmt, Var};
use std::collections::{BTreeSet, HashMap};

/// What may have turned some lanes off.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    Condition(Var),
    Jumps(Label),
}

type Live = BTreeSet<Var>;

#[derive(Default)]
pub struct Liveness {
    /// For an assignment's variable and value, the guards whose waiting lanes will read the variable.
    blends: HashMap<(Var, Var), BTreeSet<Guard>>,
    at_end: HashMap<Label, Live>,
    waiting: Vec<(Guard, Live)>,
}

impl Liveness {
    pub fn of(function: &Function) -> Self {
        let mut liveness = Self::default();
        liveness.before(&function.body, function.result.into_iter().collect());
        liveness
    }

    pub fn guards(&self, var: Var, value: Var) -> impl Iterator<Item = Guard> {
        self.blends.get(&(var, value)).into_iter().flatten().copied()
    }

    pub fn must_blend(&self, var: Var, value: Var) -> bool {
        self.guards(var, value).next().is_some()
    }

    pub fn is_live_at(&self, label: Label, var: Var) -> bool {
        self.at_end[&label].contains(&var)
    }

    /// What is live before `stmts`, given what is live after.
    fn before(&mut self, stmts: &[Stmt], mut live: Live) -> Live {
        for stmt in stmts.iter().rev() {
            match stmt {
                Stmt::Assign { var, value } | Stmt::AssignElement { array: var, value, .. } => {
                    let guards =
                        self.waiting.iter().filter(|(_, live)| live.contains(var)).map(|(guard, _)| *guard);
                    self.blends.entry((*var, *value)).or_default().extend(guards);
                }
                Stmt::If { condition, then, otherwise, .. } => {
                    let guard = Guard::Condition(*condition);
                    let at_else = self.while_waiting(guard, live.clone(), otherwise, live.clone());
                    live = &self.while_waiting(guard, at_else.clone(), then, live) | &at_else;
                }
                Stmt::Block(label, body) => {
                    self.at_end.insert(*label, live.clone());
                    live = self.while_waiting(Guard::Jumps(*label), live.clone(), body, live);
                }
                Stmt::Loop(label, body) => {
                    self.at_end.insert(*label, live.clone());
                    // One pass finds what is live at the top, and the second carries it round.
                    let top = self.while_waiting(Guard::Jumps(*label), live.clone(), body, Live::new());
                    live = self.while_waiting(Guard::Jumps(*label), live, body, top);
                }
                Stmt::Break(label) => live.clone_from(&self.at_end[label]),
                Stmt::Sweep(sweep) => {
                    // Its body sets only its own variables, and reads what the other form reads.
                    let carried = if let Pace::Alone(carried) = &sweep.pace { &carried[..] } else { &[] };
                    self.before(&sweep.body, carried.iter().map(|(_, own)| *own).collect());
                    live = self.before(&sweep.otherwise, live);
                }
                Stmt::Proof(proof) => {
                    live = &self.before(&proof.unchecked, live.clone()) | &self.before(&proof.checked, live)
                }
                _ => {}
            }
            live.extend(stmt.vars());
            if let Stmt::Let { var, .. } | Stmt::Assign { var, .. } = stmt {
                live.remove(var);
            }
        }
        live
    }

    fn while_waiting(&mut self, guard: Guard, awaited: Live, stmts: &[Stmt], after: Live) -> Live {
        self.waiting.push((guard, awaited));
        let live = self.before(stmts, after);
        self.waiting.pop();
        live
    }
}
