//! `loop`, `while` and `for`.

use super::{Parser, Target, bare, is_over_elements, refuse};
use crate::emit::Rt;
use crate::tree::{self, Direction, For, Label, Rvalue, Stmt, Var};
use proc_macro2::Span;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprForLoop, ExprLoop, ExprWhile, RangeLimits, Result};

const FORMS: &str = "a kernel's `for` goes over `acc.elements(n)` and its kin; a range, with `step_by` and `rev`; \
    or a slice or an array, with `iter`, `iter_mut`, `copied`, `enumerate`, `zip` and `rev`";

impl Parser<'_> {
    /// A loop's body, after `start`. `continue` leaves a block around the body.
    pub(super) fn loop_body(
        &mut self,
        label: Option<&syn::Label>,
        end: Label,
        body: &Block,
        start: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<(Vec<Stmt>, Option<Var>)> {
        let (name, next) = (label.map(|label| label.name.ident.clone()), self.function.names.label());
        let (stmts, (), result) =
            self.targeted(Target { name, end, next: Some(next), result: None }, |parser| {
                start(parser)?;
                parser.block(body, false).map(drop)
            })?;
        Ok((
            if tree::escapes(&stmts).contains(&next) { vec![Stmt::Block(next, stmts)] } else { stmts },
            result,
        ))
    }

    pub(super) fn endless_loop(&mut self, repeat: &ExprLoop) -> Result<Option<Var>> {
        let end = self.function.names.label();
        let (body, result) = self.loop_body(repeat.label.as_ref(), end, &repeat.body, |_| Ok(()))?;
        Ok(self.with_result(result, Stmt::Loop(end, body)))
    }

    pub(super) fn while_loop(&mut self, repeat: &ExprWhile) -> Result<()> {
        let (end, span) = (self.function.names.label(), repeat.cond.span());
        let (body, _) = self.loop_body(repeat.label.as_ref(), end, &repeat.body, |parser| {
            let (condition, bound) = parser.condition(&repeat.cond)?;
            parser.scope.extend(bound);
            parser.out.push(Stmt::If {
                condition,
                then: Vec::new(),
                otherwise: vec![Stmt::Break(end)],
                span,
            });
            Ok(())
        })?;
        self.out.push(Stmt::Loop(end, body));
        Ok(())
    }

    pub(super) fn for_loop(&mut self, repeat: &ExprForLoop) -> Result<()> {
        if let Expr::MethodCall(call) = bare(&repeat.expr)
            && self.is_acc(&call.receiver)
            && is_over_elements(call)
        {
            return self.elements(repeat, call);
        }
        let mut range = self.range(&repeat.expr)?;
        (range.body, _) = self.loop_body(repeat.label.as_ref(), range.label, &repeat.body, |parser| {
            parser.bind(&repeat.pat, range.counter).map(drop)
        })?;
        self.out.push(Stmt::For(range));
        Ok(())
    }

    pub(super) fn upwards(&mut self, span: Span, start: Var, end: Var, step: Option<Var>) -> For {
        let (label, counter) = (self.function.names.label(), self.function.names.var(span));
        For { label, counter, start, end, inclusive: false, step, direction: Direction::Up, body: Vec::new() }
    }

    /// A loop over `range`, without its body.
    fn range(&mut self, range: &Expr) -> Result<For> {
        let call = match bare(range) {
            Expr::Range(range) if let (Some(start), Some(end)) = (&range.start, &range.end) => {
                let (start, end) = (self.value(start)?, self.value(end)?);
                let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                return Ok(For { inclusive, ..self.upwards(range.span(), start, end, None) });
            }
            Expr::MethodCall(call) if call.method == "rev" || call.method == "step_by" => call,
            _ => return refuse(range, FORMS),
        };
        let mut range = self.range(&call.receiver)?;
        match (call.args.first(), range.direction, range.step) {
            (None, Direction::Up, None) => range.direction = Direction::DownFromEnd,
            (None, Direction::Up, Some(_)) => range.direction = Direction::DownToStart,
            (Some(step), _, None) => {
                let (span, step) = (call.method.span(), self.subscript(step, call.method.span())?);
                let zero = self.define(span, Rvalue::Zeroed);
                let positive = self.apply(span, "gt", &[step, zero]);
                self.require(span, positive, quote!(#Rt::intrinsic::BAD_STEP));
                range.step = Some(step);
            }
            _ => return refuse(&call.method, "a kernel's range takes `rev` and `step_by` once each"),
        }
        Ok(range)
    }
}
