//! `acc.atomic_add::<Grid>(&mut sums[at], value)` and its kin.

use super::{Binding, Parser, bare, refuse};
use crate::emit::Rt;
use crate::tree::{Atomic, Rvalue, Var};
use guanaco_core::atomic::Update;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprField, ExprIndex, ExprMethodCall, ExprUnary, Result};

/// The scope that an atomic or a fence names, or else the grid.
pub fn scope(call: &ExprMethodCall) -> TokenStream {
    let given = call.turbofish.as_ref().and_then(|given| given.args.first());
    given.map_or(quote!(#Rt::Grid), |scope| quote!(#scope))
}

fn root(place: &Expr) -> &Expr {
    match bare(place) {
        Expr::Index(ExprIndex { expr, .. })
        | Expr::Field(ExprField { base: expr, .. })
        | Expr::Unary(ExprUnary { expr, .. }) => root(expr),
        other => other,
    }
}

impl Parser<'_> {
    pub(super) fn atomic(&mut self, update: Update, call: &ExprMethodCall) -> Result<Var> {
        if call.args.len() != update.operands().len() + 1 {
            let count = update.operands().len();
            return refuse(&call.method, &format!("this takes a place and {count} more argument(s)"));
        }
        let place = match bare(&call.args[0]) {
            Expr::Reference(borrow)
                if !matches!(self.lookup(root(&borrow.expr)), Some(Binding::Borrowed(_))) =>
            {
                self.place(&borrow.expr)?.in_memory()
            }
            _ => None,
        };
        let Some((memory, index, parts)) = place else {
            return refuse(
                &call.args[0],
                "an atomic takes an element of a buffer or a shared array, written out: `&mut sums[at]`",
            );
        };
        let (update, scope, operands) =
            (call.method.clone(), scope(call), self.values(call.args.iter().skip(1))?);
        Ok(self
            .define(update.span(), Rvalue::Atomic(Atomic { update, scope, memory, index, parts, operands })))
    }
}
