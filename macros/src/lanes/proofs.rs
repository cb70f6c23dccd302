//! Moves a loop's range checks in front of it. There, interval arithmetic bounds each index over the whole nest of
//! loops. If all are in range a copy without those checks runs, and otherwise the loop as it was, so that a fault
//! is found just where it would have been.

use super::copies::renamed;
use crate::emit::{self, Rt};
use crate::tree::{
    self, Barriers, Callee, Direction, For, Function, Label, Mem, Names, Operand, Operation, Proof, Rvalue,
    Stmt, Var,
};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::{BTreeSet, HashMap};
use std::slice::from_ref;

/// `strided` are the loops that will go outside the lane groups.
pub fn lift_checks(stmts: &mut [Stmt], names: &mut Names, strided: &BTreeSet<Label>) {
    for stmt in stmts {
        let nest = from_ref(&*stmt);
        let is_in_a_piece = || {
            !Barriers::within(nest).are_possible()
                && tree::all(nest).into_iter().all(|inner| {
                    !matches!(inner, Stmt::Sweep(_))
                        && inner.label().is_none_or(|label| !strided.contains(&label))
                })
        };
        if matches!(stmt, Stmt::For(_))
            && is_in_a_piece()
            && let Some(proof) = prove(stmt, names)
        {
            *stmt = Stmt::Proof(proof);
        } else if !matches!(stmt, Stmt::Sweep(_)) {
            stmt.bodies_mut().into_iter().for_each(|body| lift_checks(body, names, strided));
        }
    }
}

fn prove(nest: &Stmt, names: &mut Names) -> Option<Proof> {
    let nest = from_ref(nest);
    let mutable = tree::assigned(nest);
    let mut search =
        Search { bounded: &tree::free(nest) - &mutable, mutable, steps: Vec::new(), claims: Vec::new() };
    search.follow(nest);
    let Search { steps, claims, .. } = search;
    claims.first()?;

    let steps = tree::needed_for(&steps, claims.iter().map(|(_, index)| *index).collect());

    let mut copies = HashMap::new();
    let unchecked = renamed(nest.to_vec(), &mut copies, names);
    let proven = claims.iter().map(|(_, index)| copies[index]).collect();
    Some(Proof { steps, claims, proven, unchecked, checked: nest.to_vec() })
}

struct Search {
    mutable: BTreeSet<Var>,
    bounded: BTreeSet<Var>,
    steps: Vec<Stmt>,
    claims: Vec<(Mem, Var)>,
}

impl Search {
    /// An access under a condition is left out, since the condition may be what keeps it in range.
    fn follow(&mut self, stmts: &[Stmt]) {
        for stmt in stmts {
            let has_bounded_inputs =
                stmt.vars().iter().all(|var| Some(*var) == stmt.defined() || self.bounded.contains(var));
            match stmt {
                Stmt::Store { memory, index, .. } | Stmt::Let { value: Rvalue::Load(memory, index), .. } => {
                    let is_new = self.bounded.contains(index) && !self.claims.contains(&(*memory, *index));
                    self.claims.extend(is_new.then_some((*memory, *index)));
                }
                Stmt::Let { var, value, .. }
                    if has_bounded_inputs && !self.mutable.contains(var) && span_of(value).is_some() =>
                {
                    self.bounded.insert(*var);
                    self.steps.push(stmt.clone());
                }
                Stmt::For(counted) => {
                    if has_bounded_inputs {
                        self.bounded.insert(counted.counter);
                        self.steps.push(Stmt::For(For { body: Vec::new(), ..counted.clone() }));
                    }
                    self.follow(&counted.body);
                }
                Stmt::Block(_, body) => self.follow(body),
                _ => {}
            }
            if !tree::escapes(from_ref(stmt)).is_empty() {
                return;
            }
        }
    }
}

