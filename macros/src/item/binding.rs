//! A kernel's parameters, from the host's call to each product.

use crate::desugar::cells;
use crate::emit::Rt;
use crate::parse::signature::{self, Parameter, ParameterKind, ViewType};
use crate::tree::{Function, Operand};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{FnArg, Ident, Index, Pat, Signature};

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
    /// `parameters` are those of the desugared function, in which each view of the `host`'s has become three.
    pub fn of(host: &Signature, parameters: &[Parameter], function: &Function, device: &TokenStream) -> Self {
        let (mut bound, mut each) = (Self::default(), parameters.iter().zip(&function.parameters).skip(1));
        for input in host.inputs.iter().skip(1) {
            let FnArg::Typed(typed) = input else { unreachable!("`self` has been refused") };
            let (view, is_cell) = (signature::view(&typed.ty), cells::element(&typed.ty).is_some());
            for (at, (parameter, operand)) in
                each.by_ref().take(if view.is_some() { 3 } else { 1 }).enumerate()
            {
                bound.receive(parameter, *operand, view.is_some());
                if at == 0 {
                    bound.pass(parameter, view.as_ref(), is_cell, device);
                }
            }
        }
        bound
    }

    /// The host's side.
    fn pass(&mut self, parameter: &Parameter, view: Option<&ViewType>, is_cell: bool, device: &TokenStream) {
        let given: Ident = match &parameter.pattern {
            Pat::Ident(name) => name.ident.clone(),
            _ => format_ident!("argument{}", self.held.len()),
        };
        let (span, field) =
            (parameter.pattern.span().resolved_at(Span::call_site()), Index::from(self.held.len()));
        let bind = |function: TokenStream| quote_spanned!(span=> #Rt::arguments::#function(&__held.#field, __device, __list)?);
        let (mut held, mut bound) = (quote!(#given), bind(quote!(Bind::bind)));
        let input = match &parameter.kind {
            ParameterKind::Slice { element, writable } => {
                let mutability = writable.then(|| quote!(mut));
                let dim = view.map_or(quote!(OneDimension), |ViewType { dim, .. }| quote!(Dimensions<#dim>));
                if view.is_some() {
                    bound = bind(quote!(BindView::bind_view));
                } else if is_cell {
                    bound = bind(quote!(bind_cell));
                }
                quote!(&#mutability #Rt::Region<#element, #device, impl #Rt::arguments::#dim>)
            }
            ParameterKind::Fields { ty, .. } => {
                held = quote!(::core::convert::identity::<<#ty as #Rt::arguments::Arguments>::Host<'_, #device>>(#given));
                super::derive::host_form(ty, device)
            }
            ParameterKind::Value(ty) => {
                bound = quote_spanned!(span=> #Rt::arguments::bind_value(&__held.#field, __list));
                quote!(#ty)
            }
            ParameterKind::Acc { .. } | ParameterKind::Reference { .. } => {
                unreachable!("these have been refused")
            }
        };
        self.inputs.push(quote!(#given: #input));
        self.held.push(held);
        self.bound.push(bound);
    }

    /// The products' side.
    fn receive(&mut self, parameter: &Parameter, operand: Operand, is_of_a_view: bool) {
        let receiver = quote!(#Rt::arguments::Receiver);
        let name = operand.memory().map_or_else(|| operand.tokens("v"), |memory| quote!(#memory));
        let mut passed = quote!(#name);
        self.received.push(match &parameter.kind {
            ParameterKind::Slice { element, writable } => {
                self.on_lanes.extend(is_of_a_view.then(|| quote!(let #name = #name.with_gaps();)));
                let take = if *writable { quote!(slice_mut) } else { quote!(slice) };
                quote!(unsafe { #receiver::#take::<#element>(__from) })
            }
            ParameterKind::Fields { ty, .. } => {
                // SAFETY, of the copy: one thread has ended before the next is given these references.
                passed = quote!(unsafe { ::core::ptr::read(#name) });
                quote!(&unsafe { #Rt::arguments::Fields::<#ty, _>::receive(__from) })
            }
            ParameterKind::Value(ty) => {
                let stored = operand.tokens("stored");
                self.on_lanes.push(quote!(let #stored = #name.stored();));
                quote!(unsafe { #receiver::value::<#ty>(__from) })
            }
            ParameterKind::Acc { .. } | ParameterKind::Reference { .. } => {
                unreachable!("these have been refused")
            }
        });
        self.names.push(name);
        self.passed.push(passed);
    }
}
