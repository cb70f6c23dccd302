//! Calls to functions, and how references cross them.

use super::called::{Called, allocates, called, owner};
use super::options::is_some;
use super::place::Place;
use super::slices::referent;
use super::{Binding, Parser, Role, bare, refuse};
use crate::emit::twin_type;
use crate::tree::{self, Callee, Dispatch, Note, Operand, Rvalue, Stmt, Var};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::*;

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
            Some(Called::TupleStruct(name)) if is_some(name) => {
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
