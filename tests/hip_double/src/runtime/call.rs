//! What every call goes through, and the `hipDouble` functions with which a test makes one fail.

use super::{events, memory, modules, streams};
use std::ffi::{CStr, c_char};
use std::sync::{Mutex, Once};
use std::{panic, process, ptr};

pub type Status = u32;

pub const OUT_OF_MEMORY: Status = 2;
pub const NOT_FOUND: Status = 500;
pub const NOT_READY: Status = 600;

struct Injection {
    /// The calls to let through, and the status of the next.
    coming: Option<(usize, Status)>,
    failed: Option<&'static CStr>,
}

static INJECTION: Mutex<Injection> = Mutex::new(Injection { coming: None, failed: None });

fn injected(name: &'static CStr) -> Result<(), Status> {
    static HOOK: Once = Once::new();
    if !cfg!(test) {
        // This library has a standard library of its own, so the program's hook is left alone.
        HOOK.call_once(|| {
            panic::set_hook(Box::new(|reason| {
                eprintln!("the HIP double {reason}");
                process::abort()
            }))
        });
    }
    let mut injection = INJECTION.lock().unwrap();
    match injection.coming {
        Some((0, status)) => {
            *injection = Injection { coming: None, failed: Some(name) };
            return Err(status);
        }
        Some((later, status)) => injection.coming = Some((later - 1, status)),
        None => {}
    }
    Ok(())
}

/// A call that does nothing if it is made to fail.
pub fn call(name: &'static CStr, work: impl FnOnce()) -> Status {
    try_call(name, || {
        work();
        Ok(())
    })
}

/// The same, for one that can fail by itself too.
pub fn try_call(name: &'static CStr, work: impl FnOnce() -> Result<(), Status>) -> Status {
    injected(name).and_then(|()| work()).err().unwrap_or(0)
}

/// A wait or a release. A real one fails because of earlier work that has ended, and is done all the same.
pub fn call_to_the_end(name: &'static CStr, work: impl FnOnce()) -> Status {
    let outcome = injected(name);
    work();
    outcome.err().unwrap_or(0)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGetErrorString(status: Status) -> *const c_char {
    if status == OUT_OF_MEMORY { c"out of memory" } else { c"an error of the double" }.as_ptr()
}

/// Makes one call fail, after letting so many through.
#[unsafe(no_mangle)]
pub extern "C" fn hipDoubleFail(after: usize, status: Status) {
    *INJECTION.lock().unwrap() = Injection { coming: Some((after, status)), failed: None };
}

/// The name of the call that has failed since, or null.
#[unsafe(no_mangle)]
pub extern "C" fn hipDoubleFailed() -> *const c_char {
    INJECTION.lock().unwrap().failed.map_or(ptr::null(), CStr::as_ptr)
}

/// Counts the streams, events, modules and allocations that exist.
#[unsafe(no_mangle)]
pub extern "C" fn hipDoubleCount(counts: &mut [usize; 4]) {
    *counts = [streams::STREAMS.len(), events::EVENTS.len(), modules::MODULES.len(), memory::count()];
}
