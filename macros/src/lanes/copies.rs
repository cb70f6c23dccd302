use crate::tree::{self, For, Label, Names, Stmt, Var};
use std::collections::HashMap;

/// A copy whose variables and labels are its own, so that each analysis can tell it from the original. `vars` says
/// what to call any that are defined outside, and gains those defined inside.
pub fn renamed(mut stmts: Vec<Stmt>, vars: &mut HashMap<Var, Var>, names: &mut Names) -> Vec<Stmt> {
    vars.extend(tree::defined(&stmts).into_iter().map(|var| (var, names.var(names.span(var)))));
    let labels: HashMap<Label, Label> =
        tree::all(&stmts).into_iter().filter_map(Stmt::label).map(|label| (label, names.label())).collect();
    tree::for_each_mut(&mut stmts, &mut |stmt| {
        stmt.vars_mut().into_iter().for_each(|var| *var = *vars.get(var).unwrap_or(var));
        if let Stmt::Loop(label, _)
        | Stmt::Block(label, _)
        | Stmt::Break(label)
        | Stmt::For(For { label, .. }) = stmt
        {
            *label = *labels.get(label).unwrap_or(label);
        }
    });
    stmts
}
