//! `Option`, which is held as two fields: a flag, and a value that may mean nothing.

use super::{Parser, refuse};
use crate::emit::Rt;
use crate::tree::{Rvalue, Var};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{ExprTry, Result, parse_quote};

pub const METHODS: &str = "is_some is_none unwrap expect unwrap_or copied then_some checked_add checked_sub checked_mul checked_div checked_rem";

const IS_SOME: u64 = 0;
const VALUE: u64 = 1;

/// `Some`, or a path that ends in `Option::Some`.
pub fn is_some(path: &syn::Path) -> bool {
    let mut names = path.segments.iter().rev().zip(["Some", "Option"]);
    names.all(|(segment, name)| segment.ident == name && segment.arguments.is_none())
}

impl Parser<'_> {
    pub(super) fn none(&mut self, span: Span) -> Var {
        self.constant(span, quote!(::core::option::Option::None))
    }

    /// `Some(value)` where `is_some` holds; without that, always.
    pub(super) fn maybe(&mut self, span: Span, is_some: Option<Var>, value: Var) -> Var {
        let (none, is_some) = (self.none(span), is_some.unwrap_or_else(|| self.constant(span, true)));
        let flagged = self.define(span, Rvalue::WithField(none, IS_SOME, is_some));
        self.define(span, Rvalue::WithField(flagged, VALUE, value))
    }

    /// Whether it is `Some`, and its value if it is.
    pub(super) fn opened(&mut self, span: Span, option: Var) -> (Var, Var) {
        let [is_some, value] = [IS_SOME, VALUE].map(|key| self.define(span, Rvalue::Field(option, key)));
        self.lent.pass_on(option, value);
        (is_some, value)
    }

    pub(super) fn expect(&mut self, span: Span, option: Var, message: TokenStream) -> Var {
        let (is_some, value) = self.opened(span, option);
        self.require(span, is_some, message);
        value
    }

    pub(super) fn option_method(&mut self, method: &Ident, operands: &[Var]) -> Result<Var> {
        let (name, span) = (method.to_string(), method.span());
        Ok(match (&*name, operands) {
            ("copied", &[option]) => self.snapshot(option),
            ("then_some", &[condition, value]) => self.maybe(span, Some(condition), value),
            ("is_some", &[option]) => self.opened(span, option).0,
            ("is_none", &[option]) => {
                let (is_some, _) = self.opened(span, option);
                self.apply(span, "not", &[is_some])
            }
            ("unwrap", &[option]) => self.expect(span, option, quote!(#Rt::intrinsic::UNWRAPPED_NONE)),
            ("unwrap_or", &[option, default]) => {
                let (is_some, value) = self.opened(span, option);
                let chosen = self.either(span, is_some, |_| Ok(Some(value)), |_| Ok(Some(default)))?;
                self.or_unit(chosen, span)
            }
            (_, &[a, b]) if let Some(operation) = name.strip_prefix("checked_") => {
                let fits = self.apply(span, &format!("{}_fits", operation.replace("rem", "div")), &[a, b]);
                // An intrinsic is total, so the result may be computed where it does not fit.
                let result = self.apply(span, operation, &[a, b]);
                self.maybe(span, Some(fits), result)
            }
            _ => return refuse(method, "this method takes other arguments"),
        })
    }

    /// `option?`
    pub(super) fn or_return(&mut self, tried: &ExprTry) -> Result<Var> {
        let (span, option) = (tried.question_token.span(), self.value(&tried.expr)?);
        let (is_some, value) = self.opened(span, option);
        self.either(
            span,
            is_some,
            |_| Ok(None),
            |parser| parser.jump(&parse_quote!(return None)).map(|()| None),
        )?;
        Ok(value)
    }
}
