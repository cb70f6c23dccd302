//! `let`, which names a value, or a closure, a slice or a struct of arguments.

use super::slices::referent;
use super::{Binding, Parser, bare, refuse};
use crate::tree::{Origin, Slice, Var};
use syn::spanned::Spanned;
use syn::{Expr, Local, Pat, Result};

enum Initial {
    Value(Var),
    Other(Binding),
}

impl Parser<'_> {
    pub(super) fn local(&mut self, local: &Local) -> Result<()> {
        let Some(init) = &local.init else { return self.declare(&local.pat) };
        if let Some((_, diverge)) = &init.diverge {
            return self.let_else(&local.pat, &init.expr, diverge);
        }
        let parts: Vec<(&Pat, &Expr)> = match (&local.pat, bare(&init.expr)) {
            (Pat::Tuple(names), Expr::Tuple(values)) if names.elems.len() == values.elems.len() => {
                names.elems.iter().zip(&values.elems).collect()
            }
            (pattern, _) => vec![(pattern, &init.expr)],
        };
        let initials: Vec<_> =
            parts.iter().map(|(pattern, expr)| self.initial(pattern, expr)).collect::<Result<_>>()?;
        parts.iter().zip(initials).try_for_each(|((pattern, _), initial)| match initial {
            Initial::Value(value) => self.bind(pattern, value).map(drop),
            Initial::Other(binding) => self.name_binding(pattern, binding),
        })
    }

    fn let_else(&mut self, pattern: &Pat, value: &Expr, diverge: &Expr) -> Result<()> {
        let (value, names) = (self.value(value)?, self.scope.len());
        let Some(matches) = self.test(pattern, value)? else { return Ok(()) };
        let bound = self.scope.split_off(names);
        self.either(
            pattern.span(),
            matches,
            |_| Ok(None),
            |parser| parser.expr(diverge, false).map(|_| None),
        )?;
        self.scope.extend(bound);
        Ok(())
    }

    fn initial(&mut self, pattern: &Pat, expr: &Expr) -> Result<Initial> {
        if let Expr::Closure(closure) = bare(expr) {
            return Ok(Initial::Other(self.closure(closure)));
        }
        if let Some(shared) = self.shared_declaration(expr)? {
            let known = self.shared.get(&std::ptr::from_ref(expr)).copied();
            let memory = known.unwrap_or_else(|| self.memory(true, Origin::Shared(shared)));
            self.shared.insert(expr, memory);
            return Ok(Initial::Other(Binding::Slice(Slice { memory, window: None })));
        }
        if let Some(binding @ (Binding::Acc | Binding::Fields(_))) = self.lookup(referent(expr)) {
            return Ok(Initial::Other(binding));
        }
        if let Some(field) = self.argument_field(expr) {
            if matches!(pattern, Pat::Ident(name) if name.mutability.is_none()) {
                return Ok(Initial::Other(Binding::Field(field)));
            }
        } else if let Some(slice) = self.slice(expr)? {
            if self.is_array_by_value(slice, expr) {
                return refuse(expr, "a shared array cannot be copied; borrow it, or copy its elements");
            }
            return Ok(Initial::Other(Binding::Slice(slice)));
        }
        if matches!(self.lookup(expr), Some(Binding::Reference { .. })) {
            return refuse(expr, "a reference cannot be given another name; copy its value with `*`");
        }
        self.value(expr).map(Initial::Value)
    }

    /// Whether `expr`, which names a slice, would copy it in plain Rust.
    fn is_array_by_value(&self, slice: Slice, expr: &Expr) -> bool {
        let is_shared = matches!(self.function.memories[slice.memory.0].origin, Origin::Shared(_));
        match bare(expr) {
            Expr::Path(_) => is_shared && slice.window.is_none(),
            other => !matches!(other, Expr::Reference(_)),
        }
    }
}
