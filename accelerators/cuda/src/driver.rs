use crate::Compiler;
use cudarc::driver::sys::{self, CUdevice_attribute::*, CUresult};
use cudarc::driver::{CudaContext, DriverError};
use guanaco_core::{DeviceKind, Error, Properties, Result};
use guanaco_gpu::{Address, Dialect, Driver, ENTRY_POINT};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

/// From Volta on, a barrier does not wait for a thread that has ended, which faults and `return` rely on.
const OLDEST_CAPABILITY: i32 = 70;

/// Freed memory up to this much is kept for the next allocation.
const POOL_BYTES: u64 = 1 << 30;

/// The CUDA driver, for one device's primary context.
pub struct CudaDriver {
    context: Arc<CudaContext>,
    compiler: Compiler,
}

/// A stream or a function.
#[derive(Clone, Copy)]
pub struct Handle<T>(T);

// SAFETY: the driver's handles can be used from any thread.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}

type Stream = Handle<sys::CUstream>;

fn describe(error: DriverError) -> String {
    error.error_string().map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into_owned())
}

fn checked(call: &'static str, status: CUresult) -> Result<()> {
    status.result().map_err(|error| Error::Driver { call, message: describe(error) })
}

/// Calls the driver with this device's context current, and names the call in any error. It expands to an unsafe
/// call, whose arguments the user vouches for.
macro_rules! call {
    ($driver:expr, $function:ident($($argument:expr),*)) => {
        $driver.make_current().and_then(|()| checked(stringify!($function), sys::$function($($argument),*)))
    };
}

impl CudaDriver {
    fn make_current(&self) -> Result<()> {
        // SAFETY: the context is alive.
        checked("cuCtxSetCurrent", unsafe { sys::cuCtxSetCurrent(self.context.cu_ctx()) })
    }

    fn properties(&self) -> Result<Properties, DriverError> {
        let attribute = |attribute| self.context.attribute(attribute).map(|value| value as usize);
        Ok(Properties {
            model: self.context.name()?,
            kind: DeviceKind::Gpu,
            max_block_threads: attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            max_grid_blocks: attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
            max_shared_bytes: attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?,
            warp_size: attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
        })
    }

    fn keep_freed_memory(&self) -> Result<()> {
        let (mut pool, mut bytes) = (null_mut(), POOL_BYTES);
        let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        // SAFETY: the pool is the device's, and this attribute is a `u64`.
        unsafe {
            call!(self, cuDeviceGetDefaultMemPool(&mut pool, self.context.cu_device()))?;
            call!(self, cuMemPoolSetAttribute(pool, threshold, (&raw mut bytes).cast()))
        }
    }
}

impl Driver for CudaDriver {
    const NAME: &'static str = "cuda";
    const DIALECT: Dialect = Dialect {
        register_32: "+r",
        register_64: "+l",
        f16_conversions: r#"
__device__ __forceinline__ f32 widen(u16 bits) { f32 value; asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits)); return value; }
__device__ __forceinline__ u16 narrow(f32 value) { u16 bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); return bits; }
"#,
        warps: "
