//! Expressions: operators, literals, casts and aggregates.

use super::slices::referent;
use super::{Binding, Parser, refuse, unborrowed};
use crate::emit::{Rt, field_key};
use crate::tree::{Dispatch, Operation, Rvalue, Stmt, Var};
use proc_macro2::Span;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::*;

/// An expression without its parentheses.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(ExprGroup { expr, .. }) | Expr::Paren(ExprParen { expr, .. }) => bare(expr),
        _ => expr,
    }
}

/// The intrinsic behind an operator, and whether the operator assigns.
pub fn intrinsic_of_operator(op: &BinOp) -> Option<(&'static str, bool)> {
    use BinOp::*;
    let name = match op {
        Add(_) | AddAssign(_) => "add",
        Sub(_) | SubAssign(_) => "sub",
        Mul(_) | MulAssign(_) => "mul",
        Div(_) | DivAssign(_) => "div",
        Rem(_) | RemAssign(_) => "rem",
        BitAnd(_) | BitAndAssign(_) => "bitand",
        BitOr(_) | BitOrAssign(_) => "bitor",
        BitXor(_) | BitXorAssign(_) => "bitxor",
        Shl(_) | ShlAssign(_) => "shl",
        Shr(_) | ShrAssign(_) => "shr",
        Eq(_) => return Some(("eq", false)),
        Ne(_) => return Some(("ne", false)),
        Lt(_) => return Some(("lt", false)),
        Le(_) => return Some(("le", false)),
        Gt(_) => return Some(("gt", false)),
        Ge(_) => return Some(("ge", false)),
        _ => return None,
    };
    Some((name, op.to_token_stream().to_string().ends_with('=')))
}

