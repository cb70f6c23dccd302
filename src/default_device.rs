use crate::{AnyDevice, Device, Result, Threaded};

/// The device that `GUANACO_DEVICE` names, if that is set and not empty; else the first GPU; else `threaded`.
///
/// A name that is wrong, or that this machine lacks, is an error and never a fallback.
pub fn default_device() -> Result<AnyDevice> {
    match std::env::var_os("GUANACO_DEVICE").filter(|name| !name.is_empty()) {
        Some(name) => name.to_string_lossy().parse(),
        None => AnyDevice::first_gpu().map_or_else(|| Threaded::open(0).map(AnyDevice::from), Ok),
    }
}
