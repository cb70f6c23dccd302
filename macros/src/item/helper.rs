//! `#[device]` on a function: the function as written, and a type of the same name that holds its other products. A
//! `use` of the function brings the type along, so a caller's macro can name them without knowing where they are.

use super::quiet;
use super::twins::{Twins, twins};
use crate::scalar;
use crate::tree::{self, Barriers, Callee, Rvalue};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, ItemFn, Result};

pub fn helper(written: &ItemFn) -> Result<TokenStream> {
    if let Some(receiver) = written.sig.receiver() {
        return Err(Error::new_spanned(receiver, "for a method, put `#[device]` on its `impl` or trait"));
    }
    let Twins { function, products, span } =
        twins(written, |product| format_ident!("{product}"), quote!(Self::HAS_BARRIER))?;
    // Counting every callee makes recursion a cycle between constants, which rustc refuses.
    let callees = tree::definitions(&function.body).into_values().filter_map(|value| match value {
        Rvalue::Call(Callee::Function(path), _) => Some(path.clone()),
        _ => None,
    });
    let barriers = Barriers { helpers: callees.collect(), ..Barriers::within(&function.body) };
    let (scalar, visibility, name, items, quiet) =
        (scalar::function(written)?, &written.vis, &written.sig.ident, &function.items, quiet());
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
            #(#products)*
            #span
        }
    })
}
