//! `let`, which names a value, or a reference, a closure, a slice or a struct of arguments.

use super::place::Place;
use super::slices::referent;
use super::{Binding, Parser, bare, refuse};
use crate::tree::{Barriers, Origin, Slice, Var};
use syn::spanned::Spanned;
use syn::{Expr, Local, Pat, Result};

/// A named reference. Each use of the name reaches the place itself.
pub struct Borrowed {
    pub place: Place,
    writes: bool,
    /// Where it starts among its block's statements.
    from: usize,
    written: Expr,
}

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
        let mut initials = Vec::new();
        self.initials(&local.pat, &init.expr, &mut initials)?;
        initials.into_iter().try_for_each(|(pattern, initial)| match initial {
            Initial::Value(value) => self.bind(pattern, value).map(drop),
            Initial::Other(binding) => self.name_binding(pattern, binding),
        })
    }

    /// Takes a tuple that is written out part by part, since a part need not be a value.
    fn initials<'p>(
        &mut self,
        pattern: &'p Pat,
        expr: &Expr,
        initials: &mut Vec<(&'p Pat, Initial)>,
    ) -> Result<()> {
        match (pattern, bare(expr)) {
            (Pat::Tuple(names), Expr::Tuple(values)) if names.elems.len() == values.elems.len() => names
                .elems
                .iter()
                .zip(&values.elems)
                .try_for_each(|(name, value)| self.initials(name, value, initials)),
            (Pat::Reference(reference), _) => self
                .viewed(referent(expr))
                .map(|value| initials.push((&reference.pat, Initial::Value(value)))),
            _ => self.initial(pattern, expr).map(|initial| initials.push((pattern, initial))),
        }
    }

    /// For the name of a reference, whether it is `&mut`.
    pub(super) fn reference(&self, name: &Expr) -> Option<bool> {
        match self.lookup(name)? {
            Binding::Reference { mutable, .. } => Some(mutable),
            Binding::Borrowed(at) => Some(self.borrowed[at].writes),
            _ => None,
        }
    }

    /// The place that an expression borrows, and whether it may be written, if the expression is a reference.
    pub(super) fn borrow(&mut self, expr: &Expr) -> Result<Option<(Place, bool)>> {
        let (target, writes) = match (bare(expr), self.reference(expr)) {
            (Expr::Reference(reference), _) => (&*reference.expr, reference.mutability.is_some()),
            (_, Some(writes)) => (expr, writes),
            _ => return Ok(None),
        };
        Ok(Some((self.place(target)?, writes)))
    }

    /// Ends the borrows from `first` on, which the statements in hand made.
    pub(super) fn end_borrows(&mut self, first: usize) -> Result<()> {
        for Borrowed { place, from, written, .. } in self.borrowed.split_off(first) {
            let is_shared =
                place.in_memory().is_some_and(|(memory, ..)| self.function.memories[memory.0].writable);
            if is_shared && Barriers::within(&self.out[from..]).are_possible() {
                return refuse(
                    written,
                    "other threads may change this element at a barrier; end the borrow before that, with a block",
                );
            }
        }
        Ok(())
    }

    fn let_else(&mut self, pattern: &Pat, value: &Expr, diverge: &Expr) -> Result<()> {
        let (value, names) = (self.scrutinee(value, [pattern])?, self.scope.len());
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
            let memory = known.unwrap_or_else(|| self.memory(true, shared));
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
        let Some((place, writes)) = self.borrow(expr)? else { return self.value(expr).map(Initial::Value) };
        self.check_subscripts(&place);
        self.borrowed.push(Borrowed { place, writes, from: self.out.len(), written: expr.clone() });
        Ok(Initial::Other(Binding::Borrowed(self.borrowed.len() - 1)))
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
