//! The products of one `#[device]` function or method, besides the one that is written.

use super::bounds::Promiser;
use super::{instance, instance_arguments, quiet};
use crate::emit::Rt;
use crate::emit::inlined;
use crate::parse::Role;
use crate::parse::signature::{self, Parameter, ParameterKind};
use crate::tree::{Function, Operand, Quotes};
use crate::{dependency, desugar, ir, lanes, parse, scalar};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{FnArg, Generics, ItemFn, Result, ReturnType};

/// What the products are made from.
pub struct Source {
    /// As the user wrote it.
    original: ItemFn,
    /// Desugared, and with the bounds that the products need.
    pub written: ItemFn,
    pub parameters: Vec<Parameter>,
    pub function: Function,
}

/// Where a helper's lane code goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    Inline,
    Apart,
    /// It is for GPUs.
    Nowhere,
}

pub struct Twin {
    pub signature: TokenStream,
    pub body: TokenStream,
}

impl ToTokens for Twin {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { signature, body } = self;
        tokens.extend(quote!(#signature { #body }));
    }
}

impl Source {
    pub fn new(original: &ItemFn, role: Role) -> Result<Self> {
        let mut written = desugar::function(original)?;
        Promiser.visit_signature_mut(&mut written.sig);
        let parameters = signature::parameters(&written.sig)?;
        let mut function = parse::function(&written, &parameters, role)?;
        if !dependency::is_guanaco() {
            function.names.quotes = Quotes::of(original);
        }
        Ok(Self { original: scalar::function(original)?, written, parameters, function })
    }

