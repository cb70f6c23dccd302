//! The body as written, changed only so that subscripts and ranges take any index type. rustc checks it first, so
//! errors come at the user's tokens and in the user's types. For a helper without `acc` the host calls it too.

use super::located;
use crate::desugar::visit_macro_arguments;
use crate::emit::Rt;
use crate::fast_math;
use crate::parse::signature::{self, ParameterKind};
use crate::parse::{bare, scope};
use guanaco_core::atomic::Update;
use proc_macro2::Span;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::*;

pub fn function(written: &ItemFn) -> Result<ItemFn> {
    let views = view_parameters(&written.sig).map(|(name, _)| name.ident.clone()).collect();
    let (mut function, mut rewriter) = (
        written.clone(),
        Rewriter { error: None, has_shared: false, has_erf: false, acc: acc_name(written), views },
    );
    rewriter.visit_block_mut(&mut function.block);
    function
        .block
        .stmts
        .insert(0, parse_quote!(#[allow(unused_imports)] use #Rt::scalar::AnySubscript as _;));
    // As through a `&mut [T]`, a write through a `ViewMut` needs no `mut` on its name.
    for (PatIdent { ident, .. }, _) in
        view_parameters(&written.sig).filter(|(name, is_owned)| *is_owned && name.mutability.is_none())
    {
        function
            .block
            .stmts
            .insert(0, parse_quote!(#[allow(unused_mut, clippy::redundant_locals)] let mut #ident = #ident;));
    }
    if rewriter.has_erf {
        // The standard library's, once it is stable, will serve the host as well as `Real`'s.
        function
            .block
            .stmts
            .insert(0, Stmt::Item(Item::Verbatim(quote!(#![allow(unstable_name_collisions)]))));
    }
    if rewriter.has_shared {
        // rustc cannot know that other threads read what this one stores.
        function.attrs.push(parse_quote!(#[allow(unused_assignments)]));
    }
    rewriter.error.map_or(Ok(function), Err)
}

struct Rewriter {
    error: Option<Error>,
    has_shared: bool,
    has_erf: bool,
    acc: Option<Ident>,
    views: Vec<Ident>,
}

/// The parameters that are views, and whether each is taken by value.
fn view_parameters(signature: &Signature) -> impl Iterator<Item = (&PatIdent, bool)> {
    signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(PatType { pat, ty, .. })
            if let (Pat::Ident(name), Some(_)) = (&**pat, signature::view(ty)) =>
        {
            Some((name, !matches!(signature::bare(ty), Type::Reference(_))))
        }
        _ => None,
    })
}

fn acc_name(function: &ItemFn) -> Option<Ident> {
    signature::parameters(&function.sig).ok()?.into_iter().find_map(|it| match (it.pattern, it.kind) {
        (Pat::Ident(name), ParameterKind::Acc { .. }) => Some(name.ident),
        _ => None,
    })
}

fn is_one_of(names: &[Ident], expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Path(path) if names.iter().any(|name| path.path.is_ident(name)))
}

fn make_position(subscript: &mut Expr) {
    if !matches!(bare(subscript), Expr::Range(_) | Expr::Lit(_)) {
        let inner = bare(subscript);
        *subscript = parse_quote_spanned!(located(subscript)=> #Rt::scalar::Subscript(#inner).position());
    }
}

/// `step` rewrites the argument of a `step_by`.
pub fn make_iterable(range: &mut Expr, step: &impl Fn(&mut Expr, Span)) {
    match range {
        Expr::Group(ExprGroup { expr, .. }) => make_iterable(expr, step),
        Expr::MethodCall(call) if call.method == "rev" || call.method == "step_by" => {
            call.args.iter_mut().for_each(|argument| step(argument, call.method.span()));
            make_iterable(&mut call.receiver, step)
        }
        _ => match bare(range) {
            Expr::Range(inner @ ExprRange { limits: RangeLimits::Closed(_), .. }) => {
                *range = parse_quote_spanned!(located(range)=> #Rt::scalar::through(#inner));
            }
            Expr::Range(inner) => *range = parse_quote_spanned!(located(range)=> #Rt::scalar::until(#inner)),
            _ => {}
        },
    }
}

impl VisitMut for Rewriter {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr, Expr::Const(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        fast_math::undo(expr);
        match expr {
            Expr::MethodCall(call) if call.method == "erf" || call.method == "erfc" => self.has_erf = true,
            Expr::Path(ExprPath { path, .. }) => {
                self.has_erf |=
                    path.segments.last().is_some_and(|last| last.ident == "erf" || last.ident == "erfc")
            }
            Expr::Index(indexed) if !is_one_of(&self.views, &indexed.expr) => {
                make_position(&mut indexed.index)
            }
            Expr::MethodCall(call) if call.method == "swap" => call.args.iter_mut().for_each(make_position),
            Expr::MethodCall(call) if call.method == "shared" => self.has_shared = true,
            Expr::MethodCall(call) if is_one_of(self.acc.as_slice(), &call.receiver) => {
                let (scope, name) = (scope(call), call.method.to_string());
                let number = Update::named(&name).map(|_| quote!(, _));
                if number.is_some() || name == "fence" {
                    call.turbofish = Some(parse_quote_spanned!(call.method.span()=> ::<#scope #number>));
                }
            }
            Expr::ForLoop(repeat) => make_iterable(&mut repeat.expr, &|step, _| make_position(step)),
            // The other products tell a constant from a new name by its case.
            Expr::Match(choice) => choice.arms.iter_mut().for_each(|arm| {
                arm.attrs.push(parse_quote!(#[deny(non_snake_case, non_upper_case_globals)]))
            }),
            _ => {}
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        visit_macro_arguments(self, call);
    }

    fn visit_attribute_mut(&mut self, attribute: &mut Attribute) {
        if attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr") {
            self.error =
                Some(Error::new_spanned(attribute, "`cfg` goes on a whole kernel or helper, not inside one"));
        }
    }

    super::skip_constants!();
}
