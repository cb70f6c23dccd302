//! How far a thread has come. Threads are together where their paths are equal, and one whose path is less may yet
//! catch up with the other.

use std::cmp::Ordering;

/// The calls and loops that a thread is in, innermost first.
pub struct Path<'a> {
    outer: Option<&'a Path<'a>>,
    depth: usize,
    /// Counts a function's calls and loops in the order that they run.
    number: u32,
    pub iteration: usize,
}

impl<'a> Path<'a> {
    pub const START: Self = Self { outer: None, depth: 0, number: 0, iteration: 0 };

    #[inline(always)]
    pub fn within(outer: &'a Path<'a>, number: u32) -> Self {
        Self { outer: Some(outer), depth: outer.depth + 1, number, iteration: 0 }
    }

    /// Neither may lie within the other.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        match (self.outer, other.outer) {
            (Some(outer), _) if self.depth > other.depth => outer.order(other),
            (_, Some(outer)) if other.depth > self.depth => self.order(outer),
            (Some(ours), Some(theirs)) => {
                ours.order(theirs).then((self.number, self.iteration).cmp(&(other.number, other.iteration)))
            }
            _ => Ordering::Equal,
        }
    }
}
