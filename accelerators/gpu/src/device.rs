use crate::stream::GpuStream;
use crate::{Driver, Kernels};
use guanaco_core::{Device, Error, Properties, Result};
use std::any::Any;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// One GPU, through the driver `D`. It stays open, with its compiled kernels, until the process ends.
pub struct Gpu<D: Driver>(pub(crate) &'static Opened<D>);

pub(crate) struct Opened<D: Driver> {
    pub driver: D,
    pub kernels: Kernels<D::Function>,
    ordinal: usize,
    properties: Properties,
}

static OPENED: Mutex<Vec<&'static (dyn Any + Send + Sync)>> = Mutex::new(Vec::new());

/// Nothing here is left half-changed by a panic, so poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<D: Driver> Device for Gpu<D> {
    type Stream = GpuStream<D>;

    fn open(ordinal: usize) -> Result<Self> {
        let mut opened = lock(&OPENED);
        let mut of_driver = opened.iter().filter_map(|&device| <dyn Any>::downcast_ref::<Opened<D>>(device));
        if let Some(device) = of_driver.find(|device| device.ordinal == ordinal) {
            return Ok(Self(device));
        }
        let unavailable = |reason| Error::NoDevice { name: format!("{}:{ordinal}", D::NAME), reason };
        let (driver, properties) = D::open(ordinal).map_err(unavailable)?;
        let kernels = Kernels::new(D::DIALECT, properties.max_shared_bytes);
        let device = Box::leak(Box::new(Opened { driver, kernels, ordinal, properties }));
        opened.push(device);
        Ok(Self(device))
    }

    fn properties(&self) -> &Properties {
        &self.0.properties
    }
}

impl<D: Driver> Clone for Gpu<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: Driver> Copy for Gpu<D> {}

impl<D: Driver> PartialEq for Gpu<D> {
    fn eq(&self, other: &Self) -> bool {
        self.0.ordinal == other.0.ordinal
    }
}

impl<D: Driver> Eq for Gpu<D> {}

impl<D: Driver> fmt::Display for Gpu<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}:{}", D::NAME, self.0.ordinal))
    }
}

impl<D: Driver> fmt::Debug for Gpu<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
