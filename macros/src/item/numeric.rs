//! The products of a method that has the name of one of a number's.

use super::twins::{Source, Twin, group_context};
use crate::emit::{Rt, method_twin};
use crate::parse::Role;
use crate::parse::signature::{Parameter, ParameterKind};
use crate::{fast_math, ir, lanes, scalar};
use proc_macro2::Ident;
use quote::{format_ident, quote};
use syn::{FnArg, Result, parse_quote};

impl Source {
    /// As [`twins`](Self::twins), for a numeric method, which is called as an operator is: on values alone, with the caller's line.
    ///
    /// A caller with `fast_math` cannot tell it from a float's, so it also answers to the fast name. A user's stays as it is.
    pub fn numeric_twins(&self, name: impl Fn(&str) -> Ident) -> Result<Vec<Twin>> {
        let mut twins = self.twins_named(&name)?;
        if let Some(fast) = fast_math::name(&self.written.sig.ident) {
            let name = |product: &str| method_twin(&fast, product);
            let is_built_in = self.function.names.blames_caller;
            twins.extend(if is_built_in {
                self.with_fast_math()?.twins_named(name)?
            } else {
                self.twins_named(name)?
            });
        }
        Ok(twins)
    }

    fn with_fast_math(&self) -> Result<Self> {
        let mut source = Self::new(&fast_math::function(self.written.clone()), Role::Operator)?;
        source.function.names.blames_caller = true;
        Ok(source)
    }

    fn twins_named(&self, name: impl Fn(&str) -> Ident) -> Result<Vec<Twin>> {
        let Self { written, parameters, function, .. } = self;
        let what = format!("a method named `{}`", written.sig.ident);
        let types: Vec<_> =
            parameters.iter().map(|parameter| parameter.value_type(&what)).collect::<Result<_>>()?;
        let is_changed =
            |parameter: &Parameter| matches!(parameter.kind, ParameterKind::Reference { writable: true, .. });
        let (Some(receiver), false) = (written.sig.receiver(), parameters.iter().any(is_changed)) else {
            let message = format!(
                "in a kernel {what} takes `self` or `&self`, and changes nothing, as that of a number does"
            );
            return Err(syn::Error::new_spanned(&written.sig.ident, message));
        };
        let (generics, result, owner, site) =
            (&written.sig.generics, self.result(), quote!(()), quote!(__site: &'static #Rt::Site));
        let shapes: Vec<Ident> = (0..types.len()).map(|at| format_ident!("__Shape{at}")).collect();
        let mut with_shapes = generics.clone();
        with_shapes.params.extend(
            shapes.iter().map(|shape| -> syn::GenericParam { parse_quote!(#shape: #Rt::lanes::Shape) }),
        );
        let joined = shapes.iter().rfold(
            quote!(#Rt::lanes_layout::shape::Block),
            |rest, shape| quote!(#Rt::lanes::Join<#shape, #rest>),
        );
        let val = quote!(#Rt::lanes::Val);
        let names = function.parameters.iter().map(|operand| operand.tokens("v"));
        let (described, context, lanes) =
            (self.described(), group_context(), lanes::body(function, None, &owner));

        let (mut inputs, mut lets) = (Vec::new(), Vec::new());
        for (at, (input, ty)) in written.sig.inputs.iter().zip(&types).enumerate() {
            let (FnArg::Typed(typed), given) = (input, format_ident!("__given{at}")) else { continue };
            let borrow = matches!(parameters[at].kind, ParameterKind::Reference { .. }).then(|| quote!(&));
            let pattern = &typed.pat;
            inputs.push(quote!(#given: #ty));
            lets.push(quote!(let #pattern = #borrow #given;));
        }
        let body = scalar::body(written, parameters, function, &owner);
        Ok(vec![
            self.twin(
                self.qualifiers(false),
                name("describe"),
                generics,
                quote!((self, #site, __builder: &mut #Rt::ir::Builder, #described) -> #Rt::ir::Sym<#result>),
                ir::body(function, None, &owner),
            ),
            self.twin(
                self.qualifiers(false),
                name("scalar"),
                generics,
                quote!((#receiver, #site, #(#inputs),*) -> #result),
                quote!(#(#lets)* #body),
            ),
            self.twin(
                self.qualifiers(true),
                name("lanes"),
                &with_shapes,
                quote!((self, #site, #context, #(#names: #val<#types, #shapes>),*)
                    -> ::core::option::Option<#Rt::lanes::Val<#result, #joined>>),
                quote!(#Rt::lanes::guarded!(__group, __mask, { #lanes })),
            ),
        ])
    }
}
