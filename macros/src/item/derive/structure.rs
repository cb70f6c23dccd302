//! `#[derive(Value)]`: a struct as a list of fields, which is how lane code and the IR hold a tuple too.

use crate::emit::{Rt, field_key};
use guanaco_core::MAX_ALIGNMENT;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Error, ItemStruct, LitInt, Result, parse_quote};

/// Refuses a layout whose fields, or whose place in memory, could be misaligned.
fn check_repr(repr: &Attribute) -> Result<()> {
    repr.parse_nested_meta(|hint| {
        if hint.path.is_ident("packed") {
            return Err(hint.error("a struct in a kernel cannot be packed"));
        }
        if hint.path.is_ident("align") {
            let bytes;
            syn::parenthesized!(bytes in hint.input);
            if bytes.parse::<LitInt>()?.base10_parse::<usize>()? > MAX_ALIGNMENT {
                return Err(
                    hint.error(format!("a struct in a kernel is aligned to at most {MAX_ALIGNMENT} bytes"))
                );
            }
        }
        Ok(())
    })
}

pub fn structure(definition: &ItemStruct) -> Result<TokenStream> {
    if let Some(lifetime) = definition.generics.lifetimes().next() {
        return Err(Error::new_spanned(
            lifetime,
            "a value holds no references; for a struct of slices, derive `Arguments`",
        ));
    }
    definition.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")).try_for_each(check_repr)?;
    let (name, members) = (&definition.ident, definition.fields.members().collect::<Vec<_>>());
    let types: Vec<_> = definition.fields.iter().map(|field| &field.ty).collect();
    let (first, later) = (members.first().into_iter(), members.get(1..).unwrap_or_default());
    let head = types.first().map_or(quote!(()), |ty| quote!(#ty));
    let head_value = members.first().map_or(quote!(()), |first| quote!(value.#first));
    // The fields from each on, as a nest of pairs.
    let list = |from: usize| {
        types.iter().skip(from).rfold(quote!(()), |rest, ty| quote!(#Rt::lanes_layout::Both<#ty, #rest>))
    };
    let (whole, tail) = (list(0), list(1));
    let tail_value =
        later.iter().rfold(quote!(()), |rest, member| quote!(#Rt::lanes_layout::Both(value.#member, #rest)));
    let from_tail = later.iter().enumerate().map(|(at, member)| {
        let steps = (0..at).map(|_| syn::Index::from(1));
        quote!(#member: tail #(.#steps)* .0)
    });
    let visits = members.iter().zip(&types).enumerate().map(|(at, (member, ty))| {
        let steps = (0..at).map(list).map(|before| quote!(+ ::core::mem::offset_of!(<#before as #Rt::Value>::Lanes, 1)));
        quote!(<#ty as #Rt::Value>::leaves(at.plus(::core::mem::offset_of!(Self, #member), 0 #(#steps)*), visitor);)
    });

    let mut generics = definition.generics.clone();
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(#Rt::Value)));
    let (parameters, arguments, clause) = generics.split_for_impl();
    let fields = members.iter().zip(&types).enumerate().map(|(at, (member, ty))| {
        let (key, place) = (
            field_key(member),
            (0..at).fold(quote!(#Rt::field::Here), |place, _| quote!(#Rt::field::After<#place>)),
        );
        // SAFETY: the head is the first field, and the tail the rest in order.
        quote!(unsafe impl #parameters #Rt::field::Field<#key> for #name #arguments #clause {
            type Type = #ty;
            type Place = #place;
            const OFFSET: usize = ::core::mem::offset_of!(Self, #member);
        })
    });
    // With `for<'a>`, rustc accepts a bound that is plainly false, and the struct is then no `Element`.
    let (readable, element) = (quote!(#Rt::Readable), quote!(#Rt::Element));
    let predicates: Vec<_> = clause.into_iter().flat_map(|clause| &clause.predicates).collect();
    // SAFETY: any bits are the struct if any are each field. Each field is visited at its own offset and at its place
    // in the lanes.
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #parameters #Rt::Value for #name #arguments #clause {
            type Lanes = <#whole as #Rt::Value>::Lanes;
            type Head = #head;
            type Tail = #tail;

            #[inline]
            #[allow(unused_variables)]
            fn into_parts(value: Self) -> (Self::Head, Self::Tail) {
                (#head_value, #tail_value)
            }

            #[inline]
            #[allow(unused_variables)]
            fn from_parts(head: Self::Head, tail: Self::Tail) -> Self {
                Self { #(#first: head,)* #(#from_tail),* }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn leaves(at: #Rt::lanes_layout::Offsets, visitor: &mut impl #Rt::lanes_layout::Leaves) {
                #(#visits)*
            }
        }

        #[automatically_derived]
        unsafe impl #parameters #Rt::Readable for #name #arguments where #(#predicates,)* #(for<'a> #types: #readable,)* {
            type AsNumber = u8;
        }

        #[automatically_derived]
        unsafe impl #parameters #Rt::Element for #name #arguments where #(#predicates,)* #(for<'a> #types: #element,)* {}

        #(#fields)*
    })
}
