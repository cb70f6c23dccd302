//! Method calls: intrinsics, those of slices and arrays, and `#[device]` ones.

use super::place::Place;
use super::{Binding, Parser, acc_shorthand, options, refuse};
use crate::tree::{Callee, Mem, Rvalue, Var};
use guanaco_core::intrinsic::Op;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Result};

/// The methods of `acc`, slices and ranges.
const OTHERS: &str =
    "idx extent linear_idx linear_extent elements shared sync_block len is_empty get swap rev step_by";

/// Methods of Rust's own types that kernels lack. Any other name is taken to be a `#[device]` method's.
const LACKING: &str = "sin cos tan asin acos atan atan2 sin_cos sinh cosh tanh exp exp2 exp_m1 ln ln_1p log log2 log10 pow \
    powi powf cbrt hypot isqrt to_degrees to_radians to_bits \
    next_power_of_two unsigned_abs swap_bytes iter map and_then expect clone into";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// The row of the table for a method. Every operator wraps already.
fn intrinsic_named(name: &str) -> Option<Op> {
    let plain = name
        .strip_prefix("wrapping_")
        .filter(|plain| is_among("add sub mul neg abs shl shr", plain))
        .unwrap_or(name);
    Op::ALL.iter().copied().find(|op| format!("{op:?}") == plain)
}

/// Whether a method of this name is Rust's or guanaco's, and so not a `#[device]` one.
pub fn is_built_in(name: &str) -> bool {
    intrinsic_named(name).is_some()
        || acc_shorthand(name).is_some()
        || is_among(OTHERS, name)
        || is_among(options::METHODS, name)
        || is_among(LACKING, name)
}

/// `num-traits` takes some operands by reference.
pub fn unborrowed(operand: &Expr) -> &Expr {
    if let Expr::Reference(borrow) = operand { &borrow.expr } else { operand }
}

impl Parser<'_> {
    pub(super) fn intrinsic_operands<'e>(
        &mut self,
        operands: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Vec<Var>> {
        self.values(operands.into_iter().map(unborrowed))
    }

    pub(super) fn intrinsic(&mut self, method: &Ident, operands: Vec<Var>) -> Result<Var> {
        match intrinsic_named(&method.to_string()).filter(|op| op.operands().len() == operands.len()) {
            Some(op) => Ok(self.operation(method.span(), &format!("{op:?}"), operands)),
            None => refuse(
                method,
                &format!(
                    "kernels have no method `{method}` that takes these arguments; docs/kernels.md lists those that they have"
                ),
            ),
        }
    }

    fn device_method(&mut self, call: &ExprMethodCall) -> Result<Var> {
        let receiver: Place = self.place(&call.receiver)?;
        let (name, turbofish) = (call.method.clone(), call.turbofish.to_token_stream());
        let callee = Callee::Method { name, turbofish, is_mutable: false };
        self.helper_call(callee, call.method.span(), Some(receiver), &call.args)
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Option<Var>> {
        if let ("swap", Some(a), Some(b)) = (&*call.method.to_string(), call.args.first(), call.args.last()) {
            return self.swap(&call.receiver, [a, b], call.method.span()).map(|()| None);
        }
        match self.borrowed(&call.receiver) {
            Some(Binding::Acc) => self.acc_method(call),
            Some(Binding::Memory(memory)) => self.slice_method(memory, call),
            _ if !is_built_in(&call.method.to_string()) => self.device_method(call).map(Some),
            _ if is_among(options::METHODS, &call.method.to_string()) => self.option_method(call).map(Some),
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
            ("get", 1) => self.get(memory, &call.args[0], span).map(Some),
            ("is_empty", 0) => {
                let operands = [self.define(span, Rvalue::SliceLen(memory)), self.constant(span, 0usize)];
                Ok(Some(self.apply(span, "eq", &operands)))
            }
            _ => refuse(
                &call.method,
                "in a kernel a slice has `len`, `is_empty`, `get` and `swap`; otherwise index it",
            ),
        }
    }
}
