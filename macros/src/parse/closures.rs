//! Local closures. Each call is replaced by the body, in the scope where that was written.

use super::{Binding, Parser, Scope, refuse};
use crate::tree::{self, Barriers, Rvalue, Stmt, Var};
use syn::spanned::Spanned;
use syn::{ExprCall, ExprClosure, Result, ReturnType};

#[derive(Clone)]
pub struct Closure {
    written: ExprClosure,
    scope: Scope,
    /// Something of each parameter's type, and then of the result's: a closure has one type for all its calls.
    types: Vec<Var>,
}

impl Parser<'_> {
    pub(super) fn closure(&mut self, written: &ExprClosure) -> Binding {
        let (span, mut scope) = (written.span(), self.scope.clone());
        if written.capture.is_some() {
            for (_, binding) in &mut scope {
                if let Binding::Value { var, mutable: true } = binding {
                    *var = self.define(span, Rvalue::Copy(*var));
                }
            }
        }
        let types = (0..=written.inputs.len()).map(|_| self.define(span, Rvalue::Zeroed)).collect();
        self.closures.push(Closure { written: written.clone(), scope, types });
        Binding::Closure(self.closures.len() - 1)
    }

    pub(super) fn closure_call(&mut self, closure: usize, call: &ExprCall) -> Result<Var> {
        let (Closure { written, scope, types }, span) = (self.closures[closure].clone(), call.span());
        let (arguments, start) = (self.values(&call.args)?, self.out.len());
        let outer = (std::mem::replace(&mut self.scope, scope), std::mem::take(&mut self.targets));
        for ((pattern, argument), ty) in written.inputs.iter().zip(arguments).zip(&types) {
            let argument = self.define(span, Rvalue::Like(argument, *ty));
            self.bind(pattern, argument)?;
        }
        let (_, result) = self.breakable(None, span, |parser| parser.expr(&written.body, true))?;
        (self.scope, self.targets) = outer;
        if Barriers::within(&self.out[start..]).are_possible() {
            return refuse(
                written,
                "a closure cannot work with other threads or pass `acc` on; use a `#[device]` function",
            );
        }
        let mut result = self.or_unit(result, span);
        if let ReturnType::Type(_, ty) = &written.output {
            result = self.ascribed(result, ty);
        }
        Ok(self.define(span, Rvalue::Like(result, types[written.inputs.len()])))
    }
}

/// Nothing gives a type to the parameters of a closure that is never called, so they must go.
pub fn drop_unused(closures: &[Closure], body: &mut Vec<Stmt>) {
    let mentions: Vec<Var> = tree::all(body).into_iter().flat_map(Stmt::vars).collect();
    let is_unused = |var: &Var| mentions.iter().filter(|&mention| mention == var).count() == 1;
    let unused: Vec<Var> =
        closures.iter().flat_map(|closure| closure.types.clone()).filter(is_unused).collect();
    let prune =
        |stmts: &mut Vec<Stmt>| stmts.retain(|stmt| stmt.defined().is_none_or(|var| !unused.contains(&var)));
    prune(body);
    tree::for_each_mut(body, &mut |stmt| stmt.bodies_mut().into_iter().for_each(prune));
}
