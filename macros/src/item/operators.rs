//! `#[device]` on the `impl` of an operator. Such a trait has no room for more methods, so the products implement
//! traits of guanaco's.

use super::twins::Source;
use super::{bounds, quiet};
use crate::emit::inlined;
use crate::emit::{self, Rt};
use crate::parse::Role;
use crate::parse::signature::{ParameterKind, bare};
use crate::tree::Dispatch;
use crate::{ir, lanes, scalar};
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::*;

const ARITHMETIC: &[&str] =
    &["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr", "Neg", "Not"];
pub const COMPARISONS: &[&str] = &["eq", "ne", "lt", "le", "gt", "ge"];

/// The operators that a trait of this name gives, with its supertraits.
pub fn operators_of(name: &str) -> Vec<(Dispatch, String)> {
    let comparisons =
        |count| COMPARISONS[..count].iter().map(|row| (Dispatch::Operator, row.to_string())).collect();
    match (name, name.strip_suffix("Assign")) {
        ("PartialEq" | "Eq", _) => comparisons(2),
        ("PartialOrd" | "Ord", _) => comparisons(6),
        (_, Some(plain)) if ARITHMETIC.contains(&plain) => vec![(Dispatch::Assigning, plain.to_lowercase())],
        _ if ARITHMETIC.contains(&name) => vec![(Dispatch::Operator, name.to_lowercase())],
        _ => Vec::new(),
    }
}

/// Whose operators these are.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    User,
    /// Of a type from another crate, whose own `impl` serves the scalar body.
    Library,
}

pub fn products(block: &ItemImpl, author: Author) -> Result<TokenStream> {
    if let Type::Reference(_) = bare(&block.self_ty) {
        return Err(Error::new_spanned(
            &block.self_ty,
            "in a kernel an operator takes values; implement it for the type itself",
        ));
    }
    let written = block
        .items
        .iter()
        .filter_map(|item| if let ImplItem::Fn(method) = item { Some(method) } else { None });
    let mut methods: Vec<ItemFn> = written.map(|method| as_function(method, block)).collect::<Result<_>>()?;
    for provided in methods.iter().flat_map(provided_by).collect::<Vec<_>>() {
        if methods.iter().all(|method| method.sig.ident != provided.sig.ident) {
            methods.push(provided);
        }
    }
    methods
        .iter()
        .filter(|method| method.sig.ident != "partial_cmp")
        .map(|method| operator(method, block, author))
        .collect()
}

