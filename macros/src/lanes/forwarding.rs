//! Spares the copies that a call across a cut would make, each of which is a pass over the whole block.

use crate::tree::{self, Function, Rvalue, Stmt, Var};
use std::collections::BTreeSet;
use std::slice::from_ref;

pub fn spare_copies(function: &mut Function) {
    let (mutable, parameters) =
        (tree::assigned(&function.body), function.value_parameters().collect::<Vec<_>>());
    lend_variables(&mut function.body, &mutable);
    for parameter in &parameters {
        copy_late(&mut function.body, *parameter, &mutable);
    }
    match (function.result, function.body.last()) {
        // A parameter may be the caller's variable, which the result must not follow.
        (Some(result), _) if parameters.contains(&result) => {
            let span = function.names.span(result);
            function.result = Some(function.names.define(&mut function.body, span, Rvalue::Copy(result)));
        }
        (Some(result), Some(&Stmt::Let { var, ty: None, value: Rvalue::Copy(variable) }))
            if var == result && mutable.contains(&variable) =>
        {
            function.body.pop();
            function.result = Some(variable);
        }
        _ => {}
    }
}

fn mentions(stmt: &Stmt, var: Var) -> bool {
    tree::free(from_ref(stmt)).contains(&var)
}

/// A helper never writes its parameters, so it can read the caller's variable in place.
fn lend_variables(stmts: &mut [Stmt], mutable: &BTreeSet<Var>) {
    stmts.iter_mut().flat_map(Stmt::bodies_mut).for_each(|body| lend_variables(body, mutable));
    for call in 0..stmts.len() {
        if !matches!(&stmts[call], Stmt::Let { value, .. } if value.passes_acc()) {
            continue;
        }
        for at in 0..call {
            if let Stmt::Let { var: copy, ty: None, value: Rvalue::Copy(variable) } = stmts[at]
                && mutable.contains(&variable)
                && !mutable.contains(&copy)
                && mentions(&stmts[call], copy)
                && !tree::assigned(&stmts[at..call]).contains(&variable)
            {
                stmts[call]
                    .vars_mut()
                    .into_iter()
                    .filter(|var| **var == copy)
                    .for_each(|var| *var = variable);
            }
        }
    }
}

/// A `mut` parameter is copied where it is first needed, not in a piece of its own.
fn copy_late(body: &mut [Stmt], parameter: Var, mutable: &BTreeSet<Var>) {
    let copy = body.iter().enumerate().find_map(|(at, stmt)| match *stmt {
        Stmt::Let { var, value: Rvalue::Copy(of), .. } if of == parameter && mutable.contains(&var) => {
            Some((at, var))
        }
        _ => None,
    });
    if let Some((at, var)) = copy
        && let Some(distance) = body[at..].iter().position(|stmt| mentions(stmt, var))
    {
        body[at..at + distance].rotate_left(1);
    }
}
