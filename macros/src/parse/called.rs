//! What a call is to, as far as its syntax shows.

use super::{MethodKind, bare, method_kind};
use crate::tree::Callee;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::*;

const PRIMITIVES: &[&str] = &[
    "bool", "f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64",
    "usize",
];

/// The constants that generic code has to spell as calls, besides those of `FloatConst`.
const CONSTANTS: &[&str] = &[
    "default",
    "epsilon",
    "infinity",
    "max_value",
    "min_positive_value",
    "min_value",
    "nan",
    "neg_infinity",
    "neg_zero",
    "one",
    "zero",
];

/// The type that a function is called on, as `T` in `T::of`. As only rustc could tell a type from a module,
/// this goes by Rust's naming convention.
pub fn owner(function: &ExprPath) -> Option<TokenStream> {
    if let Some(qself) = &function.qself {
        return Some(qself.ty.to_token_stream());
    }
    let segments: Vec<_> = function.path.segments.iter().collect();
    let (_, prefix @ [.., last]) = segments.split_last()? else { return None };
    let (name, colons) = (last.ident.to_string(), function.path.leading_colon);
    (name.starts_with(char::is_uppercase) || PRIMITIVES.contains(&&*name))
        .then(|| quote!(#colons #(#prefix)::*))
}

pub fn allocates(function: &ExprPath) -> bool {
    let owners =
        ["Box", "Vec", "VecDeque", "String", "Rc", "Arc", "HashMap", "HashSet", "BTreeMap", "BTreeSet"];
    function.path.segments.iter().any(|segment| owners.iter().any(|owner| segment.ident == owner))
}

/// What a call is to.
pub enum Called<'a> {
    /// Something that the host works out, such as `T::zero()`.
    Constant,
    TupleStruct(&'a Path),
    /// `T::of` or a primitive's `from`, with the operand's type where the function fixes it.
    Conversion(TokenStream, Option<TokenStream>),
    /// Likewise for `from_bits`.
    Reinterpretation(TokenStream, Option<TokenStream>),
    /// A method that is not an ordinary one, called as `f32::sqrt(x)`. The type is given if it is a primitive.
    BuiltIn(&'a Ident, Option<TokenStream>),
    Helper(&'a Ident, Callee),
}

pub fn called(call: &ExprCall) -> Option<Called<'_>> {
    let Expr::Path(function) = bare(&call.func) else { return None };
    let name = &function.path.segments.last()?.ident;
    let text = name.to_string();
    let Some(owner) = owner(function) else {
        return Some(match &*text {
            "size_of" if call.args.is_empty() => Called::Constant,
            _ if text.starts_with(char::is_uppercase) => Called::TupleStruct(&function.path),
            _ => Called::Helper(name, Callee::Function(function.path.clone())),
        });
    };
    let owner_name = owner.to_string().rsplit([' ', ':']).next().unwrap_or_default().to_string();
    let is_primitive = PRIMITIVES.contains(&&*owner_name);
    let primitive = |name: &str| Some(format_ident!("{name}")).map(|name| quote!(::core::primitive::#name));
    Some(match (&*text, call.args.len()) {
        (_, 0) if CONSTANTS.contains(&&*text) || !text.contains(char::is_lowercase) => Called::Constant,
        ("of", 1) => Called::Conversion(owner, None),
        ("from", 1) if is_primitive => Called::Conversion(owner, None),
        ("from_f32", 1) if is_primitive => Called::Conversion(owner, primitive("f32")),
        ("with_bits_of", 1) => Called::Reinterpretation(owner, None),
        ("from_bits", 1) if is_primitive => Called::Reinterpretation(
            owner,
            primitive(&format!("u{}", owner_name.trim_start_matches(char::is_alphabetic))),
        ),
        _ if method_kind(&text) != MethodKind::Ordinary => {
            Called::BuiltIn(name, is_primitive.then_some(owner))
        }
        _ => Called::Helper(name, Callee::Associated(function.clone())),
    })
}
