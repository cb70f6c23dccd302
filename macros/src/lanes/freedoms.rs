//! What a kernel leaves the CPU free to do, since it never asks or looks.

use crate::emit::Rt;
use crate::tree::{self, Access, Barriers, Function, Mem, Origin, Rvalue, Stmt};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeSet;

/// An expression for what the kernel can tell of its blocks.
pub fn blocks(function: &Function) -> TokenStream {
    let (stmts, items) = (tree::all(&function.body), &function.items);
    let is_shared = |origin: &Origin| matches!(origin, Origin::Shared(_) | Origin::SizedAtLaunch(_));
    // An atomic may hold only within a block, or wait for an earlier one.
    if Barriers::within(&function.body).are_possible()
        || function.memories.iter().any(|memory| is_shared(&memory.origin))
        || stmts.iter().any(|stmt| matches!(stmt, Stmt::Let { value: Rvalue::Atomic(_), .. }))
    {
        return quote!(#Rt::lanes::Blocks::Matter);
    }
    let levels = stmts.iter().filter_map(|stmt| match stmt {
        Stmt::Let { value: Rvalue::Query { generics, .. }, .. } if !generics.is_empty() => Some(generics),
        _ => None,
    });
    quote!({ #(#items)* #Rt::lanes::Blocks::AreUnseen #(.asked::<#levels>())* })
}

/// A kernel's slices that it stores to, and never reads or lends.
pub fn only_written(function: &Function) -> BTreeSet<Mem> {
    let (mut stored, mut used) = (BTreeSet::new(), BTreeSet::new());
    for stmt in tree::all(&function.body) {
        match stmt {
            Stmt::Store { memory, .. } => stored.extend([*memory]),
            _ if let Some(Access { memory, reads: true, .. }) = stmt.access() => used.extend([memory]),
            Stmt::Let { value: Rvalue::Call(_, operands), .. } => {
                used.extend(operands.iter().filter_map(|it| it.memory()))
            }
            _ => {}
        }
    }
    stored.retain(|memory| {
        !used.contains(memory) && matches!(function.memories[memory.0].origin, Origin::Parameter)
    });
    stored
}
