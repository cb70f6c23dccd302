//! Rewrites of the tree that every accelerator needs, done once so that they cannot disagree.

mod counted_loops;
mod votes;

use crate::tree::Function;

/// Leaves no `For`, and a vote on each condition that a barrier depends on.
pub fn lower(function: &mut Function) {
    counted_loops::lower(&mut function.body, &mut function.names);
    votes::insert(function);
}
