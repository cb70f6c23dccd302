//! The option `fast_math`. It renames each call that has a cheaper form, and changes nothing else.

use crate::desugar::visit_macro_arguments;
use crate::parse::{Called, MethodKind, called, method_kind};
use guanaco_core::intrinsic::FAST;
use quote::format_ident;
use syn::visit_mut::{self, VisitMut};
use syn::*;

pub fn item(mut item: Item) -> Item {
    Renamer.visit_item_mut(&mut item);
    item
}

pub fn function(mut function: ItemFn) -> ItemFn {
    Renamer.visit_item_fn_mut(&mut function);
    function
}

/// The name of a method's cheaper form, if it has one.
pub fn name(method: &Ident) -> Option<Ident> {
    let fast = format_ident!("{FAST}{}", method, span = method.span());
    (method_kind(&fast.to_string()) == MethodKind::Numeric).then_some(fast)
}

/// Gives a call the name that was written, which is the one that the host has.
pub fn undo(expr: &mut Expr) {
    if let Some(method) = numeric_method(expr)
        && let Some(plain) = method.to_string().strip_prefix(FAST)
    {
        *method = Ident::new(plain, method.span());
    }
}

/// The name in `x.exp()` or `f32::exp(x)`.
fn numeric_method(expr: &mut Expr) -> Option<&mut Ident> {
    match expr {
        Expr::MethodCall(call) => {
            (method_kind(&call.method.to_string()) == MethodKind::Numeric).then_some(&mut call.method)
        }
        Expr::Call(call) => {
            let is_built_in = matches!(called(call), Some(Called::BuiltIn(..)));
            let Expr::Path(function) = &mut *call.func else { return None };
            function.path.segments.last_mut().map(|last| &mut last.ident).filter(|_| is_built_in)
        }
        _ => None,
    }
}

struct Renamer;

impl VisitMut for Renamer {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Some(method) = numeric_method(expr)
            && let Some(fast) = name(method)
        {
            *method = fast;
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        visit_macro_arguments(self, call);
    }

    /// An item inside a function is not part of its text.
    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        if !matches!(stmt, Stmt::Item(_)) {
            visit_mut::visit_stmt_mut(self, stmt);
        }
    }
}
