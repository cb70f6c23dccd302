//! Asks about loaded kernels, and launches them.

use crate::CudaDriver;
use crate::call::{call, describe};
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN as OPT_IN;
use cudarc::driver::sys::CUfunction_attribute::{self, *};
use cudarc::driver::sys::{self, CUfunction, CUstream};
use guanaco_core::{Error, Result};
use guanaco_gpu::Grid;
use std::ffi::c_void;
use std::ptr::null_mut;

impl CudaDriver {
    /// The function is one that this driver loaded, here and below.
    pub(crate) fn of_function(&self, function: CUfunction, attribute: CUfunction_attribute) -> Result<usize> {
        let mut value = 0;
        // SAFETY: a loaded function lives as long as the process.
        unsafe { call!(self, cuFuncGetAttribute(&mut value, attribute, function)) }.map(|()| value as usize)
    }

    /// Opts in to more than 48 KiB, if that is needed. It takes all there is, so that no thread lowers what another
    /// relies on.
    pub(crate) fn allow_shared(&self, function: CUfunction, dynamic_bytes: usize) -> Result<()> {
        let allowed = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        if dynamic_bytes == 0 || dynamic_bytes <= self.of_function(function, allowed)? {
            return Ok(());
        }
        let most = self
            .attribute(OPT_IN)
            .map_err(|error| Error::Driver { call: "cuDeviceGetAttribute", message: describe(error) })?;
        let most = most - self.of_function(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
        // SAFETY: a loaded function lives as long as the process.
        unsafe { call!(self, cuFuncSetAttribute(function, allowed, most as i32)) }
    }

    /// # Safety
    /// As for [`Driver::launch`](guanaco_gpu::Driver::launch).
    pub(crate) unsafe fn start(
        &self,
        stream: CUstream,
        function: CUfunction,
        grid: Grid,
        parameters: *mut *mut c_void,
    ) -> Result<()> {
        let Grid { blocks: [x, y, z], threads, dynamic_shared_bytes: shared, .. } = grid;
        self.allow_shared(function, shared as usize)?;
        // SAFETY: the caller's promise, and an attribute of zeros is one that is ignored.
        unsafe {
            if grid.starts_early {
                let mut early: sys::CUlaunchAttribute = std::mem::zeroed();
                early.id = sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
                early.value.programmaticStreamSerializationAllowed = 1;
                let config = sys::CUlaunchConfig {
                    gridDimX: x,
                    gridDimY: y,
                    gridDimZ: z,
                    blockDimX: threads,
                    blockDimY: 1,
                    blockDimZ: 1,
                    sharedMemBytes: shared,
                    hStream: stream,
                    attrs: &mut early,
                    numAttrs: 1,
                };
                call!(self, cuLaunchKernelEx(&config, function, parameters, null_mut()))
            } else if grid.is_cooperative {
                call!(
                    self,
                    cuLaunchCooperativeKernel(function, x, y, z, threads, 1, 1, shared, stream, parameters)
                )
            } else {
                call!(
                    self,
                    cuLaunchKernel(function, x, y, z, threads, 1, 1, shared, stream, parameters, null_mut())
                )
            }
        }
    }
}
