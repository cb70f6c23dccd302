//! Finds threads that part ways. In a round, each thread of a block runs up to its next meeting, and all must pass the
//! same outcomes on the way to the same one.

use guanaco_core::Site;
use std::panic::Location;

/// A place that all remaining threads of a block must reach together.
#[derive(Clone, Copy)]
pub(super) enum Meeting {
    /// Only this orders memory accesses.
    Barrier(&'static Location<'static>),
    /// The outcome of a decision. The number tells apart those on one line.
    Outcome(&'static Site, u32),
    /// The kernel's last line.
    End(&'static Site),
}

impl Meeting {
    pub fn site(self) -> Site {
        match self {
            Self::Barrier(at) => Site::of(at),
            Self::Outcome(site, _) | Self::End(site) => *site,
        }
    }

    /// Equal places nearly always have one address, which is quicker to compare.
    #[inline(always)]
    fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Barrier(a), Self::Barrier(b)) => &raw const *a == &raw const *b || a == b,
            (Self::Outcome(a, x), Self::Outcome(b, y)) => {
                x == y && (&raw const *a == &raw const *b || a == b)
            }
            (Self::End(_), Self::End(_)) => true,
            _ => false,
        }
    }
}

/// A thread's number, and where it went.
pub(super) type Went = (usize, Meeting);

const ROOM: usize = 32;

/// What the first thread to get so far did.
pub(super) struct Round {
    outcomes: [Went; ROOM],
    pub len: usize,
    room: usize,
    pub end: Option<Went>,
}

impl Round {
    /// Recording an outcome saves a switch of coroutines, but lets a thread run on past one that a later thread will
    /// dispute. Unless it `records`, each outcome ends a round.
    pub fn new(records: bool) -> Self {
        let unused = (0, Meeting::End(&Site { file: "", line: 0, indexing: None }));
        Self { outcomes: [unused; ROOM], len: 0, room: if records { ROOM } else { 0 }, end: None }
    }

    /// Starts the next round, and gives where this one ended.
    pub fn restart(&mut self) -> Option<Went> {
        self.len = 0;
        self.end.take()
    }

    /// Whether a thread that has `passed` some outcomes can pass another without waiting.
    #[inline(always)]
    pub fn has_room(&self, passed: usize) -> bool {
        passed < self.room
    }

    /// Notes the next outcome of a thread that has `passed` some, or where it ends the round. Gives a thread that went
    /// elsewhere.
    #[inline(always)]
    pub fn note(&mut self, passed: usize, went: Went, is_end: bool) -> Option<Went> {
        let first = match self.end {
            _ if passed < self.len => self.outcomes[passed],
            Some(end) => end,
            None if is_end => {
                self.end = Some(went);
                return None;
            }
            None => {
                self.outcomes[passed] = went;
                self.len += 1;
                return None;
            }
        };
        if went.1.is(first.1) { None } else { Some(first) }
    }
}
