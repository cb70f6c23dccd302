use super::call::NOT_READY;
use super::devices::{self, assert_current};
use super::streams::Stream;
use super::{Handle, Handles, Status, call, call_to_the_end, try_call};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

const DISABLE_TIMING: u32 = 2;

pub static EVENTS: Handles<Event> = Handles::of("event");

/// When a stream got to some place.
#[derive(Clone, Default)]
pub struct Signal(Arc<OnceLock<Instant>>);

impl Signal {
    pub fn pair() -> (Self, Self) {
        let signal = Self::default();
        (signal.clone(), signal)
    }

    pub fn set(&self) {
        self.0.get_or_init(Instant::now);
    }

    pub fn wait(&self) -> Instant {
        *self.0.wait()
    }
}

pub struct Event {
    device: usize,
    is_timed: bool,
    recorded: OnceLock<Signal>,
}

/// HIP takes an event that was never recorded as complete, which no caller should rely on.
fn signal(event: Handle) -> Signal {
    EVENTS.get(event).recorded.get().expect("the event was never recorded").clone()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipEventCreateWithFlags(event: &mut Handle, flags: u32) -> Status {
    call(c"hipEventCreateWithFlags", || {
        assert_eq!(flags & !DISABLE_TIMING, 0, "these flags are not modelled");
        *event =
            EVENTS.add(Event { device: devices::current(), is_timed: flags == 0, recorded: OnceLock::new() });
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipEventDestroy(event: Handle) -> Status {
    call_to_the_end(c"hipEventDestroy", || _ = EVENTS.remove(event))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipEventRecord(event: Handle, stream: Handle) -> Status {
    call(c"hipEventRecord", || {
        let event = EVENTS.get(event);
        assert_current(event.device);
        let is_first = event.recorded.set(Stream::for_work(stream).signal()).is_ok();
        assert!(is_first, "recording an event again is not modelled");
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipStreamWaitEvent(stream: Handle, event: Handle, flags: u32) -> Status {
    call(c"hipStreamWaitEvent", || {
        assert_eq!(flags, 0, "the flags must be 0");
        let signal = signal(event);
        Stream::for_work(stream).give(move || _ = signal.wait());
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipEventQuery(event: Handle) -> Status {
    try_call(c"hipEventQuery", || signal(event).0.get().map(drop).ok_or(NOT_READY))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipEventSynchronize(event: Handle) -> Status {
    call_to_the_end(c"hipEventSynchronize", || _ = signal(event).wait())
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipEventElapsedTime(milliseconds: &mut f32, start: Handle, end: Handle) -> Status {
    try_call(c"hipEventElapsedTime", || {
        let [start, end] = [start, end].map(|handle| {
            let event = EVENTS.get(handle);
            assert_current(event.device);
            assert!(event.is_timed, "the event was made without timing");
            signal(handle).0.get().copied().ok_or(NOT_READY)
        });
        *milliseconds = 1e3 * ((end? - start?).as_secs_f32() - (start? - end?).as_secs_f32());
        Ok(())
    })
}
