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
use syn::{Error, ItemFn, Result};

/// Makes a function a kernel. Its first parameter is the accelerator, `acc: &A` with `A: Acc`.
///
/// Calling it without `acc` binds its arguments for `Queue::launch`: `&[T]` takes `&buffer`, `&mut [T]` takes
/// `&mut buffer`, and anything else is passed by value. In a turbofish, write `_` for `A`.
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, function: TokenStream) -> TokenStream {
    expand("kernel", arguments, function, item::kernel)
}

/// Lets kernels call a function, from any crate. It may take `acc`, and then wait at barriers and declare shared
/// arrays. One that takes no `acc` stays an ordinary function on the host.
///
/// The function's name is taken as a type name too, so a module beside it cannot have the same one.
#[proc_macro_attribute]
pub fn device(arguments: TokenStream, function: TokenStream) -> TokenStream {
    expand("device", arguments, function, item::helper)
}

fn expand(
    attribute: &str,
    arguments: TokenStream,
    function: TokenStream,
    products: fn(&ItemFn) -> Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let expanded = match (proc_macro2::TokenStream::from(arguments), syn::parse(function)) {
        (arguments, _) if !arguments.is_empty() => {
            Err(Error::new_spanned(arguments, format!("`#[{attribute}]` takes no arguments")))
        }
        (_, Ok(syn::Item::Fn(function))) => products(&function),
        (_, Ok(other)) => Err(Error::new_spanned(other, format!("`#[{attribute}]` goes on a free function"))),
        (_, Err(error)) => Err(error),
    };
    expanded.unwrap_or_else(Error::into_compile_error).into()
}
