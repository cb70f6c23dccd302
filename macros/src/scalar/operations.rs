//! Operators, numeric methods and assignments in the instrumented body. Each becomes a call that knows its line.

use super::accesses::hoist_subscripts;
use super::instrumented::Instrumenter;
use super::located;
use crate::emit::{self, Rt};
use crate::parse::{bare, unborrowed};
use crate::tree::{Dispatch, Note};
use quote::{format_ident, quote};
use syn::{Expr, ExprArray, ExprTuple, Ident, parse_quote, parse_quote_spanned};

impl Instrumenter<'_> {
    /// An operand by value.
    pub(super) fn operand(&self, operand: &Expr) -> Expr {
        let operand = unborrowed(operand);
        if self.is_noted(operand, Note::MayBeReference) {
            parse_quote_spanned!(located(operand)=> #operand.__by_value())
        } else {
            operand.clone()
        }
    }

    pub(super) fn operator(&self, dispatch: Dispatch, name: &Ident, left: &Expr, right: &Expr) -> Expr {
        let (operator, site) = (emit::operator(dispatch, name), self.site(name.span()));
        let (left, right) = (self.operand(left), self.operand(right));
        parse_quote_spanned!(located(name)=>
            <_ as #Rt::scalar::ScalarOperator<#Rt::instrumented::Faults, #operator, _>>::APPLY(#left, #right, #site))
    }

    pub(super) fn unary(&self, name: &Ident, operand: &Expr) -> Expr {
        let (operand, twice) = (self.operand(operand), parse_quote!(__operand));
        let applied = self.operator(Dispatch::Operator, name, &twice, &twice);
        parse_quote_spanned!(located(name)=> ({ let __operand = #operand; #applied }))
    }

    pub(super) fn numeric_method<'e>(
        &self,
        receiver: &Expr,
        name: &Ident,
        arguments: impl IntoIterator<Item = &'e Expr>,
    ) -> Expr {
        let (twin, site) = (emit::method_twin(name, "scalar"), self.site(name.span()));
        let arguments = arguments.into_iter().map(|argument| self.operand(argument));
        parse_quote_spanned!(located(name)=> #receiver.#twin(#site #(, #arguments)*))
    }

    /// `place = value`, or with an operator `place op= value`. The value goes first, as it does for primitives.
    pub(super) fn assignment(&self, place: &Expr, operator: Option<&Ident>, value: &Expr) -> Expr {
        let span = located(place);
        let (parts, is_tuple) = match bare(place) {
            Expr::Tuple(ExprTuple { elems, .. }) => (elems, true),
            Expr::Array(ExprArray { elems, .. }) => (elems, false),
            _ => {
                let (mut place, mut lets) = (place.clone(), Vec::new());
                hoist_subscripts(&mut place, &mut lets);
                let Some(operator) = operator else {
                    return parse_quote_spanned!(span=> { let __value = #value; #(#lets)* #place = __value; });
                };
                if !lets.is_empty() {
                    lets.push(quote!(let __place = &mut #place;));
                    place = parse_quote!(*__place);
                }
                let (value, result) = (
                    self.operand(value),
                    self.operator(Dispatch::Assigning, operator, &place, &parse_quote!(__value)),
                );
                return parse_quote_spanned!(span=> { let __value = #value; #(#lets)* #place = #result; });
            }
        };
        let names: Vec<_> = (0..parts.len()).map(|at| format_ident!("__part{at}")).collect();
        let stores =
            parts.iter().zip(&names).map(|(part, name)| self.assignment(part, None, &parse_quote!(#name)));
        let pattern = if is_tuple { quote!((#(#names,)*)) } else { quote!([#(#names),*]) };
        parse_quote_spanned!(span=> { let #pattern = #value; #(#stores)* })
    }
}
