//! What a function's parameters are, by their syntax.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::*;

pub struct Parameter {
    pub pattern: Pat,
    pub kind: ParameterKind,
}

pub enum ParameterKind {
    /// `&A`, with the index type that its bound gives.
    Acc {
        ty: Type,
        index: TokenStream,
    },
    Slice {
        element: Type,
        writable: bool,
    },
    Value(Type),
    /// A struct that holds slices, which its lifetime shows. Here that lifetime is `'static`.
    Fields {
        ty: TypePath,
        /// How it is taken: by value, `&` or `&mut`.
        borrow: TokenStream,
    },
    /// A reference to a value, or a method's receiver. The helper works on a copy and hands it back; it is
    /// `writable` if the caller is to see changes.
    Reference {
        ty: Type,
        writable: bool,
    },
}

impl Parameter {
    /// Its type, which for `what` must be a value's or a reference to one.
    pub fn value_type(&self, what: &str) -> Result<&Type> {
        match &self.kind {
            ParameterKind::Value(ty) | ParameterKind::Reference { ty, .. } => Ok(ty),
            _ => Err(Error::new_spanned(&self.pattern, format!("in a kernel {what} takes only values"))),
        }
    }
}

pub fn parameters(signature: &Signature) -> Result<Vec<Parameter>> {
    if let Some(token) = &signature.asyncness {
        return Err(Error::new_spanned(token, "a kernel cannot be `async`"));
    }
    if let Safety::Unsafe(token) = &signature.safety {
        return Err(Error::new_spanned(token, "a kernel cannot be `unsafe`"));
    }
    let parameter = |input: &FnArg| match input {
        FnArg::Receiver(receiver) => {
            let (mutability, writable) = match &receiver.kind {
                ReceiverKind::Value => (receiver.mutability, false),
                ReceiverKind::Reference(_, _, mutability) => (None, mutability.is_some()),
                _ => {
                    return Err(Error::new_spanned(
                        receiver,
                        "a method takes `self`, `&self` or `&mut self`",
                    ));
                }
            };
            let name = PatIdent {
                attrs: Vec::new(),
                by_ref: None,
                mutability,
                ident: receiver.self_token.into(),
                subpat: None,
            };
            Ok(Parameter {
                pattern: Pat::Ident(name),
                kind: ParameterKind::Reference { ty: parse_quote!(Self), writable },
            })
        }
        FnArg::Typed(typed) => {
            Ok(Parameter { pattern: (*typed.pat).clone(), kind: kind(&typed.ty, &signature.generics)? })
        }
    };
    signature.inputs.iter().map(parameter).collect()
}

/// The accelerator's type, and its index type.
pub fn acc(parameters: &[Parameter]) -> Option<(&Type, &TokenStream)> {
    parameters.iter().find_map(|parameter| match &parameter.kind {
        ParameterKind::Acc { ty, index } => Some((ty, index)),
        _ => None,
    })
}

fn kind(ty: &Type, generics: &Generics) -> Result<ParameterKind> {
    let Type::Reference(reference) = bare(ty) else {
        if acc_index(bare(ty), generics).is_some() {
            return Err(Error::new_spanned(ty, "take the accelerator by reference: `acc: &A`"));
        }
        let fields =
            struct_of_arguments(ty).map(|ty| ParameterKind::Fields { ty, borrow: TokenStream::new() });
        return Ok(fields.unwrap_or_else(|| ParameterKind::Value(ty.clone())));
    };
    match bare(&reference.elem) {
        Type::Slice(TypeSlice { elem, .. }) => {
            Ok(ParameterKind::Slice { element: (**elem).clone(), writable: reference.mutability.is_some() })
        }
        target if let Some(ty) = struct_of_arguments(target) => {
            let mutability = reference.mutability;
            Ok(ParameterKind::Fields { ty, borrow: quote!(&#mutability) })
        }
        target => match acc_index(target, generics) {
            Some(index) => Ok(ParameterKind::Acc { ty: target.clone(), index }),
            None if matches!(target, Type::TraitObject(_)) => {
                Err(Error::new_spanned(ty, "kernels have no `dyn`; use a generic parameter"))
            }
            None => {
                Ok(ParameterKind::Reference { ty: target.clone(), writable: reference.mutability.is_some() })
            }
        },
    }
}

/// `View<T, U2>` or `ViewMut<T, U2>`.
pub struct ViewType {
    pub element: Type,
    pub dim: Type,
    pub writable: bool,
}

/// The generic arguments of a type of this name.
pub fn arguments_of<'t>(ty: &'t Type, name: &str) -> Option<Vec<&'t Type>> {
    let Type::Path(ty) = bare(ty) else { return None };
    let last = ty.path.segments.last().filter(|last| last.ident == name)?;
    let PathArguments::AngleBracketed(given) = &last.arguments else { return None };
    given
        .args
        .iter()
        .map(|argument| if let GenericArgument::Type(ty) = argument { Some(ty) } else { None })
        .collect()
}

/// The view that a type is or refers to.
pub fn view(ty: &Type) -> Option<ViewType> {
    if let Type::Reference(reference) = bare(ty) {
        return view(&reference.elem)
            .map(|it| ViewType { writable: it.writable && reference.mutability.is_some(), ..it });
    }
    let writable = arguments_of(ty, "ViewMut");
    let [element, dim] = writable.clone().or_else(|| arguments_of(ty, "View"))?[..] else { return None };
    Some(ViewType { element: element.clone(), dim: dim.clone(), writable: writable.is_some() })
}

fn struct_of_arguments(ty: &Type) -> Option<TypePath> {
    let Type::Path(mut ty) = bare(ty).clone() else { return None };
    let PathArguments::AngleBracketed(given) = &mut ty.path.segments.last_mut()?.arguments else {
        return None;
    };
    let mut has_lifetime = false;
    for argument in &mut given.args {
        if let GenericArgument::Lifetime(lifetime) = argument {
            (*lifetime, has_lifetime) = (parse_quote!('static), true);
        }
    }
    has_lifetime.then_some(ty)
}

pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(TypeGroup { elem, .. }) | Type::Paren(TypeParen { elem, .. }) => bare(elem),
        _ => ty,
    }
}

/// The `I` of the `Acc<I>` that bounds `ty`, if one does.
fn acc_index(ty: &Type, generics: &Generics) -> Option<TokenStream> {
    let bounds = match ty {
        Type::ImplTrait(opaque) => opaque.bounds.iter().collect(),
        Type::Path(path) => bounds_of(path.path.get_ident()?, generics),
        _ => return None,
    };
    let acc = bounds.into_iter().find_map(|bound| match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last().filter(|last| last.ident == "Acc"),
        _ => None,
    })?;
    if let PathArguments::AngleBracketed(arguments) = &acc.arguments
        && let Some(GenericArgument::Type(index)) = arguments.args.first()
    {
        return Some(index.to_token_stream());
    }
    Some(quote!(::core::primitive::usize))
}

fn bounds_of<'a>(name: &Ident, generics: &'a Generics) -> Vec<&'a TypeParamBound> {
    let inline = generics.type_params().filter(|param| param.ident == *name).flat_map(|param| &param.bounds);
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let in_clause = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(PredicateType { bounded_ty: Type::Path(ty), bounds, .. })
            if ty.path.is_ident(name) =>
        {
            Some(bounds)
        }
        _ => None,
    });
    inline.chain(in_clause.flatten()).collect()
}
