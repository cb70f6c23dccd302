//! Emits the code between pieces, which steers `__crowd`, the threads of `__block` that are on.

use super::cuts::{Cuts, Step};
use super::group::Piece;
use super::{Emitter, Pass};
use crate::tree::{self, Label, Rvalue, Stmt, Var};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;
use std::slice::from_ref;
use syn::Lifetime;

/// Takes from the crowd those that have jumped to any of `labels`, and leaves `region` if none remain.
fn narrowed(labels: BTreeSet<Label>, region: &Lifetime) -> TokenStream {
    let departed = labels.into_iter().map(|label| label.named("departed"));
    quote!(#(let ::core::option::Option::Some(__crowd) = __crowd.without(__block, &#departed) else { break #region };)*)
}

impl Emitter<'_> {
    pub(super) fn whole_block(&mut self, strided: BTreeSet<Label>) -> TokenStream {
        let cuts = Cuts::of(self.function, &self.shapes.mutable, strided);
        if cuts.is_all_recomputed(self.function) {
            return self.recomputed_result(&cuts);
        }
        // No jump leaves the function's own statements, so their region is never named.
        let region = self.region();
        self.steps(&self.function.body, &cuts, &region)
    }

    /// Leaves the work to the pieces that use the result.
    fn recomputed_result(&mut self, cuts: &Cuts<'_>) -> TokenStream {
        let (body, result) = (&self.function.body, self.function.result);
        let is_call = |stmt: &&Stmt| stmt.defined().is_some_and(|var| !cuts.recomputed.contains_key(&var));
        let calls: TokenStream = body.iter().filter(is_call).map(|call| self.together(call, cuts)).collect();
        let (mut lines, mut provided) = (TokenStream::new(), BTreeSet::new());
        body.iter()
            .filter_map(Stmt::defined)
            .for_each(|var| self.provide(var, cuts, &mut provided, &mut lines));
        let (stored, inlined) = (result.map(|result| result.named("stored")), crate::emit::inlined());
        quote! {
            #calls
            let #stored = __lanes::recomputed(
                __block,
                __crowd,
                #inlined
                move |__number, __is_repeat| {
                    let (__group, __mask) = unsafe { __block.enter(__number, __crowd) }?;
                    let __group = if __is_repeat { __group.silent() } else { __group };
                    #lines
                    ::core::option::Option::Some(#result)
                },
            )?;
        }
    }

    fn scoped_steps(&mut self, stmts: &[Stmt], cuts: &Cuts<'_>) -> TokenStream {
        let region = self.region();
        let steps = self.steps(stmts, cuts, &region);
        quote!(#region: { #steps })
    }

    fn steps(&mut self, stmts: &[Stmt], cuts: &Cuts<'_>, region: &Lifetime) -> TokenStream {
        let (mut code, mut jumps) = (TokenStream::new(), BTreeSet::new());
        for step in cuts.steps(stmts) {
            code.extend(narrowed(jumps, region));
            let (step, stmts) = match step {
                Step::Piece(piece) => (self.piece(piece, cuts), piece),
                Step::Handover { piece, var, result } => {
                    let (copy, var, result) =
                        (self.piece(piece, cuts), var.named("stored"), result.named("stored"));
                    (quote!(if !unsafe { #var.adopt(__block, __crowd, #result) } { #copy }), piece)
                }
                Step::Together(stmt) => (self.together(stmt, cuts), from_ref(stmt)),
            };
            code.extend(step);
            jumps = tree::escapes(stmts);
        }
        code
    }

    fn together(&mut self, stmt: &Stmt, cuts: &Cuts<'_>) -> TokenStream {
        match stmt {
            Stmt::Barrier => quote!(),
            Stmt::Let { var, value, .. } => {
                let (stored, value) = (var.named("stored"), self.block_value(*var, value));
                let tie = self.tie(*var, "stored");
                quote!(let #stored = #value; #tie)
            }
            Stmt::If { condition, then, otherwise, .. } => {
                let stored = condition.named("stored");
                let arms = [(then, true), (otherwise, false)].into_iter().filter(|(arm, _)| !arm.is_empty());
                arms.map(|(arm, expected)| {
                    let arm = self.scoped_steps(arm, cuts);
                    let when = quote!(unsafe { __crowd.when(__block, #stored, #expected) });
                    self.arm((*condition, expected), quote!(__crowd), when, arm)
                })
                .collect()
            }
            Stmt::Block(label, body) | Stmt::Loop(label, body) => {
                let (departed, bound) = (label.named("departed"), Self::bound(&self.shapes.jumps(*label)));
                let mut steps = self.scoped_steps(body, cuts);
                if matches!(stmt, Stmt::Loop(..)) {
                    let (region, mark) = (self.region(), label.named("mark"));
                    let remaining = narrowed(tree::escapes(body), &region);
                    steps = quote! {
                        let #mark = __block.mark();
                        #region: loop { unsafe { __block.release(#mark) }; #remaining #steps }
                    };
                }
                quote!({ let mut #departed = __lanes::Departed::new(__block, #bound); #steps })
            }
            _ => unreachable!("nothing else holds a cut"),
        }
    }

    fn block_value(&self, var: Var, value: &Rvalue) -> TokenStream {
        let (span, site) = (self.function.names.location(var), self.function.names.site(var));
        match value {
            Rvalue::Vote(condition, barriers) => {
                let condition = condition.named("stored");
                let vote = quote!(unsafe { __crowd.vote(__block, #condition, #site) }?);
                if barriers.certain { vote } else { quote!({ if #barriers { #vote; } #condition }) }
            }
            Rvalue::Call(callee, operands) => {
                let given: Vec<_> = operands.iter().map(|operand| operand.tokens("stored")).collect();
                let call =
                    callee.call("lanes", given.first().cloned(), quote!(__block, __crowd, #(#given),*));
                let waits = var.named("waits");
                quote_spanned!(span=> #waits.of(unsafe { #call }?))
            }
            _ => unreachable!("no other value holds a cut"),
        }
    }

    fn piece(&mut self, stmts: &[Stmt], cuts: &Cuts<'_>) -> TokenStream {
        let defined: BTreeSet<Var> = &tree::defined(stmts) & &cuts.stored;
        let set = &(&tree::assigned(stmts) & &cuts.stored) | &defined;
        let mut inputs = TokenStream::new();
        let mut provided = BTreeSet::new();
        self.in_piece.clear();
        self.pass = Pass::Repeat;
        for var in tree::free(stmts) {
            self.provide(var, cuts, &mut provided, &mut inputs);
        }
        self.pass = Pass::First;
        let region = self.region();
        let body =
            self.piece_body(stmts, &Piece { set: set.clone(), outside: tree::escapes(stmts) }, &region);
        let (defined, set) =
            (defined.iter().map(|var| var.named("stored")), set.iter().map(|var| var.named("stored")));
        quote! {
            #(let mut #defined = __lanes::Stored::new(__block);)*
            for __number in 0..__block.group_count() {
                let Some((__group, __mask)) = (unsafe { __block.enter(__number, __crowd) }) else { continue };
                #inputs
                #region: { #body }
            }
            #(#set.commit();)*
        }
    }

    /// Brings a value from an earlier piece into this one.
    fn provide(&mut self, var: Var, cuts: &Cuts<'_>, provided: &mut BTreeSet<Var>, code: &mut TokenStream) {
        if !provided.insert(var) {
            return;
        }
        if let Some(Stmt::Let { ty, value, .. }) = cuts.recomputed.get(&var) {
            value.operands().into_iter().for_each(|operand| self.provide(operand, cuts, provided, code));
            code.extend(self.definition(var, ty.as_ref(), value));
        } else {
            let stored = var.named("stored");
            code.extend(quote!(let mut #var = unsafe { __lanes::Source::get(&#stored, __number) };));
        }
    }
}
