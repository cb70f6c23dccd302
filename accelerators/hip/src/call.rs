//! Turns the runtime's statuses into errors.

use crate::sys::{self, Status};
use guanaco_core::{Error, Result};
use std::ffi::CStr;

pub fn checked(call: &'static str, status: Status) -> Result<()> {
    if status == sys::SUCCESS {
        return Ok(());
    }
    // SAFETY: it has a constant string for every status, known or not.
    let text = unsafe { CStr::from_ptr(sys::hipGetErrorString(status)) };
    Err(Error::Driver { call, message: format!("{} (status {status})", text.to_string_lossy()) })
}

/// Calls the runtime, and names the call in any error. It expands to an unsafe call, whose arguments the user vouches for.
///
/// A call that is given a driver first makes its device the thread's. The rest find the device from their arguments.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        $crate::call::checked(stringify!($function), $crate::sys::$function($($argument),*))
    };
    ($driver:expr, $function:ident $arguments:tt) => {
        $driver.make_current().and_then(|()| call!($function $arguments))
    };
}
pub(crate) use call;

/// The same as [`checked`], for a call that allocates.
pub fn allocated(call: &'static str, status: Status, bytes: usize) -> Result<()> {
    match status {
        sys::OUT_OF_MEMORY => Err(Error::OutOfMemory { bytes: bytes as u128 }),
        _ => checked(call, status),
    }
}
