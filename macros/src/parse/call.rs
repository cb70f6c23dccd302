//! Calls to functions, and how references cross them.

use super::place::Place;
use super::slices::referent;
use super::{Binding, MethodKind, Parser, Role, bare, method_kind, refuse};
use crate::emit::twin_type;
use crate::tree::{self, Callee, Dispatch, Note, Operand, Rvalue, Stmt, Var};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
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

fn allocates(function: &ExprPath) -> bool {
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

impl Parser<'_> {
    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Var> {
        let span = call.func.span();
        match self.lookup(&call.func) {
            Some(Binding::Closure(closure)) => {
                self.note(&call.func, Note::Closure);
                return self.closure_call(closure, call);
            }
            Some(_) => {
                self.note(&call.func, Note::Called);
                let (function, arguments) = (self.value(&call.func)?, self.values(&call.args)?);
                let arguments = self.tuple(span, arguments);
                return Ok(self.operate(span, Dispatch::Call, "call", vec![function, arguments]));
            }
            None => {}
        }
        match called(call) {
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
            Some(Called::Conversion(to, from)) => {
                let value = self.typed_operands(call, from)?[0];
                Ok(self.define(span, Rvalue::Convert(value, to)))
            }
            Some(Called::Reinterpretation(to, from)) => {
                let value = self.typed_operands(call, from)?[0];
                Ok(self.define(span, Rvalue::Reinterpret(value, to)))
            }
            Some(Called::BuiltIn(name, primitive)) => {
                let operands = self.typed_operands(call, primitive)?;
                self.built_in(name, operands)
            }
            Some(Called::Helper(_, Callee::Function(path)))
                if path.is_ident(&self.signature.ident) && self.role == Role::Helper =>
            {
                refuse(path, "kernels cannot recurse; use a loop")
            }
            Some(Called::Helper(_, Callee::Associated(function))) if allocates(&function) => {
                refuse(&call.func, "kernels cannot allocate; use an array, a shared array or a buffer")
            }
            Some(Called::Helper(name, callee)) => self.helper_call(callee, name, None, &call.args),
        }
    }

    /// A call's operands, of which the first has this type, if one is given.
    fn typed_operands(&mut self, call: &ExprCall, ty: Option<TokenStream>) -> Result<Vec<Var>> {
        let mut operands = self.operands(&call.args)?;
        if let (Some(first), Some(ty)) = (operands.first_mut(), ty) {
            *first = self.ascribed(*first, ty);
        }
        Ok(operands)
    }

    /// The `#[device]` function that an argument names. By Rust's naming convention, no constant could.
    fn function_argument(&mut self, argument: &Expr) -> Option<Var> {
        let Expr::Path(function) = bare(argument) else { return None };
        let name = &function.path.segments.last()?.ident;
        let is_function = !name.to_string().contains(char::is_uppercase) && owner(function).is_none();
        (is_function && self.lookup(argument).is_none()).then(|| {
            self.function.notes.add(name, Note::Function);
            let (function, _) = twin_type(&function.path);
            self.constant(name.span(), quote!(#function {}))
        })
    }

    /// An argument. If it is a reference, `referred` gains what to write back to, and what was read from there.
    fn argument(&mut self, argument: &Expr, referred: &mut Vec<Option<(Place, Var)>>) -> Result<Operand> {
        match self.lookup(referent(argument)) {
            Some(Binding::Acc) => return Ok(Operand::Acc),
            Some(Binding::Fields(fields)) => return Ok(Operand::Fields(fields)),
            _ => {}
        }
        if let Some(slice) = self.slice(argument)? {
            return Ok(Operand::Slice(slice));
        }
        let Some((place, writes)) = self.borrow(argument)? else {
            return self
                .function_argument(argument)
                .map_or_else(|| self.value(argument), Ok)
                .map(Operand::Value);
        };
        let is_assignable = place.mutable_variable().is_some() || place.in_memory().is_some();
        let value = self.read(&place);
        referred.push((writes && is_assignable).then_some((place, value)));
        Ok(Operand::Value(value))
    }

    /// What a reference refers to is read for the call, and written with what the helper hands back. In memory,
    /// only what has changed is written, since other threads may have borrowed the same element.
    pub(super) fn helper_call(
        &mut self,
        mut callee: Callee,
        name: &Ident,
        receiver: Option<Place>,
        arguments: &Punctuated<Expr, Token![,]>,
    ) -> Result<Var> {
        let (span, mut referred) = (name.span(), Vec::new());
        let received = receiver.as_ref().map(|receiver| self.read(receiver));
        let (mut operands, start) = (Vec::from_iter(received.map(Operand::Value)), self.out.len());
        for argument in arguments {
            operands.push(self.argument(argument, &mut referred)?);
        }
        let passes_acc = operands.contains(&Operand::Acc);
        if passes_acc {
            self.function.notes.add(name, Note::PassesAcc);
            if referred.iter().flatten().any(|(place, _)| place.in_memory().is_some()) {
                return refuse(
                    name,
                    "a helper that takes `acc` cannot borrow an element of a slice; pass the slice and the index",
                );
            }
        }
        if let (Callee::Method { is_mutable, .. }, Some(receiver)) = (&mut callee, receiver) {
            *is_mutable = match receiver.in_memory() {
                Some((memory, ..)) => self.function.memories[memory.0].writable && !passes_acc,
                // Only a receiver that is taken by value can be assigned by the arguments, and must then stay so.
                None => receiver
                    .mutable_variable()
                    .is_some_and(|var| !tree::assigned(&self.out[start..]).contains(&var)),
            };
            referred.insert(0, is_mutable.then_some(receiver).zip(received));
        }
        let results = self.define(span, Rvalue::Call(callee, operands));
        if referred.is_empty() {
            return Ok(results);
        }
        for (key, (place, old)) in (1..).zip(referred).filter_map(|(key, place)| Some((key, place?))) {
            let write_back = |parser: &mut Self| {
                let value = parser.define(span, Rvalue::Field(results, key));
                match place.in_memory() {
                    Some((memory, index, parts)) => {
                        parser.out.push(Stmt::StorePart { memory, index, parts, value, old: Some(old) })
                    }
                    None => parser.write(&place, value)?,
                }
                Ok(None)
            };
            match received.filter(|_| key == 1 && place.in_memory().is_some()) {
                // A method that only reads needs no comparison.
                Some(received) => {
                    let changes = self.define(span, Rvalue::Changes(received, name.clone()));
                    self.either(span, changes, write_back, |_| Ok(None))?
                }
                None => write_back(self)?,
            };
        }
        Ok(self.define(span, Rvalue::Field(results, 0)))
    }
}
