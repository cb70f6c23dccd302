//! A bound such as `T: Add<Output = T>` or `F: Fn(f32) -> f32` promises the host an operator. The other products need
//! theirs promised too.

use super::operators::{COMPARISONS, operators_of};
use crate::emit::{self, Rt};
use crate::tree::Dispatch;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::*;

pub type Bounds = Punctuated<TypeParamBound, Token![+]>;

/// Adds to each list of bounds in some syntax.
pub struct Promiser;

impl VisitMut for Promiser {
    fn visit_type_param_mut(&mut self, parameter: &mut TypeParam) {
        promise(&mut parameter.bounds);
    }

    fn visit_predicate_type_mut(&mut self, predicate: &mut PredicateType) {
        promise(&mut predicate.bounds);
    }

    fn visit_type_impl_trait_mut(&mut self, opaque: &mut TypeImplTrait) {
        visit_mut::visit_type_impl_trait_mut(self, opaque);
        promise(&mut opaque.bounds);
    }
}

pub fn for_products(generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    Promiser.visit_generics_mut(&mut generics);
    generics
}

/// A `Fn` bound is replaced, since a function reaches the products as a value of its own type.
pub fn promise(bounds: &mut Bounds) {
    let (mut kept, mut added) = (Bounds::new(), Vec::new());
    for bound in std::mem::take(bounds) {
        let last = if let TypeParamBound::Trait(named) = &bound { named.path.segments.last() } else { None };
        match last.map(|last| (&last.ident, &last.arguments)) {
            Some((_, PathArguments::Parenthesized(ParenthesizedGenericArguments { inputs, output, .. }))) => {
                let (inputs, call) = (inputs.iter(), Ident::new("call", Span::call_site()));
                let output = if let ReturnType::Type(_, ty) = output { quote!(#ty) } else { quote!(()) };
                added.push(both(
                    emit::operator(Dispatch::Call, &call),
                    Some(quote!((#(#inputs,)*))),
                    Some(output),
                ));
                continue;
            }
            Some((name, arguments)) => {
                let (mut right, mut output) = (None, None);
                if let PathArguments::AngleBracketed(given) = arguments {
                    for argument in &given.args {
                        match argument {
                            GenericArgument::Type(ty) => right = Some(quote!(#ty)),
                            GenericArgument::AssocType(AssocType { ty, .. }) => output = Some(quote!(#ty)),
                            _ => {}
                        }
                    }
                }
                // An operand that is a reference is read as a value, which the trait's by-value form serves.
                let is_of_values = right.as_ref().is_none_or(|right| !right.to_string().starts_with('&'));
                for (dispatch, row) in operators_of(&name.to_string()).into_iter().filter(|_| is_of_values) {
                    let operator = emit::operator(dispatch, &Ident::new(&row, Span::call_site()));
                    added.push(match dispatch {
                        Dispatch::Assigning => {
                            let right = right.iter();
                            quote!(#Rt::operate::Assigns<#operator #(, #right)*>)
                        }
                        _ if COMPARISONS.contains(&&*row) => {
                            both(operator, right.clone(), Some(quote!(::core::primitive::bool)))
                        }
                        _ => both(operator, right.clone(), output.clone()),
                    });
                }
            }
            None => {}
        }
        kept.push(bound);
    }
    let kept = kept.iter();
    *bounds = parse_quote!(#(#kept +)* #(#added +)*);
}

fn both(operator: TokenStream, right: Option<TokenStream>, output: Option<TokenStream>) -> TokenStream {
    let (right, output) = (right.iter(), output.iter());
    let arguments = quote!(#operator #(, #right)* #(, Output = #output)*);
    quote!(#Rt::Value + #Rt::operate::Operator<#arguments> + #Rt::scalar::ScalarOperator<#Rt::instrumented::Faults, #arguments>)
}
