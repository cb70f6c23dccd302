//! `for i in acc.elements(n)`. On each axis a thread takes a run of as many indices as it has elements, then skips the
//! other threads' runs. The usual cases are spelled out beside that, since they have better forms everywhere: with one
//! element it is a grid-stride loop, and with a thread for each point no loop at all.

use super::{Parser, Role, bare, refuse};
use crate::emit::Rt;
use crate::tree::{self, Barriers, Fork, Label, Note, Rvalue, Stmt, Var};
use proc_macro2::Span;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, ExprMethodCall, ExprRange, Pat, RangeLimits, Result};

pub fn is_over_elements(call: &ExprMethodCall) -> bool {
    (call.method == "elements" || call.method == "block_elements") && call.args.len() == 1
}

#[derive(Clone, Copy)]
struct Axis {
    start: Option<Var>,
    count: Var,
    thread: Var,
    threads: Var,
    run: Var,
    is_single: Var,
}

struct Nest<'a> {
    repeat: &'a ExprForLoop,
    span: Span,
    axes: Vec<Axis>,
    /// Whether a point is an array, and not one index that counts through all of the grid's axes.
    is_array: bool,
    end: Label,
}

impl Parser<'_> {
    pub(super) fn elements(&mut self, repeat: &ExprForLoop, call: &ExprMethodCall) -> Result<()> {
        self.function.notes.add(&call.method, Note::MethodOfAcc);
        let nest = self.nest_over(repeat, call)?;
        self.function.element_loops.push(nest.span);
        let (mut stmts, ()) = self.nested(|parser| parser.loops(&nest, &[]))?;
        // A body that works with other threads is long, and rarely gains.
        if !Barriers::within(&stmts).are_possible() {
            let is_covered = self.on_each_axis(&nest, |parser, axis| {
                let has_threads = parser.apply(nest.span, "le", &[axis.count, axis.threads]);
                parser.apply(nest.span, "bitand", &[axis.is_single, has_threads])
            });
            self.note_fork(is_covered, Fork::IsCovered);
            let (then, ()) = self.nested(|parser| parser.own_point(&nest))?;
            stmts = vec![Stmt::If { condition: is_covered, then, otherwise: stmts, span: nest.span }];
        }
        self.out.extend(if tree::escapes(&stmts).contains(&nest.end) {
            vec![Stmt::Block(nest.end, stmts)]
        } else {
            stmts
        });
        Ok(())
    }

    fn nest_over<'r>(&mut self, repeat: &'r ExprForLoop, call: &ExprMethodCall) -> Result<Nest<'r>> {
        let (span, domain) = (repeat.expr.span(), bare(&call.args[0]));
        let (is_array, ranges) = match (domain, &*repeat.pat) {
            (Expr::Array(axes), _) => {
                (true, axes.elems.iter().map(|axis| self.extent(axis)).collect::<Result<_>>()?)
            }
            (_, Pat::Slice(names)) => {
                let whole = self.value(domain)?;
                (
                    true,
                    (0..names.elems.len()).map(|axis| (None, self.part(whole, axis, false, span))).collect(),
                )
            }
            _ => (false, vec![self.extent(domain)?]),
        };
        let origin = if call.method == "elements" { quote!(#Rt::Grid) } else { quote!(#Rt::Block) };
        let (threads, elements) = (quote!(#origin, #Rt::Threads), quote!(#Rt::Thread, #Rt::Elems));
        let axes = Vec::into_iter(ranges).enumerate().map(|(at, (start, count))| {
            let [thread, threads, run] = [("idx", &threads), ("extent", &threads), ("extent", &elements)]
                .map(|(method, of)| {
                    if is_array {
                        let vector = self.query(span, method, of.clone());
                        self.part(vector, at, false, span)
                    } else {
                        self.query(span, &format!("linear_{method}"), of.clone())
                    }
                });
            let one = self.constant(span, quote!(1u8));
            let one = self.define(span, Rvalue::ConvertLike(one, run));
            Axis { start, count, thread, threads, run, is_single: self.apply(span, "eq", &[run, one]) }
        });
        Ok(Nest { repeat, span, axes: axes.collect(), is_array, end: self.function.names.label() })
    }

    /// A helper cannot tell which copy of a kernel it is in.
    fn note_fork(&mut self, condition: Var, fork: Fork) {
        self.function.forks.extend((self.role == Role::Kernel).then_some((condition, fork)));
    }

    /// The start and the length of `n` or `start..end`.
    fn extent(&mut self, axis: &Expr) -> Result<(Option<Var>, Var)> {
        let Expr::Range(range) = bare(axis) else { return Ok((None, self.value(axis)?)) };
        let ExprRange { start: Some(start), limits: RangeLimits::HalfOpen(_), end: Some(end), .. } = range
        else {
            return refuse(range, "a range of elements is `start..end`");
        };
        let (span, start, end) = (range.span(), self.value(start)?, self.value(end)?);
        let end = self.apply(span, "max", &[start, end]);
        let (count, zero) = (self.apply(span, "sub", &[end, start]), self.define(span, Rvalue::Zeroed));
        let fits = self.apply(span, "ge", &[count, zero]);
        self.require(span, fits, quote!(#Rt::BAD_DOMAIN));
        Ok((Some(start), count))
    }

    /// Whether a test holds on every axis.
    fn on_each_axis(&mut self, nest: &Nest<'_>, test: impl Fn(&mut Self, &Axis) -> Var) -> Var {
        let tests: Vec<Var> = nest.axes.iter().map(|axis| test(self, axis)).collect();
        let all = tests.into_iter().reduce(|all, test| self.apply(nest.span, "bitand", &[all, test]));
        all.unwrap_or_else(|| self.constant(nest.span, true))
    }

    fn own_point(&mut self, nest: &Nest<'_>) -> Result<()> {
        let is_inside =
            self.on_each_axis(nest, |parser, axis| parser.apply(nest.span, "lt", &[axis.thread, axis.count]));
        let threads: Vec<Var> = nest.axes.iter().map(|axis| axis.thread).collect();
        self.either(nest.span, is_inside, |parser| parser.loops(nest, &threads).map(|()| None), |_| Ok(None))
            .map(drop)
    }

    /// The loops on the axes after those that have these counters, and then the body.
    fn loops(&mut self, nest: &Nest<'_>, counters: &[Var]) -> Result<()> {
        let span = nest.span;
        let Some(&Axis { count, thread, threads, run, is_single, .. }) = nest.axes.get(counters.len()) else {
            return self.point(nest, counters);
        };
        let over = |parser: &mut Self, start, end, step| {
            let mut each = parser.upwards(span, start, end, step);
            (each.body, ()) =
                parser.nested(|parser| parser.loops(nest, &[counters, &[each.counter]].concat()))?;
            parser.out.push(Stmt::For(each));
            Ok(None)
        };
        let in_runs = |parser: &mut Self| {
            let (first, stride) =
                (parser.apply(span, "mul", &[thread, run]), parser.apply(span, "mul", &[threads, run]));
            let mut runs = parser.upwards(span, first, count, Some(stride));
            (runs.body, _) = parser.nested(|parser| {
                let end = parser.apply(span, "saturating_add", &[runs.counter, run]);
                let end = parser.apply(span, "min", &[end, count]);
                over(parser, runs.counter, end, None)
            })?;
            parser.out.push(Stmt::For(runs));
            Ok(None)
        };
        if counters.len() + 1 < nest.axes.len() {
            return in_runs(self).map(drop);
        }
        self.note_fork(is_single, Fork::IsSingle);
        self.either(span, is_single, |parser| over(parser, thread, count, Some(threads)), in_runs).map(drop)
    }

    fn point(&mut self, nest: &Nest<'_>, counters: &[Var]) -> Result<()> {
        let Nest { repeat, span, .. } = *nest;
        let (body, _) = self.loop_body(repeat.label.as_ref(), nest.end, &repeat.body, |parser| {
            let index = |(axis, &counter): (&Axis, &Var)| {
                axis.start.map_or(counter, |start| parser.apply(span, "add", &[start, counter]))
            };
            let indices: Vec<Var> = nest.axes.iter().zip(counters).map(index).collect();
            let point = if nest.is_array { parser.array(span, indices) } else { indices[0] };
            parser.bind(&repeat.pat, point).map(drop)
        })?;
        self.out.extend(body);
        Ok(())
    }
}
