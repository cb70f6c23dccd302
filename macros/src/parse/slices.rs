//! Slices, their sub-slices, and the structs of arguments that hold them.

use super::place::Place;
use super::{Binding, Parser, bare, is_among, refuse};
use crate::desugar::{VIEW_METHODS, next_axis};
use crate::emit::{Rt, field_key};
use crate::tree::{Mem, Memory, Note, Origin, Rvalue, Slice, Stmt, Var, Window};
use proc_macro2::Span;
use quote::quote;
use syn::{Expr, ExprMethodCall, ExprRange, RangeLimits, Result, UnOp};

pub const METHODS: &str = "len is_empty get swap";

/// An expression without the borrows and dereferences around it.
pub fn referent(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::Reference(reference) => referent(&reference.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => referent(&unary.expr),
        other => other,
    }
}

impl Parser<'_> {
    /// The field of a struct of arguments that an expression names. It may be a slice or a value.
    pub(super) fn argument_field(&mut self, expr: &Expr) -> Option<Mem> {
        let field = match (bare(expr), self.lookup(expr)) {
            (_, Some(Binding::Field(field))) => return Some(field),
            (Expr::Field(field), _) => field,
            _ => return None,
        };
        let Some(Binding::Fields(fields)) = self.lookup(&field.base) else { return None };
        self.note(&field.base, Note::StructOfArguments);
        let key = field_key(&field.member);
        let is_it = |memory: &Memory| matches!(&memory.origin, Origin::Field(of, member) if *of == fields && field_key(member) == key);
        let known = self.function.memories.iter().position(is_it).map(Mem);
        Some(known.unwrap_or_else(|| self.memory(true, Origin::Field(fields, field.member.clone()))))
    }

    /// The slice that an expression names, borrows or takes a range of. Of anything else, nothing is evaluated.
    pub(super) fn slice(&mut self, expr: &Expr) -> Result<Option<Slice>> {
        let slice = self.slice_named(referent(expr))?;
        slice.map_or(Ok(()), |slice| self.check_borrow(slice, expr)).map(|()| slice)
    }

    fn slice_named(&mut self, expr: &Expr) -> Result<Option<Slice>> {
        if let Some(memory) = self.argument_field(expr) {
            return Ok(Some(Slice { memory, window: None }));
        }
        match (expr, self.lookup(expr)) {
            (_, Some(Binding::Slice(slice))) => Ok(Some(slice)),
            (Expr::Index(indexed), _) if let Expr::Range(range) = bare(&indexed.index) => {
                let Some(whole) = self.indexed(&indexed.expr)? else {
                    return refuse(
                        &indexed.index,
                        "only a slice, a shared array or a table has sub-slices; add the offset to each index",
                    );
                };
                self.sub_slice(whole, range, indexed.bracket_token.span.open()).map(Some)
            }
            (Expr::MethodCall(call), _) if is_among(VIEW_METHODS, &call.method.to_string()) => {
                self.slice(&call.receiver)?.map(|whole| self.part_of_view(whole, call)).transpose()
            }
            _ => Ok(None),
        }
    }

    /// `view.__plane(index, len, stride)` or `view.__row(len)`.
    fn part_of_view(&mut self, whole: Slice, call: &ExprMethodCall) -> Result<Slice> {
        self.function.notes.add(&call.method, Note::MethodOfView);
        let (span, operands) = (call.method.span(), self.values(&call.args)?);
        let mut skipped = self.constant(span, 0usize);
        let len = match operands[..] {
            [index, len, stride] => {
                let index = self.define(span, Rvalue::Subscript(index));
                self.out.push(Stmt::CheckWithin(
                    Window { start: skipped, len },
                    index,
                    Some(next_axis(&call.receiver)),
                ));
                let position = self.define(span, Rvalue::Offset(skipped, index));
                skipped = self.apply(span, "mul", &[position, stride]);
                len
            }
            _ => operands[0],
        };
        let start = whole
            .window
            .map_or(skipped, |window| self.define(span, Rvalue::LaterStart(window.start, skipped)));
        Ok(Slice { memory: whole.memory, window: Some(Window { start, len }) })
    }

    fn sub_slice(&mut self, whole: Slice, range: &ExprRange, span: Span) -> Result<Slice> {
        if range.start.is_none() && range.end.is_none() {
            return Ok(whole);
        }
        let mut bound = |bound: &Expr| {
            self.value(bound).map(|bound| self.ascribed(bound, quote!(::core::primitive::usize)))
        };
        let (start, end) = (
            range.start.as_deref().map(&mut bound).transpose()?,
            range.end.as_deref().map(&mut bound).transpose()?,
        );
        let (len, start) = (self.length(whole, span), start.unwrap_or_else(|| self.constant(span, 0usize)));
        let mut end = end.unwrap_or(len);
        if let RangeLimits::Closed(_) = range.limits {
            let one = self.constant(span, 1usize);
            end = self.apply(span, "saturating_add", &[end, one]);
        }
        let values = self.tuple(span, vec![start, end, len]);
        for (low, high) in [(start, end), (end, len)] {
            let holds = self.apply(span, "le", &[low, high]);
            self.fault_unless(
                span,
                Some(holds),
                values,
                quote!(|(start, end, len)| #Rt::Cause::BadRange { start, end, len }),
            );
        }
        let len = self.apply(span, "sub", &[end, start]);
        let start =
            whole.window.map_or(start, |window| self.define(span, Rvalue::LaterStart(window.start, start)));
        Ok(Slice { memory: whole.memory, window: Some(Window { start, len }) })
    }

    fn length(&mut self, slice: Slice, span: Span) -> Var {
        slice.window.map_or_else(|| self.define(span, Rvalue::SliceLen(slice.memory)), |window| window.len)
    }

    /// `index` has been through `subscript`.
    pub(super) fn slice_element(&mut self, slice: Slice, index: Var, axis: Option<usize>) -> Place {
        let Some(window) = slice.window else { return Place::Memory(slice.memory, index) };
        self.out.push(Stmt::CheckWithin(window, index, axis));
        Place::Memory(
            slice.memory,
            self.define(self.function.names.span(index), Rvalue::Offset(window.start, index)),
        )
    }

    pub(super) fn slice_method(&mut self, slice: Slice, call: &ExprMethodCall) -> Result<Option<Var>> {
        self.function.notes.add(&call.method, Note::MethodOfSlice);
        let (span, arguments) = (call.method.span(), call.args.iter().collect::<Vec<_>>());
        match (&*call.method.to_string(), &arguments[..]) {
            ("len", []) => Ok(Some(self.length(slice, span))),
            ("is_empty", []) => {
                let operands = [self.length(slice, span), self.constant(span, 0usize)];
                Ok(Some(self.apply(span, "eq", &operands)))
            }
            ("get", [index]) => {
                let element = self.get(slice, index, span)?;
                if self.function.memories[slice.memory.0].writable {
                    self.lent.insert(element, span);
                }
                Ok(Some(element))
            }
            ("swap", [a, b]) => {
                let indices = [self.subscript(a, span)?, self.subscript(b, span)?];
                let [a, b] = indices.map(|index| self.slice_element(slice, index, None));
                self.swap(&a, &b).map(|()| None)
            }
            _ => refuse(
                &call.method,
                "in a kernel a slice has `len`, `is_empty`, `get` and `swap`, and `let (a, b) =` its `split_at`; otherwise index it",
            ),
        }
    }

    /// `slice.get(index)`, with the element itself for the reference to it.
    fn get(&mut self, slice: Slice, index: &Expr, span: Span) -> Result<Var> {
        let index = self.value(index)?;
        let (index, len) = (self.ascribed(index, quote!(::core::primitive::usize)), self.length(slice, span));
        let is_in_range = self.apply(span, "lt", &[index, len]);
        let read = |parser: &mut Self| {
            let index = parser.define(span, Rvalue::Copy(index));
            let element = parser.slice_element(slice, index, None);
            Ok(Some(parser.read(&element)))
        };
        let element = self.either(span, is_in_range, read, |_| Ok(None))?;
        let element = self.or_unit(element, span);
        Ok(self.maybe(span, Some(is_in_range), element))
    }
}
