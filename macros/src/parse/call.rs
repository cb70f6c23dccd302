//! Calls: to helpers, to `acc` and to intrinsics.

use super::{Binding, Parser, bare, refuse};
use crate::emit::Rt;
use crate::tree::{Mem, Operand, Rvalue, Stmt, Var};
use guanaco_core::intrinsic::Op;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::*;

const PRIMITIVES: &[&str] =
    &["bool", "f32", "f64", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize"];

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

/// The `#[device]` function that a call is to, unless it is to one of Rust's own.
pub fn helper_path(call: &ExprCall) -> Option<&Path> {
    let Expr::Path(function) = bare(&call.func) else { return None };
    let is_size_of = function.path.segments.last()?.ident == "size_of" && call.args.is_empty();
    (owner(function).is_none() && !is_size_of).then_some(&function.path)
}

/// The method, origin and unit that a short form of `Acc` stands for.
pub fn acc_shorthand(name: &str) -> Option<(&'static str, TokenStream, TokenStream)> {
    let (of, question) = name.split_once('_')?;
    let method = match question {
        "idx" => "linear_idx",
        "count" => "linear_extent",
        _ => return None,
    };
    match of {
        "global" => Some((method, quote!(#Rt::Grid), quote!(#Rt::Threads))),
        "thread" => Some((method, quote!(#Rt::Block), quote!(#Rt::Threads))),
        "block" => Some((method, quote!(#Rt::Grid), quote!(#Rt::Blocks))),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Var> {
        let function = match bare(&call.func) {
            Expr::Path(function) if self.lookup(&call.func).is_none() => function,
            other => return refuse(other, "a kernel can call only `#[device]` functions, by name"),
        };
        let name = &function.path.segments.last().expect("a path has a segment").ident;
        if let Some(owner) = owner(function) {
            return self.associated_call(call, owner, name);
        }
        if helper_path(call).is_none() {
            return Ok(self.constant(call.span(), call));
        }
        if function.path.segments.len() == 1 && name == self.name {
            return refuse(name, "kernels cannot recurse; use a loop");
        }
        let mut operand = |argument| match self.borrowed(argument) {
            Some(Binding::Acc) => Ok(Operand::Acc),
            Some(Binding::Memory(memory)) => Ok(Operand::Memory(memory)),
            _ => self.value(argument).map(Operand::Value),
        };
        let operands = call.args.iter().map(&mut operand).collect::<Result<_>>()?;
        Ok(self.define(name.span(), Rvalue::Call(function.path.clone(), operands)))
    }

    fn associated_call(&mut self, call: &ExprCall, owner: TokenStream, name: &Ident) -> Result<Var> {
        let (text, span, is_primitive) =
            (name.to_string(), call.span(), PRIMITIVES.contains(&&*owner.to_string()));
        if call.args.is_empty() && (CONSTANTS.contains(&&*text) || !text.contains(char::is_lowercase)) {
            return Ok(self.constant(span, call));
        }
        let mut operands = self.intrinsic_operands(&call.args)?;
        match (&*text, &operands[..]) {
            ("of", &[value]) => Ok(self.define(span, Rvalue::Convert(value, owner))),
            ("from", &[value]) if is_primitive => Ok(self.define(span, Rvalue::Convert(value, owner))),
            ("new" | "from" | "with_capacity", _) | (_, []) => refuse(
                &call.func,
                "a kernel cannot call this; it has `#[device]` functions, `T::of` and the methods of numbers",
            ),
            (_, &[first, ..]) => {
                if is_primitive {
                    operands[0] = self.ascribed(first, owner);
                }
                self.intrinsic(name, operands)
            }
        }
    }

    /// `num-traits` takes some operands by reference.
    fn intrinsic_operands<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Var>> {
        self.values(
            operands
                .into_iter()
                .map(|operand| if let Expr::Reference(borrow) = operand { &borrow.expr } else { operand }),
        )
    }

    fn intrinsic(&mut self, method: &Ident, operands: Vec<Var>) -> Result<Var> {
        let text = method.to_string();
        let name = match text.strip_prefix("wrapping_") {
            // Every operator wraps already.
            Some(name @ ("add" | "sub" | "mul" | "neg" | "abs" | "shl" | "shr")) => name,
            _ => &text,
        };
        if !Op::ALL.iter().any(|op| format!("{op:?}") == name && op.operands().len() == operands.len()) {
            let known = "docs/kernels.md lists those that they have, and a `#[device]` function can add more";
            return refuse(
                method,
                &format!("kernels have no method `{text}` that takes these arguments; {known}"),
            );
        }
        Ok(self.operation(method.span(), name, operands))
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Option<Var>> {
        if let ("swap", Some(a), Some(b)) = (&*call.method.to_string(), call.args.first(), call.args.last()) {
            return self.swap(&call.receiver, [a, b], call.method.span()).map(|()| None);
        }
        match self.borrowed(&call.receiver) {
            Some(Binding::Acc) => self.acc_method(call),
            Some(Binding::Memory(memory)) => self.slice_method(memory, call),
            _ if call.method == "len" => {
                let array = self.place(&call.receiver)?;
                let array = self.whole(&array);
                Ok(Some(self.define(call.span(), Rvalue::Len(array))))
            }
            _ => {
                let operands = self.intrinsic_operands([&*call.receiver].into_iter().chain(&call.args))?;
                self.intrinsic(&call.method, operands).map(Some)
            }
        }
    }

    fn slice_method(&mut self, memory: Mem, call: &ExprMethodCall) -> Result<Option<Var>> {
        let span = call.method.span();
        match (&*call.method.to_string(), call.args.len()) {
            ("len", 0) => Ok(Some(self.define(span, Rvalue::SliceLen(memory)))),
            ("is_empty", 0) => {
                let operands = [self.define(span, Rvalue::SliceLen(memory)), self.constant(span, 0usize)];
                Ok(Some(self.apply(span, "eq", &operands)))
            }
            _ => refuse(
                &call.method,
                "in a kernel a slice has `len`, `is_empty` and `swap`; otherwise index it",
            ),
        }
    }

    fn acc_method(&mut self, call: &ExprMethodCall) -> Result<Option<Var>> {
        let (name, span) = (call.method.to_string(), call.method.span());
        let (method, origin, unit) = match &*name {
            "sync_block" => {
                self.out.push(Stmt::Barrier);
                return Ok(None);
            }
            "idx" | "extent" | "linear_idx" | "linear_extent" => {
                let Some(given) = call.turbofish.as_ref().filter(|given| given.args.len() == 2) else {
                    return refuse(
                        &call.method,
                        &format!("name an origin and a unit: `{name}::<Grid, Threads>()`"),
                    );
                };
                (&*name, given.args[0].to_token_stream(), given.args[1].to_token_stream())
            }
            _ if let Some(spelled_out) = acc_shorthand(&name) => spelled_out,
            "elements" => {
                return refuse(&call.method, "use `elements` as it is, in `for i in acc.elements(n)`");
            }
            "shared" => {
                return refuse(
                    &call.method,
                    "give a shared array a name: `let mut tile = acc.shared::<f32, 256>();`",
                );
            }
            _ => {
                return refuse(
                    &call.method,
                    "`Acc` has no such method; its barrier is `sync_block`, and its indices `idx` and `extent`",
                );
            }
        };
        Ok(Some(self.query(span, method, origin, unit)))
    }

    /// The `T, N` of `acc.shared::<T, N>()`.
    pub(super) fn shared_declaration(&self, expr: &Expr) -> Result<Option<TokenStream>> {
        match bare(expr) {
            Expr::MethodCall(call) if call.method == "shared" && self.is_acc(&call.receiver) => match &call
                .turbofish
            {
                Some(given) if given.args.len() == 2 => Ok(Some(given.args.to_token_stream())),
                _ => refuse(&call.method, "name the element type and the length: `acc.shared::<f32, 256>()`"),
            },
            _ => Ok(None),
        }
    }
}