impl Parser<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Var> {
        let value = self.expr(expr, true)?;
        Ok(self.or_unit(value, expr.span()))
    }

    /// A value that is only looked at, and so may be what a `&mut` refers to.
    pub(super) fn viewed(&mut self, expr: &Expr) -> Result<Var> {
        if self.reference(expr).is_none() {
            return self.value(expr);
        }
        let place = self.place(expr)?;
        Ok(self.read(&place))
    }

    pub(super) fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Var>> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    /// Gives no variable for `()`, for what never finishes, or where the value is not `wanted`.
    pub(super) fn expr(&mut self, expr: &Expr, wanted: bool) -> Result<Option<Var>> {
        let span = expr.span();
        if matches!(bare(expr), Expr::Path(name) if name.path.is_ident("None")) {
            return Ok(Some(self.none(span)));
        }
        if self.is_constant(expr) {
            return Ok(Some(self.constant(span, expr)));
        }
        let value = match bare(expr) {
            Expr::Block(block) => return self.labelled_block(block, wanted),
            Expr::If(branch) => return self.branch(branch, wanted),
            Expr::Match(choice) => return self.choice(choice, wanted),
            Expr::Loop(repeat) => return self.endless_loop(repeat),
            Expr::While(repeat) => return self.while_loop(repeat).map(|()| None),
            Expr::ForLoop(repeat) => return self.for_loop(repeat).map(|()| None),
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => {
                return self.jump(bare(expr)).map(|()| None);
            }
            Expr::Macro(call) => return self.macro_call(&call.mac).map(|()| None),
            Expr::Call(call) => return self.call(call).map(Some),
            Expr::MethodCall(call) => return self.method_call(call),
            Expr::Binary(binary) => return self.binary(binary),
            Expr::Assign(assign) => {
                let value = self.value(&assign.right)?;
                return self.assign(&assign.left, value).map(|()| None);
            }
            // It would become a copy, and writes through it would be lost.
            Expr::Path(_) if self.reference(expr) == Some(true) => {
                return refuse(
                    expr,
                    "a `&mut` can only be named with `let` or passed to a helper; copy its value with `*`",
                );
            }
            Expr::Path(_)
            | Expr::Index(_)
            | Expr::Field(_)
            | Expr::Unary(ExprUnary { op: UnOp::Deref(_), .. }) => {
                let place = self.place(expr)?;
                let value = self.read(&place);
                if matches!(bare(expr), Expr::Unary(_)) { self.snapshot(value) } else { value }
            }
            Expr::Unary(ExprUnary { op: op @ (UnOp::Neg(_) | UnOp::Not(_)), expr, .. }) => {
                let operand = self.value(expr)?;
                let name = if matches!(op, UnOp::Neg(_)) { "neg" } else { "not" };
                self.operate(op.span(), Dispatch::Operator, name, vec![operand])
            }
            Expr::Cast(cast) => {
                let operand = self.value(&cast.expr)?;
                self.define(span, Rvalue::Convert(operand, cast.ty.to_token_stream()))
            }
            Expr::Tuple(tuple) => {
                let fields = self.values(&tuple.elems)?;
                self.tuple(span, fields)
            }
            Expr::Array(array) => {
                let elements = self.values(&array.elems)?;
                self.array(span, elements)
            }
            Expr::Repeat(repeat) => {
                let element = self.value(&repeat.expr)?;
                self.define(span, Rvalue::Repeat(element, repeat.len.to_token_stream()))
            }
            Expr::Reference(_) | Expr::Unary(_) => {
                return refuse(
                    expr,
                    "a kernel borrows only in a `let` or in a helper's arguments; use values",
                );
            }
            Expr::Range(_) => {
                return refuse(expr, "a kernel uses a range only in a `for` loop or a sub-slice");
            }
            Expr::Closure(_) => {
                return refuse(
                    expr,
                    "in a kernel a closure is named with `let` and called; to pass one on, write a `#[device]` function",
                );
            }
            Expr::Struct(built) => {
                let fields = built.fields.iter().map(|field| (field.member.clone(), &field.expr));
                self.built(&built.path, fields, built.rest.as_deref())?
            }
            Expr::Try(tried) => self.or_return(tried)?,
            Expr::Let(_) => {
                return refuse(
                    expr,
                    "in a kernel a `let` must be the whole condition, and not one of a chain",
                );
            }
            Expr::Unsafe(_) => return refuse(expr, "kernels have no `unsafe` code"),
            _ => return refuse(expr, "kernels do not support this kind of expression"),
        };
        Ok(Some(value))
    }

    /// A struct with these fields, and the rest from `base`.
    pub(super) fn built<'e>(
        &mut self,
        name: &Path,
        fields: impl Iterator<Item = (Member, &'e Expr)>,
        base: Option<&Expr>,
    ) -> Result<Var> {
        let fields: Vec<_> =
            fields.map(|(member, value)| Ok((member, self.value(value)?))).collect::<Result<_>>()?;
        let start = match base {
            Some(base) => self.value(base)?,
            None => self.constant(name.span(), quote!(#name { ..#Rt::field::blank() })),
        };
        Ok(fields.into_iter().fold(start, |built, (member, value)| {
            self.define(member.span(), Rvalue::WithField(built, field_key(&member), value))
        }))
    }

    /// Whether the host should evaluate it as written. A cast or a sign settles a literal's type, so they stay
    /// with it.
    fn is_constant(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Lit(_) | Expr::Const(_) => true,
            Expr::Path(_) => self.lookup(expr).is_none(),
            Expr::MethodCall(call) => call.method == "len" && self.table_name(&call.receiver).is_some(),
            Expr::Cast(cast) => self.is_constant(&cast.expr),
            Expr::Unary(ExprUnary { op: UnOp::Neg(_) | UnOp::Not(_), expr, .. }) => {
                matches!(bare(expr), Expr::Lit(_))
            }
            _ => false,
        }
    }

    fn binary(&mut self, ExprBinary { left, op, right, .. }: &ExprBinary) -> Result<Option<Var>> {
        match intrinsic_of_operator(op) {
            Some((name, false)) => {
                let operands = self.operands([&**left, &**right])?;
                Ok(Some(self.operate(op.span(), Dispatch::Operator, name, operands)))
            }
            Some((name, true)) => {
                let start = self.out.len();
                let (right, middle) = (self.viewed(unborrowed(right))?, self.out.len());
                let place = self.place(left)?;
                // Rust takes the right side first only if it knows both to be primitives, which the macro cannot tell.
                let (value, subscripts) = self.out[start..].split_at(middle - start);
                if self.function.disturbs(value, subscripts) || self.function.disturbs(subscripts, value) {
                    return refuse(
                        op,
                        "one side changes what the other reads, so their order matters; compute one first, with `let`",
                    );
                }
                let old = self.read(&place);
                let new = self.operate(op.span(), Dispatch::Assigning, name, vec![old, right]);
                self.write(&place, new).map(|()| None)
            }
            None => {
                let left = self.value(left)?;
                self.lazy(op.span(), left, matches!(op, BinOp::And(_)), |parser| parser.value(right))
                    .map(Some)
            }
        }
    }

    pub(super) fn operate(&mut self, span: Span, dispatch: Dispatch, name: &str, operands: Vec<Var>) -> Var {
        let operation = Operation { dispatch, name: Ident::new(name, span), operands, guards: Vec::new() };
        self.define(span, Rvalue::Operate(operation))
    }

    /// `left && right`, or `left || right`. A right side that cannot be seen to run needs no branch.
    pub(super) fn lazy(
        &mut self,
        span: Span,
        left: Var,
        is_and: bool,
        right: impl FnOnce(&mut Self) -> Result<Var>,
    ) -> Result<Var> {
        let (mut stmts, right) = self.nested(right)?;
        if stmts.iter().all(|stmt| matches!(stmt, Stmt::Let { value, .. } if value.is_total())) {
            for stmt in &mut stmts {
                if let Stmt::Let { value: Rvalue::Operate(operation), .. } = stmt {
                    operation.guards.push((left, is_and));
                }
            }
            self.out.append(&mut stmts);
            return Ok(self.apply(span, if is_and { "bitand" } else { "bitor" }, &[left, right]));
        }
        let result = self.define(span, Rvalue::Copy(left));
        stmts.push(Stmt::Assign { var: result, value: right });
        let (then, otherwise) = if is_and { (stmts, Vec::new()) } else { (Vec::new(), stmts) };
        self.out.push(Stmt::If { condition: left, then, otherwise, span });
        Ok(self.define(span, Rvalue::Copy(result)))
    }

    pub(super) fn is_acc(&self, expr: &Expr) -> bool {
        matches!(self.lookup(referent(expr)), Some(Binding::Acc))
    }
}
