//! The scalar body that `Checked` runs. Slices are views that watch each access, and what could panic is a call that
//! faults. Names and lines stay the user's, for a debugger.

use super::accesses::{self, hoist_subscripts};
use super::written::make_iterable;
use super::{calls_closure, closure_names, is_ours, located, meetings};
use crate::emit::{self, Rt};
use crate::parse::signature::{Parameter, ParameterKind};
use crate::parse::{
    Assertion, Called, acc_shorthand, bare, called, intrinsic_of_operator, is_built_in, unborrowed,
};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::*;

/// The intrinsics on which Rust can panic.
const WATCHED: &[&str] = &[
    "add",
    "sub",
    "mul",
    "div",
    "rem",
    "neg",
    "shl",
    "shr",
    "abs",
    "div_ceil",
    "div_euclid",
    "rem_euclid",
    "clamp",
    "unwrap",
];

/// The parameters and the statements. `owner` names this instantiation of the function.
pub fn instrumented(
    written: &ItemFn,
    parameters: &[Parameter],
    is_kernel: bool,
    owner: &TokenStream,
) -> (Vec<TokenStream>, Block) {
    let closures = closure_names(&written.block);
    let mut instrumenter = Instrumenter { is_kernel, owner, closures: &closures, shared_arrays: 0 };
    let parameters =
        written.sig.inputs.iter().zip(parameters).map(|(input, Parameter { pattern, kind })| match kind {
            ParameterKind::Acc { ty, index } => quote!(#pattern: &#Rt::checked::CheckedAcc<#ty, #index>),
            ParameterKind::Slice { element, writable: true } => {
                quote!(#pattern: &mut #Rt::checked::View<#element>)
            }
            ParameterKind::Slice { element, writable: false } => {
                // At the user's `&`, where rustc will advise a `mut`.
                let at = if let FnArg::Typed(typed) = input { located(&typed.ty) } else { located(input) };
                quote_spanned!(at=> #pattern: &#Rt::checked::View<#element>)
            }
            ParameterKind::Value(_) | ParameterKind::Reference { .. } => quote!(#input),
        });
    let mut body = (*written.block).clone();
    meetings::mark(&mut body, is_kernel, &closures);
    instrumenter.visit_block_mut(&mut body);
    accesses::watch(&mut body);
    body.stmts.insert(0, parse_quote!(use #Rt::scalar::KeepSubscript as _;));
    (parameters.collect(), body)
}

fn watched<'e>(name: &str, span: Span, operands: impl IntoIterator<Item = &'e Expr>) -> Expr {
    let (name, operands, site) =
        (Ident::new(name, span), operands.into_iter().map(unborrowed), emit::site(span));
    parse_quote_spanned!(span.resolved_at(Span::call_site())=> #Rt::checked::#name(#(#operands,)* #site))
}

/// Passes an integer to `function`, once it has been made a `usize` if its type is open.
fn subscript(function: &str, index: &mut Expr, span: Span) {
    let settled = parse_quote_spanned!(located(index)=> #Rt::scalar::Subscript(#index).subscript().0);
    *index = watched(function, span, [&settled]);
}

/// `place = value`, or with an operator `place op= value`. The value goes first, as it does for primitives.
fn assignment(place: &Expr, op: Option<&BinOp>, value: &Expr) -> Expr {
    let (span, name): (_, Expr) = (located(place), parse_quote!(__value));
    let (parts, pattern) = match bare(place) {
        Expr::Tuple(ExprTuple { elems, .. }) => (elems, true),
        Expr::Array(ExprArray { elems, .. }) => (elems, false),
        _ => {
            let (mut place, mut lets) = (place.clone(), Vec::new());
            hoist_subscripts(&mut place, &mut lets);
            let store = match op.map(|op| (op, intrinsic_of_operator(op))) {
                Some((op, Some((operation, _)))) if WATCHED.contains(&operation) => {
                    let result = watched(operation, op.span(), [&place, &name]);
                    quote!(#place = #result)
                }
                Some((op, _)) => quote!(#place #op #name),
                None => quote!(#place = #name),
            };
            return parse_quote_spanned!(span=> { let #name = #value; #(#lets)* #store; });
        }
    };
    let names: Vec<_> = (0..parts.len()).map(|at| format_ident!("__part{at}")).collect();
    let stores = parts.iter().zip(&names).map(|(part, name)| assignment(part, None, &parse_quote!(#name)));
    let pattern = if pattern { quote!((#(#names,)*)) } else { quote!([#(#names),*]) };
    parse_quote_spanned!(span=> { let #pattern = #value; #(#stores)* })
}

struct Instrumenter<'a> {
    is_kernel: bool,
    owner: &'a TokenStream,
    closures: &'a [Ident],
    shared_arrays: usize,
}

impl Instrumenter<'_> {
    fn assertion(&mut self, call: &Macro) -> Expr {
        // The parser has refused any other macro, but for those that a release build leaves out.
        let Ok(Some(Assertion { mut operands, is_inequality, message })) = Assertion::of(call) else {
            return parse_quote!(());
        };
        operands.iter_mut().for_each(|operand| self.visit_expr_mut(operand));
        let site = emit::site(call.path.span());
        let fail = quote!(#Rt::checked::fail(#Rt::Cause::Panic(#message), #site));
        match &operands[..] {
            [holds] => parse_quote_spanned!(located(call)=> if !(#holds) { #fail }),
            [left, right] => {
                parse_quote_spanned!(located(call)=> if ((#left) == (#right)) == #is_inequality { #fail })
            }
            _ => parse_quote_spanned!(located(call)=> #fail),
        }
    }

    fn method_call(&mut self, call: &mut ExprMethodCall) -> Option<Expr> {
        let (name, span, receiver) = (call.method.to_string(), call.method.span(), &call.receiver);
        if let Some((method, origin, unit)) = acc_shorthand(&name) {
            let method = Ident::new(method, span);
            return Some(parse_quote_spanned!(located(call)=> #receiver.#method::<#origin, #unit>()));
        }
        match &*name {
            "shared" => {
                self.shared_arrays += 1;
                let (owner, nth, generics) =
                    (self.owner, self.shared_arrays, call.turbofish.as_ref().map(|given| &given.args));
                // SAFETY: each declaration has its own number, and `owner` holds the generic arguments.
                return Some(
                    parse_quote_spanned!(located(call)=> unsafe { #receiver.shared::<#owner, #generics>(#nth) }),
                );
            }
            "swap" => {
                call.args.iter_mut().for_each(|index| subscript("position", index, span));
                let (array, positions) = (&call.receiver, &call.args);
                let swap = assignment(
                    &parse_quote_spanned!(located(call)=> (#array[__a], #array[__b])),
                    None,
                    &parse_quote_spanned!(located(call)=> (#array[__b], #array[__a])),
                );
                return Some(parse_quote_spanned!(located(call)=> { let (__a, __b) = (#positions); #swap }));
            }
            "get" => call.args.iter_mut().for_each(|index| subscript("position", index, span)),
            "step_by" => call.args.iter_mut().for_each(|step| subscript("step", step, span)),
            _ if WATCHED.contains(&&*name) => {
                return Some(watched(&name, span, [&**receiver].into_iter().chain(&call.args)));
            }
            _ if !is_built_in(&name) => call.method = emit::method_twin(&call.method, "checked"),
            _ => {}
        }
        None
    }

    fn call(call: &ExprCall) -> Option<Expr> {
        match called(call)? {
            Called::Helper(callee) => {
                let call = callee.call("checked", &[], call.args.to_token_stream());
                Some(parse_quote!(#call))
            }
            Called::Intrinsic(name, _) if WATCHED.contains(&&*name.to_string()) => {
                Some(watched(&name.to_string(), name.span(), &call.args))
            }
            _ => None,
        }
    }
}

impl VisitMut for Instrumenter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Const(_) => return,
            Expr::Call(call) if is_ours(call) => return,
            Expr::Closure(closure) => {
                // A `return` in it leaves only the closure.
                let is_kernel = std::mem::take(&mut self.is_kernel);
                self.visit_expr_mut(&mut closure.body);
                return self.is_kernel = is_kernel;
            }
            Expr::Macro(call) => return *expr = self.assertion(&call.mac),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        let replacement = match expr {
            Expr::Index(whole) if matches!(*whole.index, Expr::Range(_)) => Some((*whole.expr).clone()),
            Expr::Index(indexed) => {
                return subscript("position", &mut indexed.index, indexed.bracket_token.span.open());
            }
            Expr::ForLoop(repeat) => return make_iterable(&mut repeat.expr),
            Expr::Assign(assign) => Some(assignment(&assign.left, None, &assign.right)),
            Expr::Binary(ExprBinary { left, op, right, .. }) => match intrinsic_of_operator(op) {
                Some((_, true)) => Some(assignment(left, Some(op), right)),
                Some((name, false)) if WATCHED.contains(&name) => {
                    Some(watched(name, op.span(), [&**left, &**right]))
                }
                _ => None,
            },
            Expr::Unary(ExprUnary { op: op @ UnOp::Neg(_), expr, .. })
                if !matches!(bare(expr), Expr::Lit(_)) =>
            {
                Some(watched("neg", op.span(), [&**expr]))
            }
            Expr::Return(_) if self.is_kernel => {
                Some(parse_quote_spanned!(located(expr)=> #Rt::checked::returned()))
            }
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Call(call) if !calls_closure(call, self.closures) => Self::call(call),
            _ => None,
        };
        if let Some(replacement) = replacement {
            *expr = replacement;
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Macro(call) => *stmt = Stmt::Expr(self.assertion(&call.mac), call.semi_token),
            // A view is not the slice that a type may name.
            Stmt::Local(local) => {
                if let Pat::Type(typed) = &local.pat
                    && matches!(*typed.ty, Type::Reference(_))
                {
                    local.pat = (*typed.pat).clone();
                }
                visit_mut::visit_stmt_mut(self, stmt);
            }
            _ => visit_mut::visit_stmt_mut(self, stmt),
        }
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Guard(guarded) = pattern {
            self.visit_expr_mut(&mut guarded.guard);
        }
    }

    super::skip_constants!();
}
