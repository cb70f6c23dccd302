//! The scalar body: the user's own code, rewritten no more than each use of it needs. It does not go through the
//! tree, so it is an oracle for the products that do.

mod accesses;
mod instrumented;
mod meetings;
mod written;

pub use instrumented::instrumented;
pub use written::function;

use crate::parse::bare;
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

/// Whether a call is one that these rewrites put in.
fn is_ours(call: &syn::ExprCall) -> bool {
    matches!(&*call.func, syn::Expr::Path(function) if function.path.segments.iter().any(|segment| segment.ident == "__private"))
}

/// The names that are given to closures. A call to one is no call to a helper.
fn closure_names(body: &syn::Block) -> Vec<syn::Ident> {
    struct Finder(Vec<syn::Ident>);
    impl Visit<'_> for Finder {
        fn visit_local(&mut self, local: &syn::Local) {
            if let (syn::Pat::Ident(name), Some(init)) = (&local.pat, &local.init) {
                self.0.extend(matches!(bare(&init.expr), syn::Expr::Closure(_)).then(|| name.ident.clone()));
            }
            visit::visit_local(self, local);
        }
    }
    let mut finder = Finder(Vec::new());
    finder.visit_block(body);
    finder.0
}

fn calls_closure(call: &syn::ExprCall, closures: &[syn::Ident]) -> bool {
    matches!(bare(&call.func), syn::Expr::Path(function) if closures.iter().any(|name| function.path.is_ident(name)))
}

/// A span at which rustc and debuggers show the user's line, but our names resolve.
fn located(syntax: &impl Spanned) -> Span {
    syntax.span().resolved_at(Span::call_site())
}

/// Keeps a `VisitMut` out of the syntax that holds only constants, which are plain Rust.
macro_rules! skip_constants {
    () => {
        fn visit_item_mut(&mut self, _: &mut syn::Item) {}
        fn visit_type_mut(&mut self, _: &mut syn::Type) {}
        fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}

        fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
            self.visit_expr_mut(&mut repeat.expr);
        }
    };
}
use skip_constants;
