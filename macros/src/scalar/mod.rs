//! The scalar body: the user's own code, rewritten no more than each use of it needs. It does not go through the
//! tree, so it is an oracle for the products that do.

mod accesses;
mod instrumented;
mod meetings;
mod operations;
mod paths;
mod subscripts;
mod written;

pub use instrumented::{body, parameter};
pub use paths::parameter as path_parameter;
pub use written::function;

use proc_macro2::Span;
use syn::spanned::Spanned;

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
pub(crate) use skip_constants;
