//! A kernel's `&T` or `&mut T` becomes a slice of one element, and each use of it a use of that element. So no reference
//! is held, and a cell can be written on either side of a barrier.

use super::macro_arguments;
use super::scopes::{Scopes, follow_scopes};
use crate::parse::signature::{self, Parameter, ParameterKind};
use crate::parse::{bare, names_in};
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::*;

/// Tells a kernel's references from a helper's, which stay as they are.
pub fn mark(kernel: &mut Signature, parameters: &[Parameter]) {
    for (input, parameter) in kernel.inputs.iter_mut().zip(parameters) {
        if let (FnArg::Typed(typed), ParameterKind::Reference { ty, writable }) = (input, &parameter.kind) {
            let mutability = writable.then(|| quote!(mut));
            *typed.ty = parse_quote!(&#mutability __Cell<#ty>);
        }
    }
}

/// What a marked type holds, and its `mut`.
pub fn element(ty: &Type) -> Option<(Type, Option<Token![mut]>)> {
    let Type::Reference(reference) = ty else { return None };
    let [element] = signature::arguments_of(&reference.elem, "__Cell")?[..] else { return None };
    Some((element.clone(), reference.mutability))
}

pub fn flatten(function: &mut ItemFn) {
    let (mut cells, mut patterns) = (Vec::new(), Vec::new());
    for (at, input) in function.sig.inputs.iter_mut().enumerate() {
        let FnArg::Typed(typed) = input else { continue };
        let Some((element, mutability)) = element(&typed.ty) else { continue };
        *typed.ty = parse_quote!(&#mutability [#element]);
        if let Pat::Ident(name) = &*typed.pat {
            cells.push((name.ident.clone(), mutability));
        } else {
            let (pattern, name) = (&typed.pat, quote::format_ident!("__cell{at}"));
            patterns.push(parse_quote!(let #pattern = &#mutability #name[0usize];));
            *typed.pat = parse_quote!(#name);
        }
    }
    if !cells.is_empty() {
        Flattener { cells, hidden: Vec::new() }.visit_block_mut(&mut function.block);
    }
    function.block.stmts.splice(..0, patterns);
}

struct Flattener {
    cells: Vec<(Ident, Option<Token![mut]>)>,
    hidden: Vec<Ident>,
}

impl Flattener {
    /// If the expression names a cell: its element, and its `mut`.
    fn place(&self, expr: &Expr) -> Option<(Expr, Option<Token![mut]>)> {
        let Expr::Path(path) = bare(expr) else { return None };
        let name = path.path.get_ident().filter(|name| !self.hidden.contains(name))?;
        let (_, mutability) = self.cells.iter().find(|(cell, _)| cell == name)?;
        Some((parse_quote_spanned!(name.span()=> #name[0usize]), *mutability))
    }

    /// Where Rust dereferences by itself.
    fn dereferenced(&mut self, expr: &mut Expr) {
        match self.place(expr) {
            Some((place, _)) => *expr = place,
            None => self.visit_expr_mut(expr),
        }
    }
}

impl VisitMut for Flattener {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr: cell, .. })
                if let Some((place, _)) = self.place(cell) =>
            {
                *expr = place
            }
            // Only a format is left of a macro, and the names in its braces.
            Expr::Macro(call) => {
                let words = match macro_arguments(&call.mac).unwrap_or_default().first() {
                    Some(Expr::Lit(ExprLit { lit: Lit::Str(format), .. })) => names_in(format),
                    _ => Vec::new(),
                };
                let names = self.cells.iter().map(|(name, _)| name);
                let named = names
                    .filter(|name| !self.hidden.contains(name) && words.iter().any(|word| *name == word));
                *expr = parse_quote!({ #(let #named = #named[0usize];)* #call })
            }
            Expr::Field(field) => self.dereferenced(&mut field.base),
            Expr::Index(indexed) => {
                self.dereferenced(&mut indexed.expr);
                self.visit_expr_mut(&mut indexed.index);
            }
            Expr::MethodCall(call) => {
                self.dereferenced(&mut call.receiver);
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Path(_) if let Some((place, mutability)) = self.place(expr) => {
                *expr = parse_quote!(&#mutability #place)
            }
            _ => self.visit_parts(expr),
        }
    }

    follow_scopes!();
}

impl Scopes for Flattener {
    fn hidden(&mut self) -> &mut Vec<Ident> {
        &mut self.hidden
    }
}
