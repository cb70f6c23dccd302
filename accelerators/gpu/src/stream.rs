use crate::capture::Captured;
use crate::faults::Faults;
use crate::log::Log;
use crate::raw_stream::RawStream;
use crate::{Driver, Gpu, Graphs, Grid, Launch, Selected};
use guanaco_core::arguments::{Argument, USUAL_WORDS};
use guanaco_core::backend::{Address, Copies, Cuboid, Fence, Offload, Replay, Rows, Stream};
use guanaco_core::kernel::Products;
use guanaco_core::{Error, Extents, Level, Result};
use smallvec::SmallVec;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A larger launch takes long enough that the time between kernels does not count.
const MOST_CHAINED_THREADS: usize = 1 << 16;

/// A queue's stream on a GPU, with what carries its kernels' faults and lines back.
pub struct GpuStream<D: Driver> {
    device: Gpu<D>,
    raw: Arc<RawStream<D>>,
    faults: Faults<D>,
    log: Log<D>,
    /// While it captures a graph that can chain kernels, and whether the last work was one.
    is_chaining: AtomicBool,
    follows_a_kernel: AtomicBool,
}

impl<D: Driver> GpuStream<D> {
    pub fn new(device: Gpu<D>) -> Result<Self> {
        let raw = Arc::new(RawStream::new(device.0.driver)?);
        let (is_chaining, follows_a_kernel) = Default::default();
        Ok(Self {
            device,
            is_chaining,
            follows_a_kernel,
            faults: Faults::new(&raw)?,
            log: Log::new(device, &raw),
            raw,
        })
    }

    /// # Safety
    /// As for [`Stream::launch`], and the kernel was selected for `launch`. It has a log if it prints.
    unsafe fn enqueue(
        &self,
        kernel: &Selected<D::Function>,
        launch: &mut Launch,
        extents: &Extents,
        log: Option<Address>,
    ) -> Result<()> {
        let running = extents.running();
        let starts_early = launch.is_chained && self.follows_a_kernel.load(Relaxed);
        self.follows_a_kernel.store(launch.is_chained, Relaxed);
        let (blocks, words) = (launch.grid(running.len()), &mut launch.words);
        for level in [Level::Blocks, Level::Elems] {
            extents.of(level)[..extents.dims].iter().for_each(|&len| words.push(len as u64));
        }
        words.extend(self.faults.parameters(kernel.number, extents.tag));
        if extents.batch.is_some() {
            words.extend([running.start as u64, running.end as u64]);
        }
        log.inspect(|&address| words.push(address as u64));
        // A narrow parameter is the low bytes of its word.
        let mut parameters: SmallVec<_, USUAL_WORDS> =
            words.iter_mut().map(|word| (&raw mut *word).cast()).collect();
        let threads = extents.count(Level::Threads) as u32;
        let (dynamic_shared_bytes, is_cooperative) =
            (kernel.dynamic_shared_bytes as u32, extents.is_cooperative);
        let grid = Grid { blocks, threads, dynamic_shared_bytes, is_cooperative, starts_early };
        // SAFETY: these are the parameters that the generator declares, in its order.
        unsafe { self.raw.driver.launch(self.raw.handle, kernel.function, grid, &mut parameters) }
    }
}

impl<D: Driver> Stream for GpuStream<D> {
    unsafe fn launch(
        &self,
        code: &'static Products,
        extents: &Extents,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        let is_small =
            || extents.count(Level::Blocks) * extents.count(Level::Threads) <= MOST_CHAINED_THREADS;
        let is_chained = self.is_chaining.load(Relaxed) && !extents.is_cooperative && is_small();
        let launch = &mut Launch::new(extents, arguments);
        launch.is_chained = is_chained;
        let kernel = self.device.select(code, launch)?;
        if extents.is_cooperative {
            let limit = self.device.resident_blocks(&kernel, extents)?;
            Error::unless_within(code.name, "blocks at once", extents.count(Level::Blocks), limit)?;
        }
        // SAFETY: the trait's contract, and it was selected for this launch.
        let mut enqueue = |log| unsafe { self.enqueue(&kernel, launch, extents, log) };
        if kernel.prints { self.log.written_by(|log| enqueue(Some(log))) } else { enqueue(None) }
    }

    fn offload(&self) -> Option<&dyn Offload> {
        Some(self)
    }
}

impl<D: Driver> Copies for GpuStream<D> {
    unsafe fn copy(&self, to: &Rows, from: &Rows, cuboid: Cuboid) -> Result<()> {
        // SAFETY: the same contract.
        unsafe { self.raw.copy(to, from, cuboid) }
    }

    fn synchronize(&self) -> Result<()> {
        self.raw.synchronize()
    }
}

impl<D: Driver> Offload for GpuStream<D> {
    unsafe fn fill(&self, to: &Rows, cuboid: Cuboid, pattern: &[u8]) -> Result<()> {
        self.follows_a_kernel.store(false, Relaxed);
        // SAFETY: the same contract.
        unsafe { self.raw.fill(to, cuboid, pattern) }
    }

    fn handle(&self) -> *mut c_void {
        self.raw.handle.into()
    }

    fn mark(&self, is_timed: bool) -> Result<Box<dyn Fence>> {
        Ok(Box::new(self.raw.mark(is_timed)?))
    }

    fn follow(&self, fence: &dyn Fence) -> Result<bool> {
        self.raw.follow(fence)
    }

    fn report(&self) -> Result<()> {
        self.log.deliver()?;
        self.faults.check(&self.device.0.kernels)
    }

    fn can_capture(&self, kernel: &Products, dims: usize) -> bool {
        // The log has to be told of each launch that writes to it.
        let kernels = &self.device.0.kernels;
        self.raw.driver.graphs().is_some() && kernels.program(kernels.known(kernel, dims).0).prints.is_empty()
    }

    fn capture(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Box<dyn Replay>> {
        self.follows_a_kernel.store(false, Relaxed);
        self.is_chaining.store(self.raw.driver.graphs().is_some_and(Graphs::can_chain), Relaxed);
        let captured = Captured::new(&self.raw, work);
        self.is_chaining.store(false, Relaxed);
        Ok(Box::new(captured?))
    }
}
