//! Marks the outcome of each decision that a barrier may depend on: each arm of a branch, each iteration of a loop
//! and its end. `Checked` makes the block meet there, so threads that decided otherwise are found elsewhere.

use super::{calls_closure, is_ours, located};
use crate::emit::{self, Rt};
use crate::parse::{Called, bare, called};
use crate::tree::{Barriers, Callee};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::*;

pub fn mark(body: &mut Block, is_kernel: bool, closures: &[Ident]) {
    Marker { is_kernel, closures, count: 0 }.visit_block_mut(body);
}

fn barriers_in(expr: &Expr, closures: &[Ident]) -> Barriers {
    struct Finder<'a>(Barriers, &'a [Ident]);
    impl Visit<'_> for Finder<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Const(_) => return,
                Expr::Call(call) if is_ours(call) => return,
                Expr::Call(call) if calls_closure(call, self.1) => {}
                Expr::MethodCall(call) if call.method == "sync_block" => self.0.certain = true,
                Expr::Call(call) if let Some(Called::Helper(Callee::Function(path))) = called(call) => {
                    self.0.helpers.push(path)
                }
                _ => {}
            }
            visit::visit_expr(self, expr);
        }

        // These hold only constants.
        fn visit_expr_repeat(&mut self, repeat: &ExprRepeat) {
            self.visit_expr(&repeat.expr);
        }
        fn visit_type(&mut self, _: &Type) {}
        fn visit_generic_argument(&mut self, _: &GenericArgument) {}
    }
    let mut finder = Finder(Barriers::default(), closures);
    finder.visit_expr(expr);
    finder.0
}

struct Marker<'a> {
    closures: &'a [Ident],
    is_kernel: bool,
    count: u32,
}

impl Marker<'_> {
    fn meeting(&mut self, barriers: impl ToTokens, span: Span) -> TokenStream {
        self.count += 1;
        let (which, site) = (self.count, emit::site(span));
        quote!(#Rt::checked::meet(#barriers, #which, #site);)
    }

    /// A thread that leaves the kernel sits out what follows, so it need not agree with the rest.
    fn only_returns(&self, arm: &Expr) -> bool {
        let last = match bare(arm) {
            Expr::Block(block) if let Some(Stmt::Expr(last, _)) = block.block.stmts.last() => last,
            other => other,
        };
        self.is_kernel
            && matches!(bare(last), Expr::Return(_))
            && !barriers_in(arm, self.closures).are_possible()
    }

    /// Arms are tried in order, so those after the last with a barrier are one outcome.
    fn mark_arms(&mut self, arms: &mut [Expr], span: Span) {
        let each: Vec<Barriers> = arms.iter().map(|arm| barriers_in(arm, self.closures)).collect();
        let from = |first: usize| each[first..].iter().fold(Barriers::default(), Barriers::and);
        if !from(0).are_possible() {
            return;
        }
        let none_left = self.meeting(from(0), span);
        for (at, arm) in arms.iter_mut().enumerate() {
            if !self.only_returns(arm) {
                let (some_left, own) = (from(at), self.meeting(true, span));
                *arm =
                    parse_quote_spanned!(located(arm)=> { if #some_left { #own } else { #none_left } #arm });
            }
        }
    }
}

impl VisitMut for Marker<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let barriers = barriers_in(expr, self.closures);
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
