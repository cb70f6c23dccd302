//! Finds grid-stride loops: neighbouring threads touch neighbouring elements, and each iteration leaps on. Such a
//! loop goes outside the lane groups, so that the block reads memory in order.

use crate::passes;
use crate::tree::{self, Function, Label, Rvalue, Stmt, Var};
use std::collections::{BTreeMap, BTreeSet};

/// A step below this stays within what a group has just read.
const SHORTEST_LEAP: u64 = 16;

pub fn strided_loops(function: &Function) -> BTreeSet<Label> {
    // Lowered, a `for` is a `while`, and keeps its label.
    let mut lowered = function.clone();
    passes::lower(&mut lowered);
    let body = &lowered.body;
    let definitions = Definitions(tree::definitions(body));
    let is_strided =
        |stmt: &&Stmt| matches!(stmt, Stmt::Loop(_, body) if definitions.counter(body).is_some());
    tree::all(body).into_iter().filter(is_strided).filter_map(Stmt::label).collect()
}

pub struct Definitions<'a>(pub BTreeMap<Var, &'a Rvalue>);

impl Definitions<'_> {
    /// The variable that leaps in this loop.
    pub fn counter(&self, body: &[Stmt]) -> Option<Var> {
        let (stmts, inside) = (tree::all(body), tree::defined(body));
        let indices = stmts.iter().filter_map(|stmt| Some(stmt.access()?.index));
        let in_indices = self.terms(indices.collect());
        stmts.iter().find_map(|stmt| {
            let Stmt::Assign { var, value } = stmt else { return None };
            let (name, operands) = self.0.get(value)?.intrinsic()?;
            let leaps = name == "add"
                && !inside.contains(var)
                && in_indices.contains(var)
                && !operands.iter().any(|step| self.is_short(*step))
                && self.terms(vec![*var]).iter().any(|term| self.numbers_threads(*term));
            leaps.then_some(*var)
        })
    }

    /// The variables that are added up in these, themselves included.
    pub fn terms(&self, mut pending: Vec<Var>) -> BTreeSet<Var> {
        let mut terms = BTreeSet::new();
        while let Some(var) = pending.pop() {
            match self.0.get(&var).filter(|_| terms.insert(var)) {
                Some(value) if let Some((name, operands)) = value.intrinsic() => {
                    pending.extend(operands.iter().filter(|_| name == "add" || name == "sub"))
                }
                Some(
                    Rvalue::Copy(of)
                    | Rvalue::Like(of, _)
                    | Rvalue::Offset(_, of)
                    | Rvalue::Subscript(of)
                    | Rvalue::Convert(of, _)
                    | Rvalue::Counter { value: of, .. },
                )
                | Some(Rvalue::Element { array: of, .. } | Rvalue::Field(of, _)) => pending.push(*of),
                _ => {}
            }
        }
        terms
    }

    fn numbers_threads(&self, var: Var) -> bool {
        match self.0.get(&var) {
            Some(Rvalue::Query { method, generics }) => {
                method.to_string().ends_with("idx") && generics.to_string().ends_with("Threads")
            }
            other => other.is_some_and(|value| value.passes_acc()),
        }
    }

    fn is_short(&self, step: Var) -> bool {
        match self.0.get(&step) {
            Some(Rvalue::Const(rust, _)) => syn::parse2::<syn::LitInt>(rust.clone())
                .and_then(|step| step.base10_parse::<u64>())
                .is_ok_and(|step| step < SHORTEST_LEAP),
            Some(Rvalue::Subscript(of) | Rvalue::Convert(of, _) | Rvalue::ConvertLike(of, _)) => {
                self.is_short(*of)
            }
            _ => false,
        }
    }
}
