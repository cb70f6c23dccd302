//! Turns the driver's statuses into errors.

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult;
use guanaco_core::{Error, Result};

pub fn describe(error: DriverError) -> String {
    error.error_string().map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into_owned())
}

pub fn checked(call: &'static str, status: CUresult) -> Result<()> {
    status.result().map_err(|error| Error::Driver { call, message: describe(error) })
}

/// Calls the driver with this device's context current, and names the call in any error. It expands to an unsafe
/// call, whose arguments the user vouches for.
macro_rules! call {
    ($driver:expr, $function:ident($($argument:expr),*)) => {
        $driver.make_current().and_then(|()| $crate::call::checked(stringify!($function), cudarc::driver::sys::$function($($argument),*)))
    };
}
pub(crate) use call;

/// The same as [`checked`], for a call that allocates.
pub fn allocated(call: &'static str, status: CUresult, bytes: usize) -> Result<()> {
    match status {
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => Err(Error::OutOfMemory { bytes: bytes as u128 }),
        _ => checked(call, status),
    }
}
