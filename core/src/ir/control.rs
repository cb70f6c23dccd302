//! Nests statements in branches, loops and blocks.

use super::{Builder, Expr, Label, Stmt, Sym, ValueId, VariableId};
use std::collections::HashMap;

/// A construct whose end has not come, with the state outside it.
pub(super) struct Open {
    stmt: Stmt,
    body: Vec<Stmt>,
    known: HashMap<VariableId, ValueId>,
    in_else: bool,
}

impl Builder {
    /// Puts the statements from `start` on under the guards. They read none of the variables outside them.
    pub(super) fn guard_from(
        &mut self,
        start: usize,
        guards: &[(Sym<bool>, bool)],
        result: ValueId,
    ) -> ValueId {
        let mut inside = self.program.body.split_off(start);
        if inside.iter().all(|stmt| matches!(stmt, Stmt::Let(_))) {
            self.program.body.append(&mut inside);
            return result;
        }
        let ty = self.program.values[result.0].0.clone();
        let variable = self.whole_variable(ty.clone());
        let zero = self.define(ty, Expr::Zeroed);
        self.push(Stmt::Write { variable, element: None, value: zero });
        inside.push(Stmt::Write { variable, element: None, value: result });
        for &(Sym(condition, ..), expected) in guards {
            let (then, otherwise) = if expected { (inside, Vec::new()) } else { (Vec::new(), inside) };
            inside = vec![Stmt::If { condition, then, otherwise }];
        }
        self.program.body.append(&mut inside);
        self.current(variable)
    }

    fn begin(&mut self, stmt: Stmt) {
        let body = std::mem::take(&mut self.program.body);
        self.open.push(Open { stmt, body, known: self.known.clone(), in_else: false });
    }

    fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub(super) fn begin_branch(&mut self, condition: ValueId) {
        self.begin(Stmt::If { condition, then: Vec::new(), otherwise: Vec::new() });
    }

    /// Ends the first arm of an `if`, and starts the second.
    pub fn begin_else(&mut self) {
        let Some(Open { stmt: Stmt::If { then, .. }, known, in_else, .. }) = self.open.last_mut() else {
            unreachable!("the macro pairs each `else` with an `if`")
        };
        (*then, *in_else) = (std::mem::take(&mut self.program.body), true);
        self.known.clone_from(known);
    }

    /// Starts a loop.
    pub fn begin_loop(&mut self) -> Label {
        let label = self.new_label();
        self.begin(Stmt::Loop(label, Vec::new()));
        self.known.clear();
        label
    }

    /// Starts a block that can be left early.
    pub fn begin_block(&mut self) -> Label {
        let label = self.new_label();
        self.begin(Stmt::Block(label, Vec::new()));
        label
    }

    /// Ends the innermost construct.
    pub fn end(&mut self) {
        let Open { mut stmt, body, known, in_else } = self.open.pop().expect("the macro balances its calls");
        let inner = std::mem::replace(&mut self.program.body, body);
        match &mut stmt {
            Stmt::If { otherwise, .. } if in_else => *otherwise = inner,
            Stmt::If { then: body, .. } | Stmt::Loop(_, body) | Stmt::Block(_, body) => *body = inner,
            _ => unreachable!("only constructs are opened"),
        }
        self.known = known;
        stmt.walk(&mut |stmt| {
            if let Stmt::Write { variable, .. } = stmt {
                self.known.remove(variable);
            }
        });
        self.push(stmt);
    }

    /// Leaves a loop or a block.
    pub fn leave(&mut self, label: Label) {
        self.push(Stmt::Break(label));
    }

    /// Ends the thread.
    pub fn exit(&mut self) {
        self.push(Stmt::Return);
    }

    /// Waits for the block.
    pub fn barrier(&mut self) {
        self.push(Stmt::Barrier);
    }
}
