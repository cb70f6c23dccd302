//! `Option`. Its layout is not known, so the tree holds a `Maybe` instead: a flag, and a value that may mean nothing.

use super::place::Place;
use super::{Parser, refuse};
use crate::emit::Rt;
use crate::tree::{Mem, Rvalue, Var};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, ExprTry, Result, Type, TypePath, parse_quote};

pub const METHODS: &str = "is_some is_none unwrap unwrap_or copied then_some checked_add checked_sub checked_mul checked_div checked_rem";

const IS_SOME: u64 = 0;
const VALUE: u64 = 1;

/// A type as the tree holds it.
pub fn held(ty: &impl ToTokens) -> TokenStream {
    struct Replacer;
    impl VisitMut for Replacer {
        fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
            visit_mut::visit_type_path_mut(self, ty);
            if let Some(last) = ty.path.segments.last().filter(|last| last.ident == "Option") {
                let arguments = &last.arguments;
                *ty = parse_quote!(#Rt::field::Maybe #arguments);
            }
        }
    }
    let mut ty: Type = parse_quote!(#ty);
    Replacer.visit_type_mut(&mut ty);
    ty.into_token_stream()
}

impl Parser<'_> {
    pub(super) fn none(&mut self, span: Span) -> Var {
        self.constant(span, quote!(#Rt::field::blank::<#Rt::field::Maybe<_>>()))
    }

    /// `Some(value)` where `is_some` holds; without that, always.
    pub(super) fn maybe(&mut self, span: Span, is_some: Option<Var>, value: Var) -> Var {
        let (none, is_some) = (self.none(span), is_some.unwrap_or_else(|| self.constant(span, true)));
        let flagged = self.define(span, Rvalue::WithField(none, IS_SOME, is_some));
        self.define(span, Rvalue::WithField(flagged, VALUE, value))
    }

    /// Whether it is `Some`, and its value if it is.
    pub(super) fn opened(&mut self, span: Span, option: Var) -> (Var, Var) {
        (self.define(span, Rvalue::Field(option, IS_SOME)), self.define(span, Rvalue::Field(option, VALUE)))
    }

    pub(super) fn option_method(&mut self, call: &ExprMethodCall) -> Result<Var> {
        let (name, span) = (call.method.to_string(), call.method.span());
        let operands = self.intrinsic_operands([&*call.receiver].into_iter().chain(&call.args))?;
        Ok(match (&*name, &operands[..]) {
            ("copied", &[option]) => option,
            ("then_some", &[condition, value]) => self.maybe(span, Some(condition), value),
            ("is_some", &[option]) => self.opened(span, option).0,
            ("is_none", &[option]) => {
                let (is_some, _) = self.opened(span, option);
                self.apply(span, "not", &[is_some])
            }
            ("unwrap", &[option]) => {
                let (is_some, value) = self.opened(span, option);
                self.require(span, Some(is_some), quote!(#Rt::intrinsic::UNWRAPPED_NONE));
                value
            }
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
            _ => return refuse(call, "this method takes other arguments"),
        })
    }

    /// `slice.get(index)`, with the element itself for the reference to it.
    pub(super) fn get(&mut self, memory: Mem, index: &Expr, span: Span) -> Result<Var> {
        let index = self.value(index)?;
        let (index, len) = (
            self.ascribed(index, quote!(::core::primitive::usize)),
            self.define(span, Rvalue::SliceLen(memory)),
        );
        let is_in_range = self.apply(span, "lt", &[index, len]);
        let read = |parser: &mut Self| {
            let index = parser.define(span, Rvalue::Copy(index));
            Ok(Some(parser.read(&Place::Memory(memory, index))))
        };
        let element = self.either(span, is_in_range, read, |_| Ok(None))?;
        let element = self.or_unit(element, span);
        Ok(self.maybe(span, Some(is_in_range), element))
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
