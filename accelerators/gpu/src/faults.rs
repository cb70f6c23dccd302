//! How a fault gets from a GPU thread to the host. A trap would ruin the context, so the thread writes a report
//! and returns. The first to claim a word on the device writes it, straight into host memory, so a launch that
//! does not fault pays nothing.

use crate::memory::{Mapped, OnDevice};
use crate::raw_stream::RawStream;
use crate::{Driver, Kernels};
use guanaco_core::backend::Copies;
use guanaco_core::ir::Program;
use guanaco_core::{Fault, MAX_DIMS, Result, ThreadAt};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Acquire, Ordering::Relaxed};

/// The most primitives in the message of a fault.
pub const MOST_VALUES: usize = 256;

const _: () = assert!(MAX_DIMS == 4 && MOST_VALUES == 256, "the C++ below has these lengths");

/// The C++ side. `state[0]` is the claim, `state[1]` the last launch to fault, and `state[2]` the grid's barrier. It has
/// no fence, beside which NVIDIA's assembler has every atomic of the kernel wait for its answer.
pub const CPP: &str = "\
struct Origin { u64 launch, check, block[4], thread[4]; };
struct Report { u64 ready; Origin origin; u64 values[256]; };
__device__ __noinline__ bool claim(u64* state, u64 launch) {
  bool is_first = atomicExch(state, 1ull) == 0;
  store_release(state + 1, launch);
  return is_first;
}
__device__ __noinline__ void publish(Report* report, const Origin origin) {
  report->origin = origin;
  store_release(&report->ready, 1);
}
";

#[repr(C)]
struct Report {
    ready: AtomicU64,
    details: Details,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Details {
    launch: u64,
    check: u64,
    block: [u64; MAX_DIMS],
    thread: [u64; MAX_DIMS],
    values: [u64; MOST_VALUES],
}

const UNTAGGED: u64 = 1 << 31;

const STATE_BYTES: usize = 3 * size_of::<u64>();

/// One stream's faults.
pub struct Faults<D: Driver> {
    stream: Arc<RawStream<D>>,
    state: OnDevice<D>,
    report: Mapped<D>,
    launches: AtomicU64,
}

impl<D: Driver> Faults<D> {
    pub fn new(stream: &Arc<RawStream<D>>) -> Result<Self> {
        let (state, report) =
            (OnDevice::new(stream, STATE_BYTES)?, Mapped::new(stream.driver, size_of::<Report>())?);
        let faults = Self { stream: Arc::clone(stream), state, report, launches: AtomicU64::new(1) };
        // SAFETY: it was just allocated.
        unsafe { faults.report().write_bytes(0, 1) };
        faults.rearm()?;
        Ok(faults)
    }

    fn report(&self) -> *mut Report {
        ptr::with_exposed_provenance_mut(self.report.address)
    }

    fn rearm(&self) -> Result<()> {
        // SAFETY: the state has this many bytes, and is freed in the stream's order.
        unsafe { self.stream.zero(self.state.address, STATE_BYTES) }
    }

    /// Three of the parameters of a launch of the kernel with this number. The launch is named by its tag, or else by a count.
    pub fn parameters(&self, kernel: usize, tag: u32) -> [u64; 3] {
        let name = if tag > 0 { tag.into() } else { self.launches.fetch_add(1, Relaxed) | UNTAGGED };
        let launch = name << 32 | kernel as u64;
        [self.state.address as u64, self.report.address as u64, launch]
    }

    /// Takes the report, if there is one.
    pub fn check(&self, kernels: &Kernels<D::Function>) -> Result<()> {
        // SAFETY: the report is alive. Once it is ready, no thread writes it until the state is rearmed.
        let details = unsafe {
            if (*self.report()).ready.swap(0, Acquire) == 0 {
                return Ok(());
            }
            (*self.report()).details
        };
        self.rearm()?;
        Err(details.fault(&kernels.program(details.launch as u32 as usize)).into())
    }
}

impl Details {
    fn fault(&self, program: &Program) -> Fault {
        let (site, report) = &program.checks[self.check as usize];
        let (site, cause) = (*site, (report.render)(&self.values));
        let position = |axes: &[u64]| axes[..program.dims].iter().map(|&at| at as usize).collect();
        let mut fault = Fault::new(
            program.name,
            cause,
            ThreadAt { site, block: position(&self.block), thread: position(&self.thread) },
            None,
        );
        fault.tag = Some(self.launch >> 32).filter(|name| name & UNTAGGED == 0).unwrap_or(0) as u32;
        fault
    }
}

impl<D: Driver> Drop for Faults<D> {
    fn drop(&mut self) {
        // An idle stream writes no report. An error has no one left to go to.
        let _ = self.stream.synchronize();
    }
}
