//! `loop`, `while` and `for`.

use super::{Parser, Target, bare, refuse};
use crate::emit::Rt;
use crate::tree::{self, Direction, For, Label, Note, Rvalue, Stmt, Var};
use proc_macro2::Span;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprForLoop, ExprLoop, ExprWhile, RangeLimits, Result};

const FORMS: &str = "a kernel's `for` goes over `acc.elements(n)`; a range, with `step_by` and `rev`; \
    or a slice or an array, with `iter`, `iter_mut`, `copied`, `enumerate`, `zip` and `rev`";

impl Parser<'_> {
    /// A loop's body, after `start`. `continue` leaves a block around the body.
    fn loop_body(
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
            && call.method == "elements"
            && let Some(count) = call.args.first()
        {
            self.function.notes.add(&call.method, Note::MethodOfAcc);
            let count = self.value(count)?;
            return self.elements(repeat, count);
        }
        let mut range = self.range(&repeat.expr)?;
        range.body = self.counted_body(repeat, range.label, range.counter)?;
        self.out.push(Stmt::For(range));
        Ok(())
    }

    fn counted_body(&mut self, repeat: &ExprForLoop, end: Label, counter: Var) -> Result<Vec<Stmt>> {
        Ok(self
            .loop_body(repeat.label.as_ref(), end, &repeat.body, |parser| {
                parser.bind(&repeat.pat, counter).map(drop)
            })?
            .0)
    }

    fn upwards(&mut self, span: Span, start: Var, end: Var, step: Option<Var>) -> For {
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

    /// A thread takes a run of as many indices as it has elements, then skips the rest of the grid's runs. With
    /// one element that is a grid-stride loop, which is spelled out, since it has a better form everywhere.
    fn elements(&mut self, repeat: &ExprForLoop, count: Var) -> Result<()> {
        let span = repeat.expr.span();
        let thread = self.query(span, "linear_idx", quote!(#Rt::Grid, #Rt::Threads));
        let threads = self.query(span, "linear_extent", quote!(#Rt::Grid, #Rt::Threads));
        let run = self.query(span, "linear_extent", quote!(#Rt::Thread, #Rt::Elems));
        let one = self.constant(span, quote!(1u8));
        let one = self.define(span, Rvalue::ConvertLike(one, run));
        let is_single = self.apply(span, "eq", &[run, one]);
        let singly = |parser: &mut Self| {
            let mut each = parser.upwards(span, thread, count, Some(threads));
            each.body = parser.counted_body(repeat, each.label, each.counter)?;
            parser.out.push(Stmt::For(each));
            Ok(None)
        };
        let in_runs = |parser: &mut Self| {
            let (first, stride) =
                (parser.apply(span, "mul", &[thread, run]), parser.apply(span, "mul", &[threads, run]));
            let mut runs = parser.upwards(span, first, count, Some(stride));
            (runs.body, ()) = parser.nested(|parser| {
                let end = parser.apply(span, "saturating_add", &[runs.counter, run]);
                let end = parser.apply(span, "min", &[end, count]);
                let mut each = parser.upwards(span, runs.counter, end, None);
                each.body = parser.counted_body(repeat, runs.label, each.counter)?;
                parser.out.push(Stmt::For(each));
                Ok(())
            })?;
            parser.out.push(Stmt::For(runs));
            Ok(None)
        };
        self.either(span, is_single, singly, in_runs).map(drop)
    }
}