    pub fn result(&self) -> TokenStream {
        if let ReturnType::Type(_, ty) = &self.written.sig.output { quote!(#ty) } else { quote!(()) }
    }

    /// Its result, and what each reference refers to.
    fn results(&self) -> TokenStream {
        let referred = self.parameters.iter().filter_map(|parameter| match &parameter.kind {
            ParameterKind::Reference { ty, .. } => Some(ty),
            _ => None,
        });
        let result = self.result();
        quote!((#result #(, #referred)*))
    }

    pub fn changes_receiver(&self) -> bool {
        self.written.sig.receiver().is_some()
            && matches!(self.parameters[0].kind, ParameterKind::Reference { writable: true, .. })
    }

    /// With `#[inline]`, a product is compiled only where it is used.
    pub(super) fn qualifiers(&self, is_forced: bool) -> TokenStream {
        let (inlined, visibility) =
            (if is_forced { inlined() } else { quote!(#[inline]) }, &self.written.vis);
        quote!(#inlined #visibility)
    }

    /// `rest` is the parameters and the result.
    pub(super) fn twin(
        &self,
        qualifiers: TokenStream,
        name: Ident,
        generics: &Generics,
        rest: TokenStream,
        body: TokenStream,
    ) -> Twin {
        let (quiet, (declaration, _)) = (quiet(), instance(&self.written.sig.generics));
        let (generics, _, clause) = generics.split_for_impl();
        Twin {
            signature: quote!(#[doc(hidden)] #quiet #qualifiers fn #name #generics #rest #clause),
            body: quote!(#declaration #body),
        }
    }

    /// The parameters of a product of the tree, given how that holds a value and a memory of each type.
    fn declared(
        &self,
        prefix: &str,
        value: impl Fn(&dyn ToTokens) -> TokenStream,
        memory: impl Fn(&dyn ToTokens) -> TokenStream,
        receiver: TokenStream,
    ) -> TokenStream {
        let declare = |(parameter, operand): (&Parameter, &Operand)| {
            let ty = match &parameter.kind {
                ParameterKind::Acc { ty, .. } => quote!(::core::marker::PhantomData<#ty>),
                ParameterKind::Slice { element, .. } => {
                    let (memory, start, len) = (
                        memory(element),
                        value(&quote!(impl #Rt::Start)),
                        value(&quote!(::core::primitive::usize)),
                    );
                    quote!((#memory, #start, #len))
                }
                ParameterKind::Fields { ty, .. } => quote!(&#Rt::arguments::Fields<#ty, #receiver>),
                ParameterKind::Value(ty) | ParameterKind::Reference { ty, .. } => value(ty),
            };
            let name = operand.tokens(prefix);
            quote!(#name: #ty,)
        };
        self.parameters.iter().zip(&self.function.parameters).map(declare).collect()
    }

    pub(super) fn described(&self) -> TokenStream {
        self.declared(
            "v",
            |ty| quote!(#Rt::ir::Sym<#ty>),
            |ty| quote!(#Rt::ir::Slice<#ty>),
            quote!(#Rt::ir::Builder),
        )
    }

    /// The parameters and the statements of `scalar`. With `acc`, it also gives the answer that `describe` does.
    fn instrumented(&self, describe: &Ident, owner: &TokenStream) -> (Vec<TokenStream>, TokenStream) {
        let Self { written, parameters, function, .. } = self;
        let (body, each) =
            (scalar::body(written, parameters, function, owner), written.sig.inputs.iter().zip(parameters));
        if signature::acc(parameters).is_none() {
            return (each.map(|(input, it)| scalar::parameter(input, &it.pattern, &it.kind)).collect(), body);
        }
        let (mut inputs, mut lets, mut symbols) = (Vec::new(), Vec::new(), Vec::new());
        let (never, like) = (quote!(#Rt::waits::never), quote!(#Rt::waits::never_like));
        for (at, (input, Parameter { pattern, kind })) in each.enumerate() {
            let given = format_ident!("__given{at}");
            inputs.push(scalar::parameter(input, &given, kind));
            lets.extend(matches!(input, FnArg::Typed(_)).then(|| quote!(let #pattern = #given;)));
            symbols.push(match kind {
                _ if matches!(input, FnArg::Receiver(_)) => quote!(#never()),
                ParameterKind::Acc { .. } | ParameterKind::Slice { .. } => quote!(#given.symbol()),
                ParameterKind::Fields { .. } => quote!(#never()),
                ParameterKind::Value(_) => quote!(#like(&#given)),
                ParameterKind::Reference { .. } => quote!(#like(&*#given)),
            });
        }
        inputs.push(scalar::path_parameter());
        let stand_in = written.sig.receiver().map(|_| quote!(#never(), #Rt::scalar::Assignable,));
        let (generics, result) = (instance_arguments(&written.sig.generics), self.result());
        let body = quote! {
            let __answer = #Rt::waits::Waits::OPEN;
            if false {
                __answer.of(Self::#describe::<#(#generics),*>(#stand_in #never(), #(#symbols),*));
            }
            #(#lets)*
            ((|| -> #result { #body })(), __answer)
        };
        (inputs, body)
    }

    /// The written body again, never run. rustc checks functions with an opaque result, as `lanes` has, before all
    /// others, so it takes one more of them to put a type error in the user's types first.
    fn checked_first(&self, name: Ident) -> Twin {
        let (ItemFn { sig, block, .. }, result) = (&self.original, self.result());
        let inputs = &sig.inputs;
        self.twin(
            self.qualifiers(false),
            name,
            &sig.generics,
            quote!((#inputs) -> impl ::core::marker::Sized),
            quote!(return #Rt::waits::never::<#result>(); #block),
        )
    }

    /// `describe`, `scalar` and `lanes`, under the names that `name` gives. `lanes` requires arguments that are as the
    /// written function's would be, and belong to the running block.
    pub fn twins(&self, placement: Placement, name: impl Fn(&str) -> Ident) -> Vec<Twin> {
        let Self { written, parameters, function, .. } = self;
        let (index, generics) = (signature::acc(parameters).map(|(_, index)| index), &written.sig.generics);
        // A method is found through something of its receiver's type, which it does not read. One that changes its
        // receiver can only do so where the caller will write it back.
        let stand_in = match written.sig.receiver() {
            Some(_) if self.changes_receiver() => quote!(self, _: #Rt::scalar::Assignable,),
            Some(_) => quote!(self, _: impl ::core::marker::Sized,),
            None => quote!(),
        };
        // With `acc` it may hold a barrier, so its lane code runs a whole block. Without, it runs one group.
        let (prefix, context) = match index {
            Some(_) => (
                "stored",
                quote!(__block: &#Rt::lanes::Block<'_, impl #Rt::lanes::Isa>, __crowd: #Rt::lanes::Crowd),
            ),
            None => ("v", group_context()),
        };
        let holder = |ty: &dyn ToTokens| match index {
            Some(_) => quote!(impl #Rt::lanes::Source<Value = #ty>),
            None => quote!(#Rt::lanes::Val<#ty, impl #Rt::lanes::Shape>),
        };
        let returned = |result: TokenStream| match index {
            Some(_) => quote!((#result, #Rt::waits::Waits<impl #Rt::waits::Answer + 'static>)),
            None => result,
        };
        let memory = |ty: &dyn ToTokens| quote!(#Rt::lanes::Memory<#ty, impl #Rt::lanes::Access>);
        let (described, on_lanes) =
            (self.described(), self.declared(prefix, holder, memory, quote!(#Rt::lanes::Arguments)));
        let (results, (_, owner)) = (self.results(), instance(generics));
        let owner = quote!((Self, #owner));
        let (inputs, instrumented) = self.instrumented(&name("describe"), &owner);
        let [symbolic, plain, in_lanes] =
            [quote!(#Rt::ir::Sym<#results>), self.result(), holder(&results)].map(returned);
        let (body, inlined) = (|| lanes::body(function, index, &owner), inlined());
        let lanes = match placement {
            Placement::Inline => Some(body()),
            Placement::Apart => {
                Some(body()).map(|body| quote!(unsafe { __block.apart(#inlined move |__block| { #body }) }))
            }
            Placement::Nowhere => None,
        };
        let mut twins = vec![
            self.checked_first(name("check")),
            self.twin(
                quote!(#[cold]).into_iter().chain(self.qualifiers(false)).collect(),
                name("describe"),
                generics,
                quote!((#stand_in __builder: &mut #Rt::ir::Builder, #described) -> #symbolic),
                ir::body(function, index, &owner),
            ),
            self.twin(
                self.qualifiers(false),
                name("scalar"),
                generics,
                quote!((#(#inputs),*) -> #plain),
                instrumented,
            ),
        ];
        twins.extend(lanes.map(|lanes| {
            self.twin(
                self.qualifiers(true).into_iter().chain(quote!(unsafe)).collect(),
                name("lanes"),
                generics,
                quote!((#stand_in #context, #on_lanes) -> ::core::option::Option<#in_lanes>),
                lanes,
            )
        }));
        twins
    }

    /// For a function that takes nothing but values, which is all that is ever asked for bounds.
    pub fn span(&self) -> Option<Twin> {
        self.function.parameters.iter().all(|operand| matches!(operand, Operand::Value(_))).then(|| {
            let span = |ty: &dyn ToTokens| quote!(#Rt::lanes::Span<#ty>);
            let (spans, result) = (self.declared("span", span, span, quote!()), span(&self.results()));
            let (name, body) = (format_ident!("span"), lanes::helper_span(&self.function));
            self.twin(
                self.qualifiers(true),
                name,
                &self.written.sig.generics,
                quote!((#spans) -> #result),
                body,
            )
        })
    }
}

pub fn group_context() -> TokenStream {
    quote!(__group: #Rt::lanes::Group<impl #Rt::lanes::Isa>, __mask: #Rt::lanes::Mask)
}
