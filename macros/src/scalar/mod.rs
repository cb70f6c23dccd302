//! The scalar body: the user's own code, rewritten no more than each use of it needs. It does not go through the
//! tree, so it is an oracle for the products that do.

mod instrumented;
mod meetings;
mod written;

pub use instrumented::instrumented;
pub use written::function;

use proc_macro2::Span;
use syn::spanned::Spanned;

/// Whether a call is one that these rewrites put in.
fn is_ours(call: &syn::ExprCall) -> bool {
    matches!(&*call.func, syn::Expr::Path(function) if function.path.segments.iter().any(|segment| segment.ident == "__private"))
}

/// A span at which rustc and debuggers show the user's line, but our names resolve.
fn located(syntax: &impl Spanned) -> Span {
    syntax.span().resolved_at(Span::call_site())
}
