//! Each stream has a thread, which starts late, so that a missing wait shows.

use super::devices::{self, assert_current};
use super::events::Signal;
use super::{Handle, Handles, Status, call, call_to_the_end};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread;
use std::time::Duration;

const LATENESS: Duration = Duration::from_micros(100);
const NON_BLOCKING: u32 = 1;

pub static STREAMS: Handles<Stream> = Handles::of("stream");

pub struct Stream {
    pub device: usize,
    work: Sender<Box<dyn FnOnce() + Send>>,
}

impl Stream {
    /// One that is about to be given work.
    pub fn for_work(handle: Handle) -> Arc<Self> {
        let stream = STREAMS.get(handle);
        assert_current(stream.device);
        stream
    }

    pub fn give(&self, work: impl FnOnce() + Send + 'static) {
        self.work.send(Box::new(work)).unwrap();
    }

    /// What is set once the work so far is done.
    pub fn signal(&self) -> Signal {
        let (signal, kept) = Signal::pair();
        self.give(move || signal.set());
        kept
    }
}

pub fn synchronize(is_awaited: impl Fn(&Stream) -> bool) {
    STREAMS.all().iter().filter(|stream| is_awaited(stream)).for_each(|stream| _ = stream.signal().wait());
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipStreamCreateWithFlags(stream: &mut Handle, flags: u32) -> Status {
    call(c"hipStreamCreateWithFlags", || {
        assert_eq!(flags, NON_BLOCKING, "waiting for the null stream is not modelled");
        let (work, given) = channel::<Box<dyn FnOnce() + Send>>();
        thread::spawn(move || {
            for first in &given {
                thread::sleep(LATENESS);
                [first].into_iter().chain(given.try_iter()).for_each(|work| work());
            }
        });
        *stream = STREAMS.add(Stream { device: devices::current(), work });
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipStreamDestroy(stream: Handle) -> Status {
    call_to_the_end(c"hipStreamDestroy", || _ = STREAMS.remove(stream))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipStreamSynchronize(stream: Handle) -> Status {
    call_to_the_end(c"hipStreamSynchronize", || _ = STREAMS.get(stream).signal().wait())
}
