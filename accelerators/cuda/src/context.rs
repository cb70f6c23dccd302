//! Opens a device, and asks what it is.

use crate::call::{call, checked, describe};
use crate::{Compiler, CudaDriver};
use cudarc::driver::sys::{self, CUdevice_attribute::*};
use cudarc::driver::{CudaContext, DriverError};
use guanaco_core::{DeviceKind, Properties, Result};
use std::ptr::null_mut;

/// From Volta on, a barrier does not wait for a thread that has ended, which faults and `return` rely on.
const OLDEST_CAPABILITY: i32 = 70;

/// The driver keeps this much freed memory, so that small allocations map no pages. Larger ones are cached above it.
const POOL_BYTES: u64 = 64 << 20;

impl CudaDriver {
    pub(crate) fn new(ordinal: usize) -> Result<Self, String> {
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
        Ok(driver)
    }

    pub(crate) fn make_current(&self) -> Result<()> {
        // SAFETY: the context is alive.
        checked("cuCtxSetCurrent", unsafe { sys::cuCtxSetCurrent(self.context.cu_ctx()) })
    }

    pub(crate) fn attribute(&self, attribute: sys::CUdevice_attribute) -> Result<usize, DriverError> {
        self.context.attribute(attribute).map(|value| value as usize)
    }

    pub(crate) fn properties(&self) -> Result<Properties, DriverError> {
        let attribute = |attribute| self.attribute(attribute);
        Ok(Properties {
            model: self.context.name()?,
            kind: DeviceKind::Gpu,
            total_memory: self.context.total_mem()?,
            multiprocessors: attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            lanes: attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
            warp_size: attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
            max_block_threads: attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            max_grid_blocks: attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
            max_shared_bytes: attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            max_block_registers: Some(attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)?),
            blocks_per_multiprocessor: attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR)?,
            threads_per_multiprocessor: attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
            registers_per_multiprocessor: Some(attribute(
                CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
            )?),
            shared_bytes_per_multiprocessor: attribute(
                CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
            )?,
        })
    }

    pub(crate) fn pool(&self) -> Result<sys::CUmemoryPool> {
        let mut pool = null_mut();
        // SAFETY: it only writes the handle.
        unsafe { call!(self, cuDeviceGetDefaultMemPool(&mut pool, self.context.cu_device())) }.map(|()| pool)
    }

    fn keep_freed_memory(&self) -> Result<()> {
        let (pool, mut bytes) = (self.pool()?, POOL_BYTES);
        let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        // SAFETY: the pool is the device's, and this attribute is a `u64`.
        unsafe { call!(self, cuMemPoolSetAttribute(pool, threshold, (&raw mut bytes).cast())) }
    }
}
