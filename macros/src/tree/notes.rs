//! What the parser learns of the names in a body, for the scalar body, which rewrites syntax and resolves no names.

use proc_macro2::Ident;
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Note {
    /// A function or method to which this call passes `acc`.
    PassesAcc,
    MethodOfAcc,
    MethodOfSlice,
    MethodOfView,
    Closure,
    /// A function that is held as a value, and called here.
    Called,
    /// A `#[device]` function that is passed as an argument.
    Function,
    MayBeReference,
    StructOfArguments,
}

/// One use of a name is told from another by its span, which only its debug form shows.
#[derive(Clone, Default)]
pub struct Notes(HashSet<(String, Note)>);

impl Notes {
    pub fn add(&mut self, name: &Ident, note: Note) {
        self.0.insert((format!("{name:?}"), note));
    }

    pub fn say(&self, name: &Ident, note: Note) -> bool {
        self.0.contains(&(format!("{name:?}"), note))
    }
}
