//! `#[derive(Value)]` on a field-less enum, which is held as its discriminant.

use crate::emit::Rt;
use crate::item::operators::{self, Author};
use crate::item::quiet;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Error, ItemEnum, Result, parse_quote};

pub fn enumeration(definition: &ItemEnum) -> Result<TokenStream> {
    if let Some(variant) =
        definition.variants.iter().find(|variant| !matches!(variant.fields, syn::Fields::Unit))
    {
        return Err(Error::new_spanned(
            &variant.fields,
            "an enum in a kernel has no fields; use a struct beside it, or `Option`",
        ));
    }
    let (name, variants): (_, Vec<_>) =
        (&definition.ident, definition.variants.iter().map(|variant| &variant.ident).collect());
    let Some(first) = variants.first() else {
        return Err(Error::new_spanned(name, "an enum in a kernel needs a variant"));
    };
    let equality = operators::products(
        &parse_quote!(impl PartialEq for #name { fn eq(&self, other: &Self) -> bool { *self as i64 == *other as i64 } }),
        Author::User,
    )?;
    // An enum of one variant has no bytes.
    // SAFETY: the assertions show that its bytes are its discriminant.
    let readable = (variants.len() > 1).then(|| {
        quote! {
            #(assert!(unsafe { ::core::mem::transmute::<#name, __Integer>(#name::#variants) } == #name::#variants as __Integer);)*

            unsafe impl #Rt::Readable for #name {
                type AsNumber = u8;
            }
        }
    });
    let (sample, quiet) = (quote_spanned!(name.span()=> <#Rt::enums::Comparable<#name>>::SAMPLE), quiet());
    // SAFETY: its lanes are its head's, with nothing after.
    Ok(quote! {
        #quiet
        const _: () = {
            type __Tag = #Rt::enums::Tag<{ ::core::mem::size_of::<#name>() }, { false #(|| (#name::#variants as i128) < 0)* }>;
            type __Integer = <__Tag as #Rt::enums::Discriminant>::Integer;

            unsafe impl #Rt::Value for #name {
                type Lanes = #Rt::lanes_layout::Both<<__Integer as #Rt::Value>::Lanes, ()>;
                type Head = __Integer;
                type Tail = ();

                #[inline]
                fn into_parts(value: Self) -> (__Integer, ()) {
                    (value as __Integer, ())
                }

                #[inline]
                fn from_parts(head: __Integer, (): ()) -> Self {
                    #(if head == Self::#variants as __Integer { Self::#variants } else)* { Self::#first }
                }
            }

            unsafe impl #Rt::enums::Cast for #name {
                type Source = __Integer;

                #[inline]
                fn source(value: Self) -> __Integer {
                    value as __Integer
                }
            }

            impl #Rt::enums::Variants for #name {
                const FIRST: Self = Self::#first;
            }

            fn equality_is_derived() {
                use #Rt::enums::Incomparable as _;
                match #sample { #sample => {} _ => {} }
            }

            #equality
            #readable
        };
    })
}
