//! `#[device]` on an `impl` or a trait: each method as written, with its other products beside it.

use super::operators::{self, Author};
use super::twins::{Source, Twin};
use super::{bounds, quiet};
use crate::emit::{Rt, method_twin};
use crate::parse::{MethodKind, Role, method_kind};
use crate::scalar;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::*;

/// The other products of a method.
pub fn twins(mut method: ItemFn, author: Author) -> Result<Vec<Twin>> {
    method.sig.generics.make_where_clause().predicates.push(parse_quote!(Self: #Rt::Value));
    let (name, visibility) = (&method.sig.ident, &method.vis);
    let mut twins = match method_kind(&name.to_string()) {
        MethodKind::Numeric => {
            let mut source = Source::new(&method, Role::Operator)?;
            source.function.names.blames_caller = author == Author::Library;
            source.numeric_twins(|product| method_twin(name, product))?
        }
        MethodKind::Ordinary => {
            let source = Source::new(&method, Role::Method)?;
            let (changes, quiet, mut twins) = (
                method_twin(name, "changes"),
                quiet(),
                source.twins(super::Placement::Inline, |product| method_twin(name, product)),
            );
            twins.extend(method.sig.receiver().map(|_| Twin {
                signature: quote!(#[doc(hidden)] #quiet #[inline(always)] #visibility fn #changes(&self) -> ::core::primitive::bool),
                body: source.changes_receiver().into_token_stream(),
            }));
            twins
        }
        _ => {
            return Err(Error::new_spanned(
                name,
                format!("kernels reserve the name `{name}` for Rust's own types; give this method another"),
            ));
        }
    };
    for condition in method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")) {
        twins.iter_mut().for_each(|Twin { signature, .. }| *signature = quote!(#condition #signature));
    }
    Ok(twins)
}

pub fn as_function(ImplItemFn { attrs, vis, sig, block, .. }: &ImplItemFn) -> ItemFn {
    parse_quote!(#(#attrs)* #vis #sig #block)
}

pub fn trait_name(block: &ItemImpl) -> Option<&Ident> {
    block.trait_.as_ref().and_then(|(path, _)| path.segments.last()).map(|last| &last.ident)
}

pub fn implementation(written: &ItemImpl) -> Result<TokenStream> {
    let (mut host, mut methods) = (written.clone(), Vec::new());
    for item in &mut host.items {
        let ImplItem::Fn(method) = item else { continue };
        methods.push(as_function(method));
        method.block = *scalar::function(&as_function(method))?.block;
    }
    let twins = |visibility: Option<Visibility>| -> Result<Vec<Twin>> {
        let each = |method: &ItemFn| {
            twins(
                ItemFn { vis: visibility.clone().unwrap_or(method.vis.clone()), ..method.clone() },
                Author::User,
            )
        };
        Ok(methods.iter().map(each).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    };
    let (generics, ty) = (bounds::for_products(&written.generics), &written.self_ty);
    let beside = match trait_name(written).map(Ident::to_string).as_deref() {
        Some("Index" | "IndexMut" | "Deref" | "DerefMut") => {
            return Err(Error::new_spanned(
                trait_name(written),
                "in a kernel nothing returns a reference; write a method that gives a value",
            ));
        }
        Some(name @ ("From" | "TryFrom" | "TryInto" | "Clone" | "Iterator")) => {
            return Err(Error::new_spanned(
                trait_name(written),
                format!("a kernel cannot call the methods of `{name}`; write a method of your own"),
            ));
        }
        // The host works these out.
        Some("Default" | "Eq") => quote!(),
        // An inherent `impl` can have more methods than the trait does.
        None | Some("Ord") => {
            let ((generics, _, clause), twins) =
                (generics.split_for_impl(), twins(written.trait_.is_some().then(|| parse_quote!(pub)))?);
            quote!(impl #generics #ty #clause { #(#twins)* })
        }
        Some(name) if !operators::operators_of(name).is_empty() => {
            operators::products(written, Author::User)?
        }
        Some(_) => {
            host.items.extend(twins(None)?.iter().map(|twin| ImplItem::Verbatim(twin.to_token_stream())));
            host.generics = generics;
            quote!()
        }
    };
    Ok(quote!(#host #beside))
}

pub fn trait_definition(mut definition: ItemTrait) -> Result<TokenStream> {
    let mut added = Vec::new();
    for item in &mut definition.items {
        match item {
            TraitItem::Fn(TraitItemFn { attrs, sig, default, .. }) => {
                let body = default.clone().unwrap_or(parse_quote!({}));
                let method: ItemFn = parse_quote!(#(#attrs)* #sig #body);
                if let Some(host) = default {
                    *host = *scalar::function(&method)?.block;
                }
                let item = |twin @ Twin { signature, .. }: &Twin| {
                    if default.is_some() { quote!(#twin) } else { declaration(signature) }
                };
                added.extend(twins(method, Author::User)?.iter().map(item).map(TraitItem::Verbatim));
            }
            TraitItem::Type(associated) => bounds::promise(&mut associated.bounds),
            _ => {}
        }
    }
    definition.items.extend(added);
    definition.generics = bounds::for_products(&definition.generics);
    bounds::promise(&mut definition.supertraits);
    Ok(definition.into_token_stream())
}

/// A twin without its body, in which a parameter cannot be a pattern.
pub fn declaration(signature: &TokenStream) -> TokenStream {
    let mut method: TraitItemFn = parse_quote!(#signature {});
    method
        .attrs
        .retain(|attribute| !attribute.path().is_ident("inline") && !attribute.path().is_ident("cfg_attr"));
    for input in &mut method.sig.inputs {
        match input {
            FnArg::Typed(typed) => *typed.pat = parse_quote!(_),
            FnArg::Receiver(receiver) => receiver.mutability = None,
        }
    }
    let TraitItemFn { attrs, sig, .. } = method;
    quote!(#(#attrs)* #sig;)
}
