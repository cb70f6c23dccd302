//! The typed IR: straight-line Rust that replays the tree into a `Builder`, named `__builder`.

use crate::emit::{self, Rt};
use crate::passes;
use crate::tree::{self, Atomic, Barriers, Function, Mem, Part, Rvalue, Stmt, Var, Window};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::collections::{BTreeMap, BTreeSet};

/// The statements of a `describe` function, which has bound the parameters and `__acc`. `index` is the
/// accelerator's index type, and `owner` names this instantiation of the function.
pub fn body(function: &Function, index: Option<&TokenStream>, owner: &TokenStream) -> TokenStream {
    let mut function = function.clone();
    passes::lower(&mut function);
    let emitter = Emitter {
        function: &function,
        mutable: tree::assigned(&function.body),
        constants: function.constant_conditions(),
        index,
    };
    let preamble = function.preamble(owner, |call| quote!(__builder.#call), quote!(__builder.table));
    let (stmts, result) = (emitter.stmts(&function.body), function.result);
    match (index, result) {
        (Some(_), Some(result)) => {
            let answer = Barriers::within(&function.body).answer();
            quote!(#preamble #stmts (#result, #answer))
        }
        _ => quote!(#preamble #stmts #result),
    }
}

struct Emitter<'a> {
    function: &'a Function,
    mutable: BTreeSet<Var>,
    constants: BTreeMap<Var, TokenStream>,
    index: Option<&'a TokenStream>,
}

impl Emitter<'_> {
    fn stmts(&self, stmts: &[Stmt]) -> TokenStream {
        stmts.iter().map(|stmt| self.stmt(stmt)).collect()
    }

    fn stmt(&self, stmt: &Stmt) -> TokenStream {
        let names = &self.function.names;
        match stmt {
            Stmt::Let { var, ty, value } => {
                let (value, ty) =
                    (self.rvalue(*var, value), ty.as_ref().map(|ty| quote!(: #Rt::ir::Sym<#ty>)));
                let variable =
                    self.mutable.contains(var).then(|| quote!(let #var = __builder.variable(#var);));
                let site = cfg!(feature = "line-info").then(|| names.site(*var));
                let line = site.map(|site| quote!(__builder.at_line(#site);));
                quote!(#line let #var #ty = #value; #variable)
            }
            Stmt::Assign { var, value } => {
                quote_spanned!(names.location(*value)=> __builder.assign(#var, #value);)
            }
            Stmt::AssignElement { array, index, value } => {
                let site = names.access(*index);
                quote_spanned!(names.location(*index)=> __builder.assign_element(#array, #index, #value, #site);)
            }
            Stmt::Store { memory, index, value } => {
                self.store(self.cursor(*memory, *index, &[]), *value, None)
            }
            Stmt::StorePart { memory, index, parts, value, old } => {
                self.store(self.cursor(*memory, *index, parts), *value, *old)
            }
            Stmt::Require { holds, values, cause } => {
                let site = names.access(*holds);
                quote!(__builder.require(#holds, #values, #cause, #site);)
            }
            Stmt::Print { values, line } => quote!(__builder.print(#values, #line);),
            Stmt::CheckWithin(Window { start, len }, index, axis) => {
                let site = names.access_at(names.span(*index), *axis);
                quote_spanned!(names.location(*index)=> __builder.check_within(#start, #index, #len, #site);)
            }
            Stmt::Barrier => quote!(__builder.barrier();),
            Stmt::Fence(scope) => quote!(__builder.fence::<#scope>();),
            Stmt::If { condition, then, otherwise, .. } => {
                let [then, otherwise] = [(then, true), (otherwise, false)].map(|(arm, expected)| {
                    emit::unless_ruled_out(self.constants.get(condition), expected, self.stmts(arm))
                });
                let begin = quote_spanned!(names.location(*condition)=> __builder.begin_if(#condition););
                quote!(#begin #then __builder.begin_else(); #otherwise __builder.end();)
            }
            Stmt::Block(label, body) if Some(*label) == self.function.exit => self.stmts(body),
            Stmt::Break(label) if Some(*label) == self.function.exit => quote!(__builder.exit();),
            Stmt::Loop(label, body) | Stmt::Block(label, body) => {
                let begin =
                    if matches!(stmt, Stmt::Loop(..)) { quote!(begin_loop) } else { quote!(begin_block) };
                let (label, body) = (label.named("label"), self.stmts(body));
                quote!(let #label = __builder.#begin(); #body __builder.end();)
            }
            Stmt::Break(label) => {
                let label = label.named("label");
                quote!(__builder.leave(#label);)
            }
            Stmt::For(_) | Stmt::Sweep(_) | Stmt::Proof(_) => unreachable!("loops have been lowered"),
        }
    }

    /// Statements that leave a place in `__cursor`.
    fn cursor(&self, memory: Mem, index: Var, parts: &[Part]) -> TokenStream {
        let (names, site) = (&self.function.names, self.function.names.access(index));
        let steps = parts.iter().map(|part| match *part {
            Part::Field(key) => quote!(at_field::<#key, _>(__cursor)),
            Part::Element(index) => {
                let site = names.access(index);
                quote!(at_element(__cursor, #index, #site))
            }
        });
        quote_spanned!(names.location(index)=> let __cursor = __builder.at(#memory, #index, #site); #(let __cursor = __builder.#steps;)*)
    }

    fn store(&self, cursor: TokenStream, value: Var, old: Option<Var>) -> TokenStream {
        let old = old.map_or(quote!(None), |old| quote!(Some(#old)));
        quote_spanned!(self.function.names.location(value)=> #cursor __builder.store(__cursor, #value, ::core::option::Option::#old);)
    }

    fn rvalue(&self, var: Var, value: &Rvalue) -> TokenStream {
        let (span, site) = (self.function.names.location(var), self.function.names.site_of(var, value));
        let load = |cursor| quote_spanned!(span=> { #cursor __builder.load(__cursor) });
        match value {
            Rvalue::Const(rust, _) => quote_spanned!(span=> __builder.constant(#rust)),
            Rvalue::Zeroed => quote_spanned!(span=> __builder.zeroed()),
            Rvalue::Copy(of) if self.mutable.contains(of) => quote_spanned!(span=> __builder.read(#of)),
            Rvalue::Copy(of) => quote!(#of),
            Rvalue::Subscript(of) => quote_spanned!(span=> #of.subscript()),
            Rvalue::Query { method, generics } => {
                let index = self.index;
                quote_spanned!(span=> __builder.#method::<_, #index, #generics>(__acc))
            }
            Rvalue::Apply(name, operands) => {
                quote_spanned!(span=> __builder.apply::<#Rt::kernel_methods::#name, _>(&[#(#operands),*]))
            }
            Rvalue::Operate(operation) => {
                let call = operation.call("describe", quote!(__builder), site);
                let guards = operation.guards.iter().map(|(guard, expected)| quote!((#guard, #expected)));
                if operation.guards.is_empty() {
                    call
                } else {
                    quote!(__builder.guarded(&[#(#guards),*], |__builder| #call))
                }
            }
            Rvalue::Reinterpret(of, ty) => quote_spanned!(span=> __builder.reinterpret::<#ty, _>(#of)),
            Rvalue::Convert(of, ty) => quote_spanned!(span=> __builder.convert::<#ty, _>(#of)),
            Rvalue::Like(of, like) => quote_spanned!(span=> #of.like(#like)),
            Rvalue::ConvertLike(of, like) => quote_spanned!(span=> __builder.convert_like(#of, #like)),
            Rvalue::Counter { value, from, to, step } => {
                quote_spanned!(span=> __builder.counter(#value, #from, #to, #step))
            }
            Rvalue::Pair(head, tail) => quote_spanned!(span=> __builder.pair(#head, #tail)),
            Rvalue::Field(of, key) => quote_spanned!(span=> __builder.field::<#key, _>(#of)),
            Rvalue::WithField(of, key, value) => {
                quote_spanned!(span=> __builder.with_field::<#key, _>(#of, #value))
            }
            Rvalue::Array(elements) => quote_spanned!(span=> __builder.array([#(#elements),*])),
            Rvalue::Repeat(of, len) => quote_spanned!(span=> __builder.repeat::<_, { #len }>(#of)),
            Rvalue::Len(of) if self.mutable.contains(of) => {
                quote_spanned!(span=> { let __array = __builder.read(#of); __builder.len(__array) })
            }
            Rvalue::Len(of) => quote_spanned!(span=> __builder.len(#of)),
            Rvalue::Element { array, index, .. } if self.mutable.contains(array) => {
                quote_spanned!(span=> __builder.read_element(#array, #index, #site))
            }
            Rvalue::Element { array, index, .. } => {
                quote_spanned!(span=> __builder.element(#array, #index, #site))
            }
            Rvalue::SliceLen(memory) => quote!(#memory.length(__builder)),
            Rvalue::Offset(start, index) => quote_spanned!(span=> __builder.offset(#start, #index)),
            Rvalue::LaterStart(start, skipped) => {
                quote_spanned!(span=> __builder.later_start(#start, #skipped))
            }
            Rvalue::Argument(field) => quote!(#field),
            Rvalue::Changes(receiver, method) => {
                let changes = emit::method_twin(method, "changes");
                quote_spanned!(span=> __builder.constant(#receiver.stand_in().#changes()))
            }
            Rvalue::Load(memory, index) => quote_spanned!(span=> #memory.load(__builder, #index, #site)),
            Rvalue::LoadPart(memory, index, parts) => load(self.cursor(*memory, *index, parts)),
            Rvalue::Atomic(Atomic { update, scope, memory, index, parts, operands }) => {
                let cursor = self.cursor(*memory, *index, parts);
                quote_spanned!(span=> { #cursor __builder.atomic::<#scope, _>(#Rt::atomic::Update::#update, __cursor, &[#(#operands),*]) })
            }
            Rvalue::Call(callee, operands) => {
                let given: Vec<_> = operands.iter().map(|operand| operand.tokens("v")).collect();
                let call =
                    |builder| callee.call("describe", given.first().cloned(), quote!(#builder, #(#given),*));
                let (waits, made, typed) =
                    (var.named("waits"), call(quote!(__builder)), call(quote!(#Rt::waits::never())));
                if value.passes_acc() {
                    quote!(if false { #waits.of(#typed) } else { #made.0 })
                } else {
                    made
                }
            }
            Rvalue::Vote(condition, barriers) => {
                quote_spanned!(span=> __builder.vote(#condition, #barriers, #site))
            }
            Rvalue::OfLane(_) => unreachable!("only lane code has sweeps"),
        }
    }
}
