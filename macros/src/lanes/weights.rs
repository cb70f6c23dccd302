//! How much work some statements are, as far as their syntax shows.

use crate::parse::is_among;
use crate::tree::{self, Rvalue, Stmt};

/// Each is an instruction or two on a vector.
const LIGHT: &str = "add sub mul neg not bitand bitor bitxor shl shr eq ne lt le gt ge min max abs mul_add";

/// A branch on lanes is often mispredicted, which costs about this many operations.
const BRANCH: usize = 8;

/// The most operations beside which a gather is what a loop spends its time on.
const MOSTLY_GATHERS: usize = 12;

/// The operations in a statement itself, unless it may be slow or has an effect.
fn operations(stmt: &Stmt, all: &[Stmt]) -> Option<usize> {
    use Rvalue::*;
    let value = match stmt {
        Stmt::Let { value, .. } => value,
        Stmt::Assign { .. } | Stmt::If { .. } => return Some(1),
        _ => return None,
    };
    let is_constant = |var| matches!(tree::definitions(all).get(var), Some(Const(..)));
    match (value, value.intrinsic()) {
        (_, Some((name, [_, divisor]))) if name == "div" || name == "rem" => {
            is_constant(divisor).then_some(4)
        }
        (_, Some((name, _))) => is_among(LIGHT, &name.to_string()).then_some(1),
        (Convert(..) | ConvertLike(..) | Offset(..), _) => Some(1),
        (Const(..) | Zeroed | Copy(_) | Subscript(_) | Like(..) | Reinterpret(..), _) => Some(0),
        (Pair(..) | Field(..) | WithField(..) | Argument(_) | SliceLen(_), _) => Some(0),
        _ => None,
    }
}

/// Whether an arm is best run even when no lane takes it.
pub fn is_cheaper_than_a_branch(arm: &[Stmt]) -> bool {
    let count: Option<usize> = tree::all(arm).into_iter().map(|stmt| operations(stmt, arm)).sum();
    count.is_some_and(|count| count <= BRANCH)
}

/// Whether a loop's body reaches memory, and does little else.
pub fn is_mostly_accesses(body: &[Stmt]) -> bool {
    let is_access = |stmt: &&Stmt| stmt.access().is_some_and(|access| !access.is_atomic());
    let (accesses, others): (Vec<&Stmt>, Vec<&Stmt>) = tree::all(body).into_iter().partition(is_access);
    let others = others.into_iter().filter(|stmt| !matches!(stmt, Stmt::CheckWithin(..)));
    let count: Option<usize> = others.map(|stmt| operations(stmt, body)).sum();
    !accesses.is_empty() && count.is_some_and(|count| count <= MOSTLY_GATHERS)
}
