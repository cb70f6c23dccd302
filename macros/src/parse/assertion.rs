//! The macros that fault.

use super::{Parser, bare, refuse};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, Macro, Result, Token};

pub fn macro_arguments(call: &Macro) -> Result<Punctuated<Expr, Token![,]>> {
    call.parse_body_with(Punctuated::parse_terminated)
}

/// With no operand it always faults, one must be true, and two are compared.
pub struct Assertion {
    pub operands: Vec<Expr>,
    pub is_inequality: bool,
    pub message: String,
}

impl Assertion {
    /// None for one that a release build leaves out, since a kernel means what a release build means.
    pub fn of(call: &Macro) -> Result<Option<Self>> {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let (count, default) = match &*name {
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => return Ok(None),
            "panic" => (0, "explicit panic"),
            "unreachable" => (0, "entered unreachable code"),
            "assert" => (1, "assertion failed"),
            "assert_eq" | "assert_ne" => (2, "assertion failed"),
            _ => {
                return refuse(
                    &call.path,
                    "the macros in a kernel are `assert!` and its kin, `panic!` and `unreachable!`",
                );
            }
        };
        let arguments = macro_arguments(call)?;
        let message = match arguments.iter().nth(count).map(bare) {
            Some(Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => format!("{default}: {}", text.value()),
            _ if count == 0 => default.to_string(),
            _ => {
                let operands: Vec<_> =
                    arguments.iter().take(count).map(|it| it.to_token_stream().to_string()).collect();
                format!("{default}: {}", operands.join(if name == "assert_ne" { " != " } else { " == " }))
            }
        };
        Ok(Some(Self {
            operands: arguments.into_iter().take(count).collect(),
            is_inequality: name == "assert_ne",
            message,
        }))
    }
}

impl Parser<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Result<()> {
        let (Some(assertion), span) = (Assertion::of(call)?, call.path.span()) else { return Ok(()) };
        let condition = match self.values(&assertion.operands)?[..] {
            [holds] => Some(holds),
            [left, right] => {
                Some(self.apply(span, if assertion.is_inequality { "ne" } else { "eq" }, &[left, right]))
            }
            _ => None,
        };
        self.require(span, condition, assertion.message.into_token_stream());
        Ok(())
    }
}
