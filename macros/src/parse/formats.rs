//! `panic!` and `println!`. A thread sends values, and a closure on the host formats them as Rust would.

use super::{Parser, refuse};
use crate::desugar::macro_arguments;
use crate::emit::Rt;
use crate::tree::{Rvalue, Stmt, Var};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Expr, ExprLit, Lit, LitStr, Macro, Result, parse_quote};

/// The names in a format's braces: those of values, widths and precisions.
pub fn names_in(format: &LitStr) -> Vec<String> {
    let text = format.value().replace("{{", "");
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_' || !letter.is_ascii();
    let mut names = Vec::new();
    for placeholder in text.split('{').skip(1).filter_map(|rest| rest.split('}').next()) {
        let (value, options) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        // A width may follow the flag `0`.
        let counts =
            options.rsplit('$').skip(1).filter_map(|before| before.rsplit(|it| !is_in_name(it)).next());
        names.extend(
            counts.map(|count| count.trim_start_matches('0')).chain([value.trim()]).map(String::from),
        );
    }
    names
}

impl Parser<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Result<()> {
        let (name, arguments) = (&call.path.segments[1].ident, macro_arguments(call)?);
        let (mut used, mut named) = (Vec::new(), Vec::new());
        for argument in &arguments {
            match argument {
                Expr::Assign(assign) => {
                    named.push(&*assign.left);
                    used.push((*assign.right).clone());
                }
                _ => used.push(argument.clone()),
            }
        }
        if let Some(Expr::Lit(ExprLit { lit: Lit::Str(format), .. })) = arguments.first() {
            for name in names_in(format) {
                if name == "self" {
                    return refuse(format, "in a kernel, give `self` as an argument: `\"{:?}\", self`");
                }
                let Ok(name) = syn::parse_str::<Ident>(&name) else { continue };
                if !named.iter().any(|given| matches!(given, Expr::Path(given) if given.path.is_ident(&name)))
                {
                    let name = Ident::new(&name.to_string(), format.span());
                    used.push(parse_quote!(#name));
                }
            }
        }
        let mut locals: Vec<(Expr, Var)> = Vec::new();
        for local in used {
            if self.lookup(&local).is_some() {
                let value = self.viewed(&local)?;
                locals.push((local, value));
            }
        }
        let (values, parameters, text) = (self.nest(name.span(), &locals), rebound(&locals), &call.tokens);
        let closure = |variant| quote!(|__values| { #parameters #Rt::#variant(::std::format!(#text)) });
        match &*name.to_string() {
            "panic" => self.fault_unless(name.span(), None, values, closure(quote!(Cause::Panic))),
            "println" => self.out.push(Stmt::Print { values, line: closure(quote!(Line::Out)) }),
            _ => self.out.push(Stmt::Print { values, line: closure(quote!(Line::Err)) }),
        }
        Ok(())
    }

    /// `(a, (b, ()))`, which has no limit on its length.
    fn nest(&mut self, span: Span, locals: &[(Expr, Var)]) -> Var {
        let unit = self.constant(span, quote!(()));
        locals.iter().rfold(unit, |rest, (_, value)| self.tuple(span, vec![*value, rest]))
    }

    /// Faults unless `condition` holds, and always without one. `cause` is a closure that takes `values`.
    pub(super) fn fault_unless(
        &mut self,
        span: Span,
        condition: Option<Var>,
        values: Var,
        cause: TokenStream,
    ) {
        let condition = condition.unwrap_or_else(|| self.constant(span, quote!(false)));
        let holds = self.define(span, Rvalue::Copy(condition));
        self.out.push(Stmt::Require { holds, values, cause });
    }

    /// Panics with a fixed message unless `condition` holds.
    pub(super) fn require(&mut self, span: Span, condition: Var, message: TokenStream) {
        let values = self.constant(span, quote!(()));
        self.fault_unless(span, Some(condition), values, quote!(|()| #Rt::Cause::Panic(#message.into())));
    }
}

/// Takes a nest apart into the names that the format uses.
fn rebound(locals: &[(Expr, Var)]) -> TokenStream {
    locals.iter().map(|(name, _)| quote!(let (#name, __values) = __values;)).collect()
}
