//! The `#[kernel]` and `#[device]` attributes of guanaco. Depend on `guanaco` instead.
//!
//! `parse` turns a function into the `tree`, `passes` simplify it, and each of `scalar`, `ir` and `lanes` makes
//! one product. None of them knows a type: the code that they emit lets rustc infer each one.

mod dependency;
mod desugar;
mod emit;
mod fast_math;
mod ir;
mod item;
mod lanes;
mod options;
mod parse;
mod passes;
mod scalar;
mod tree;

use options::Options;
use proc_macro::TokenStream;
use syn::{Error, Item, Result};

/// Makes a function a kernel. Its first parameter is the accelerator, `acc: &A` with `A: Acc`.
///
/// Calling it without `acc` binds its arguments for `Queue::launch`: `&[T]` takes `&buffer`, `&mut [T]` takes
/// `&mut buffer`, and anything else is passed by value. In a turbofish, write `_` for `A`.
///
/// | option | effect |
/// |---|---|
/// | `fast_math` | The `exp`, `ln`, `sin` and the like in its text are cheaper and less accurate on `f32`. `docs/maths.md` has their bounds |
/// | `threads = N` | Its grid has one dimension, and every block `N` threads. A CPU's code is compiled for that |
/// | `for_gpus` | It has no vector code, which shortens the build. A CPU runs it one thread at a time |
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(Options::parse(arguments.into(), true), item, |item, options| match item {
        Item::Fn(function) => item::kernel(&function, options),
        other => Err(Error::new_spanned(other, "`#[kernel]` goes on a function")),
    })
}

/// Lets kernels call a function, or the methods of an `impl` or a trait, from any crate. What takes no `acc` stays
/// ordinary Rust on the host.
///
/// One that takes `acc` may wait at barriers and declare shared arrays. On the `impl` of an operator's trait, it lets
/// kernels use that operator. A free function's name is taken as a type name too, so a module beside it cannot have
/// the same one.
///
/// `#[device(fast_math)]` is as for a [`kernel`](macro@kernel).
#[proc_macro_attribute]
pub fn device(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(Options::parse(arguments.into(), false), item, |item, _| match item {
        Item::Fn(function) => item::helper(&function, item::Placement::Inline),
        Item::Impl(block) => item::implementation(&block),
        Item::Trait(definition) => item::trait_definition(definition),
        other => Err(Error::new_spanned(other, "`#[device]` goes on a function, an `impl` or a trait")),
    })
}

/// Lets kernels hold a field-less enum, or a struct whose fields they can hold. It must be `Copy`.
#[proc_macro_derive(Value)]
pub fn value(item: TokenStream) -> TokenStream {
    expand(Ok(Options::default()), item, |item, _| match item {
        Item::Struct(definition) => item::structure(&definition),
        Item::Enum(definition) => item::enumeration(&definition),
        other => Err(Error::new_spanned(other, "`Value` is derived for structs and enums")),
    })
}

/// Lets a kernel take a struct of slices and values as one parameter, written with its lifetime: `Name<'_>`.
///
/// The host passes a `NameArgs`, which this declares. It has the same fields, with a buffer for each slice.
#[proc_macro_derive(Arguments)]
pub fn arguments(item: TokenStream) -> TokenStream {
    expand(Ok(Options::default()), item, |item, _| match item {
        Item::Struct(definition) => item::arguments(&definition),
        other => Err(Error::new_spanned(other, "`Arguments` is derived for structs")),
    })
}

/// Gives kernels the methods or the operator of a type from another crate. Methods need the name of a trait to go in.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn library(name: TokenStream, item: TokenStream) -> TokenStream {
    let expanded = syn::parse(name).and_then(|name| item::library(name, &syn::parse(item)?));
    expanded.unwrap_or_else(Error::into_compile_error).into()
}

/// As `#[device]`, for a long helper that takes `acc` and whose result is stored. Its lane code is called, where that of
/// others is copied into each caller, which saves build time.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn device_apart(_: TokenStream, item: TokenStream) -> TokenStream {
    let expanded = syn::parse(item).and_then(|function| item::helper(&function, item::Placement::Apart));
    expanded.unwrap_or_else(Error::into_compile_error).into()
}

/// As `#[device]`, for a helper that only `for_gpus` kernels reach. It has no lane code, which saves build time.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn device_for_gpus(_: TokenStream, item: TokenStream) -> TokenStream {
    let expanded = syn::parse(item).and_then(|function| item::helper(&function, item::Placement::Nowhere));
    expanded.unwrap_or_else(Error::into_compile_error).into()
}

/// The lane code of a kernel.
#[doc(hidden)]
#[proc_macro]
pub fn lane_code(kernel: TokenStream) -> TokenStream {
    syn::parse(kernel)
        .and_then(|kernel| item::lane_code(&kernel))
        .unwrap_or_else(Error::into_compile_error)
        .into()
}

/// The products of each intrinsic that is a method.
#[doc(hidden)]
#[proc_macro]
pub fn intrinsic_methods(_: TokenStream) -> TokenStream {
    item::intrinsic_methods().into()
}

fn expand(
    options: Result<Options>,
    item: TokenStream,
    products: fn(Item, &Options) -> Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let expanded = options.and_then(|options| {
        let item = syn::parse(item)?;
        products(if options.fast_math { fast_math::item(item) } else { item }, &options)
    });
    expanded.unwrap_or_else(Error::into_compile_error).into()
}
