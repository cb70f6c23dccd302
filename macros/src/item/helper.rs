//! `#[device]` on a function: the function as written, and a type of the same name that holds its other products. A
//! `use` of the function brings the type along, so a caller's macro can name them without knowing where they are.

use super::quiet;
use super::twins::{Placement, Source};
use crate::emit::inlined;
use crate::emit::{Rt, twin_type};
use crate::parse::Role;
use crate::parse::signature::ParameterKind;
use crate::scalar;
use crate::tree::{self, Callee, Rvalue};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::HashSet;
use syn::visit::{self, Visit};
use syn::{Error, GenericParam, Ident, ItemFn, Result, Type, TypeImplTrait, TypePath};

pub fn helper(written: &ItemFn, placement: Placement) -> Result<TokenStream> {
    if let Some(receiver) = written.sig.receiver() {
        return Err(Error::new_spanned(receiver, "for a method, put `#[device]` on its `impl` or trait"));
    }
    let source = Source::new(written, Role::Helper)?;
    let (products, span) = (source.twins(placement, |product| format_ident!("{product}")), source.span());
    let callees = tree::definitions(&source.function.body).into_values().filter_map(|value| match value {
        Rvalue::Call(Callee::Function(path), _) => Some(twin_type(path).0),
        _ => None,
    });
    let (scalar, visibility, name, items, quiet) =
        (scalar::function(written)?, &written.vis, &written.sig.ident, &source.function.items, quiet());
    let as_value =
        as_value(&source).filter(|_| placement != Placement::Nowhere && !takes_a_function(written));
    // Naming every callee makes recursion a cycle between constants, which rustc refuses.
    Ok(quote! {
        #scalar

        #[doc(hidden)]
        #quiet
        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        #visibility struct #name {}

        #quiet
        const _: () = #name::DOES_NOT_RECURSE;

        #quiet
        impl #name {
            pub const DOES_NOT_RECURSE: () = { #(#items)* #(#callees::DOES_NOT_RECURSE;)* };
            #(#products)*
            #span
        }

        #as_value
    })
}

/// Such a helper cannot be an argument itself: its written form needs a `Fn`, which a function as a value is not.
fn takes_a_function(written: &ItemFn) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_parenthesized_generic_arguments(&mut self, _: &syn::ParenthesizedGenericArguments) {
            self.0 = true;
        }
    }
    let mut search = Search(false);
    search.visit_generics(&written.sig.generics);
    search.0
}

/// Finds the names that some types settle, if the types can stand in an `impl`.
#[derive(Default)]
struct Settled {
    names: HashSet<Ident>,
    is_opaque: bool,
}

impl Visit<'_> for Settled {
    fn visit_type_impl_trait(&mut self, _: &TypeImplTrait) {
        self.is_opaque = true;
    }

    fn visit_type_path(&mut self, ty: &TypePath) {
        if ty.qself.is_none() {
            visit::visit_type_path(self, ty);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.names.extend(path.get_ident().cloned());
        visit::visit_path(self, path);
    }
}

/// Lets the function be passed as an argument, if it takes only values and their types settle its generics.
fn as_value(source: &Source) -> Option<TokenStream> {
    let by_value = source
        .parameters
        .iter()
        .map(|parameter| if let ParameterKind::Value(ty) = &parameter.kind { Some(ty) } else { None });
    let (types, mut settled): (Vec<&Type>, _) = (by_value.collect::<Option<_>>()?, Settled::default());
    types.iter().for_each(|ty| settled.visit_type(ty));
    let is_settled = |parameter: &GenericParam| match parameter {
        GenericParam::Type(parameter) => settled.names.contains(&parameter.ident),
        GenericParam::Const(parameter) => settled.names.contains(&parameter.ident),
        GenericParam::Lifetime(_) => false,
    };
    let signature = &source.written.sig;
    (!settled.is_opaque && types.len() <= 8 && signature.generics.params.iter().all(is_settled))
        .then_some(())?;

    let ((generics, arguments, clause), name) = (signature.generics.split_for_impl(), &signature.ident);
    let (turbofish, result, quiet, inlined) = (arguments.as_turbofish(), source.result(), quiet(), inlined());
    let (keys, fields): (Vec<u64>, _) =
        ((0..).take(types.len()).collect(), (0..types.len()).map(syn::Index::from));
    let (given, tuple): (Vec<_>, _) =
        (keys.iter().map(|key| format_ident!("__given{key}")).collect(), quote!((#(#types,)*)));
    let field = quote!(#Rt::lanes::field);
    // SAFETY, of the call of `lanes`: it takes only values, which need nothing of the block.
    Some(quote! {
        #Rt::without_fields!(#name);

        #quiet
        impl #generics #Rt::scalar::ScalarOperator<#Rt::instrumented::Faults, #Rt::operator::Call, #tuple> for #name #clause {
            type Output = #result;

            const APPLY: fn(Self, #tuple, &'static #Rt::Site) -> #result = |_, __given, _| {
                // The written function counts as used.
                let _ = #name #turbofish;
                #name::scalar #turbofish(#(__given.#fields),*)
            };
        }

        #quiet
        impl #generics #Rt::operate::Operator<#Rt::operator::Call, #tuple> for #name #clause {
            type Output = #result;
            type Shape<__A: #Rt::lanes::Shape, __B: #Rt::lanes::Shape> = __B::Mixed;

            #[inline]
            fn describe(
                __builder: &mut #Rt::ir::Builder,
                _: #Rt::ir::Sym<Self>,
                __given: #Rt::ir::Sym<#tuple>,
                _: &'static #Rt::Site,
            ) -> #Rt::ir::Sym<#result> {
                #(let #given = __builder.field::<#keys, _>(__given);)*
                #name::describe #turbofish(__builder, #(#given),*)
            }

            #inlined
            fn lanes<__A: #Rt::lanes::Shape, __B: #Rt::lanes::Shape>(
                __group: #Rt::lanes::Group<impl #Rt::lanes::Isa>,
                __mask: #Rt::lanes::Mask,
                _: #Rt::lanes::Val<Self, __A>,
                __given: #Rt::lanes::Val<#tuple, __B>,
                _: &'static #Rt::Site,
            ) -> ::core::option::Option<#Rt::lanes::Val<#result, __B::Mixed>> {
                #Rt::lanes::guarded!(__group, __mask, {
                    unsafe { #name::lanes #turbofish(__group, __mask, #(#field::<#keys, _, _>(__given)),*) }
                })
            }
        }
    })
}
