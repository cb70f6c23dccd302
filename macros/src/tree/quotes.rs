//! The text of each access in a function, for a fault to quote. Every product reaches an access by the span of one token,
//! such as a subscript's `[`, so that is the key.

use crate::desugar::visit_macro_arguments;
use crate::parse::{is_among, referent};
use guanaco_core::atomic::Update;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::HashMap;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, FnArg, Ident, ItemFn, Macro, Pat, PatType, Type};

/// In characters.
const LONGEST: usize = 60;

/// The methods of a slice that index it.
const METHODS: &str = "get swap split_at split_at_mut";

#[derive(Clone, Default)]
pub struct Quotes(HashMap<Position, String>);

type Position = (usize, usize, String);

fn position(span: Span) -> Position {
    (span.unwrap().line(), span.unwrap().column(), span.unwrap().file())
}

impl Quotes {
    pub fn of(written: &ItemFn) -> Self {
        let references = written.sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(PatType { pat, ty, .. })
                if let (Pat::Ident(name), Type::Reference(_)) = (&**pat, &**ty) =>
            {
                Some(name.ident.clone())
            }
            _ => None,
        });
        let mut reader = Reader { quotes: Self::default(), references: references.collect() };
        reader.visit_block_mut(&mut written.block.clone());
        reader.quotes
    }

    pub fn at(&self, span: Span) -> Option<&str> {
        self.0.get(&position(span)).map(String::as_str)
    }

    fn add(&mut self, span: Span, code: &Expr) {
        let code = quoted(code);
        // A repetition in a `macro_rules!` makes several accesses of one token.
        let known = self.0.entry(position(span)).or_insert_with(|| code.clone());
        if *known != code {
            *known = "_[..]".into();
        }
    }
}

/// The tokens of a chain of fields, calls and subscripts, which has no spaces outside its brackets.
fn text(tokens: TokenStream) -> String {
    let each = tokens.into_iter().map(|token| match &token {
        TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::None => text(group.stream()),
        // The source is better spaced, but is not the code if it has comments or a macro's variables.
        TokenTree::Group(group)
            if let Some(source) = group.span().source_text()
                && !["//", "/*", "$"].iter().any(|mark| source.contains(mark)) =>
        {
            source
        }
        TokenTree::Group(group) => group.to_string().replace(" [", "["),
        TokenTree::Ident(word) if word == "mut" => "mut ".into(),
        _ => token.to_string(),
    });
    each.collect()
}

fn quoted(code: &Expr) -> String {
    let line = Vec::from_iter(text(code.to_token_stream()).split_whitespace()).join(" ");
    match line.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}

struct Reader {
    quotes: Quotes,
    /// The parameters that may be cells, which are reached by their names alone.
    references: Vec<Ident>,
}

impl VisitMut for Reader {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match &*expr {
            Expr::Index(indexed) => self.quotes.add(indexed.bracket_token.span.open(), expr),
            Expr::MethodCall(call) if is_among(METHODS, &call.method.to_string()) => {
                self.quotes.add(call.method.span(), expr)
            }
            Expr::MethodCall(call)
                if Update::named(&call.method.to_string()).is_some()
                    && let Some(place) = call.args.first() =>
            {
                self.quotes.add(call.method.span(), referent(place))
            }
            Expr::Path(path) if self.references.iter().any(|name| path.path.is_ident(name)) => {
                self.quotes.add(expr.span(), expr)
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::ForLoop(repeat) = expr {
            self.quotes.0.insert(position(repeat.expr.span()), quoted(&repeat.expr));
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        visit_macro_arguments(self, call);
    }

    crate::scalar::skip_constants!();
}
