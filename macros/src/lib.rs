//! The `#[kernel]` and `#[device]` attributes of guanaco. Depend on `guanaco` instead.
//!
//! `parse` turns a function into the `tree`, `passes` simplify it, and each of `scalar`, `ir` and `lanes` makes
//! one product. None of them knows a type: the code that they emit lets rustc infer each one.

mod emit;
mod ir;
mod item;
mod lanes;
mod parse;
mod passes;
mod scalar;
mod tree;

use proc_macro::TokenStream;
use syn::{Error, Item, Result};

/// Makes a function a kernel. Its first parameter is the accelerator, `acc: &A` with `A: Acc`.
///
/// Calling it without `acc` binds its arguments for `Queue::launch`: `&[T]` takes `&buffer`, `&mut [T]` takes
/// `&mut buffer`, and anything else is passed by value. In a turbofish, write `_` for `A`.
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, |item| match item {
        Item::Fn(function) => item::kernel(&function),
        other => Err(Error::new_spanned(other, "`#[kernel]` goes on a function")),
    })
}

/// Lets kernels call a function, or the methods of an `impl` or a trait, from any crate. What takes no `acc` stays
/// ordinary Rust on the host.
///
/// A free function may take `acc`, and then wait at barriers and declare shared arrays. Its name is taken as a type
/// name too, so a module beside it cannot have the same one.
#[proc_macro_attribute]
pub fn device(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, |item| match item {
        Item::Fn(function) => item::helper(&function),
        Item::Impl(block) => item::implementation(block),
        Item::Trait(definition) => item::trait_definition(definition),
        other => Err(Error::new_spanned(other, "`#[device]` goes on a function, an `impl` or a trait")),
    })
}

/// Lets kernels hold a struct whose fields they can hold. It must be `Copy`.
#[proc_macro_derive(Value)]
pub fn value(item: TokenStream) -> TokenStream {
    expand(TokenStream::new(), item, |item| match item {
        Item::Struct(definition) => item::value(&definition),
        other => Err(Error::new_spanned(other, "`Value` is derived for structs")),
    })
}

fn expand(
    arguments: TokenStream,
    item: TokenStream,
    products: fn(Item) -> Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let expanded =
        syn::parse::<syn::parse::Nothing>(arguments).and_then(|_| syn::parse(item)).and_then(products);
    expanded.unwrap_or_else(Error::into_compile_error).into()
}
