//! The products of one `#[device]` function or method, besides the one that is written.

use super::{instance, quiet};
use crate::emit::{self, Rt};
use crate::parse::held;
use crate::parse::signature::{self, Parameter, ParameterKind};
use crate::tree::{Function, Operand};
use crate::{ir, lanes, parse, scalar};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{FnArg, ItemFn, Result, ReturnType};

pub struct Twin {
    pub signature: TokenStream,
    pub body: TokenStream,
}

pub struct Twins {
    pub function: Function,
    /// `describe`, `checked` and `lanes`.
    pub products: [Twin; 3],
    /// For a function that takes nothing but values, which is all that is ever asked for bounds.
    pub span: Option<Twin>,
}

impl ToTokens for Twin {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { signature, body } = self;
        tokens.extend(quote!(#signature { #body }));
    }
}

/// `name` gives the name of each product, and `has_barrier` says whether the function waits.
pub fn twins(written: &ItemFn, name: impl Fn(&str) -> Ident, has_barrier: TokenStream) -> Result<Twins> {
    let parameters = signature::parameters(&written.sig)?;
    let function = parse::function(written, &parameters, false)?;
    let index = signature::acc(&parameters).map(|(_, index)| index);
    let result = match &written.sig.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => quote!(#ty),
    };
    let referred = parameters.iter().filter_map(|parameter| match &parameter.kind {
        ParameterKind::Reference { ty, .. } => Some(ty),
        _ => None,
    });
    let results = held(&quote!((#result #(, #referred)*)));
    // A method is found through something of its receiver's type, which it does not read. One that changes its
    // receiver can only do so where the caller will write it back.
    let stand_in = match (written.sig.inputs.first(), parameters.first()) {
        (
            Some(FnArg::Receiver(_)),
            Some(Parameter { kind: ParameterKind::Reference { writable: true, .. }, .. }),
        ) => quote!(self, _: #Rt::scalar::InLocalVariable,),
        (Some(FnArg::Receiver(_)), _) => quote!(self, _: impl ::core::marker::Sized,),
        _ => quote!(),
    };
    // With `acc` it may hold a barrier, so its lane code runs a whole block. Without, it runs one group.
    let (prefix, context) = match index {
        Some(_) => (
            "stored",
            quote!(__block: &#Rt::lanes::Block<'_, impl #Rt::lanes::Isa>, __crowd: #Rt::lanes::Crowd),
        ),
        None => ("v", quote!(__group: #Rt::lanes::Group<impl #Rt::lanes::Isa>, __mask: #Rt::lanes::Mask)),
    };
    let holder = |ty: &dyn ToTokens| match index {
        Some(_) => quote!(impl #Rt::lanes::Source<Value = #ty>),
        None => quote!(#Rt::lanes::Val<#ty, impl #Rt::lanes::Shape>),
    };
    let (mut described, mut on_lanes, mut spans) = (Vec::new(), Vec::new(), Vec::new());
    for (parameter, operand) in parameters.iter().zip(&function.parameters) {
        let (symbolic, in_lanes, span) = match &parameter.kind {
            ParameterKind::Acc { ty, .. } => {
                (quote!(::core::marker::PhantomData<#ty>), quote!(::core::marker::PhantomData<#ty>), None)
            }
            ParameterKind::Slice { element, .. } => (
                quote!(#Rt::ir::Slice<#element>),
                quote!(#Rt::lanes::Memory<#element, impl #Rt::lanes::Access>),
                None,
            ),
            ParameterKind::Value(ty) | ParameterKind::Reference { ty, .. } => {
                let ty = held(ty);
                (quote!(#Rt::ir::Sym<#ty>), holder(&ty), Some(quote!(#Rt::lanes::Span<#ty>)))
            }
        };
        let declared = |prefix, ty| {
            [Operand::tokens(*operand, prefix), quote!(: #ty)].into_iter().collect::<TokenStream>()
        };
        described.push(declared("v", symbolic));
        on_lanes.push(declared(prefix, in_lanes));
        spans.push(span.map(|span| declared("span", span)));
    }

    let (declaration, instance) = instance(&written.sig.generics);
    let (generics, _, clause) = written.sig.generics.split_for_impl();
    let (watched, instrumented) = scalar::instrumented(written, &parameters, false, &instance);
    let (entry, returned, visibility, quiet) =
        (emit::site(written.sig.ident.span()), holder(&results), &written.vis, quiet());
    let inlined = quote!(#[cfg_attr(not(debug_assertions), inline(always))]);
    let twin = |attributes: TokenStream, product, rest: TokenStream, body: TokenStream| {
        let (name, safety) = (name(product), (product == "lanes").then(|| quote!(unsafe)));
        Twin {
            signature: quote!(#[doc(hidden)] #quiet #attributes #visibility #safety fn #name #generics #rest #clause),
            body: quote!(#declaration #body),
        }
    };
    // `lanes` requires arguments that are as the written function's would be, and belong to the running block.
    let products = [
        twin(
            quote!(),
            "describe",
            quote!((#stand_in __builder: &mut #Rt::ir::Builder, #(#described),*) -> #Rt::ir::Sym<#results>),
            ir::body(&function, index, &instance),
        ),
        twin(
            quote!(),
            "checked",
            quote!((#(#watched),*) -> #result),
            quote!(#Rt::checked::meet(#has_barrier, 0, #entry); #instrumented),
        ),
        twin(
            inlined.clone(),
            "lanes",
            quote!((#stand_in #context, #(#on_lanes),*) -> ::core::option::Option<#returned>),
            lanes::body(&function, index, &instance),
        ),
    ];
    let spans: Option<Vec<_>> = spans.into_iter().collect();
    let span = spans.map(|spans| {
        twin(
            inlined,
            "span",
            quote!((#(#spans),*) -> #Rt::lanes::Span<#results>),
            lanes::helper_span(&function),
        )
    });
    Ok(Twins { function, products, span })
}
