//! In the instrumented body, each subscript carries its site, and a view's several become one.

use super::instrumented::Instrumenter;
use super::located;
use crate::desugar::{last_axis, next_axis};
use crate::emit::Rt;
use crate::tree::Note;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Expr, ExprIndex, ExprRange, RangeLimits, parse_quote_spanned};

impl Instrumenter<'_> {
    pub(super) fn access(&self, span: Span, axis: Option<usize>) -> TokenStream {
        self.function.names.access_at(span, axis)
    }

    /// Pairs an integer with its site, once it has been made a `usize` if its type is open.
    pub(super) fn subscript(&self, index: &mut Expr, site: TokenStream) {
        *index = parse_quote_spanned!(located(index)=> #Rt::instrumented::At(#Rt::scalar::Subscript(#index).subscript().0, #site));
    }

    /// Also makes `u.__plane(y, ..).__row(..)[x]` one subscript of `u`, which stays a place.
    pub(super) fn element(&self, indexed: &mut ExprIndex) {
        let (span, mut terms) = (indexed.bracket_token.span.open(), Vec::new());
        let site = self.access(span, last_axis(indexed));
        let ExprIndex { expr: view, index, .. } = indexed;
        self.subscript(index, site);
        while let Expr::MethodCall(call) = &mut **view
            && self.function.notes.say(&call.method, Note::MethodOfView)
        {
            let arguments = &mut call.args;
            terms.push(if terms.is_empty() {
                quote!(#Rt::instrumented::along(#index, #arguments, 1))
            } else {
                self.subscript(&mut arguments[0], self.access(span, Some(next_axis(&call.receiver))));
                quote!(#Rt::instrumented::along(#arguments))
            });
            **view = (*call.receiver).clone();
        }
        if !terms.is_empty() {
            let (terms, site) = (terms.iter().rev(), self.access(span, None));
            **index = parse_quote_spanned!(located(index)=> #Rt::instrumented::At(#(#terms)+*, #site));
        }
    }

    pub(super) fn sub_slice(&self, whole: &Expr, range: &ExprRange, span: Span) -> Expr {
        let start = range.start.as_ref().map_or(quote!(0), |start| quote!(#start));
        let end = match (&range.end, range.limits) {
            (None, _) => quote!(::core::option::Option::None),
            (Some(end), RangeLimits::HalfOpen(_)) => quote!(::core::option::Option::Some(#end)),
            (Some(last), RangeLimits::Closed(_)) => {
                quote!(::core::option::Option::Some(usize::saturating_add(#last, 1)))
            }
        };
        let site = self.access(span, None);
        parse_quote_spanned!(located(whole)=> #whole.part(#start, #end, #site))
    }
}
