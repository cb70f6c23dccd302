//! Method calls, which are told apart by their receiver or their name.

use super::place::Place;
use super::{Binding, Parser, bare, options, refuse, slices};
use crate::tree::{Callee, Dispatch, Rvalue, Var};
use guanaco_core::intrinsic::Op;
use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Result};

/// The rows of the table that only an operator or the macro itself reaches.
const NOT_METHODS: &str = "add sub mul div rem neg not bitand bitor bitxor shl shr eq ne lt le gt ge \
    fmod add_fits sub_fits mul_fits div_fits least_of_type greatest_of_type";

/// The methods of numbers that `src/language/` writes in the kernel language.
const IN_THE_LIBRARY: &str = "abs_diff unsigned_abs cast_signed cast_unsigned is_positive is_negative leading_ones \
    trailing_ones overflowing_add overflowing_sub overflowing_mul checked_neg checked_shl checked_shr checked_pow \
    wrapping_pow saturating_pow carrying_mul powi to_bits to_f32 to_f64 to_degrees to_radians log sin_cos \
    fast_math_sin_cos is_normal is_subnormal next_up next_down midpoint total_cmp cmp partial_cmp";

/// Those of them that can fault.
const FAULTING: &str = "pow ilog2 isqrt next_power_of_two next_multiple_of wrapping_div wrapping_rem";

/// Methods of Rust's own traits and slices that no value has in a kernel.
const RESERVED: &str = "iter iter_mut clone into";

/// What a method's name makes it, on anything but `acc` or a slice.
#[derive(PartialEq)]
pub enum MethodKind {
    /// Only integers have it, and it is this intrinsic.
    OfIntegers(Op),
    /// Numbers have it, and other types may. It takes only values, and changes none.
    Numeric,
    OfOptions,
    OfArrays,
    Reserved,
    /// Any other, which is a `#[device]` one.
    Ordinary,
}

pub fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

pub fn method_kind(name: &str) -> MethodKind {
    // Every intrinsic wraps already.
    let wrapping =
        name.strip_prefix("wrapping_").filter(|plain| is_among("add sub mul neg abs shl shr", plain));
    match wrapping.or(name.starts_with("rotate_").then_some(name)).and_then(Op::named) {
        Some(op) => MethodKind::OfIntegers(op),
        None if Op::named(name).is_some() && !is_among(NOT_METHODS, name) => MethodKind::Numeric,
        None if is_among(IN_THE_LIBRARY, name) || is_among(FAULTING, name) => MethodKind::Numeric,
        None if is_among(options::METHODS, name) => MethodKind::OfOptions,
        None if is_among("len swap", name) => MethodKind::OfArrays,
        None if is_among(RESERVED, name) => MethodKind::Reserved,
        None => MethodKind::Ordinary,
    }
}

/// Whether the operator or numeric method of this name can fault on primitives.
pub fn can_fault(name: &str) -> bool {
    is_among(FAULTING, name) || Op::named(name).is_some_and(|op| op.divides() || op == Op::clamp)
}

/// `num-traits` takes some operands by reference.
pub fn unborrowed(operand: &Expr) -> &Expr {
    if let Expr::Reference(borrow) = bare(operand) { &borrow.expr } else { operand }
}

impl Parser<'_> {
    pub(super) fn operands<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Var>> {
        operands.into_iter().map(|operand| self.viewed(unborrowed(operand))).collect()
    }

    /// A method that is not an ordinary one, on operands of which the first is its receiver.
    pub(super) fn built_in(&mut self, method: &Ident, mut operands: Vec<Var>) -> Result<Var> {
        let (name, span) = (method.to_string(), method.span());
        match method_kind(&name) {
            MethodKind::Numeric if !operands.is_empty() => {
                Ok(self.operate(span, Dispatch::Method, &name, operands))
            }
            MethodKind::OfIntegers(op) if op.operands().len() == operands.len() => {
                // Only a count's low bits matter, and any integer type keeps those.
                if let Op::shl | Op::shr | Op::rotate_left | Op::rotate_right = op {
                    let count = self.ascribed(operands[1], quote!(::core::primitive::u32));
                    operands[1] = self.define(span, Rvalue::ConvertLike(count, operands[0]));
                }
                Ok(self.apply(span, &format!("{op:?}"), &operands))
            }
            MethodKind::OfOptions => self.option_method(method, &operands),
            _ => refuse(
                method,
                &format!(
                    "kernels have no method `{method}` that takes these arguments; docs/language.md lists those that they have"
                ),
            ),
        }
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Option<Var>> {
        let (name, span) = (call.method.to_string(), call.method.span());
        match self.lookup(slices::referent(&call.receiver)) {
            Some(Binding::Acc) => return self.acc_method(call),
            Some(Binding::Fields(_)) => {
                return refuse(
                    &call.method,
                    "a struct of arguments has no methods in a kernel; pass it to a function",
                );
            }
            _ => {}
        }
        if (is_among(slices::METHODS, &name) || self.argument_field(&call.receiver).is_none())
            && let Some(slice) = self.slice(&call.receiver)?
        {
            return self.slice_method(slice, call);
        }
        match (method_kind(&name), &call.args.iter().collect::<Vec<_>>()[..]) {
            _ if name == "__by_value" => self.viewed(&call.receiver).map(Some),
            (MethodKind::Ordinary, _) => {
                let receiver = self.place(&call.receiver)?;
                let (name, turbofish) = (call.method.clone(), call.turbofish.to_token_stream());
                let callee = Callee::Method { name, turbofish, is_mutable: false };
                self.helper_call(callee, &call.method, Some(receiver), &call.args).map(Some)
            }
            (MethodKind::OfArrays, [a, b]) => {
                let array = Box::new(self.place(&call.receiver)?);
                let indices = [self.subscript(a, span)?, self.subscript(b, span)?];
                let [a, b] = indices.map(|index| Place::Element { array: array.clone(), index, axis: None });
                self.swap(&a, &b).map(|()| None)
            }
            (MethodKind::OfArrays, _) => {
                let array = self.place(&call.receiver)?;
                let array = self.whole(&array);
                Ok(Some(self.define(call.span(), Rvalue::Len(array))))
            }
            (MethodKind::OfOptions, [message]) if name == "expect" => {
                let option = self.viewed(&call.receiver)?;
                Ok(Some(self.expect(span, option, message.to_token_stream())))
            }
            (MethodKind::Reserved, _) => self.built_in(&call.method, Vec::new()).map(Some),
            _ => {
                let operands = self.operands([&*call.receiver].into_iter().chain(&call.args))?;
                self.built_in(&call.method, operands).map(Some)
            }
        }
    }
}
