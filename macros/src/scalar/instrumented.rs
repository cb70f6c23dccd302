//! The scalar body that `Checked` and debug builds run. Slices are views, and what could panic is a call that faults.
//! Names and lines stay the user's, for a debugger.

use super::accesses::hoist_subscripts;
use super::written::make_iterable;
use super::{accesses, located, meetings, paths};
use crate::emit::{self, Rt};
use crate::parse::signature::{Parameter, ParameterKind};
use crate::parse::{
    Called, MethodKind, SIZED_AT_LAUNCH, acc_shorthand, bare, called, intrinsic_of_operator, method_kind,
    scope,
};
use crate::tree::{Dispatch, Function, Note};
use guanaco_core::atomic::Update;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::*;

/// A parameter of the instrumented function, as `pattern`.
pub fn parameter(input: &FnArg, pattern: &dyn ToTokens, kind: &ParameterKind) -> TokenStream {
    let FnArg::Typed(typed) = input else { return quote!(#input) };
    match kind {
        ParameterKind::Acc { ty, index } => quote!(#pattern: &#Rt::instrumented::ScalarAcc<#ty, #index>),
        ParameterKind::Slice { element, writable } => {
            // At the user's `&`, where rustc will advise a `mut`.
            let mutability = writable.then(|| quote!(mut));
            quote_spanned!(located(&typed.ty)=> #pattern: &#mutability #Rt::instrumented::View<#element>)
        }
        ParameterKind::Fields { ty, borrow } => {
            quote!(#pattern: #borrow #Rt::arguments::Fields<#ty, #Rt::instrumented::Threads>)
        }
        ParameterKind::Value(_) | ParameterKind::Reference { .. } => {
            let ty = &typed.ty;
            quote!(#pattern: #ty)
        }
    }
}

/// The statements. A kernel's give whether it left by `return`. `owner` names this instantiation of the function.
pub fn body(
    written: &ItemFn,
    parameters: &[Parameter],
    function: &Function,
    owner: &TokenStream,
) -> TokenStream {
    let (mut body, is_kernel) = ((*written.block).clone(), function.exit.is_some());
    let barriers = meetings::mark(&mut body, is_kernel, &function.notes);
    Instrumenter { is_kernel, owner, function, shared_arrays: 0 }.visit_block_mut(&mut body);
    paths::trace(&mut body);
    let watch = (!function.memories.is_empty()).then(|| {
        let is_watched = is_watched(parameters);
        accesses::watch(&mut body, &function.names);
        quote!(let __is_watched = #is_watched;)
    });
    let (witnesses, entry) = (barriers.witnesses(), emit::site(written.sig.ident.span()));
    let acc = named(parameters, |kind| matches!(kind, ParameterKind::Acc { .. }))
        .filter(|_| barriers.are_possible());
    let acc = acc.map(|acc| quote!(let __acc = #acc;));
    let preamble = quote!(use #Rt::{in_scope::*, instrumented::Table as _}; #acc #watch #witnesses);
    if is_kernel {
        let path =
            (!barriers.calls.is_empty()).then(|| quote!(let __path = &#Rt::instrumented::Path::START;));
        quote!(#preamble #path let () = #body; false)
    } else if barriers.are_possible() {
        // Threads that make different calls of one helper have parted, although they reach the same barrier.
        let meeting = meetings::meet(&barriers, quote!(0), entry);
        quote!(#preamble #meeting #body)
    } else {
        quote!(#preamble #body)
    }
}

/// The first parameter of some kind that has a name.
fn named(parameters: &[Parameter], is_wanted: fn(&ParameterKind) -> bool) -> Option<&Ident> {
    parameters.iter().find_map(|parameter| match &parameter.pattern {
        Pat::Ident(name) if is_wanted(&parameter.kind) => Some(&name.ident),
        _ => None,
    })
}

/// The quickest way to ask whether the launch looks for races.
fn is_watched(parameters: &[Parameter]) -> TokenStream {
    let knows =
        named(parameters, |kind| matches!(kind, ParameterKind::Acc { .. } | ParameterKind::Slice { .. }));
    knows.map_or(quote!(#Rt::instrumented::is_watching()), |name| quote!(#name.is_watched()))
}

pub(super) struct Instrumenter<'a> {
    is_kernel: bool,
    owner: &'a TokenStream,
    pub(super) function: &'a Function,
    shared_arrays: usize,
}

impl Instrumenter<'_> {
    pub(super) fn site(&self, span: Span) -> TokenStream {
        self.function.names.site_at(span)
    }

    /// Whether the parser noted this of a plain name.
    pub(super) fn is_noted(&self, expr: &Expr, note: Note) -> bool {
        let Expr::Path(path) = bare(expr) else { return false };
        path.path.segments.last().is_some_and(|last| self.function.notes.say(&last.ident, note))
    }

    fn formatted(&self, call: &Macro) -> Expr {
        let (name, text) = (&call.path.segments[1].ident, &call.tokens);
        let (text, site) = (quote!(::std::format!(#text)), self.site(name.span()));
        match &*name.to_string() {
            "panic" => {
                parse_quote_spanned!(located(name)=> #Rt::instrumented::fail(#Rt::Cause::Panic(#text), #site))
            }
            "println" => parse_quote_spanned!(located(name)=> #Rt::Line::Out(#text).print()),
            _ => parse_quote_spanned!(located(name)=> #Rt::Line::Err(#text).print()),
        }
    }

    fn acc_method(&mut self, call: &ExprMethodCall) -> Option<Expr> {
        let receiver = &call.receiver;
        if call.method == "shared" || call.method == SIZED_AT_LAUNCH {
            self.shared_arrays += 1;
            let (method, size) = (&call.method, call.args.iter());
            let (owner, nth, generics) = (
                self.owner,
                self.shared_arrays,
                call.turbofish.as_ref().map_or(quote!(_), |given| given.args.to_token_stream()),
            );
            // SAFETY: each declaration has its own number, and `owner` holds the generic arguments.
            return Some(
                parse_quote_spanned!(located(call)=> unsafe { #receiver.#method::<#owner, #generics>(#nth #(, #size)*) }),
            );
        }
        if call.method == "fence" {
            let scope = scope(call);
            return Some(parse_quote_spanned!(located(call)=> #receiver.fence::<#scope>()));
        }
        if Update::named(&call.method.to_string()).is_some() {
            return Some(self.atomic(call));
        }
        let (method, generics) = acc_shorthand(&call.method.to_string())?;
        let method = Ident::new(method, call.method.span());
        Some(parse_quote_spanned!(located(call)=> #receiver.#method::<#generics>()))
    }

    fn atomic(&self, call: &ExprMethodCall) -> Expr {
        let (ExprMethodCall { receiver, method, args, .. }, scope) = (call, scope(call));
        let (mut place, mut lets, site) =
            (bare(&args[0]).clone(), Vec::new(), self.access(method.span(), None));
        if let Expr::Reference(borrow) = &mut place {
            hoist_subscripts(&mut borrow.expr, &mut lets);
        }
        let operands = [1, 2].map(|at| args.get(at).map_or(quote!(#Rt::field::blank()), |it| quote!(#it)));
        // SAFETY: the parser has seen that the place is in a memory, and rustc that an update borrows it mutably.
        parse_quote_spanned!(located(call)=> ({
            #(#lets)*
            unsafe { #receiver.__atomic::<#scope, _>(#place, #Rt::atomic::Update::#method, [#(#operands),*], #site) }
        }))
    }

    fn method_call(&mut self, call: &mut ExprMethodCall) -> Option<Expr> {
        let (name, span, notes) = (call.method.to_string(), call.method.span(), &self.function.notes);
        match (&*name, method_kind(&name)) {
            _ if notes.say(&call.method, Note::MethodOfAcc) => return self.acc_method(call),
            _ if notes.say(&call.method, Note::MethodOfView) => {}
            ("swap", _) => {
                call.args.iter_mut().for_each(|index| self.subscript(index, self.access(span, None)));
                let (array, positions) = (&call.receiver, &call.args);
                let (at_a, at_b): (Expr, Expr) = (
                    parse_quote_spanned!(located(call)=> #array[__a]),
                    parse_quote_spanned!(located(call)=> #array[__b]),
                );
                let swap =
                    self.assignment(&parse_quote!((#at_a, #at_b)), None, &parse_quote!((#at_b, #at_a)));
                return Some(parse_quote_spanned!(located(call)=> { let (__a, __b) = (#positions); #swap }));
            }
            _ if notes.say(&call.method, Note::MethodOfSlice) => {
                call.args.iter_mut().for_each(|index| self.subscript(index, self.access(span, None)))
            }
            ("unwrap" | "expect", _) => {
                let message =
                    call.args.first().map_or(quote!(#Rt::intrinsic::UNWRAPPED_NONE), |given| quote!(#given));
                let (option, site) = (&call.receiver, self.site(span));
                return Some(
                    parse_quote_spanned!(located(call)=> #Rt::instrumented::expect(#option, #message, #site)),
                );
            }
            ("__by_value", _) => {}
            (_, MethodKind::Numeric) => {
                return Some(self.numeric_method(&call.receiver, &call.method, &call.args));
            }
            (_, MethodKind::Ordinary) => call.method = emit::method_twin(&call.method, "scalar"),
            _ => {}
        }
        None
    }

    fn call(&self, call: &ExprCall) -> Option<Expr> {
        let arguments = call.args.iter();
        if self.is_noted(&call.func, Note::Called) {
            let name = Ident::new("call", call.func.span());
            return Some(self.operator(Dispatch::Call, &name, &call.func, &parse_quote!((#(#arguments,)*))));
        }
        match called(call).filter(|_| !self.is_noted(&call.func, Note::Closure))? {
            Called::Helper(_, callee) => {
                let call = callee.call("scalar", None, call.args.to_token_stream());
                Some(parse_quote!(#call))
            }
            Called::BuiltIn(name, primitive) if method_kind(&name.to_string()) == MethodKind::Numeric => {
                let (first, ty) = (self.operand(call.args.first()?), primitive.unwrap_or(quote!(_)));
                let receiver =
                    parse_quote_spanned!(located(name)=> (::core::convert::identity::<#ty>(#first)));
                Some(self.numeric_method(&receiver, name, arguments.skip(1)))
            }
            _ => None,
        }
    }

    /// Gives a `while` loop to stand for one over `a..b`.
    fn iterate(&self, repeat: &mut ExprForLoop) -> Option<Expr> {
        let checked = |step: &mut Expr, span| {
            self.subscript(step, self.site(span));
            *step = parse_quote_spanned!(located(step)=> #Rt::instrumented::step(#step));
        };
        let (range, step) = match bare(&repeat.expr) {
            Expr::MethodCall(call) if call.method == "step_by" => {
                let mut step = call.args[0].clone();
                checked(&mut step, call.method.span());
                (bare(&call.receiver), Some(step))
            }
            other => (other, None),
        };
        if !matches!(range, Expr::Range(ExprRange { limits: RangeLimits::HalfOpen(_), .. })) {
            make_iterable(&mut repeat.expr, &checked);
            return None;
        }
        let (ExprForLoop { label, pat, body, .. }, span) = (&*repeat, located(range));
        let (step, take) = match step {
            Some(step) => {
                (quote!(let __step = #step;), quote_spanned!(span=> take_every(&mut __range, __step)))
            }
            None => (quote!(), quote_spanned!(span=> take_first(&mut __range))),
        };
        Some(parse_quote_spanned!(span=> {
            let mut __range = #range;
            #step
            #label while #Rt::scalar::Steps::has_more(&__range) {
                let #pat = #Rt::scalar::Steps::#take;
                #body
            }
        }))
    }

    /// Visits what a `for` goes over, whose methods are those of ranges.
    fn range(&mut self, range: &mut Expr) {
        match range {
            Expr::MethodCall(call) => {
                self.range(&mut call.receiver);
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Group(ExprGroup { expr, .. }) | Expr::Paren(ExprParen { expr, .. }) => self.range(expr),
            _ => self.visit_expr_mut(range),
        }
    }
}

impl VisitMut for Instrumenter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_witness = meetings::witness(expr).is_some();
        match expr {
            Expr::Const(_) => return,
            Expr::MethodCall(call) if is_witness => return self.visit_expr_mut(&mut call.args[0]),
            Expr::Closure(closure) => {
                // A `return` in it leaves only the closure.
                let is_kernel = std::mem::take(&mut self.is_kernel);
                self.visit_expr_mut(&mut closure.body);
                return self.is_kernel = is_kernel;
            }
            Expr::ForLoop(repeat) => {
                self.range(&mut repeat.expr);
                self.visit_block_mut(&mut repeat.body);
                return self.iterate(repeat).into_iter().for_each(|counted| *expr = counted);
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        let replacement = match expr {
            Expr::Macro(call) => Some(self.formatted(&call.mac)),
            Expr::Index(indexed) => match (bare(&indexed.index), indexed.bracket_token.span.open()) {
                (Expr::Range(range), span) => Some(self.sub_slice(&indexed.expr, range, span)),
                _ => return self.element(indexed),
            },
            Expr::Field(ExprField { base, member, .. }) if self.is_noted(base, Note::StructOfArguments) => {
                Some(parse_quote_spanned!(located(base)=> #base.0.#member))
            }
            Expr::Path(function) if self.is_noted(&Expr::Path(function.clone()), Note::Function) => {
                let (function, _) = emit::twin_type(&function.path);
                Some(parse_quote!((#function {})))
            }
            Expr::Assign(assign) => Some(self.assignment(&assign.left, None, &assign.right)),
            Expr::Binary(ExprBinary { left, op, right, .. }) => {
                intrinsic_of_operator(op).map(|(name, assigns)| {
                    let name = Ident::new(name, op.span());
                    if assigns {
                        self.assignment(left, Some(&name), right)
                    } else {
                        self.operator(Dispatch::Operator, &name, left, right)
                    }
                })
            }
            Expr::Unary(ExprUnary { op: op @ (UnOp::Neg(_) | UnOp::Not(_)), expr, .. })
                if !matches!(bare(expr), Expr::Lit(_)) =>
            {
                Some(self.unary(
                    &Ident::new(if matches!(op, UnOp::Neg(_)) { "neg" } else { "not" }, op.span()),
                    expr,
                ))
            }
            Expr::Return(ExprReturn { expr: last, return_token, .. }) if self.is_kernel => {
                Some(parse_quote_spanned!(located(return_token)=> { #last; return true }))
            }
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Call(call) => self.call(call),
            _ => None,
        };
        if let Some(replacement) = replacement {
            *expr = replacement;
        }
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        // A view is not the slice that a type may name.
        if let Pat::Type(typed) = &local.pat
            && matches!(*typed.ty, Type::Reference(_))
        {
            local.pat = (*typed.pat).clone();
        }
        visit_mut::visit_local_mut(self, local);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Guard(guarded) = pattern {
            self.visit_expr_mut(&mut guarded.guard);
        }
    }

    super::skip_constants!();
}
