//! `#[device]` on an `impl` or a trait: each method as written, with its other products beside it.

use super::twins::{Twin, twins};
use crate::emit::{Rt, method_twin};
use crate::parse::is_built_in;
use crate::parse::signature::{acc, parameters};
use crate::scalar;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    Attribute, Block, Error, ImplItem, ItemFn, ItemImpl, ItemTrait, Result, Signature, TraitItem, Visibility,
    parse_quote,
};

/// The body for the host, and the other products.
fn method(
    attributes: &[Attribute],
    visibility: &Visibility,
    signature: &Signature,
    body: &Block,
) -> Result<(Block, [Twin; 3])> {
    let name = &signature.ident;
    if is_built_in(&name.to_string()) {
        return Err(Error::new_spanned(
            name,
            format!("in a kernel `{name}` is a built-in method; give this one another name"),
        ));
    }
    if let Some((ty, _)) = acc(&parameters(signature)?) {
        return Err(Error::new_spanned(ty, "a method cannot take `acc`; use a free function"));
    }
    let mut function: ItemFn = parse_quote!(#visibility #signature #body);
    let host = *scalar::function(&function)?.block;
    function.sig.generics.make_where_clause().predicates.push(parse_quote!(Self: #Rt::Value));
    let mut products = twins(&function, |product| method_twin(name, product), quote!(false))?.products;
    for condition in attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")) {
        products.iter_mut().for_each(|Twin { signature, .. }| *signature = quote!(#condition #signature));
    }
    Ok((host, products))
}

pub fn implementation(mut block: ItemImpl) -> Result<TokenStream> {
    let mut added = Vec::new();
    for item in &mut block.items {
        let ImplItem::Fn(written) = item else { continue };
        let (host, products) = method(&written.attrs, &written.vis, &written.sig, &written.block)?;
        written.block = host;
        added.extend(products.map(|twin| ImplItem::Verbatim(twin.into_token_stream())));
    }
    block.items.extend(added);
    Ok(block.into_token_stream())
}

pub fn trait_definition(mut definition: ItemTrait) -> Result<TokenStream> {
    let mut added = Vec::new();
    for item in &mut definition.items {
        let TraitItem::Fn(written) = item else { continue };
        let body = written.default.clone().unwrap_or(parse_quote!({}));
        let (host, products) = method(&written.attrs, &Visibility::Inherited, &written.sig, &body)?;
        written.default = written.default.is_some().then_some(host);
        let item = |twin @ Twin { signature, .. }: &Twin| {
            if written.default.is_some() { quote!(#twin) } else { quote!(#signature;) }
        };
        added.extend(products.iter().map(item).map(TraitItem::Verbatim));
    }
    definition.items.extend(added);
    Ok(definition.into_token_stream())
}
