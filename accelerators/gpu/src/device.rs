use crate::memory::{DeviceMemory, PinnedMemory};
use crate::stream::GpuStream;
use crate::{Driver, Kernels, Launch, Selected};
use guanaco_core::arguments::Argument;
use guanaco_core::backend::{Backend, Pool, Stream};
use guanaco_core::kernel::{Needs, Products};
use guanaco_core::{Device, Error, Extents, KernelNeeds, Level, Properties, Result, lock};
use std::any::Any;
use std::fmt;
use std::sync::Mutex;

/// One GPU, through the driver `D`. It stays open, with its compiled kernels, until the process ends.
pub struct Gpu<D: Driver>(pub(crate) &'static Opened<D>);

pub(crate) struct Opened<D: Driver> {
    pub driver: &'static D,
    pub kernels: Kernels<D::Function>,
    pool: Pool,
    host_pool: Pool,
    ordinal: usize,
    properties: Properties,
}

static OPENED: Mutex<Vec<&'static (dyn Any + Send + Sync)>> = Mutex::new(Vec::new());

impl<D: Driver> Opened<D> {
    fn new(ordinal: usize) -> Result<Self, String> {
        let (driver, properties) = D::open(ordinal)?;
        let (driver, total) = (&*Box::leak(Box::new(driver)), properties.total_memory);
        Ok(Self {
            driver,
            kernels: Kernels::new(D::DIALECT, properties.max_shared_bytes),
            pool: Pool::new(DeviceMemory::new(driver).map_err(|error| error.to_string())?, total),
            host_pool: Pool::new(PinnedMemory(driver), total),
            ordinal,
            properties,
        })
    }
}

impl<D: Driver> Device for Gpu<D> {
    const NEEDS: Needs = Needs { ir: true, ..Needs::NOTHING };

    fn backend(&self) -> &dyn Backend {
        self
    }

    fn open(ordinal: usize) -> Result<Self> {
        let mut opened = lock(&OPENED);
        let mut of_driver = opened.iter().filter_map(|&device| <dyn Any>::downcast_ref::<Opened<D>>(device));
        if let Some(device) = of_driver.find(|device| device.ordinal == ordinal) {
            return Ok(Self(device));
        }
        let unavailable = |reason| Error::NoDevice { name: format!("{}:{ordinal}", D::NAME), reason };
        let device = Box::leak(Box::new(Opened::new(ordinal).map_err(unavailable)?));
        opened.push(device);
        Ok(Self(device))
    }

    fn properties(&self) -> &Properties {
        &self.0.properties
    }
}

// SAFETY: one pool is the device's, and the other is mapped.
unsafe impl<D: Driver> Backend for Gpu<D> {
    fn stream(&self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(GpuStream::new(*self)?))
    }

    fn pool(&self) -> &'static Pool {
        &self.0.pool
    }

    fn host_pool(&self) -> &'static Pool {
        &self.0.host_pool
    }

    fn free_bytes(&self) -> Result<usize> {
        self.0.driver.free_bytes()
    }

    fn needs(&self, kernel: &Products, dims: usize) -> KernelNeeds {
        self.0.kernels.known(kernel, dims).1
    }

    fn measure(
        &self,
        code: &Products,
        extents: &Extents,
        arguments: &[Argument<'_>],
        needs: &mut KernelNeeds,
    ) -> Result<()> {
        if needs.thread_registers > 0 && !extents.is_cooperative {
            return Ok(());
        }
        let kernel = self.select(code, &Launch::new(extents, arguments))?;
        if needs.thread_registers == 0 {
            needs.thread_registers = self.0.driver.registers(kernel.function)?;
            self.0.kernels.note_registers(code, needs.thread_registers);
        }
        if extents.is_cooperative {
            needs.hold_to(self.resident_blocks(&kernel, extents)?, extents);
        }
        Ok(())
    }

    fn prepare(&self, code: &Products, extents: &Extents, arguments: &[Argument<'_>]) -> Result<()> {
        self.select(code, &Launch::new(extents, arguments)).map(drop)
    }
}

impl<D: Driver> Gpu<D> {
    pub(crate) fn select(&self, code: &Products, launch: &Launch) -> Result<Selected<D::Function>> {
        self.0.kernels.select(code, launch, &|source| self.0.driver.load(code.name, source))
    }

    pub(crate) fn resident_blocks(&self, kernel: &Selected<D::Function>, extents: &Extents) -> Result<usize> {
        let threads = extents.count(Level::Threads) as u32;
        let on_each = self.0.driver.resident_blocks(kernel.function, threads, kernel.dynamic_shared_bytes)?;
        Ok(on_each * self.0.properties.multiprocessors)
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
