//! Of the macros, only `panic!`, `println!` and `eprintln!` are left, each with a literal format and with names or
//! literals for arguments.

use crate::parse::{bare, unborrowed};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::*;

pub fn macro_arguments(call: &Macro) -> Result<Punctuated<Expr, Token![,]>> {
    call.parse_body_with(Punctuated::parse_terminated)
}

/// The expression of a `matches!`, and its pattern with any guard.
fn matches_arguments(call: &Macro) -> Result<(Expr, TokenStream)> {
    call.parse_body_with(|input: ParseStream<'_>| {
        let (value, _, pattern) =
            (input.parse()?, input.parse::<Token![,]>()?, Pat::parse_multi_with_leading_vert(input)?);
        let guard = input
            .parse::<Option<Token![if]>>()?
            .map(|token| input.parse::<Expr>().map(|guard| quote!(#token #guard)));
        let guard = guard.transpose()?;
        input.parse::<Option<Token![,]>>()?;
        Ok((value, quote!(#pattern #guard)))
    })
}

/// Has a visitor rewrite the expressions that a macro is given.
pub fn visit_macro_arguments(visitor: &mut impl VisitMut, call: &mut Macro) {
    if call.path.segments.last().is_some_and(|last| last.ident == "matches") {
        if let Ok((mut value, pattern)) = matches_arguments(call) {
            visitor.visit_expr_mut(&mut value);
            call.tokens = quote!(#value, #pattern);
        }
    } else if let Ok(mut arguments) = macro_arguments(call) {
        arguments.iter_mut().for_each(|argument| visitor.visit_expr_mut(argument));
        call.tokens = arguments.into_token_stream();
    }
}

/// A format, and its arguments.
struct Message {
    text: String,
    /// Where the names that the text captures resolve.
    span: Span,
    arguments: Vec<Expr>,
}

impl Message {
    /// The user's message after `prefix`, or without one, `default`.
    fn new(given: &[Expr], prefix: &str, default: &str, span: Span) -> Result<Self> {
        match given.split_first().map(|(format, arguments)| (bare(format), arguments)) {
            None => {
                Ok(Self { text: default.replace('{', "{{").replace('}', "}}"), span, arguments: Vec::new() })
            }
            Some((Expr::Lit(ExprLit { lit: Lit::Str(format), .. }), arguments)) => Ok(Self {
                text: format!("{prefix}{}", format.value()),
                span: format.span(),
                arguments: arguments.to_vec(),
            }),
            Some((other, _)) => {
                Err(Error::new_spanned(other, "in a kernel, a format must be a string literal"))
            }
        }
    }

    /// Evaluates the arguments in order, and gives them to the macro `name`.
    fn sent_to(mut self, name: &str, span: Span) -> Expr {
        let mut lets = Vec::new();
        for (at, argument) in self.arguments.iter_mut().enumerate() {
            let value = if let Expr::Assign(named) = argument { &mut *named.right } else { argument };
            let (name, given) = (format_ident!("__argument{at}"), unborrowed(value));
            *value = match bare(given) {
                Expr::Path(path) if !path.path.is_ident("self") => given.clone(),
                Expr::Lit(_) => given.clone(),
                Expr::Path(_) => {
                    lets.push(quote!(let #name = #given.__by_value();));
                    parse_quote!(#name)
                }
                _ => {
                    lets.push(quote!(let #name = #given;));
                    parse_quote!(#name)
                }
            };
        }
        let (name, format, arguments) =
            (Ident::new(name, span), LitStr::new(&self.text, self.span), self.arguments);
        parse_quote!({ #(#lets)* __formatted::#name!(#format #(, #arguments)*) })
    }
}

pub fn expand(call: &Macro) -> Result<Expr> {
    let Some(name) = call.path.segments.last().map(|last| &last.ident) else {
        unreachable!("a path has a name")
    };
    let (text, span) = (name.to_string(), name.span());
    let located = span.resolved_at(Span::call_site());
    let panic = |given: &[Expr], reason: &str| {
        Message::new(given, &format!("{reason}: "), reason, span)
            .map(|message| message.sent_to("panic", span))
    };
    match &*text {
        // A kernel means what a release build means.
        "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => return Ok(parse_quote!({})),
        "matches" => {
            let (value, pattern) = matches_arguments(call)?;
            return syn::parse2(
                quote::quote_spanned!(located=> (match #value { #pattern => true, _ => false })),
            );
        }
        "print" | "eprint" => {
            return Err(Error::new(span, format!("threads print whole lines; use `{text}ln!`")));
        }
        "println" | "eprintln" | "panic" | "unreachable" | "todo" | "unimplemented" | "assert"
        | "assert_eq" | "assert_ne" => {}
        _ => {
            let known =
                "the macros in a kernel are `println!`, `matches!`, `assert!`, `panic!` and their kin";
            return Err(Error::new_spanned(&call.path, known));
        }
    }
    let arguments: Vec<Expr> = macro_arguments(call)?.into_iter().collect();
    match (&*text, &arguments[..]) {
        ("println" | "eprintln", given) => Ok(Message::new(given, "", "", span)?.sent_to(&text, span)),
        ("panic", given) => Ok(Message::new(given, "", "explicit panic", span)?.sent_to("panic", span)),
        ("unreachable", given) => panic(given, "internal error: entered unreachable code"),
        ("todo", given) => panic(given, "not yet implemented"),
        ("unimplemented", given) => panic(given, "not implemented"),
        ("assert", [holds, given @ ..]) => {
            let default = format!("assertion failed: {}", holds.to_token_stream());
            let panic = Message::new(given, "", &default, span)?.sent_to("panic", span);
            Ok(parse_quote_spanned!(located=> if (#holds) {} else #panic))
        }
        ("assert_eq" | "assert_ne", [left, right, given @ ..]) => {
            let (left, right) = (unborrowed(left), unborrowed(right));
            let operator: BinOp = if text == "assert_eq" {
                parse_quote_spanned!(span=> ==)
            } else {
                parse_quote_spanned!(span=> !=)
            };
            let failed = format!("assertion `left {} right` failed", operator.to_token_stream());
            let mut message = Message::new(given, &format!("{failed}: "), &failed, span)?;
            message.text += " (left: {__left:?}, right: {__right:?})";
            message.arguments.extend([parse_quote!(__left = __left), parse_quote!(__right = __right)]);
            let panic = message.sent_to("panic", span);
            Ok(
                parse_quote_spanned!(located=> match (#left, #right) { (__left, __right) => if __left #operator __right {} else #panic }),
            )
        }
        _ => Err(Error::new_spanned(call, "this macro takes more arguments")),
    }
}
