use crate::{Error, Result, lock};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The first error of a queue's work since it was last cleared. Its address also names the queue.
#[derive(Default)]
pub(crate) struct Errors {
    first: Mutex<Option<Kept>>,
    is_orphaned: AtomicBool,
}

struct Kept {
    error: Error,
    is_reported: bool,
}

impl Errors {
    /// Keeps the error that `find` gives. No one can miss it between its being found and its being kept.
    pub fn note(&self, find: impl FnOnce() -> Result<()>) {
        let mut first = lock(&self.first);
        if let Err(error) = find() {
            first.get_or_insert(Kept { error, is_reported: false });
        }
    }

    /// The error stands for any after it, so only a wait for all the queue's work `clears` it.
    pub fn report(&self, clears: bool) -> Result<()> {
        let mut first = lock(&self.first);
        let Some(Kept { error, .. }) = first.take() else { return Ok(()) };
        if !clears {
            *first = Some(Kept { error: error.clone(), is_reported: true });
        }
        Err(error)
    }

    pub fn unreported(&self) -> Option<Error> {
        lock(&self.first).as_ref().filter(|kept| !kept.is_reported).map(|kept| kept.error.clone())
    }

    /// Its queue is gone, so that the error is for those that depend on its work.
    pub fn orphan(&self) {
        self.is_orphaned.store(true, SeqCst);
    }

    pub fn is_orphaned(&self) -> bool {
        self.is_orphaned.load(SeqCst)
    }
}
