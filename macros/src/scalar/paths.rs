//! Gives each call that passes `acc` the thread's path to it, by which a warp's threads find those that they are with.

use super::meetings::witness;
use super::{located, skip_constants};
use crate::emit::Rt;
use crate::parse::{bare, is_over_elements};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::*;

/// The body must have been instrumented, so that it runs in the order of its text, and have `__path` in scope.
pub fn trace(body: &mut Block) {
    Tracer { path: quote!(__path), count: 0 }.visit_block_mut(body);
}

/// What a function that takes `acc` takes last.
pub fn parameter() -> TokenStream {
    quote!(__path: &#Rt::instrumented::Path<'_>)
}

fn passes_acc(expr: &Expr) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= witness(expr).is_some();
            visit::visit_expr(self, expr);
        }
    }
    let mut finder = Finder(false);
    finder.visit_expr(expr);
    finder.0
}

struct Tracer {
    path: TokenStream,
    count: u32,
}

impl Tracer {
    fn next_step(&mut self) -> TokenStream {
        self.count += 1;
        let Self { path, count } = self;
        quote!(#Rt::instrumented::Path::within(#path, #count))
    }

    fn trace_loop(&mut self, repeat: &mut Expr) {
        let mut advance = quote!(+= 1);
        if let Expr::ForLoop(ExprForLoop { pat, expr, .. }) = repeat {
            self.visit_expr_mut(expr);
            if matches!(bare(expr), Expr::MethodCall(call) if is_over_elements(call)) {
                (**pat, **expr, advance) =
                    (parse_quote!((__rank, #pat)), parse_quote!(#expr.ranked()), quote!(= __rank));
            }
        }
        let (start, name) = (self.next_step(), format_ident!("__path{}", self.count));
        let outer = std::mem::replace(&mut self.path, quote!(&#name));
        let (body, condition) = match repeat {
            Expr::While(ExprWhile { body, cond, .. }) => (body, Some(cond)),
            Expr::ForLoop(ExprForLoop { body, .. }) | Expr::Loop(ExprLoop { body, .. }) => (body, None),
            _ => unreachable!("it is a loop"),
        };
        // A condition counts as the end of the iteration before it.
        self.visit_block_mut(body);
        condition.into_iter().for_each(|condition| self.visit_expr_mut(condition));
        body.stmts.insert(0, parse_quote!(#name.iteration #advance;));
        *repeat = parse_quote_spanned!(located(repeat)=> { let mut #name = #start; #repeat });
        self.path = outer;
    }
}

impl VisitMut for Tracer {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_)) && passes_acc(expr) {
            return self.trace_loop(expr);
        }
        visit_mut::visit_expr_mut(self, expr);
        if let (true, Expr::MethodCall(witnessed)) = (witness(expr).is_some(), expr)
            && let Expr::Call(ExprCall { args, .. }) | Expr::MethodCall(ExprMethodCall { args, .. }) =
                &mut witnessed.args[0]
        {
            let step = self.next_step();
            args.push(parse_quote!(&#step));
        }
    }

    skip_constants!();
}
