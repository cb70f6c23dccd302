//! Calls to functions, and how references cross them.

use super::place::Place;
use super::{Binding, Parser, bare, is_built_in, refuse};
use crate::tree::{self, Callee, Operand, Rvalue, Var};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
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
fn owner(function: &ExprPath) -> Option<TokenStream> {
    if let Some(qself) = &function.qself {
        return Some(qself.ty.to_token_stream());
    }
    let segments: Vec<_> = function.path.segments.iter().collect();
    let (_, prefix @ [.., last]) = segments.split_last()? else { return None };
    let (name, colons) = (last.ident.to_string(), function.path.leading_colon);
    (name.starts_with(char::is_uppercase) || PRIMITIVES.contains(&&*name))
        .then(|| quote!(#colons #(#prefix)::*))
}

/// What a call is to.
pub enum Called<'a> {
    /// Something that the host works out, such as `T::zero()`.
    Constant,
    TupleStruct(&'a Path),
    /// `T::of`, or a primitive's `from`.
    Conversion(TokenStream),
    /// A built-in method, called as `f32::sqrt(x)`. The type is given if it is a primitive.
    Intrinsic(&'a Ident, Option<TokenStream>),
    Helper(Callee),
}

pub fn called(call: &ExprCall) -> Option<Called<'_>> {
    let Expr::Path(function) = bare(&call.func) else { return None };
    let name = &function.path.segments.last()?.ident;
    let text = name.to_string();
    let Some(owner) = owner(function) else {
        return Some(match &*text {
            "size_of" if call.args.is_empty() => Called::Constant,
            _ if text.starts_with(char::is_uppercase) => Called::TupleStruct(&function.path),
            _ => Called::Helper(Callee::Function(function.path.clone())),
        });
    };
    let is_primitive = PRIMITIVES.contains(&&*owner.to_string());
    Some(match (&*text, call.args.len()) {
        (_, 0) if CONSTANTS.contains(&&*text) || !text.contains(char::is_lowercase) => Called::Constant,
        ("of", 1) => Called::Conversion(owner),
        ("from", 1) if is_primitive => Called::Conversion(owner),
        _ if is_primitive || is_built_in(&text) => Called::Intrinsic(name, is_primitive.then_some(owner)),
        _ => Called::Helper(Callee::Associated(function.clone())),
    })
}

impl Parser<'_> {
    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Var> {
        let span = call.func.span();
        if let Some(Binding::Closure(closure)) = self.lookup(&call.func) {
            return self.closure_call(closure, call);
        }
        match called(call).filter(|_| self.lookup(&call.func).is_none()) {
            None => refuse(&call.func, "a kernel can call only `#[device]` functions, by name"),
            Some(Called::Constant) => Ok(self.constant(span, call)),
            Some(Called::TupleStruct(name)) if name.is_ident("Some") => {
                let value = self.values(&call.args)?.pop();
                let value = self.or_unit(value, span);
                Ok(self.maybe(span, None, value))
            }
            Some(Called::TupleStruct(name)) => {
                self.built(name, (0..).map(|at: usize| Member::from(at)).zip(&call.args), None)
            }
            Some(Called::Conversion(to)) => {
                let value = self.value(&call.args[0])?;
                Ok(self.define(span, Rvalue::Convert(value, to)))
            }
            Some(Called::Intrinsic(name, primitive)) => {
                let mut operands = self.intrinsic_operands(&call.args)?;
                if let (Some(first), Some(primitive)) = (operands.first_mut(), primitive) {
                    *first = self.ascribed(*first, primitive);
                }
                self.intrinsic(name, operands)
            }
            Some(Called::Helper(Callee::Function(path)))
                if path.is_ident(&self.signature.ident) && self.signature.receiver().is_none() =>
            {
                refuse(path, "kernels cannot recurse; use a loop")
            }
            Some(Called::Helper(callee)) => self.helper_call(callee, span, None, &call.args),
        }
    }

    /// What a reference refers to is read for the call, and written with what the helper hands back. Rust lets
    /// nothing else reach it meanwhile, so that is the same as passing its address.
    pub(super) fn helper_call(
        &mut self,
        mut callee: Callee,
        span: Span,
        receiver: Option<Place>,
        arguments: &Punctuated<Expr, Token![,]>,
    ) -> Result<Var> {
        let (mut operands, mut referred) = (Vec::new(), Vec::new());
        if let Some(receiver) = receiver {
            operands.push(Operand::Value(self.read(&receiver)));
            referred.push(Some(receiver));
        }
        let start = self.out.len();
        for argument in arguments {
            let reference = match (bare(argument), self.lookup(argument)) {
                (Expr::Reference(reference), _) => Some((&*reference.expr, reference.mutability.is_some())),
                (_, Some(Binding::Reference { mutable, .. })) => Some((argument, mutable)),
                _ => None,
            };
            operands.push(match (self.borrowed(argument), reference) {
                (Some(Binding::Acc), _) if matches!(callee, Callee::Function(_)) => Operand::Acc,
                (Some(Binding::Acc), _) => {
                    return refuse(argument, "a method cannot take `acc`; use a free function");
                }
                (Some(Binding::Memory(memory)), _) => Operand::Memory(memory),
                (_, Some((target, writes))) => {
                    let place = self.place(target)?;
                    if writes && place.in_memory().is_some() {
                        return refuse(
                            argument,
                            "an element of a slice cannot be lent; pass the slice and the index",
                        );
                    }
                    referred.push((writes && place.mutable_variable().is_some()).then(|| place.clone()));
                    Operand::Value(self.read(&place))
                }
                _ => Operand::Value(self.value(argument)?),
            });
        }
        if let Callee::Method { is_mutable, .. } = &mut callee {
            // Only a receiver that is taken by value can be assigned by the arguments, and must then stay so.
            let variable = referred[0].as_ref().and_then(Place::mutable_variable);
            *is_mutable = variable.is_some_and(|var| !tree::assigned(&self.out[start..]).contains(&var));
            referred[0].take_if(|_| !*is_mutable);
        }
        let results = self.define(span, Rvalue::Call(callee, operands));
        if referred.is_empty() {
            return Ok(results);
        }
        for (key, place) in (1..).zip(referred) {
            if let Some(place) = place {
                let changed = self.define(span, Rvalue::Field(results, key));
                self.write(&place, changed)?;
            }
        }
        Ok(self.define(span, Rvalue::Field(results, 0)))
    }
}
