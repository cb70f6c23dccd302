//! Spells some forms in terms of others, before any product but the written body sees them.

mod acc;
pub mod cells;
mod iterators;
mod macros;
mod scopes;
mod views;

pub use macros::{macro_arguments, visit_macro_arguments};
pub use views::{METHODS as VIEW_METHODS, last_axis, next_axis};

use crate::parse::signature::{self, ParameterKind};
use crate::parse::{bare, is_among, referent};
use macros::expand;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::*;

pub fn function(written: &ItemFn) -> Result<ItemFn> {
    let mut function = written.clone();
    let borrowed = written.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(PatType { pat, ty, .. }) => {
            borrowed(pat, if let Type::Reference(ty) = &**ty { Some(ty.mutability.is_some()) } else { None })
        }
        FnArg::Receiver(_) => None,
    });
    let accelerators =
        signature::parameters(&written.sig)?.into_iter().filter_map(|it| match (it.pattern, it.kind) {
            (Pat::Ident(name), ParameterKind::Acc { index, .. }) => Some((name.ident, Some(index))),
            _ => None,
        });
    let mut desugarer =
        Desugarer { error: None, names: borrowed.collect(), accelerators: accelerators.collect() };
    desugarer.visit_block_mut(&mut function.block);
    desugarer.error.map_or(Ok(()), Err)?;
    cells::flatten(&mut function);
    views::flatten(&mut function).map(|()| function)
}

fn borrowed(pattern: &Pat, is_mutable: Option<bool>) -> Option<(Ident, Option<bool>)> {
    match pattern {
        Pat::Type(typed) => borrowed(&typed.pat, is_mutable),
        Pat::Ident(name) => Some((name.ident.clone(), is_mutable)),
        _ => None,
    }
}

struct Desugarer {
    error: Option<Error>,
    /// The names so far, and for one that is plainly a reference, whether it is `&mut`.
    names: Vec<(Ident, Option<bool>)>,
    /// The names so far, and for one that `acc` goes by, its index type.
    accelerators: Vec<(Ident, Option<TokenStream>)>,
}

impl Desugarer {
    /// The index type of the accelerator that an expression names, if it names one.
    fn index_type(&self, expr: &Expr) -> Option<&TokenStream> {
        let Expr::Path(path) = referent(expr) else { return None };
        self.accelerators.iter().rfind(|(name, _)| path.path.is_ident(name))?.1.as_ref()
    }
}

/// `let (low, high) = slice.split_at(middle);`, as two sub-slices.
fn split(stmt: &Stmt) -> Option<Vec<Stmt>> {
    let Stmt::Local(Local { pat: Pat::Tuple(halves), init: Some(init), .. }) = stmt else { return None };
    let Expr::MethodCall(call) = bare(&init.expr) else { return None };
    let borrow = match &*call.method.to_string() {
        "split_at" => quote!(&),
        "split_at_mut" => quote!(&mut),
        _ => return None,
    };
    let (whole, middle, low, high) =
        (&call.receiver, call.args.first()?, halves.elems.first()?, halves.elems.last()?);
    Some(parse_quote_spanned! {call.method.span()=>
        let __whole = &#whole[..];
        let __middle = #middle;
        let #low = #borrow __whole[..__middle];
        let #high = #borrow __whole[__middle..];
    })
}

/// `std::mem::swap`, `std::cmp::min` and `std::cmp::max`. A shorter path could be to anything.
fn standard_function(call: &ExprCall) -> Option<Expr> {
    let Expr::Path(ExprPath { path, .. }) = bare(&call.func) else { return None };
    let names: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    let [a, b] = call.args.iter().collect::<Vec<_>>()[..] else { return None };
    let name = &path.segments.last()?.ident;
    match names.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["std" | "core", "mem", "swap"] => {
            let [a, b] = [a, b].map(|it| {
                if matches!(bare(it), Expr::Reference(_)) { quote!(#it) } else { quote!(&mut *#it) }
            });
            Some(
                parse_quote_spanned!(name.span()=> { let (__one, __other) = (#a, #b); (*__one, *__other) = (*__other, *__one); }),
            )
        }
        ["std" | "core", "cmp", "min" | "max"] => {
            // The first operand has to settle the type.
            let (a, b) = if matches!(bare(a), Expr::Lit(_)) { (b, a) } else { (a, b) };
            Some(parse_quote_spanned!(name.span()=> Ord::#name(#a, #b)))
        }
        _ => None,
    }
}

impl VisitMut for Desugarer {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Const(_) => return,
            Expr::MethodCall(call) if is_among(VIEW_METHODS, &call.method.to_string()) => {
                return self.error = Some(Error::new_spanned(&call.method, "kernels reserve this name"));
            }
            Expr::Macro(call) if call.mac.path.segments[0].ident == "__formatted" => return,
            Expr::Macro(call) => match expand(&call.mac) {
                Ok(expanded) => *expr = expanded,
                Err(error) => return self.error = self.error.take().or(Some(error)),
            },
            Expr::ForLoop(repeat)
                if let Expr::MethodCall(call) = bare(&repeat.expr)
                    && call.method == "chunks"
                    && call.args.len() == 1
                    && self.index_type(&call.receiver).is_some() =>
            {
                *expr = acc::over_chunks(repeat, call)
            }
            Expr::ForLoop(repeat) if let Some(counted) = iterators::counted(repeat, &self.names) => {
                *expr = counted
            }
            Expr::MethodCall(call)
                if let Some(spelled_out) =
                    self.index_type(&call.receiver).and_then(|it| acc::spelled_out(call, it)) =>
            {
                *expr = spelled_out
            }
            Expr::Call(call) if let Some(plain) = standard_function(call) => *expr = plain,
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let spelled_out = |stmt: Stmt| match stmt {
            Stmt::Macro(StmtMacro { attrs, mac, semi_token }) => {
                vec![Stmt::Expr(Expr::Macro(ExprMacro { attrs, mac }), semi_token)]
            }
            _ => split(&stmt).unwrap_or(vec![stmt]),
        };
        block.stmts = std::mem::take(&mut block.stmts).into_iter().flat_map(spelled_out).collect();
        let (names, accelerators) = (self.names.len(), self.accelerators.len());
        visit_mut::visit_block_mut(self, block);
        self.names.truncate(names);
        self.accelerators.truncate(accelerators);
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        visit_mut::visit_local_mut(self, local);
        let reference = local.init.as_ref().map(|init| bare(&init.expr));
        let is_mutable = if let Some(Expr::Reference(reference)) = reference {
            Some(reference.mutability.is_some())
        } else {
            None
        };
        self.names.extend(borrowed(&local.pat, is_mutable));
        let index = reference.and_then(|value| self.index_type(value)).cloned();
        self.accelerators.extend(borrowed(&local.pat, None).map(|(name, _)| (name, index)));
    }

    crate::scalar::skip_constants!();
}
