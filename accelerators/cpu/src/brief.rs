//! Remembers which launches end before another core could help with them.

use guanaco_core::kernel::Products;
use guanaco_core::{Extents, Level};
use std::cell::Cell;
use std::time::Duration;

/// About what it costs to hand work to a pool and wait for it.
pub const BRIEF: Duration = Duration::from_micros(10);

/// So many brief launches must come in a row, so that a kernel whose work varies keeps its cores.
const STREAK: u8 = 4;

const REMEMBERED: usize = 64;

thread_local! {
    /// One that falls on another's place displaces it.
    static STREAKS: [Cell<(Habit, u8)>; REMEMBERED] = const { [const { Cell::new((Habit(0), 0)) }; _] };
}

/// A hash of a kernel, its grid and the lengths of its arguments. Launches that share one are likely to take as long.
#[derive(Clone, Copy, PartialEq)]
pub struct Habit(usize);

impl Habit {
    pub fn of(kernel: &Products, extents: &Extents, arguments: &[*mut [u8]]) -> Self {
        let sizes = [extents.running().len(), extents.count(Level::Threads), extents.count(Level::Elems)];
        let words = sizes.into_iter().chain(arguments.iter().map(|argument| argument.len()));
        let mixed =
            |hash: usize, word: usize| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
        Self(words.fold(std::ptr::from_ref(kernel).addr(), mixed))
    }

    fn streak(self) -> u8 {
        let (habit, streak) = STREAKS.with(|all| all[self.0 % REMEMBERED].get());
        if habit == self { streak } else { 0 }
    }

    pub fn is_brief(self) -> bool {
        self.streak() >= STREAK
    }

    /// Notes how long all cores together worked on a launch.
    pub fn note(self, work: Duration) {
        let streak = if work < BRIEF { self.streak().saturating_add(1) } else { 0 };
        STREAKS.with(|all| all[self.0 % REMEMBERED].set((self, streak)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_streak_makes_a_launch_brief() {
        let (habit, rival) = (Habit(1), Habit(1 + REMEMBERED));
        for _ in 0..2 {
            for _ in 0..STREAK {
                assert!(!habit.is_brief());
                habit.note(BRIEF / 2);
            }
            assert!(habit.is_brief() && !rival.is_brief());
            habit.note(BRIEF);
        }
    }
}
