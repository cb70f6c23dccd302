use crate::{Error, Result, lock};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The first error of a queue's work since one was last reported. Its address also names the queue.
#[derive(Default)]
pub(crate) struct Errors {
    first: Mutex<Option<Error>>,
    is_orphaned: AtomicBool,
}

impl Errors {
    /// Keeps the error that `find` gives. No one can miss it between its being found and its being kept.
    pub fn note(&self, find: impl FnOnce() -> Result<()>) {
        let mut first = lock(&self.first);
        if let Err(error) = find() {
            first.get_or_insert(error);
        }
    }

    pub fn take(&self) -> Result<()> {
        lock(&self.first).take().map_or(Ok(()), Err)
    }

    pub fn peek(&self) -> Option<Error> {
        lock(&self.first).clone()
    }

    /// Its queue is gone, so that the error is for those that depend on its work.
    pub fn orphan(&self) {
        self.is_orphaned.store(true, SeqCst);
    }

    pub fn is_orphaned(&self) -> bool {
        self.is_orphaned.load(SeqCst)
    }
}
