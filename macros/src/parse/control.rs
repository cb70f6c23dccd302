//! Branches, labelled blocks and jumps.

use super::{Parser, Scope, Target, refuse};
use crate::tree::{self, Label, Rvalue, Stmt, Var};
use proc_macro2::{Ident, Span};
use syn::spanned::Spanned;
use syn::{Arm, Expr, ExprBlock, ExprIf, ExprMatch, Lifetime, Pat, Result};

type Parsed = Result<Option<Var>>;

impl Parser<'_> {
    pub(super) fn branch(&mut self, branch: &ExprIf, wanted: bool) -> Parsed {
        let (condition, bound) = self.condition(&branch.cond)?;
        let then = |parser: &mut Self| {
            parser.scope.extend(bound);
            parser.block(&branch.then_branch, wanted && branch.else_branch.is_some())
        };
        let otherwise = |parser: &mut Self| {
            branch.else_branch.as_ref().map_or(Ok(None), |(_, other)| parser.wanted_expr(other, wanted))
        };
        self.either(branch.cond.span(), condition, then, otherwise)
    }

    /// The condition of an `if` or a `while`, and the names that it binds where it holds.
    pub(super) fn condition(&mut self, condition: &Expr) -> Result<(Var, Scope)> {
        let Expr::Let(binding) = condition else { return Ok((self.value(condition)?, Scope::new())) };
        let (value, names) = (self.scrutinee(&binding.expr, [&*binding.pat])?, self.scope.len());
        let matches = self.test(&binding.pat, value)?.unwrap_or_else(|| self.constant(binding.span(), true));
        Ok((matches, self.scope.split_off(names)))
    }

    fn wanted_expr(&mut self, expr: &Expr, wanted: bool) -> Parsed {
        Ok(self.expr(expr, wanted)?.filter(|_| wanted))
    }

    pub(super) fn either(
        &mut self,
        span: Span,
        condition: Var,
        then: impl FnOnce(&mut Self) -> Parsed,
        otherwise: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut arms = [self.nested(then)?, self.nested(otherwise)?];
        let result = arms.iter().any(|(_, value)| value.is_some()).then(|| self.define(span, Rvalue::Zeroed));
        for (stmts, value) in &mut arms {
            if let Some((var, value)) = result.zip(*value) {
                stmts.push(Stmt::Assign { var, value });
                self.lent.pass_on(value, var);
            }
        }
        let [(then, _), (otherwise, _)] = arms;
        self.out.push(Stmt::If { condition, then, otherwise, span });
        Ok(result.map(|result| self.define(span, Rvalue::Copy(result))))
    }

    pub(super) fn choice(&mut self, choice: &ExprMatch, wanted: bool) -> Parsed {
        let value = self.scrutinee(&choice.expr, choice.arms.iter().map(|arm| &arm.pat))?;
        self.arms(&choice.arms, value, wanted)
    }

    fn arms(&mut self, arms: &[Arm], value: Var, wanted: bool) -> Parsed {
        let Some((arm, later)) = arms.split_first() else { return Ok(None) };
        let (pattern, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&guarded.guard)),
            pattern => (pattern, None),
        };
        let (names, span) = (self.scope.len(), pattern.span());
        let condition = match (self.test(pattern, value)?, guard) {
            (Some(matches), Some(guard)) => {
                Some(self.lazy(span, matches, true, |parser| parser.value(guard))?)
            }
            (None, Some(guard)) => Some(self.value(guard)?),
            (matches, None) => matches,
        };
        let bound = self.scope.split_off(names);
        let body = |parser: &mut Self| {
            parser.scope.extend(bound);
            let value = parser.wanted_expr(&arm.body, wanted);
            parser.scope.truncate(names);
            value
        };
        // rustc checks that the arms are exhaustive, so a last one without a guard needs no test.
        match condition.filter(|_| guard.is_some() || !later.is_empty()) {
            Some(condition) => self.either(span, condition, body, |parser| parser.arms(later, value, wanted)),
            None => body(self),
        }
    }

    pub(super) fn labelled_block(&mut self, block: &ExprBlock, wanted: bool) -> Parsed {
        let Some(label) = &block.label else { return self.block(&block.block, wanted) };
        let name = Some(label.name.ident.clone());
        Ok(self.breakable(name, block.span(), |parser| parser.block(&block.block, true))?.1)
    }

    /// A block that a jump can leave with a value. If none does, it is just its statements.
    pub(super) fn breakable(
        &mut self,
        name: Option<Ident>,
        span: Span,
        body: impl FnOnce(&mut Self) -> Parsed,
    ) -> Result<(Label, Option<Var>)> {
        let end = self.function.names.label();
        let (mut stmts, value, result) =
            self.targeted(Target { name, end, next: None, result: None }, body)?;
        if !tree::escapes(&stmts).contains(&end) {
            self.out.append(&mut stmts);
            return Ok((end, value));
        }
        let result = result.or_else(|| value.map(|_| self.function.names.var(span)));
        stmts.extend(result.zip(value).map(|(var, value)| Stmt::Assign { var, value }));
        Ok((end, self.with_result(result, Stmt::Block(end, stmts))))
    }

    /// Parses a body in which jumps can go to `target`, and gives the variable that they carry a value in.
    pub(super) fn targeted<T>(
        &mut self,
        target: Target,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Vec<Stmt>, T, Option<Var>)> {
        self.targets.push(target);
        let (stmts, parsed) = self.nested(body)?;
        Ok((stmts, parsed, self.targets.pop().and_then(|target| target.result)))
    }

    /// Appends a construct that leaves its value in `result`.
    pub(super) fn with_result(&mut self, result: Option<Var>, construct: Stmt) -> Option<Var> {
        self.out.extend(result.map(|var| Stmt::Let { var, ty: None, value: Rvalue::Zeroed }));
        self.out.push(construct);
        result.map(|result| self.define(self.function.names.span(result), Rvalue::Copy(result)))
    }

    fn target(&self, label: Option<&Lifetime>) -> Option<usize> {
        self.targets.iter().rposition(|target| match label {
            Some(label) => target.name.as_ref() == Some(&label.ident),
            None => target.next.is_some(),
        })
    }

    pub(super) fn jump(&mut self, jump: &Expr) -> Result<()> {
        let (target, value) = match jump {
            Expr::Return(jump) => (Some(0), &jump.expr),
            Expr::Break(jump) => (self.target(jump.label.as_ref()), &jump.expr),
            Expr::Continue(jump)
                if let Some(next) = self.target(jump.label.as_ref()).and_then(|at| self.targets[at].next) =>
            {
                self.out.push(Stmt::Break(next));
                return Ok(());
            }
            _ => (None, &None),
        };
        let Some(target) = target else { return refuse(jump, "there is no loop or label for this to go to") };
        if let Some(value) = value.as_ref().map(|value| self.expr(value, true)).transpose()?.flatten() {
            let var =
                *self.targets[target].result.get_or_insert_with(|| self.function.names.var(jump.span()));
            self.out.push(Stmt::Assign { var, value });
        }
        self.out.push(Stmt::Break(self.targets[target].end));
        Ok(())
    }
}
