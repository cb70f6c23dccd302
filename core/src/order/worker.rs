use super::{Errors, Point};
use crate::{Error, Result};
use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread;

thread_local! {
    /// The queue that this thread works for.
    static SERVED: Cell<*const Errors> = const { Cell::new(ptr::null()) };
    /// The point behind the work that it is doing.
    static IN_HAND: RefCell<Option<Arc<Point>>> = const { RefCell::new(None) };
}

/// Whether this is the thread of a non-blocking queue.
pub fn is_queue_thread() -> bool {
    !SERVED.get().is_null()
}

/// Marks a new thread that works as a queue's does: one that any other may be waiting for.
pub fn become_queue_thread() {
    SERVED.set(ptr::dangling());
}

/// Refuses to go on on the queue's own thread, which would wait for itself.
#[inline]
pub(super) fn refuse_own_thread(queue: &Errors) -> Result<()> {
    if ptr::eq(SERVED.get(), queue) { Err(Error::Reentered) } else { Ok(()) }
}

pub(super) fn point_in_hand() -> Option<Arc<Point>> {
    is_queue_thread().then(|| IN_HAND.with_borrow(Clone::clone)).flatten()
}

/// Does the work before a point, in its queue's name.
pub(super) fn serving(point: &Arc<Point>, work: impl FnOnce()) {
    SERVED.set(&*point.errors);
    IN_HAND.set(Some(Arc::clone(point)));
    work();
    IN_HAND.set(None);
    SERVED.set(ptr::null());
}

type Task = Box<dyn FnOnce() + Send>;

/// A thread that does tasks in order. It starts with the first, and ends after the last once this is dropped.
#[derive(Default)]
pub(super) struct Worker(Option<Sender<Task>>);

impl Worker {
    /// The task must not panic.
    pub fn give(&mut self, task: Task) -> Result<()> {
        let failed = |message: String| Error::Driver { call: "starting a queue's thread", message };
        let sender = match &mut self.0 {
            Some(sender) => sender,
            unstarted => {
                let (sender, tasks) = channel::<Task>();
                let thread = thread::Builder::new().name("guanaco queue".into());
                thread
                    .spawn(|| tasks.into_iter().for_each(|task| task()))
                    .map_err(|error| failed(error.to_string()))?;
                unstarted.insert(sender)
            }
        };
        sender.send(task).map_err(|error| failed(error.to_string()))
    }
}
