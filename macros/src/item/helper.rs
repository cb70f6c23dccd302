//! `#[device]`: the function as written, and a type of the same name that holds its other products. A `use` of
//! the function brings the type along, so a caller's macro can name them without knowing where they are.

use super::{instance, quiet};
use crate::emit::{self, Rt};
use crate::parse::signature::{self, Parameter, ParameterKind};
use crate::tree::{self, Barriers, Operand, Rvalue};
use crate::{ir, lanes, parse, scalar};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ItemFn, Result, ReturnType};

pub fn helper(written: &ItemFn) -> Result<TokenStream> {
    let parameters = signature::parameters(&written.sig)?;
    let function = parse::function(written, &parameters, false)?;
    let index = signature::acc(&parameters).map(|(_, index)| index);
    let result = match &written.sig.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => quote!(#ty),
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
    let (described, on_lanes): (Vec<_>, Vec<_>) = parameters
        .iter()
        .zip(&function.parameters)
        .map(|(parameter, operand)| match (&parameter.kind, operand) {
            (ParameterKind::Acc { ty, .. }, _) => {
                let acc = quote!(__acc: ::core::marker::PhantomData<#ty>);
                (acc.clone(), acc)
            }
            (ParameterKind::Slice { element, .. }, Operand::Memory(memory)) => (
                quote!(#memory: #Rt::ir::Slice<#element>),
                quote!(#memory: #Rt::lanes::Memory<#element, impl #Rt::lanes::Access>),
            ),
            (ParameterKind::Value(ty), Operand::Value(var)) => {
                let (name, holder) = (var.named(prefix), holder(ty));
                (quote!(#var: #Rt::ir::Sym<#ty>), quote!(#name: #holder))
            }
            _ => unreachable!("the parser made an operand of each parameter's kind"),
        })
        .unzip();

    // Only a call that passes nothing but values is ever asked for bounds.
    let spans = parameters.iter().zip(&function.parameters).map(|pair| match pair {
        (Parameter { kind: ParameterKind::Value(ty), .. }, Operand::Value(var)) => {
            let name = var.named("span");
            Some(quote!(#name: #Rt::lanes::Span<#ty>))
        }
        _ => None,
    });
    let spans: Option<Vec<_>> = spans.collect();

    // Counting every callee makes recursion a cycle between constants, which rustc refuses.
    let callees = tree::definitions(&function.body).into_values().filter_map(|value| match value {
        Rvalue::Call(path, _) => Some(path.clone()),
        _ => None,
    });
    let barriers = Barriers { helpers: callees.collect(), ..Barriers::within(&function.body) };

    let (scalar, held_result) = (scalar::function(written)?, holder(&result));
    let (declaration, instance) = instance(&written.sig.generics);
    let (describe, lanes) = (ir::body(&function, index, &instance), lanes::body(&function, index, &instance));
    let (visibility, name, items, quiet) = (&written.vis, &written.sig.ident, &function.items, quiet());
    let (watched, instrumented) = scalar::instrumented(written, &parameters, false, &instance);
    let entry = emit::site(name.span());
    let (generics, _, clause) = written.sig.generics.split_for_impl();
    let span = spans.map(|spans| {
        let body = lanes::helper_span(&function);
        quote! {
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn span #generics (#(#spans),*) -> #Rt::lanes::Span<#result> #clause { #body }
        }
    });
    Ok(quote! {
        #scalar

        #[doc(hidden)]
        #quiet
        #visibility enum #name {}

        #quiet
        const _: bool = #name::HAS_BARRIER;

        #quiet
        impl #name {
            pub const HAS_BARRIER: bool = { #(#items)* #barriers };

            pub fn describe #generics (__builder: &mut #Rt::ir::Builder, #(#described),*) -> #Rt::ir::Sym<#result> #clause {
                #declaration
                #describe
            }

            #span

            pub fn checked #generics (#(#watched),*) -> #result #clause {
                #declaration
                #Rt::checked::meet(Self::HAS_BARRIER, 0, #entry);
                #instrumented
            }

            /// # Safety
            /// The arguments are as the scalar function's would be, and belong to the running block.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub unsafe fn lanes #generics (#context, #(#on_lanes),*)
                -> ::core::option::Option<#held_result> #clause
            {
                #declaration
                #lanes
            }
        }
    })
}
