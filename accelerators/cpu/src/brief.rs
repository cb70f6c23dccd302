//! Remembers which launches end before another core could help with them.

use guanaco_core::kernel::Products;
use guanaco_core::{Extents, Level};
use std::cell::Cell;
use std::time::Duration;

/// About what it costs to hand work to a pool and wait for it.
pub const BRIEF: Duration = Duration::from_micros(10);

/// So many launches in a row must leave the pool's workers little to do, so that a kernel whose work varies keeps its cores.
const STREAK: i32 = 4;

/// The calling thread gives up after so many more slow launches than brief ones. The first finds its data in other cores'
/// caches, and any may be interrupted.
const CHANCES: i32 = 3;

/// For each `BRIEF` that the last of those took, the pool then gets so many launches, which bounds the cost of trying.
const PATIENCE: i32 = 64;

/// One this long is of another kind, or was descheduled, and says nothing of the next.
const OUTLIER: Duration = BRIEF.saturating_mul(64);

const REMEMBERED: usize = 64;

thread_local! {
    /// From `STREAK` up, a score keeps a launch on the calling thread. One habit that falls on another's place displaces it.
    static SCORES: [Cell<(Habit, i32)>; REMEMBERED] = const { [const { Cell::new((Habit(0), 0)) }; _] };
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

    fn score(self) -> i32 {
        let (habit, score) = SCORES.with(|all| all[self.0 % REMEMBERED].get());
        if habit == self { score } else { 0 }
    }

    fn set_score(self, score: i32) {
        SCORES.with(|all| all[self.0 % REMEMBERED].set((self, score)));
    }

    pub fn is_brief(self) -> bool {
        self.score() >= STREAK
    }

    /// Notes how long a worker of the pool spent on a launch, on average. Their sum would say little, since each of many
    /// workers is slowed by waking and by the others.
    pub fn note_shared(self, each: Duration) {
        self.set_score(match self.score() + 1 {
            score if each >= BRIEF => score.min(0),
            STREAK => STREAK + CHANCES - 1,
            score => score,
        });
    }

    /// Notes how long the calling thread spent on a launch that it kept.
    pub fn note_alone(self, time: Duration) {
        self.set_score(match self.score() {
            score if time < BRIEF => (score + 1).min(STREAK + CHANCES - 1),
            _ if time >= OUTLIER => 0,
            STREAK => -PATIENCE * time.div_duration_f32(BRIEF) as i32,
            score => score - 1,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of a thousand launches the calling thread keeps, given each one's time there.
    fn kept(habit: Habit, shared: Duration, alone: impl Fn(usize) -> Duration) -> usize {
        let launch = |&nth: &usize| {
            let is_kept = habit.is_brief();
            if is_kept {
                habit.note_alone(alone(nth))
            } else {
                habit.note_shared(shared)
            }
            is_kept
        };
        (0..1000).filter(launch).count()
    }

    #[test]
    fn a_brief_launch_stays_after_a_streak_and_through_interruptions() {
        let alone = |nth: usize| if nth % 10 == 4 { BRIEF * 5 } else { BRIEF / 2 };
        assert_eq!(kept(Habit(1), BRIEF / 2, alone), 996);
        assert!(!Habit(1 + REMEMBERED).is_brief());
    }

    #[test]
    fn a_launch_that_the_pool_speeds_up_is_seldom_tried_alone() {
        assert_eq!(kept(Habit(2), BRIEF, |_| BRIEF * 16), 0);
        assert_eq!(kept(Habit(3), BRIEF / 2, |_| BRIEF * 8), 6);
    }

    #[test]
    fn one_long_launch_returns_it_to_the_pool() {
        assert_eq!(kept(Habit(4), BRIEF / 2, |nth| if nth == 500 { OUTLIER } else { BRIEF / 2 }), 992);
    }
}