/// A method with `__self` for its receiver, since in the products it has none.
fn as_function(method: &ImplItemFn, block: &ItemImpl) -> Result<ItemFn> {
    fn renamed(tokens: TokenStream) -> TokenStream {
        let mut tokens = tokens.into_iter().peekable();
        let rename = || {
            let (token, next) = (tokens.next()?, tokens.peek());
            let starts_a_path = matches!(next, Some(TokenTree::Punct(colon)) if colon.as_char() == ':');
            Some(match token {
                TokenTree::Ident(name) if name == "self" && !starts_a_path => {
                    Ident::new("__self", name.span()).into()
                }
                TokenTree::Group(group) => {
                    let mut inner = Group::new(group.delimiter(), renamed(group.stream()));
                    inner.set_span(group.span());
                    inner.into()
                }
                other => other,
            })
        };
        std::iter::from_fn(rename).collect()
    }
    let (mut signature, body, ty) =
        (method.sig.clone(), renamed(method.block.to_token_stream()), &block.self_ty);
    let Some(receiver) = method.sig.receiver() else {
        return Err(Error::new_spanned(&method.sig, "an operator takes `self`"));
    };
    let (name, mutability) = (Ident::new("__self", receiver.self_token.span), receiver.mutability);
    signature.inputs[0] = match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => parse_quote!(#name: &#mutability #ty),
        _ => parse_quote!(#mutability #name: #ty),
    };
    if let Some(output) = block
        .items
        .iter()
        .find_map(|item| if let ImplItem::Type(output) = item { Some(&output.ty) } else { None })
    {
        signature.output = parse_quote!(-> #output);
    }
    syn::parse2(quote!(#signature #body))
}

/// The methods that the trait provides in terms of this one.
fn provided_by(method: &ItemFn) -> Vec<ItemFn> {
    let (inputs, body, output) = (&method.sig.inputs, &method.block, &method.sig.output);
    let provided = |name: &str, test: TokenStream| {
        let name = Ident::new(name, method.sig.ident.span());
        parse_quote!(fn #name(#inputs) -> bool { let __written = || #output #body; match __written() { #test => true, _ => false } })
    };
    let [less, equal, greater] = [quote!(Less), quote!(Equal), quote!(Greater)]
        .map(|order| quote!(::core::option::Option::Some(::core::cmp::Ordering::#order)));
    match &*method.sig.ident.to_string() {
        "eq" => vec![provided("ne", quote!(false))],
        "partial_cmp" => vec![
            provided("lt", quote!(#less)),
            provided("le", quote!(#less | #equal)),
            provided("gt", quote!(#greater)),
            provided("ge", quote!(#greater | #equal)),
        ],
        _ => Vec::new(),
    }
}

fn operator(method: &ItemFn, block: &ItemImpl, author: Author) -> Result<TokenStream> {
    let name = method.sig.ident.to_string();
    let (row, dispatch, role) = match name.strip_suffix("_assign") {
        Some(row) => (row, Dispatch::Assigning, Role::Assigning),
        None => (&*name, Dispatch::Operator, Role::Operator),
    };
    let mut source = Source::new(method, role)?;
    source.function.names.blames_caller = author == Author::Library;
    let Source { written, parameters, function, .. } = &source;
    let types: Vec<&Type> =
        parameters.iter().map(|parameter| parameter.value_type("an operator")).collect::<Result<_>>()?;
    if let (false, Some(ParameterKind::Reference { ty, .. })) =
        (COMPARISONS.contains(&row), parameters.get(1).map(|it| &it.kind))
    {
        return Err(Error::new_spanned(
            ty,
            "in a kernel an operator takes values; take this one without `&`",
        ));
    }
    let (left, right) = (types[0], types[types.len() - 1]);
    let output = if let (ReturnType::Type(_, ty), Role::Operator) = (&written.sig.output, role) {
        &**ty
    } else {
        left
    };
    let is_of_one_type = left.to_token_stream().to_string() == right.to_token_stream().to_string();
    let holder = if author == Author::Library && is_of_one_type {
        quote!(#Rt::operator::Library)
    } else {
        quote!(#left)
    };

    let (marker, quiet, inlined) =
        (emit::operator(dispatch, &Ident::new(row, written.sig.ident.span())), quiet(), inlined());
    let generics = bounds::for_products(&block.generics);
    let ((generics, _, clause), instance) = (generics.split_for_impl(), quote!(()));
    let (a, b) = (
        function.parameters[0].tokens("v"),
        function.parameters.get(1).map_or(quote!(_), |right| right.tokens("v")),
    );
    let (describe, lanes) = (ir::body(function, None, &instance), lanes::body(function, None, &instance));
    let check = (row == "add" || row == "sub")
        .then(|| quote!(const { #Rt::operate::gives_no_integer::<#output>() };));
    let scalar = (author == Author::User).then(|| {
        let (names, body) = ([quote!(__left), quote!(__right)], scalar::body(written, parameters, function, &instance));
        let inputs = written.sig.inputs.iter();
        let given = parameters.iter().zip(&names).map(|(parameter, name)| match parameter.kind {
            ParameterKind::Reference { writable: true, .. } => quote!(&mut #name),
            ParameterKind::Reference { .. } => quote!(&#name),
            _ => quote!(#name),
        });
        let (result, returns) = ((role == Role::Assigning).then(|| quote!(; __left)), &written.sig.output);
        quote! {
            #quiet
            impl #generics #Rt::scalar::ScalarOperator<#Rt::instrumented::Faults, #marker, #right> for #left #clause {
                type Output = #output;

                const APPLY: fn(Self, #right, &'static #Rt::Site) -> #output = |mut __left, __right, _| {
                    #check
                    (|#(#inputs),*| #returns { #body })(#(#given),*) #result
                };
            }
        }
    });
    Ok(quote! {
        #scalar

        #quiet
        impl #generics #Rt::operate::Operator<#marker, #right, #left> for #holder #clause {
            type Output = #output;
            type Shape<__A: #Rt::lanes::Shape, __B: #Rt::lanes::Shape> = #Rt::lanes::Join<__A, __B>;

            #[inline]
            fn describe(
                __builder: &mut #Rt::ir::Builder,
                #a: #Rt::ir::Sym<#left>,
                #b: #Rt::ir::Sym<#right>,
                __site: &'static #Rt::Site,
            ) -> #Rt::ir::Sym<#output> {
                #check #describe
            }

            #inlined
            fn lanes<__A: #Rt::lanes::Shape, __B: #Rt::lanes::Shape>(
                __group: #Rt::lanes::Group<impl #Rt::lanes::Isa>,
                __mask: #Rt::lanes::Mask,
                #a: #Rt::lanes::Val<#left, __A>,
                #b: #Rt::lanes::Val<#right, __B>,
                __site: &'static #Rt::Site,
            ) -> ::core::option::Option<#Rt::lanes::Val<#output, #Rt::lanes::Join<__A, __B>>> {
                #check #Rt::lanes::guarded!(__group, __mask, { #lanes })
            }
        }
    })
}
