//! Emits the statements within a piece, which runs the lanes of `__group` that `__mask` has on.

use super::liveness::Guard;
use super::{Emitter, proofs, weights};
use crate::tree::{self, Label, Stmt, Var, Window};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;
use std::slice::from_ref;
use syn::Lifetime;

/// How some statements meet the code between pieces.
#[derive(Default)]
pub struct Piece {
    /// The stored values that they define or assign.
    pub set: BTreeSet<Var>,
    /// The labels between pieces that they jump to.
    pub outside: BTreeSet<Label>,
}

fn save(vars: impl Iterator<Item = Var>) -> TokenStream {
    vars.map(|var| {
        let stored = var.named("stored");
        quote!(unsafe { #stored.set(__group, #var) };)
    })
    .collect()
}

/// Takes from the mask the lanes that `stmt` sent elsewhere, and leaves `region` if none remain.
fn narrowed(stmt: &Stmt, region: &Lifetime) -> TokenStream {
    let always_jumps = |arm: &[Stmt], other: &[Stmt]| {
        matches!(arm.last(), Some(Stmt::Break(_))) && tree::escapes(other).is_empty()
    };
    let remaining: Vec<TokenStream> = match stmt {
        Stmt::Break(_) => vec![],
        Stmt::If { condition, then, otherwise, .. } if always_jumps(then, otherwise) => {
            vec![quote!(when(__group, #condition, false))]
        }
        Stmt::If { condition, then, otherwise, .. } if always_jumps(otherwise, then) => {
            vec![quote!(when(__group, #condition, true))]
        }
        _ => tree::escapes(from_ref(stmt))
            .into_iter()
            .map(|label| label.named("gone"))
            .map(|gone| quote!(without(__group, &#gone)))
            .collect(),
    };
    quote!(#(let ::core::option::Option::Some(__mask) = __mask.#remaining else { break #region };)*)
}

impl Emitter<'_> {
    pub(super) fn whole_group(&mut self) -> TokenStream {
        // No jump leaves the function's own statements, so their region is never named.
        let region = self.region();
        self.stmts(&self.function.body, &Piece::default(), &region)
    }

    pub(super) fn piece_body(&mut self, stmts: &[Stmt], piece: &Piece, region: &Lifetime) -> TokenStream {
        let gone: TokenStream = piece.outside.iter().map(|label| self.none_gone(*label)).collect();
        let (body, saves) = (self.stmts(stmts, piece, region), save(piece.set.iter().copied()));
        quote!(#gone #body #saves)
    }

    fn none_gone(&self, label: Label) -> TokenStream {
        let (gone, bound) = (label.named("gone"), Self::bound(&self.shapes.jumps(label)));
        quote!(let mut #gone = __lanes::Gone::new(#bound);)
    }

    pub(super) fn stmts(&mut self, stmts: &[Stmt], piece: &Piece, region: &Lifetime) -> TokenStream {
        stmts.iter().flat_map(|stmt| [self.stmt(stmt, piece, region), narrowed(stmt, region)]).collect()
    }

    pub(super) fn scoped(&mut self, stmts: &[Stmt], piece: &Piece) -> TokenStream {
        let region = self.region();
        let stmts = self.stmts(stmts, piece, &region);
        quote!(#region: { #stmts })
    }

    fn stmt(&mut self, stmt: &Stmt, piece: &Piece, region: &Lifetime) -> TokenStream {
        let names = &self.function.names;
        match stmt {
            Stmt::Let { var, ty, value } => {
                let (fetch, definition) =
                    (self.fetches.ahead_of(*var, value), self.definition(*var, ty.as_ref(), value));
                let explanation = self.explain_loop(*var, value);
                quote!(#definition #fetch #explanation)
            }
            Stmt::Assign { var, value } => {
                let leap = self.fetches.counters.contains(var).then(|| var.named("leap")).into_iter();
                let assign = if self.liveness.must_blend(*var, *value) {
                    let mask = self.deciding_lanes(*var, *value);
                    quote_spanned!(names.location(*value)=> #var.blend(__group, #mask, #value);)
                } else {
                    quote_spanned!(names.location(*value)=> #var.assign(__group, #value);)
                };
                quote!(#(#leap = __lanes::Leap::between(&#var, &#value);)* #assign)
            }
            Stmt::AssignElement { array, index, value } => {
                let (site, blend) = (names.access(*index), self.liveness.must_blend(*array, *value));
                quote_spanned!(names.location(*index)=>
                    __lanes::assign_element::<#blend, _, _, _>(__group, __mask, &mut #array, #index, #value, #site)?;)
            }
            Stmt::Store { memory, index, value } => {
                let (site, proven) = (names.access(*index), self.proven.contains(index));
                let (store, given) = match self.cast_from(*memory, *index) {
                    Some(original) => ("store_cast", quote!((#index, #original))),
                    None => ("store", quote!(#index)),
                };
                let store = syn::Ident::new(store, names.location(*index));
                quote_spanned!(names.location(*index)=> unsafe { #memory.#store::<#proven, _, _, _>(__group, __mask, #given, #value, #site) }?;)
            }
            Stmt::StorePart { memory, index, parts, value, old } => {
                let (cursor, site) = (self.cursor(*memory, *index, parts), names.access(*index));
                let (store, value) = old
                    .map_or((quote!(store), quote!(#value)), |old| (quote!(update), quote!((#old, #value))));
                quote_spanned!(names.location(*index)=> unsafe { #cursor.#store(__group, __mask, #value, #site) };)
            }
            Stmt::Require { holds, values, cause } => {
                let site = names.access(*holds);
                quote!(__lanes::require(__group, __mask, #holds, #values, #cause, #site)?;)
            }
            Stmt::Print { values, line } => quote!(__lanes::print(__group, __mask, #values, #line);),
            Stmt::CheckWithin(Window { start, len }, index, axis) => {
                let site = names.access_at(names.span(*index), *axis);
                quote_spanned!(names.location(*index)=> __lanes::check_within(__group, __mask, #start, #index, #len, #site)?;)
            }
            Stmt::If { condition, then, otherwise, .. } => {
                let arms = [(then, true), (otherwise, false)].into_iter().filter(|(arm, _)| !arm.is_empty());
                arms.map(|(arm, expected)| {
                    let when = if weights::is_cheaper_than_a_branch(arm) { quote!(even_if_none) } else { quote!(when) };
                    self.arms.push((*condition, expected));
                    let arm = self.scoped(arm, piece);
                    self.arms.pop();
                    let when = quote_spanned!(names.location(*condition)=> __mask.#when(__group, #condition, #expected));
                    self.arm((*condition, expected), quote!(__mask), when, arm)
                })
                .collect()
            }
            Stmt::Block(label, body) => {
                let (gone, body) = (self.none_gone(*label), self.scoped(body, piece));
                quote!({ #gone #body })
            }
            Stmt::Loop(label, body) => {
                let region = self.region();
                let (gone, body) = (self.none_gone(*label), self.stmts(body, piece, &region));
                quote!({ #gone let mut __looping = __mask; #region: loop { let __mask = __looping; #body __looping = __mask; } })
            }
            Stmt::Break(label) => {
                let gone = label.named("gone");
                let departure = piece.outside.contains(label).then(|| {
                    let needed = |var: &Var| {
                        self.shapes.mutable.contains(var) && self.liveness.is_live_at(*label, *var)
                    };
                    let (departed, saves) =
                        (label.named("departed"), save(piece.set.iter().copied().filter(needed)));
                    quote!(#departed.add(__group, __mask); #saves)
                });
                quote!(#gone.add(__group, __mask); #departure break #region;)
            }
            Stmt::Fence(scope) => quote!(__lanes::fence::<#scope>();),
            Stmt::Sweep(sweep) => self.sweep(sweep, piece, region),
            Stmt::Proof(proof) => {
                self.proven.extend(&proof.proven);
                self.witnesses.types.extend(proofs::calls(proof));
                let (unchecked, checked) =
                    (self.scoped(&proof.unchecked, piece), self.scoped(&proof.checked, piece));
                let holds = proofs::condition(proof);
                quote!(if (#holds) { #unchecked } else { #checked })
            }
            Stmt::Barrier | Stmt::For(_) => unreachable!("barriers are cuts, and loops have been lowered"),
        }
    }

    /// The mask for a blend. If only one condition keeps lanes that will read the variable from it, that condition serves,
    /// and the blend need not wait for the rest.
    fn deciding_lanes(&self, var: Var, value: Var) -> TokenStream {
        let guards = Vec::from_iter(self.liveness.guards(var, value));
        match self.arms.iter().find(|(condition, _)| guards == [Guard::Condition(*condition)]) {
            Some((condition, expected)) => quote!(__lanes::Mask::of(__group, #condition, #expected)),
            None => quote!(__mask),
        }
    }
}
