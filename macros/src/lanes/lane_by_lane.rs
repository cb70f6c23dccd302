//! Emits a sweep, which takes the threads of a group one at a time.

use super::group::Piece;
use super::{Emitter, Pass, fetches};
use crate::tree::{self, Pace, Sweep, Var};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Lifetime;

impl Emitter<'_> {
    pub(super) fn sweep(&mut self, sweep: &Sweep, piece: &Piece, region: &Lifetime) -> TokenStream {
        let Sweep { start, end, counter, .. } = sweep;
        self.pass = Pass::Trial;
        let setup = self.stmts(&sweep.setup, piece, region);
        self.pass = Pass::First;
        let (body, otherwise) = (self.scoped(&sweep.body, piece), self.scoped(&sweep.otherwise, piece));
        let explanation = self.explain_sweep(sweep);
        let step = quote!(::core::option::Option::Some((__group, #counter, __mask)) = __sweep);
        let (first, last) = (start.named("lanes"), end.named("lanes"));
        let (is_better, steps) = match &sweep.pace {
            Pace::Alone(carried) => {
                let rows = Vec::from_iter(fetches::read_along(self.function, sweep));
                let (outer, own): (Vec<Var>, Vec<Var>) = carried.iter().copied().unzip();
                (
                    quote!(is_better_alone(__mask, #start)),
                    quote! {
                        #explanation
                        #(#rows.fetch_later_rows(#first.of_lane(__lane));)*
                        while let #step.next_alone(__group) { #body }
                        #(#outer.set_lane(__group, __lane, #own);)*
                    },
                )
            }
            Pace::InLanes { hazards, store: (memory, index) } => {
                let hazards = hazards.iter().map(|&tree::Hazard { stored, other, other_moves }| {
                    if other_moves {
                        quote!(both_move(#stored, #other))
                    } else {
                        quote!(one_stays(#stored, #other))
                    }
                });
                (
                    quote!(worth_sweeping(__mask, #start, #end)),
                    quote! {
                        #(__sweep.#hazards;)*
                        __sweep.align(#memory, #index);
                        #explanation
                        loop {
                            while let #step.next_whole(__group) { #body }
                            let #step.next(__group) else { break };
                            #body
                        }
                    },
                )
            }
        };
        let captured = Vec::from_iter(tree::free(&sweep.setup).into_iter().chain([*start, *end]));
        let copies = captured.iter().map(|var| var.named("lanes"));
        quote! {
            if __lanes::#is_better {
                #(let #copies = #captured;)*
                for __lane in __mask.lanes() {
                    let __group = __group.only(__lane);
                    let mut __sweep = __lanes::Sweep::new(#first.of_lane(__lane), #last.of_lane(__lane));
                    #setup
                    #steps
                }
                __lanes::flush();
            } else {
                #otherwise
            }
        }
    }
}
