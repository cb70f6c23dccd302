//! Names and fragments that the products share.

use crate::tree::{
    Barriers, Callee, Dispatch, Function, Label, Mem, Names, Operand, Operation, Origin, Rvalue, Slice, Var,
};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Member, Path, PathArguments};

/// The path of what generated code calls.
pub struct Rt;

impl ToTokens for Rt {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let guanaco = Ident::new(&crate::dependency::name(), Span::call_site());
        tokens.extend(quote!(::#guanaco::__private));
    }
}

impl ToTokens for Var {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        format_ident!("__v{}", self.0).to_tokens(tokens);
    }
}

impl ToTokens for Mem {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        format_ident!("__slice{}", self.0).to_tokens(tokens);
    }
}

impl Label {
    /// A variable that belongs to this label.
    pub fn named(self, prefix: &str) -> Ident {
        format_ident!("__{prefix}{}", self.0)
    }
}

impl Var {
    /// Another variable that belongs to this one.
    pub fn named(self, prefix: &str) -> Ident {
        format_ident!("__{prefix}{}", self.0)
    }
}

impl Operand {
    /// As an argument or a parameter, where values are held under this prefix.
    pub fn tokens(self, prefix: &str) -> TokenStream {
        match self {
            Self::Acc => quote!(__acc),
            Self::Value(var) => var.named(prefix).into_token_stream(),
            Self::Fields(memory) => memory.into_token_stream(),
            Self::Slice(Slice { memory, window: None }) if prefix == "stored" => {
                quote!(#memory.lent_stored())
            }
            Self::Slice(Slice { memory, window: None }) => quote!(#memory.lent()),
            Self::Slice(Slice { memory, window: Some(window) }) => {
                let (start, len) = (window.start.named(prefix), window.len.named(prefix));
                quote!((#memory, #start, #len))
            }
        }
    }
}

impl Function {
    /// What each product of the tree starts with. `shared` makes a call that gives a shared array, and
    /// the function `table` makes a memory of a slice.
    pub fn preamble(
        &self,
        owner: &TokenStream,
        shared: impl Fn(TokenStream) -> TokenStream,
        table: TokenStream,
    ) -> TokenStream {
        let memories = self.memories.iter().enumerate().filter_map(|(nth, memory)| {
            let name = Mem(nth);
            let value = match &memory.origin {
                // SAFETY: the first `let` keeps it to the end of the function.
                Origin::Table(path) => {
                    return Some(quote_spanned!(path.span().resolved_at(Span::call_site())=>
                        let #name = &#path; let #name = unsafe { #table(&#name[..]) };));
                }
                Origin::Parameter => return None,
                Origin::Shared(generics) => shared(quote!(shared::<#owner, #generics>(#nth))),
                Origin::SizedAtLaunch(size) => shared(quote!(sized_at_launch::<#owner, _>(#nth, #size))),
                Origin::Field(fields, member) => quote!(#fields.0.#member),
            };
            Some(quote!(let #name = #value;))
        });
        let (items, witnesses) = (&self.items, Barriers::within(&self.body).witnesses());
        quote!(use #Rt::in_scope::*; #(#items)* #witnesses #(#memories)*)
    }
}

impl Names {
    /// A span at which rustc reports the user's line, but resolves our names.
    pub fn location(&self, var: Var) -> Span {
        self.span(var).resolved_at(Span::call_site())
    }

    pub fn site(&self, var: Var) -> TokenStream {
        self.site_at(self.span(var))
    }

    pub fn site_at(&self, span: Span) -> TokenStream {
        if self.blames_caller { quote!(__site) } else { site(span) }
    }

    pub fn site_of(&self, var: Var, value: &Rvalue) -> TokenStream {
        match value {
            Rvalue::Load(..) | Rvalue::LoadPart(..) | Rvalue::Element { .. } => self.access(var),
            _ => self.site(var),
        }
    }

    /// The site of the access that has this index.
    pub fn access(&self, index: Var) -> TokenStream {
        self.access_at(self.span(index), None)
    }

    pub fn access_at(&self, span: Span, axis: Option<usize>) -> TokenStream {
        let Some(code) = self.quotes.at(span) else { return self.site_at(span) };
        let axis = axis.map_or(quote!(None), |axis| quote!(Some(#axis)));
        site_with(span, quote!(Some(#Rt::Indexing { code: #code, axis: ::core::option::Option::#axis })))
    }
}

pub fn inlined() -> TokenStream {
    quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}

/// The line that a fault names.
pub fn site(span: Span) -> TokenStream {
    site_with(span, quote!(None))
}

fn site_with(span: Span, indexing: TokenStream) -> TokenStream {
    let (file, line) = (span.unwrap().file(), span.unwrap().line() as u32);
    quote!(&#Rt::Site { file: #file, line: #line, indexing: ::core::option::Option::#indexing })
}

/// The type that `#[device]` declares beside the helper at `path`, and the call's turbofish.
pub fn twin_type(path: &Path) -> (Path, PathArguments) {
    let mut path = path.clone();
    let turbofish = path.segments.last_mut().map(|last| std::mem::take(&mut last.arguments));
    (path, turbofish.unwrap_or_default())
}

/// One product of the helper at `path`.
pub fn twin(path: &Path, product: &str) -> TokenStream {
    let (product, (path, turbofish)) = (Ident::new(product, Span::call_site()), twin_type(path));
    quote!(#path::#product #turbofish)
}

/// What `#[device]` calls one product of a method, which has no type of its own to hold it.
pub fn method_twin(name: &Ident, product: &str) -> Ident {
    format_ident!("__{product}_{}", name, span = name.span())
}

impl Callee {
    /// A call to one product of it. A method is found through something of its receiver's type.
    pub fn call(&self, product: &str, receiver: Option<TokenStream>, arguments: TokenStream) -> TokenStream {
        let function = match self {
            Self::Function(path) => twin(path, product),
            Self::Associated(function) => {
                let mut function = function.clone();
                function
                    .path
                    .segments
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.ident = method_twin(&last.ident, product));
                function.into_token_stream()
            }
            Self::Method { name, turbofish, is_mutable } => {
                let name = method_twin(name, product);
                let place = if *is_mutable { quote!(#Rt::scalar::Assignable) } else { quote!(()) };
                return quote!(#receiver.stand_in().#name #turbofish(#place, #arguments));
            }
        };
        quote!(#function(#arguments))
    }
}

/// The type that names an operator, given its intrinsic.
pub fn operator(dispatch: Dispatch, name: &Ident) -> TokenStream {
    match dispatch {
        Dispatch::Assigning => quote!(#Rt::operator::Assigning<#Rt::kernel_methods::#name>),
        Dispatch::Call => quote!(#Rt::operator::Call),
        Dispatch::Operator | Dispatch::Method => quote!(#Rt::kernel_methods::#name),
    }
}

impl Operation {
    /// A call to one product of it, which takes `context` first. A unary operator is given its operand twice.
    pub fn call(&self, product: &str, context: TokenStream, site: TokenStream) -> TokenStream {
        let (operands, span) = (&self.operands, self.name.span().resolved_at(Span::call_site()));
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        if self.dispatch == Dispatch::Method {
            let name = method_twin(&self.name, product);
            return quote_spanned!(span=> #first.stand_in().#name(#site, #context, #(#operands),*));
        }
        let (operator, shapes) =
            (operator(self.dispatch, &self.name), (product == "lanes").then(|| quote!(, _, _)));
        let product = Ident::new(product, span);
        quote_spanned!(span=> #Rt::operate::#product::<#operator, _, _ #shapes>(#context, #first, #last, #site))
    }
}

/// The key by which `Field` knows a field.
pub fn field_key(member: &Member) -> u64 {
    match member {
        Member::Unnamed(number) => number.index.into(),
        Member::Named(name) => guanaco_core::field::key(&name.unraw().to_string()),
    }
}

impl Barriers {
    /// Declares what carries each call's answer.
    pub fn witnesses(&self) -> TokenStream {
        self.calls.iter().map(|call| quote!(let #call = #Rt::waits::Waits::OPEN;)).collect()
    }

    /// What a function with these returns beside its result.
    pub fn answer(&self) -> TokenStream {
        let Self { certain, calls } = self;
        quote!(#Rt::waits::Waits::<#Rt::waits::Known<#certain>>::OPEN #(.or(#calls))*)
    }
}

impl ToTokens for Barriers {
    /// Whether there is one.
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { certain, calls } = self;
        tokens.extend(if *certain { quote!(true) } else { quote!((false #(| #calls.is_yes())*)) });
    }
}

/// An arm that is compiled only if its condition, where that is a constant, is as expected.
pub fn unless_ruled_out(constant: Option<&TokenStream>, expected: bool, arm: TokenStream) -> TokenStream {
    match constant {
        Some(holds) => quote!(if const { ::core::matches!(#holds, #expected) } { #arm }),
        None => arm,
    }
}