/// The bounds on a value, from those on its operands, if interval arithmetic has a rule for it.
fn span_of(value: &Rvalue) -> Option<TokenStream> {
    let operands: Vec<_> = value.operands().into_iter().map(|operand| operand.named("span")).collect();
    let is_bounded = |name: &Ident| ["add", "sub", "mul"].iter().any(|known| name == known);
    Some(match (value, &operands[..]) {
        (Rvalue::Const(rust, original), _) => {
            let ty = original.named("type");
            quote!(__lanes::Span::of(&#ty.constant(#rust)))
        }
        (Rvalue::Copy(_) | Rvalue::Like(..), [of, ..]) => quote!(#of),
        (Rvalue::Subscript(_), [of]) => quote!(#of.subscript()),
        (Rvalue::Convert(_, ty), [of]) if ty.to_string() != "_" => quote!(#of.convert::<#ty>()),
        (Rvalue::Apply(name, _), [a, b]) if is_bounded(name) => quote!(#a.#name(#b)),
        (Rvalue::Operate(Operation { dispatch, name, .. }), [a, b]) if is_bounded(name) => {
            let operator = emit::operator(*dispatch, name);
            quote!(#Rt::operate::span::<#operator, _, _>(#a, #b))
        }
        (Rvalue::Offset(..), [start, index]) => quote!(#start.offset(#index)),
        (Rvalue::LaterStart(..), [start, skipped]) => quote!(#start.offset(#skipped).convert::<usize>()),
        (Rvalue::Argument(field), _) => quote!(__lanes::Span::of(&#field)),
        (Rvalue::Call(Callee::Function(path), given), [_, ..])
            if given.iter().all(|operand| matches!(operand, Operand::Value(_))) =>
        {
            let span = emit::twin(path, "span");
            quote!(#span(#(#operands),*))
        }
        _ => return None,
    })
}

fn step(stmt: &Stmt) -> Option<TokenStream> {
    let name = stmt.defined()?.named("span");
    match stmt {
        Stmt::Let { ty, value, .. } => {
            let (ty, span) = (ty.iter(), span_of(value)?);
            Some(quote!(let #name #(: __lanes::Span<#ty>)* = #span;))
        }
        Stmt::For(For { start, end, inclusive, step, direction, .. }) => {
            let (start, end, upwards) = (start.named("span"), end.named("span"), *direction == Direction::Up);
            let step = step.map(|step| step.named("span")).map_or(
                quote!(::core::option::Option::None::<__lanes::Span<usize>>),
                |step| quote!(::core::option::Option::Some(#step)),
            );
            Some(quote!(let #name = #start.counter(#end, #inclusive, #step, #upwards);))
        }
        _ => None,
    }
}

/// The results of helpers. How one is used may settle its type, and the proof does not see all uses.
pub fn calls(proof: &Proof) -> impl Iterator<Item = Var> {
    proof
        .steps
        .iter()
        .filter(|step| matches!(step, Stmt::Let { value: Rvalue::Call(..), .. }))
        .filter_map(Stmt::defined)
}

/// An expression for whether the proof holds.
pub fn condition(proof: &Proof) -> TokenStream {
    let outside = tree::free(&proof.steps).into_iter().map(|var| {
        let span = var.named("span");
        quote!(let #span = __lanes::Span::of(&#var);)
    });
    let steps = proof.steps.iter().map(step);
    let results = calls(proof)
        .map(|var| (var.named("type"), var.named("span")))
        .map(|(ty, span)| quote!(#ty.span(#span);));
    let claims = proof.claims.iter().map(|(memory, index)| {
        let span = index.named("span");
        quote!(#span.is_below(#memory.length()))
    });
    quote!({ #(#outside)* #(#steps)* #(#results)* #(#claims)&* })
}

/// The statements of a helper's `span` function. Only one that is all index arithmetic has bounds.
pub fn helper_span(function: &Function) -> TokenStream {
    let steps: Option<TokenStream> = function.body.iter().map(step).collect();
    let is_straight = function.body.iter().all(|stmt| matches!(stmt, Stmt::Let { .. }));
    let (Some(steps), Some(result), true) = (steps, function.result, is_straight) else {
        return quote!(#Rt::lanes::Span::UNKNOWN);
    };
    let literals =
        tree::definitions(&function.body).into_iter().filter(|(_, value)| matches!(value, Rvalue::Const(..)));
    let (literals, items, result) =
        (literals.map(|(var, _)| var.named("type")), &function.items, result.named("span"));
    quote! {
        use #Rt::{in_scope::*, lanes as __lanes};
        #(#items)*
        #(let #literals = __lanes::Typed::OPEN;)*
        #steps #result
    }
}
