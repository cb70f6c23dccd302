//! The suite's one device type, so that each kernel is built once. It can also put each launch through the C++
//! generator and NVRTC, which checks GPU code on a machine without a GPU.

use guanaco::prelude::*;
use guanaco::{Properties, Result};
use guanaco_core::arguments::Argument;
use guanaco_core::kernel::Code;
use guanaco_core::{Extents, Stream};
use guanaco_cuda::{Compiler, CudaDriver};
use guanaco_gpu::{Described, Driver, Kernels, Launch};
use std::fmt;
use std::sync::LazyLock;

type Inner = <AnyDevice as Device>::Stream;
type Memory = <Inner as Stream>::Memory;

static COMPILER: LazyLock<Result<Compiler, String>> = LazyLock::new(|| Compiler::new(90));
static COMPILED: LazyLock<Kernels<()>> = LazyLock::new(|| Kernels::new(CudaDriver::DIALECT, 48 << 10));

#[derive(Clone, Debug, PartialEq)]
pub struct Tested {
    device: AnyDevice,
    compiles: bool,
}

impl Tested {
    pub fn plain(device: AnyDevice) -> Self {
        Self { device, compiles: false }
    }

    pub fn compiling(device: AnyDevice) -> Result<Self, String> {
        COMPILER.as_ref().map(|_| Self { device, compiles: true }).map_err(|_| "NVRTC was not found".into())
    }
}

impl Device for Tested {
    type Stream = TestedStream;

    fn open(ordinal: usize) -> Result<Self> {
        AnyDevice::open(ordinal).map(Self::plain)
    }

    fn properties(&self) -> &Properties {
        self.device.properties()
    }
}

impl fmt::Display for Tested {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.device.fmt(f)
    }
}

pub struct TestedStream {
    inner: Inner,
    compiles: bool,
}

// Each method's contract is passed on unchanged.
#[allow(clippy::undocumented_unsafe_blocks, reason = "stated once, above")]
impl Stream for TestedStream {
    type Device = Tested;
    type Memory = Memory;

    fn new(device: &Tested) -> Result<Self> {
        Ok(Self { inner: Inner::new(&device.device)?, compiles: device.compiles })
    }

    unsafe fn allocate(&self, bytes: usize, zeroed: bool) -> Result<Memory> {
        unsafe { self.inner.allocate(bytes, zeroed) }
    }

    unsafe fn write(&self, to: &Memory, from: *const u8, bytes: usize) -> Result<()> {
        unsafe { self.inner.write(to, from, bytes) }
    }

    unsafe fn read(&self, to: *mut u8, from: &Memory, bytes: usize) -> Result<()> {
        unsafe { self.inner.read(to, from, bytes) }
    }

    unsafe fn copy(&self, to: &Memory, from: &Memory, bytes: usize) -> Result<()> {
        unsafe { self.inner.copy(to, from, bytes) }
    }

    unsafe fn launch<C: Code>(&self, extents: &Extents, arguments: &[Argument<'_, Memory>]) -> Result<()> {
        if self.compiles {
            let compiler = COMPILER.as_ref().expect("it was there when the device was made");
            COMPILED.select(
                &Described::of::<C>(),
                &Launch::new(extents, arguments, |_, _| Ok(0))?,
                &|source| compiler.compile(C::NAME, source).map(drop),
            )?;
        }
        unsafe { self.inner.launch::<C>(extents, arguments) }
    }

    fn wait(&self) -> Result<()> {
        self.inner.wait()
    }
}
