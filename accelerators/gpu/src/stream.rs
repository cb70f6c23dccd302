use crate::faults::Faults;
use crate::log::Log;
use crate::memory::{GpuMemory, RawStream};
use crate::{Address, Described, Driver, Gpu, Launch, Selected};
use guanaco_core::arguments::Argument;
use guanaco_core::kernel::Code;
use guanaco_core::{Extents, Level, Result, Stream};
use std::sync::Arc;

/// A queue on a GPU. Kernels and copies within the device return at once; copies with the host wait.
pub struct GpuStream<D: Driver> {
    raw: Arc<RawStream<D>>,
    faults: Faults<D>,
    log: Log<D>,
}

impl<D: Driver> GpuStream<D> {
    /// # Safety
    /// As for [`Stream::launch`].
    #[inline(never)]
    unsafe fn submit(
        &self,
        code: &Described,
        extents: &Extents,
        arguments: &[Argument<'_, GpuMemory<D>>],
    ) -> Result<()> {
        let launch = Launch::new(extents, arguments, |memory, writes| memory.claim(&self.raw, writes))?;
        let load = |source: &str| self.raw.driver().load(code.name, source);
        let kernel = self.raw.device.0.kernels.select(code, &launch, &load)?;
        // SAFETY: it was selected for this launch, and its buffers were claimed above.
        let enqueue = |log| unsafe { self.enqueue(&kernel, launch, log) };
        if kernel.prints { self.log.written_by(|log| enqueue(Some(log))) } else { enqueue(None) }
    }

    /// # Safety
    /// The kernel was selected for `launch`, whose buffers this stream has claimed. It has a log if it prints.
    unsafe fn enqueue(
        &self,
        kernel: &Selected<D::Function>,
        launch: Launch,
        log: Option<Address>,
    ) -> Result<()> {
        let (grid, Launch { extents, mut words }) = (launch.grid(), launch);
        for level in [Level::Blocks, Level::Elems] {
            words.extend(extents.of(level)[..extents.dims].iter().map(|&len| len as u64));
        }
        words.extend(self.faults.parameters(kernel.number)?);
        words.extend(log);
        // A narrow parameter is the low bytes of its word.
        let mut parameters: Vec<_> = words.iter_mut().map(|word| (&raw mut *word).cast()).collect();
        // SAFETY: these are the parameters that the generator declares, in its order.
        unsafe {
            self.raw.driver().launch(
                self.raw.handle,
                kernel.function,
                grid,
                extents.count(Level::Threads) as u32,
                &mut parameters,
            )
        }
    }
}

impl<D: Driver> Stream for GpuStream<D> {
    type Device = Gpu<D>;
    type Memory = GpuMemory<D>;

    fn new(device: &Gpu<D>) -> Result<Self> {
        let raw = Arc::new(RawStream { device: *device, handle: device.0.driver.create_stream()? });
        Ok(Self { faults: Faults::new(&raw)?, log: Log::new(&raw), raw })
    }

    unsafe fn allocate(&self, bytes: usize, zeroed: bool) -> Result<GpuMemory<D>> {
        let memory = GpuMemory::new(&self.raw, bytes)?;
        if zeroed && bytes > 0 {
            // SAFETY: it has this many bytes.
            unsafe { self.raw.driver().zero(self.raw.handle, memory.claim(&self.raw, true)?, bytes) }?;
        }
        Ok(memory)
    }

    unsafe fn write(&self, to: &GpuMemory<D>, from: *const u8, bytes: usize) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the trait's contract, and the host's memory is left alone until the copy is done.
        unsafe { self.raw.driver().upload(self.raw.handle, to.claim(&self.raw, true)?, from, bytes) }?;
        self.raw.synchronize()
    }

    unsafe fn read(&self, to: *mut u8, from: &GpuMemory<D>, bytes: usize) -> Result<()> {
        if bytes > 0 {
            // SAFETY: the trait's contract, and the host's memory is left alone until the copy is done.
            unsafe { self.raw.driver().download(self.raw.handle, to, from.claim(&self.raw, false)?, bytes) }?;
        }
        self.wait()
    }

    unsafe fn copy(&self, to: &GpuMemory<D>, from: &GpuMemory<D>, bytes: usize) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the trait's contract. A claimed memory outlives the stream's work.
        unsafe {
            self.raw.driver().copy(
                self.raw.handle,
                to.claim(&self.raw, true)?,
                from.claim(&self.raw, false)?,
                bytes,
            )
        }
    }

    unsafe fn launch<C: Code>(
        &self,
        extents: &Extents,
        arguments: &[Argument<'_, GpuMemory<D>>],
    ) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { self.submit(&Described::of::<C>(), extents, arguments) }
    }

    fn wait(&self) -> Result<()> {
        self.raw.synchronize()?;
        self.log.deliver()?;
        self.faults.check(&self.raw.device.0.kernels)
    }
}