const u32 WARP = 32;
typedef u32 Lanes;
__device__ __forceinline__ Lanes ballot(Lanes lanes, bool holds) { return __ballot_sync(lanes, holds); }
__device__ __forceinline__ u32 shuffle_bits(Lanes lanes, u32 bits, u32 lane) { return __shfl_sync(lanes, bits, lane); }
__device__ __forceinline__ void sync_warp(Lanes lanes) { __syncwarp(lanes); }
",
    };
    type Stream = Stream;
    type Function = Handle<sys::CUfunction>;

    fn open(ordinal: usize) -> Result<(Self, Properties), String> {
        // SAFETY: loading the driver runs no code that needs anything of us. Without this, cudarc would panic.
        if !unsafe { sys::is_culib_present() } {
            return Err("no NVIDIA driver (libcuda) was found".into());
        }
        let count = CudaContext::device_count().map_err(describe)?;
        if ordinal >= count as usize {
            return Err(format!("the NVIDIA driver lists {count} device(s), numbered from 0"));
        }
        let context = CudaContext::new(ordinal).map_err(describe)?;
        let (major, minor) = context.compute_capability().map_err(describe)?;
        if major * 10 + minor < OLDEST_CAPABILITY {
            return Err(format!("its compute capability is {major}.{minor}, and guanaco needs 7.0"));
        }
        let driver = Self { context, compiler: Compiler::new(major * 10 + minor)? };
        driver.keep_freed_memory().map_err(|error| error.to_string())?;
        let properties = driver.properties().map_err(describe)?;
        Ok((driver, properties))
    }

    fn load(&self, kernel: &'static str, source: &str) -> Result<Self::Function> {
        let (image, mut module, mut function) =
            (self.compiler.compile(kernel, source)?, null_mut(), null_mut());
        // SAFETY: NVRTC made the image, and the module is never unloaded.
        unsafe {
            call!(self, cuModuleLoadData(&mut module, image.as_ptr().cast()))?;
            call!(self, cuModuleGetFunction(&mut function, module, ENTRY_POINT.as_ptr()))?;
        }
        Ok(Handle(function))
    }

    fn create_stream(&self) -> Result<Stream> {
        let mut stream = null_mut();
        // SAFETY: it only writes the handle.
        unsafe {
            call!(self, cuStreamCreate(&mut stream, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32))
        }?;
        Ok(Handle(stream))
    }

    unsafe fn destroy_stream(&self, stream: Stream) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self, cuStreamDestroy_v2(stream.0)) }
    }

    unsafe fn synchronize(&self, stream: Stream) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self, cuStreamSynchronize(stream.0)) }
    }

    unsafe fn order_after(&self, stream: Stream, other: Stream) -> Result<()> {
        let mut event = null_mut();
        // SAFETY: the trait's contract. An event may be destroyed while a stream still waits for it.
        unsafe {
            call!(self, cuEventCreate(&mut event, sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32))?;
            let ordered = call!(self, cuEventRecord(event, other.0))
                .and_then(|()| call!(self, cuStreamWaitEvent(stream.0, event, 0)));
            ordered.and(call!(self, cuEventDestroy_v2(event)))
        }
    }

    unsafe fn allocate(&self, stream: Stream, bytes: usize) -> Result<Address> {
        let mut address = 0;
        self.make_current()?;
        // SAFETY: the trait's contract.
        match unsafe { sys::cuMemAllocAsync(&mut address, bytes, stream.0) } {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Err(Error::OutOfMemory { bytes: bytes as u128 }),
            status => checked("cuMemAllocAsync", status).map(|()| address),
        }
    }

    unsafe fn free(&self, stream: Stream, address: Address) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self, cuMemFreeAsync(address, stream.0)) }
    }

    fn allocate_mapped(&self, bytes: usize) -> Result<*mut c_void> {
        let mut memory = null_mut();
        // SAFETY: it only writes the pointer. With unified addressing the device uses the same one.
        unsafe { call!(self, cuMemHostAlloc(&mut memory, bytes, sys::CU_MEMHOSTALLOC_DEVICEMAP)) }?;
        Ok(memory)
    }

    unsafe fn free_mapped(&self, memory: *mut c_void) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self, cuMemFreeHost(memory)) }
    }

    unsafe fn zero(&self, stream: Stream, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self, cuMemsetD8Async(to, 0, bytes, stream.0)) }
    }

    unsafe fn upload(&self, stream: Stream, to: Address, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self, cuMemcpyHtoDAsync_v2(to, from.cast(), bytes, stream.0)) }
    }

    unsafe fn download(&self, stream: Stream, to: *mut u8, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self, cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, stream.0)) }
    }

    unsafe fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self, cuMemcpyDtoDAsync_v2(to, from, bytes, stream.0)) }
    }

    unsafe fn launch(
        &self,
        stream: Stream,
        function: Self::Function,
        [x, y, z]: [u32; 3],
        threads: u32,
        parameters: &mut [*mut c_void],
    ) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe {
            call!(
                self,
                cuLaunchKernel(
                    function.0,
                    x,
                    y,
                    z,
                    threads,
                    1,
                    1,
                    0,
                    stream.0,
                    parameters.as_mut_ptr(),
                    null_mut()
                )
            )
        }
    }
}
