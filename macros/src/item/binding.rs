//! A kernel's parameters, from the host's call to each product.

use crate::emit::Rt;
use crate::parse::signature::{Parameter, ParameterKind};
use crate::tree::{Function, Operand};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Index, Pat};

/// Each parameter after `acc`, at each step of its way.
#[derive(Default)]
pub struct Bound {
    /// As the host passes it.
    pub inputs: Vec<TokenStream>,
    pub held: Vec<TokenStream>,
    /// Adds it to `__list`.
    pub bound: Vec<TokenStream>,
    /// What a product calls it, and how that takes it `__from` a receiver.
    pub names: Vec<TokenStream>,
    pub received: Vec<TokenStream>,
    pub on_lanes: Vec<TokenStream>,
    /// As each thread of the scalar body is given it.
    pub passed: Vec<TokenStream>,
}

impl Bound {
    pub fn of(parameters: &[Parameter], function: &Function, device: &TokenStream) -> Self {
        let mut bound = Self::default();
        for (at, (parameter, operand)) in parameters.iter().zip(&function.parameters).skip(1).enumerate() {
            bound.add(at, parameter, *operand, device);
        }
        bound
    }

    fn add(&mut self, at: usize, parameter: &Parameter, operand: Operand, device: &TokenStream) {
        let given: Ident = match &parameter.pattern {
            Pat::Ident(name) => name.ident.clone(),
            _ => format_ident!("argument{at}"),
        };
        let span = parameter.pattern.span().resolved_at(Span::call_site());
        let (field, receiver) = (Index::from(at), quote!(#Rt::arguments::Receiver));
        let name = operand.memory().map_or_else(|| operand.tokens("v"), |memory| quote!(#memory));
        let (mut held, mut bound) = (
            quote!(#given),
            quote_spanned!(span=> #Rt::arguments::Bind::bind(&__held.#field, __device, __list)?),
        );
        let (input, received, passed) = match &parameter.kind {
            ParameterKind::Slice { element, writable } => {
                let (borrow, take) =
                    if *writable { (quote!(&mut), quote!(slice_mut)) } else { (quote!(&), quote!(slice)) };
                (
                    quote!(#borrow #Rt::Region<#element, #device>),
                    quote!(unsafe { #receiver::#take::<#element>(__from) }),
                    quote!(#name),
                )
            }
            ParameterKind::Fields { ty, .. } => {
                let arguments = quote!(<#ty as #Rt::arguments::Arguments>);
                held = quote!(::core::convert::identity::<#arguments::Host<'_, #device>>(#given));
                // SAFETY, of the copy: one thread has ended before the next is given these references.
                let (received, passed) = (
                    quote!(&unsafe { #Rt::arguments::Fields::<#ty, _>::receive(__from) }),
                    quote!(unsafe { ::core::ptr::read(#name) }),
                );
                (super::derive::host_form(ty, device), received, passed)
            }
            ParameterKind::Value(ty) => {
                let stored = operand.tokens("stored");
                self.on_lanes.push(quote!(let #stored = #name.stored();));
                bound = quote_spanned!(span=> #Rt::arguments::bind_value(&__held.#field, __list));
                (quote!(#ty), quote!(unsafe { #receiver::value::<#ty>(__from) }), quote!(#name))
            }
            ParameterKind::Acc { .. } | ParameterKind::Reference { .. } => {
                unreachable!("these have been refused")
            }
        };
        self.inputs.push(quote!(#given: #input));
        self.held.push(held);
        self.bound.push(bound);
        self.names.push(name);
        self.received.push(received);
        self.passed.push(passed);
    }
}
