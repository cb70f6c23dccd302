//! The items that each attribute expands to, around the three products.

mod derive;
mod helper;
mod kernel;
mod methods;
mod twins;

pub use derive::value;
pub use helper::helper;
pub use kernel::kernel;
pub use methods::{implementation, trait_definition};

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericParam, Generics};

/// The user's lints are for the scalar body. They would only repeat themselves on the other products.
fn quiet() -> TokenStream {
    quote!(#[allow(warnings, unused, overflowing_literals, clippy::all, clippy::pedantic, clippy::restriction)])
}

/// Declares `__Instance`, a type for each instantiation of a function, and gives its name.
fn instance(generics: &Generics) -> (TokenStream, TokenStream) {
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for parameter in &generics.params {
        let (name, declared) = match parameter {
            GenericParam::Type(parameter) => (&parameter.ident, None),
            GenericParam::Const(parameter) => (&parameter.ident, Some(&parameter.ty)),
            GenericParam::Lifetime(_) => continue,
        };
        parameters.push(declared.map_or(quote!(#name), |ty| quote!(const #name: #ty)));
        arguments.push(name);
    }
    let types = generics.type_params().map(|parameter| &parameter.ident);
    let declaration =
        quote!(struct __Instance<#(#parameters),*>(::core::marker::PhantomData<(#(#types,)*)>););
    (declaration, quote!(__Instance<#(#arguments),*>))
}
