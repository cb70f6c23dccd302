//! Emits the values that a piece defines.

use super::{Emitter, Pass};
use crate::emit::{self, Rt};
use crate::tree::{Atomic, Mem, Operand, Operation, Origin, Part, Rvalue, Var};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

impl Emitter<'_> {
    pub(super) fn definition(&mut self, var: Var, ty: Option<&TokenStream>, value: &Rvalue) -> TokenStream {
        self.in_piece.insert(var, value.clone());
        let (span, mut value) = (self.function.names.location(var), self.rvalue(var, value));
        let is_mutable = self.shapes.mutable.contains(&var);
        if let Some(moves) = self.shapes.moves(var).filter(|_| is_mutable) {
            let bound = Self::bound(&moves);
            value = quote_spanned!(span=> #bound.counter(__group, #value));
        } else if is_mutable || self.shapes.is_oversized(var) {
            let bound = Self::bound(&self.shapes.value(var));
            value = quote_spanned!(span=> #bound.widen(__group, #value));
        }
        let (mutability, ty, tie) = (is_mutable.then(|| quote!(mut)), ty.iter(), self.tie(var, "v"));
        quote!(let #mutability #var #(: __lanes::Val<#ty, _>)* = #value; #tie)
    }

    /// The `i` of an index `i as usize`, if that is in hand too.
    pub(super) fn cast_from(&self, memory: Mem, mut index: Var) -> Option<Var> {
        // A field of a struct of arguments may be no memory.
        (!matches!(self.function.memories[memory.0].origin, Origin::Field(..))).then_some(())?;
        loop {
            match self.in_piece.get(&index)? {
                Rvalue::Subscript(of) | Rvalue::Copy(of) if !self.shapes.mutable.contains(&index) => {
                    index = *of
                }
                Rvalue::Convert(of, ty) if ty.to_string() == "usize" => {
                    return [index, *of].iter().all(|var| !self.shapes.mutable.contains(var)).then_some(*of);
                }
                _ => return None,
            }
        }
    }

    pub(super) fn cursor(&self, memory: Mem, index: Var, parts: &[Part]) -> TokenStream {
        let (names, site) = (&self.function.names, self.function.names.access(index));
        let steps = parts.iter().map(|part| match *part {
            Part::Field(key) => quote!(field::<#key>(__group)),
            Part::Element(index) => {
                let site = names.access(index);
                quote!(element(__group, __mask, #index, #site)?)
            }
        });
        quote_spanned!(names.location(index)=> #memory.at(__group, __mask, #index, #site)? #(.#steps)*)
    }

    fn operation(&self, operation: &Operation, site: TokenStream) -> TokenStream {
        let guards =
            operation.guards.iter().map(|(guard, expected)| quote!(.guarded(__group, #guard, #expected)));
        let group = if self.pass == Pass::First { quote!(__group) } else { quote!(__group.silent()) };
        let call = operation.call("lanes", quote!(#group, __mask #(#guards)*), site);
        match self.pass {
            Pass::Trial => quote!(__sweep.tried(__group, #call)),
            _ => {
                quote!(match #call { ::core::option::Option::Some(__value) => __value, _ => return ::core::option::Option::None })
            }
        }
    }

    /// Only a kernel has stages. One in a helper would have as many callers as that has, and might not be inlined.
    fn staged(&self, stage: TokenStream, span: Span, work: TokenStream) -> TokenStream {
        let inlined = emit::inlined();
        match self.function.exit {
            Some(_) => quote_spanned!(span=> __lanes::#stage(__group, #inlined || #work)?),
            None => quote_spanned!(span=> #work?),
        }
    }

    fn rvalue(&mut self, var: Var, value: &Rvalue) -> TokenStream {
        let (span, site) = (self.function.names.location(var), self.function.names.site_of(var, value));
        match value {
            Rvalue::Const(rust, original) => {
                self.witnesses.types.insert(*original);
                let ty = original.named("type");
                quote_spanned!(span=> #ty.constant(#rust))
            }
            Rvalue::Zeroed => quote_spanned!(span=> __lanes::zeroed()),
            Rvalue::Copy(of) | Rvalue::Counter { value: of, .. } => quote!(#of),
            Rvalue::Subscript(of) => quote_spanned!(span=> #of.subscript()),
            Rvalue::Query { method, generics } => {
                let index = self.index;
                quote_spanned!(span=> __block.#method::<_, #index, #generics>(__acc, __group))
            }
            Rvalue::Apply(name, operands) => {
                let apply = format_ident!("{}", ["unary", "binary", "ternary"][operands.len() - 1]);
                let shapes = operands.iter().map(|_| quote!(_));
                quote_spanned!(span=> __lanes::#apply::<#Rt::kernel_methods::#name, _, #(#shapes),*>(__group, #(#operands),*))
            }
            Rvalue::Operate(operation) => self.operation(operation, site),
            Rvalue::Reinterpret(of, ty) => {
                quote_spanned!(span=> __lanes::reinterpret::<#ty, _, _>(__group, #of))
            }
            Rvalue::Convert(of, ty) => quote_spanned!(span=> __lanes::convert::<#ty, _, _>(__group, #of)),
            Rvalue::Like(of, like) => quote_spanned!(span=> #of.like(&#like)),
            Rvalue::ConvertLike(of, like) => {
                quote_spanned!(span=> __lanes::convert_like(__group, #of, #like))
            }
            Rvalue::Pair(head, tail) => quote_spanned!(span=> __lanes::pair(#head, #tail)),
            Rvalue::Field(of, key) => quote_spanned!(span=> __lanes::field::<#key, _, _>(#of)),
            Rvalue::WithField(of, key, value) => {
                quote_spanned!(span=> __lanes::with_field::<#key, _, _, _>(#of, #value))
            }
            Rvalue::Array(elements) => {
                let bound = Self::bound(&self.shapes.value(var));
                quote_spanned!(span=> __lanes::array([#(#bound.widen(__group, #elements)),*]))
            }
            Rvalue::Repeat(of, len) => quote_spanned!(span=> __lanes::repeat::<{ #len }, _, _>(__group, #of)),
            Rvalue::Len(of) => quote_spanned!(span=> __lanes::len(&#of)),
            Rvalue::Element { array, axis: Some(axis), .. } => {
                let axis = format_ident!("axis{axis}");
                quote_spanned!(span=> __lanes::#axis(__group, __mask, &#array, #site)?)
            }
            Rvalue::Element { array, index, .. } => {
                quote_spanned!(span=> __lanes::element(__group, __mask, &#array, #index, #site)?)
            }
            Rvalue::SliceLen(memory) => quote!(#memory.length()),
            Rvalue::Offset(start, index) => quote_spanned!(span=> __lanes::offset(__group, #start, #index)),
            Rvalue::LaterStart(start, skipped) => {
                quote_spanned!(span=> __lanes::later_start(__group, #start, #skipped))
            }
            Rvalue::Argument(field) => quote!(#field),
            Rvalue::Changes(receiver, method) => {
                let changes = emit::method_twin(method, "changes");
                quote_spanned!(span=> __lanes::constant(#receiver.stand_in().#changes()))
            }
            Rvalue::Load(memory, index) => {
                let proven = self.proven.contains(index);
                let load = match self.cast_from(*memory, *index) {
                    Some(original) => {
                        quote_spanned!(span=> load_cast::<#proven, _, _, _>(__group, __mask, (#index, #original), #site))
                    }
                    None => quote_spanned!(span=> load::<#proven, _, _>(__group, __mask, #index, #site)),
                };
                self.staged(
                    quote!(staged_load::<Self, _, _>),
                    span,
                    quote_spanned!(span=> unsafe { #memory.#load }),
                )
            }
            Rvalue::LoadPart(memory, index, parts) => {
                let cursor = self.cursor(*memory, *index, parts);
                quote_spanned!(span=> #cursor.load(__group, __mask, #site))
            }
            Rvalue::Atomic(Atomic { update, scope, memory, index, parts, operands }) => {
                let (cursor, update) =
                    (self.cursor(*memory, *index, parts), quote!(#Rt::atomic::Update::#update));
                let [a, b] =
                    [0, 1].map(|at| operands.get(at).map_or(quote!(__lanes::zeroed()), |it| quote!(#it)));
                quote_spanned!(span=> unsafe { __block.may_wait::<#scope>(#update)?; #cursor.atomic::<#scope>(__group, __mask, #update, (#a, #b)) })
            }
            Rvalue::Call(callee, operands) => {
                let given: Vec<_> = operands.iter().map(|operand| operand.tokens("v")).collect();
                let call = callee.call("lanes", given.first().cloned(), quote!(__group, __mask, #(#given),*));
                let call = quote_spanned!(span=> unsafe { #call });
                // A loop over memory that is simplified before its mask is known may keep needless blends.
                let call = if operands.iter().all(|operand| matches!(operand, Operand::Value(_))) {
                    self.staged(quote!(staged::<Self, _>), span, call)
                } else {
                    quote_spanned!(span=> #call?)
                };
                let ty = var.named("type");
                if self.witnesses.types.contains(&var) { quote!(#ty.value(#call)) } else { call }
            }
            Rvalue::OfLane(of) => {
                let lanes = of.named("lanes");
                quote!(#lanes.of_lane(__lane))
            }
            Rvalue::Vote(..) => unreachable!("a vote is a cut"),
        }
    }
}
