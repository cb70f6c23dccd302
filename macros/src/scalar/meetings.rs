//! Marks the outcome of each decision that a barrier may depend on: each arm of a branch, each iteration of a loop
//! and its end. `Checked` makes the block meet there, so threads that decided otherwise are found elsewhere.

use super::located;
use crate::emit::{self, Rt};
use crate::parse::{Called, bare, called};
use crate::tree::{Barriers, Note, Notes};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::*;

/// The body must have `__acc` in scope. Also passes the result of each call that takes `acc` through a witness. Gives all the barriers of the body.
pub fn mark(body: &mut Block, is_kernel: bool, notes: &Notes) -> Barriers {
    let mut calls = Calls { notes, found: Barriers::default() };
    calls.visit_block_mut(body);
    if calls.found.are_possible() {
        Marker { is_kernel, notes, count: 0 }.visit_block_mut(body);
    }
    calls.found
}

/// A statement that later rewrites leave alone, since it is a macro's.
pub fn meet(barriers: &Barriers, which: TokenStream, site: TokenStream) -> TokenStream {
    quote!(#Rt::instrumented::meet!(__acc, #barriers, #which, #site);)
}

fn is_barrier(expr: &Expr, notes: &Notes) -> bool {
    matches!(expr, Expr::MethodCall(call) if call.method == "sync_block" && notes.say(&call.method, Note::MethodOfAcc))
}

/// The witness that an expression passes a call's result through.
pub fn witness(expr: &Expr) -> Option<&Ident> {
    let Expr::MethodCall(ExprMethodCall { receiver, .. }) = expr else { return None };
    let Expr::Path(receiver) = &**receiver else { return None };
    receiver.path.get_ident().filter(|name| name.to_string().starts_with("__waits"))
}

struct Calls<'a> {
    notes: &'a Notes,
    found: Barriers,
}

impl VisitMut for Calls<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        self.found.certain |= is_barrier(expr, self.notes);
        let name = match &*expr {
            Expr::MethodCall(call) => &call.method,
            Expr::Call(call) if let Some(Called::Helper(name, _)) = called(call) => name,
            _ => return,
        };
        if self.notes.say(name, Note::PassesAcc) {
            let witness = format_ident!("__waits{}", self.found.calls.len());
            *expr = parse_quote_spanned!(located(name)=> #witness.of(#expr));
            self.found.calls.push(witness);
        }
    }
}

fn barriers_in(expr: &Expr, notes: &Notes) -> Barriers {
    struct Finder<'a>(Barriers, &'a Notes);
    impl Visit<'_> for Finder<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0.certain |= is_barrier(expr, self.1);
            self.0.calls.extend(witness(expr).cloned());
            visit::visit_expr(self, expr);
        }
    }
    let mut finder = Finder(Barriers::default(), notes);
    finder.visit_expr(expr);
    finder.0
}

struct Marker<'a> {
    notes: &'a Notes,
    is_kernel: bool,
    count: u32,
}

impl Marker<'_> {
    fn outcome(&mut self) -> u32 {
        self.count += 1;
        self.count
    }

    fn meeting(&mut self, barriers: &Barriers, span: Span) -> TokenStream {
        let (which, site) = (self.outcome(), emit::site(span));
        meet(barriers, quote!(#which), site)
    }

    /// A thread that leaves the kernel sits out what follows, so it need not agree with the rest.
    fn only_returns(&self, arm: &Expr) -> bool {
        let last = match bare(arm) {
            Expr::Block(block) if let Some(Stmt::Expr(last, _)) = block.block.stmts.last() => last,
            other => other,
        };
        self.is_kernel
            && matches!(bare(last), Expr::Return(_))
            && !barriers_in(arm, self.notes).are_possible()
    }

    /// Arms are tried in order, so those after the last with a barrier are one outcome.
    fn mark_arms(&mut self, arms: &mut [Expr], span: Span) {
        let each: Vec<Barriers> = arms.iter().map(|arm| barriers_in(arm, self.notes)).collect();
        let from = |first: usize| each[first..].iter().fold(Barriers::default(), Barriers::and);
        if !from(0).are_possible() {
            return;
        }
        let (any, none_left, site) = (from(0), self.outcome(), emit::site(span));
        for (at, arm) in arms.iter_mut().enumerate() {
            if !self.only_returns(arm) {
                let (some_left, own) = (from(at), self.outcome());
                let meeting = meet(&any, quote!(if #some_left { #own } else { #none_left }), site.clone());
                *arm = parse_quote_spanned!(located(arm)=> { #meeting #arm });
            }
        }
    }
}

impl VisitMut for Marker<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let barriers = barriers_in(expr, self.notes);
        if !barriers.are_possible() {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        let (body, span) = match expr {
            Expr::If(ExprIf { cond, then_branch, else_branch, .. }) => {
                let otherwise = else_branch.take().map_or(parse_quote!({}), |(_, otherwise)| *otherwise);
                let mut arms = [parse_quote!(#then_branch), otherwise];
                self.mark_arms(&mut arms, cond.span());
                let [then, otherwise] = arms;
                return *expr = parse_quote_spanned!(located(cond)=> if #cond { #then } else { #otherwise });
            }
            Expr::Match(choice) => {
                let mut arms: Vec<Expr> = choice.arms.iter().map(|arm| (*arm.body).clone()).collect();
                self.mark_arms(&mut arms, choice.expr.span());
                return choice.arms.iter_mut().zip(arms).for_each(|(arm, marked)| *arm.body = marked);
            }
            Expr::ForLoop(repeat) => (&mut repeat.body, repeat.expr.span()),
            Expr::While(repeat) => (&mut repeat.body, repeat.cond.span()),
            Expr::Loop(repeat) => (&mut repeat.body, repeat.loop_token.span),
            _ => return,
        };
        let (again, done) = (self.meeting(&barriers, span), self.meeting(&barriers, span));
        body.stmts.insert(0, parse_quote!(#again));
        *expr = parse_quote_spanned!(located(expr)=> { let __value = #expr; #done __value });
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
