//! A kernel's `Shared<T>` parameters. The host passes a length, and the body sees a slice.

use crate::parse::SIZED_AT_LAUNCH;
use crate::parse::signature::arguments_of;
use quote::format_ident;
use syn::{FnArg, Ident, ItemFn, Pat, PatType, Type, parse_quote};

/// Each such parameter that has a name, with its element.
fn parameters(kernel: &mut ItemFn) -> impl Iterator<Item = (&mut PatType, Ident, Type)> {
    kernel.sig.inputs.iter_mut().filter_map(|input| {
        let FnArg::Typed(typed) = input else { return None };
        let (Pat::Ident(name), [element]) = (&*typed.pat, &arguments_of(&typed.ty, "Shared")?[..]) else {
            return None;
        };
        let (name, element) = (name.ident.clone(), (*element).clone());
        Some((typed, name, element))
    })
}

/// The kernel for rustc to check.
pub fn as_slices(kernel: &ItemFn) -> ItemFn {
    let mut kernel = kernel.clone();
    if parameters(&mut kernel).next().is_some() {
        // `&mut tile` is as right for such an array as for any other.
        kernel.attrs.push(parse_quote!(#[allow(clippy::needless_borrow)]));
    }
    for (parameter, name, element) in parameters(&mut kernel) {
        parameter.attrs.push(parse_quote!(#[allow(unused_mut)]));
        (*parameter.pat, *parameter.ty) = (parse_quote!(mut #name), parse_quote!(&mut [#element]));
    }
    kernel
}

/// Starts the kernel with a declaration of each array.
pub fn declare(kernel: &mut ItemFn) {
    let mut names = Vec::new();
    for (parameter, name, _) in parameters(kernel) {
        *parameter.pat = parse_quote!(#name);
        names.push(name);
    }
    let (Some(FnArg::Typed(PatType { pat: acc, .. })), false) =
        (kernel.sig.inputs.first_mut(), names.is_empty())
    else {
        return;
    };
    if let Pat::Wild(_) = **acc {
        **acc = parse_quote!(__accelerator);
    }
    for name in names {
        let method = format_ident!("{SIZED_AT_LAUNCH}", span = name.span());
        kernel.block.stmts.insert(0, parse_quote!(let mut #name = &mut #acc.#method(#name);));
    }
}
