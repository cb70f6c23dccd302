use super::Settings;
use crate::{AnyDevice, Device, Result, Threaded};
use guanaco_core::lock;
use std::sync::Mutex;

static IN_CODE: Mutex<Option<AnyDevice>> = Mutex::new(None);

/// The device that [`set_default_device`] was given; else that which `GUANACO_DEVICE` names, if that is set and not empty; else
/// the `device` of `guanaco.toml`; else the first GPU; else `threaded`.
///
/// A name that is wrong, or that this machine lacks, is an error and never a fallback.
pub fn default_device() -> Result<AnyDevice> {
    Settings::load()?.default_device()
}

/// Makes a device the default for the whole process, or with `None`, leaves that to the settings again.
pub fn set_default_device(device: Option<AnyDevice>) {
    *lock(&IN_CODE) = device;
}

impl Settings {
    pub fn default_device(&self) -> Result<AnyDevice> {
        let in_code = lock(&IN_CODE).clone();
        let chosen = in_code.map_or_else(|| self.device(&[]), |device| Ok(Some(device)))?;
        chosen.or_else(AnyDevice::first_gpu).map_or_else(|| Threaded::open(0).map(AnyDevice::from), Ok)
    }
}
