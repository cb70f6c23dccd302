//! Finds the axes of the grid whose index an address multiplies by a length, as a transpose does its last. It is an
//! estimate, on which no result rests.

use crate::tree::{self, Function, Rvalue, Stmt, Var};
use std::collections::HashMap;

/// A bit for each axis that a value comes from, and for those of them that have been multiplied on the way.
#[derive(Clone, Copy, Default)]
struct Axes {
    all: u8,
    scaled: u8,
}

impl Axes {
    fn and(self, other: Self) -> Self {
        Self { all: self.all | other.all, scaled: self.scaled | other.scaled }
    }
}

pub fn scaled_axes(function: &Function) -> u8 {
    let (definitions, mut known, mut scaled) =
        (tree::definitions(&function.body), HashMap::<Var, Axes>::new(), 0);
    let original = |mut var: Var| loop {
        match definitions.get(&var) {
            Some(Rvalue::Copy(of)) => var = *of,
            other => break other.copied(),
        }
    };
    // An index times a block's extent or a thread's is still along its own axis.
    let is_short = |factor| match original(factor) {
        Some(Rvalue::Element { array, .. }) => {
            matches!(original(*array), Some(Rvalue::Query { method, .. }) if method == "extent")
        }
        other => matches!(other, Some(Rvalue::Const(..))),
    };
    for stmt in tree::all(&function.body) {
        let of = |var: &Var| known.get(var).copied().unwrap_or_default();
        let joined = |vars: &[Var]| vars.iter().map(of).fold(Axes::default(), Axes::and);
        let (var, axes) = match stmt {
            _ if let Some(access) = stmt.access().filter(|access| !access.is_atomic()) => {
                scaled |= of(&access.index).scaled;
                continue;
            }
            Stmt::Let { var, value: Rvalue::Element { array, axis: Some(axis), .. }, .. } => {
                match original(*array) {
                    Some(Rvalue::Query { method, .. }) if method == "idx" => {
                        (var, Axes { all: 1u8.unbounded_shl(*axis as u32), scaled: 0 })
                    }
                    Some(Rvalue::Array(parts)) => (var, parts.get(*axis).map_or_default(of)),
                    _ => (var, of(array)),
                }
            }
            Stmt::Let { var, value, .. } => {
                let mut axes = joined(&value.operands());
                if let Some((name, [a, b, ..])) = value.intrinsic()
                    && (name == "mul" || name == "mul_add")
                    && !is_short(*a)
                    && !is_short(*b)
                {
                    axes.scaled |= of(a).all | of(b).all;
                }
                (var, axes)
            }
            Stmt::Assign { var, value } => (var, joined(&[*var, *value])),
            Stmt::For(counted) => (&counted.counter, of(&counted.start)),
            _ => continue,
        };
        known.insert(*var, axes);
    }
    scaled
}
