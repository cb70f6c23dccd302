//! The items that each attribute expands to, around the three products.

mod binding;
mod bounds;
mod derive;
mod helper;
mod kernel;
mod library;
mod methods;
mod numeric;
mod operators;
mod shared;
mod twins;

pub use derive::{arguments, enumeration, structure};
pub use helper::helper;
pub use kernel::{kernel, lane_code};
pub use library::{intrinsic_methods, library};
pub use methods::{implementation, trait_definition};
pub use twins::Placement;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{ConstParam, GenericParam, Generics, Ident, TypeParam};

/// The user's lints are for the scalar body. They would only repeat themselves on the other products.
fn quiet() -> TokenStream {
    quote!(#[allow(warnings, unused, overflowing_literals, clippy::all, clippy::pedantic, clippy::restriction)])
}

/// The names of the type and const parameters.
fn instance_arguments(generics: &Generics) -> Vec<&Ident> {
    let names = generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
        GenericParam::Lifetime(_) => None,
    });
    names.collect()
}

/// Declares `__Instance`, a type for each instantiation of a function, and gives its name.
fn instance(generics: &Generics) -> (TokenStream, TokenStream) {
    let parameters = generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(TypeParam { ident, .. }) => Some(quote!(#ident)),
        GenericParam::Const(ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
        GenericParam::Lifetime(_) => None,
    });
    let (types, arguments) =
        (generics.type_params().map(|parameter| &parameter.ident), instance_arguments(generics));
    let declaration =
        quote!(struct __Instance<#(#parameters),*>(::core::marker::PhantomData<(#(#types,)*)>););
    (declaration, quote!(__Instance<#(#arguments),*>))
}
