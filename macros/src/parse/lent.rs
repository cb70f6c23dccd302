//! The reference that `get` gives into writable memory. The tree holds a copy of the element in its place, which is
//! the same only until the next barrier.

use super::Parser;
use crate::tree::{self, Barriers, Rvalue, Stmt, Var};
use proc_macro2::Span;
use std::collections::HashMap;
use std::slice::from_ref;
use syn::{Error, Result};

/// The variables that stand for such a reference, or an `Option` of one, each with its `get`.
#[derive(Default)]
pub struct Lent(HashMap<Var, Span>);

impl Lent {
    pub fn insert(&mut self, var: Var, get: Span) {
        self.0.insert(var, get);
    }

    pub fn pass_on(&mut self, from: Var, to: Var) {
        if let Some(&get) = self.0.get(&from) {
            self.insert(to, get);
        }
    }

    /// Refuses one that is used beyond a barrier.
    pub fn check(&self, body: &[Stmt]) -> Result<()> {
        for (at, stmt) in body.iter().enumerate() {
            if let Some((var, get)) = stmt.defined().and_then(|var| self.0.get_key_value(&var))
                && let Some(last) =
                    body[at..].iter().rposition(|later| tree::free(from_ref(later)).contains(var))
                && Barriers::within(&body[at..=at + last]).are_possible()
            {
                return Err(Error::new(
                    *get,
                    "other threads may change this element at a barrier; copy it first, with `.copied()`",
                ));
            }
            stmt.bodies().into_iter().try_for_each(|inner| self.check(inner))?;
        }
        Ok(())
    }
}

impl Parser<'_> {
    /// The value itself, where `var` may stand for a reference to it.
    pub(super) fn snapshot(&mut self, var: Var) -> Var {
        let Some(&get) = self.lent.0.get(&var) else { return var };
        let copy = self.define(get, Rvalue::Copy(var));
        self.lent.0.remove(&copy);
        copy
    }
}
