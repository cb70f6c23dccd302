//! A `const` or a `static` that is indexed. It is a memory that no thread writes, so no thread needs a copy.

use super::{Parser, bare, refuse};
use crate::tree::{self, Access, Function, Mem, Origin, Slice};
use quote::ToTokens;
use syn::{Error, Expr, ExprPath, ExprReference, ExprUnary, Result};

const READ_ONLY: &str = "a table is read-only; copy it to a `let mut`, or use a shared array";

impl Parser<'_> {
    /// By Rust's naming convention, no function or variant could be meant.
    pub(super) fn table_name<'e>(&self, expr: &'e Expr) -> Option<&'e ExprPath> {
        let Expr::Path(path) = bare(expr) else { return None };
        let name = path.path.segments.last()?.ident.to_string();
        (!name.contains(char::is_lowercase) && self.lookup(expr).is_none()).then_some(path)
    }

    /// The slice or the table before a subscript.
    pub(super) fn indexed(&mut self, expr: &Expr) -> Result<Option<Slice>> {
        let Some(path) = self.table_name(expr).map(ToTokens::to_token_stream) else {
            return self.slice(expr);
        };
        let is_it =
            |origin: &Origin| matches!(origin, Origin::Table(known) if known.to_string() == path.to_string());
        let known = self.function.memories.iter().position(|memory| is_it(&memory.origin)).map(Mem);
        Ok(Some(Slice {
            memory: known.unwrap_or_else(|| self.memory(false, Origin::Table(path))),
            window: None,
        }))
    }

    /// Rust would lend a copy of a constant to be written, and a kernel has none.
    pub(super) fn check_borrow(&self, slice: Slice, borrow: &Expr) -> Result<()> {
        match bare(borrow) {
            Expr::Reference(ExprReference { mutability: Some(_), .. })
                if is_table(&self.function, slice.memory) =>
            {
                refuse(borrow, READ_ONLY)
            }
            Expr::Reference(ExprReference { expr, .. }) | Expr::Unary(ExprUnary { expr, .. }) => {
                self.check_borrow(slice, expr)
            }
            _ => Ok(()),
        }
    }
}

fn is_table(function: &Function, memory: Mem) -> bool {
    matches!(function.memories[memory.0].origin, Origin::Table(_))
}

/// Refuses a store to a table.
pub fn check(function: &Function) -> Result<()> {
    for stmt in tree::all(&function.body) {
        if let Some(Access { memory, index, writes: true, .. }) = stmt.access()
            && is_table(function, memory)
        {
            return Err(Error::new(function.names.span(index), READ_ONLY));
        }
    }
    Ok(())
}
