//! Tells `Checked` of each read and write of an indexed place. The whole place is known only here: two threads may
//! use different fields of one element.

use super::located;
use crate::emit::{self, Rt};
use crate::parse::{MethodKind, method_kind};
use crate::tree::Names;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::*;

/// The body must have `__is_watched` in scope.
pub fn watch(body: &mut Block, names: &Names) {
    Watcher(names).visit_block_mut(body);
}

/// The place that a place is part of.
fn whole(place: &mut Expr) -> Option<&mut Expr> {
    match place {
        Expr::Index(ExprIndex { expr, .. })
        | Expr::Field(ExprField { base: expr, .. })
        | Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. })
        | Expr::Paren(ExprParen { expr, .. })
        | Expr::Group(ExprGroup { expr, .. }) => Some(expr),
        _ => None,
    }
}

/// Moves a place's subscripts into variables, so that it can be named twice, or written by an overloaded index that
/// reads the same slice.
pub fn hoist_subscripts(place: &mut Expr, lets: &mut Vec<TokenStream>) {
    whole(place).into_iter().for_each(|whole| hoist_subscripts(whole, lets));
    if let Expr::Index(ExprIndex { index, .. }) = place {
        let name = format_ident!("__at{}", lets.len());
        lets.push(quote_spanned!(located(index)=> let #name = #index;));
        **index = parse_quote!(#name);
    }
}

struct Watcher<'a>(&'a Names);

impl Watcher<'_> {
    /// Visits what a place is computed from, and gives the line of its first subscript if it has one.
    fn place(&mut self, place: &mut Expr) -> Option<Span> {
        let Some(whole) = whole(place) else {
            self.visit_expr_mut(place);
            return None;
        };
        let first = self.place(whole);
        let Expr::Index(indexed) = place else { return first };
        self.visit_expr_mut(&mut indexed.index);
        first.or(Some(indexed.bracket_token.span.open()))
    }

    fn watched(&mut self, place: &mut Expr, writes: bool) {
        // The usual case, in which a view sees all of the access, costs a debug build less.
        if let Expr::Index(ExprIndex { expr, index, .. }) = place
            && !has_subscript(expr)
        {
            self.visit_expr_mut(expr);
            self.visit_expr_mut(index);
            **index = parse_quote_spanned!(located(index)=> #Rt::instrumented::Whole(#index));
        } else if let Some(site) = self.place(place).map(|span| self.0.access_at(span, None)) {
            *place = match writes {
                true => {
                    parse_quote_spanned!(located(place)=> (*#Rt::instrumented::write(__is_watched, &mut #place, #site)))
                }
                false => {
                    parse_quote_spanned!(located(place)=> (*#Rt::instrumented::read(__is_watched, &#place, #site)))
                }
            };
        }
    }
}

impl VisitMut for Watcher<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Const(_) => {}
            Expr::Assign(ExprAssign { left, right, .. }) => {
                self.visit_expr_mut(right);
                self.watched(left, true);
            }
            Expr::Reference(ExprReference { mutability: Some(_), expr, .. }) => self.watched(expr, true),
            // An atomic notes its own access.
            Expr::MethodCall(call) if call.method == "__atomic" => {
                for argument in &mut call.args {
                    match argument {
                        Expr::Reference(borrow) => _ = self.place(&mut borrow.expr),
                        other => self.visit_expr_mut(other),
                    }
                }
            }
            Expr::MethodCall(call) if call.method == "len" => _ = self.place(&mut call.receiver),
            Expr::MethodCall(call) if let Some(method) = ordinary_method(&call.method) => {
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
                if let Some(site) = self
                    .place(&mut call.receiver)
                    .map(|span| self.0.access_at(span, None))
                    .filter(|_| is_rooted_in_a_name(&mut call.receiver))
                {
                    let mut lets = Vec::new();
                    hoist_subscripts(&mut call.receiver, &mut lets);
                    let (receiver, changes) = (&call.receiver, emit::method_twin(&method, "changes"));
                    let touch = quote!(if __is_watched { #Rt::instrumented::touch(&#receiver, #receiver.#changes(), #site) });
                    *expr = parse_quote_spanned!(located(call)=> ({ #(#lets)* #touch #call }));
                }
            }
            Expr::Index(_) | Expr::Field(_) => self.watched(expr, false),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    super::skip_constants!();
}

/// The method that this is the instrumented form of, if it is one that may change its receiver.
fn ordinary_method(twin: &Ident) -> Option<Ident> {
    let name = twin.to_string().strip_prefix("__scalar_")?.to_string();
    (method_kind(&name) == MethodKind::Ordinary).then(|| format_ident!("{name}", span = twin.span()))
}

fn has_subscript(place: &mut Expr) -> bool {
    matches!(place, Expr::Index(_)) || whole(place).is_some_and(has_subscript)
}

fn is_rooted_in_a_name(place: &mut Expr) -> bool {
    matches!(place, Expr::Path(_)) || whole(place).is_some_and(is_rooted_in_a_name)
}
