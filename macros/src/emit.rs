//! Names and fragments that the products share.

use crate::tree::{Barriers, Callee, Label, Mem, Names, Operand, Var};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Member, Path, PathArguments};

/// The path of what generated code calls.
pub struct Rt;

impl ToTokens for Rt {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(quote!(::guanaco::__private));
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
    /// As an argument, where values are held under this prefix.
    pub fn tokens(self, prefix: &str) -> TokenStream {
        match self {
            Self::Acc => quote!(__acc),
            Self::Value(var) => var.named(prefix).into_token_stream(),
            Self::Memory(memory) => memory.into_token_stream(),
        }
    }
}

impl Names {
    /// A span at which rustc reports the user's line, but resolves our names.
    pub fn location(&self, var: Var) -> Span {
        self.span(var).resolved_at(Span::call_site())
    }

    pub fn site(&self, var: Var) -> TokenStream {
        site(self.span(var))
    }
}

/// The line that a fault names.
pub fn site(span: Span) -> TokenStream {
    let (file, line) = (span.unwrap().file(), span.unwrap().line() as u32);
    quote!(&#Rt::Site { file: #file, line: #line })
}

/// The type that `#[device]` declares beside the helper at `path`, and the call's turbofish.
fn twin_type(path: &Path) -> (Path, PathArguments) {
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
    pub fn call(&self, product: &str, operands: &[Operand], arguments: TokenStream) -> TokenStream {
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
                let (receiver, name) = (operands[0].tokens("v"), method_twin(name, product));
                let place = if *is_mutable { quote!(#Rt::scalar::InLocalVariable) } else { quote!(()) };
                return quote!(#receiver.stand_in().#name #turbofish(#place, #arguments));
            }
        };
        quote!(#function(#arguments))
    }
}

/// The key by which `Field` knows a field: its number, or the FNV-1a hash of its name.
pub fn field_key(member: &Member) -> u64 {
    match member {
        Member::Unnamed(number) => number.index.into(),
        Member::Named(name) => {
            name.unraw().to_string().bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
                (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
            })
        }
    }
}

impl ToTokens for Barriers {
    /// A constant that says whether there is one.
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (certain, helpers) = (self.certain, self.helpers.iter().map(|path| twin_type(path).0));
        tokens.extend(quote!((#certain #(| #helpers::HAS_BARRIER)*)));
    }
}
