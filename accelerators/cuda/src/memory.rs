//! Picks the driver's call for each shape of copy and fill.

use crate::CudaDriver;
use crate::call::call;
use cudarc::driver::sys::{CUDA_MEMCPY3D, CUmemorytype::*, CUstream};
use guanaco_core::Result;
use guanaco_core::backend::{Cuboid, Rows};
use std::ptr::{null_mut, with_exposed_provenance_mut as pointer};

impl CudaDriver {
    /// # Safety
    /// As for [`Driver::set`](guanaco_gpu::Driver::set).
    pub(crate) unsafe fn set_rows(
        &self,
        stream: CUstream,
        to: &Rows,
        width: usize,
        height: usize,
        unit: &[u8],
    ) -> Result<()> {
        let (to, pitch, count) = (to.address as u64, to.row_pitch, width / unit.len());
        let value = unit.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
        // SAFETY: the caller's promise.
        unsafe {
            match (unit.len(), height) {
                (1, 1) => call!(self, cuMemsetD8Async(to, value as u8, count, stream)),
                (2, 1) => call!(self, cuMemsetD16Async(to, value as u16, count, stream)),
                (_, 1) => call!(self, cuMemsetD32Async(to, value, count, stream)),
                (1, _) => call!(self, cuMemsetD2D8Async(to, pitch, value as u8, count, height, stream)),
                (2, _) => call!(self, cuMemsetD2D16Async(to, pitch, value as u16, count, height, stream)),
                _ => call!(self, cuMemsetD2D32Async(to, pitch, value, count, height, stream)),
            }
        }
    }

    /// # Safety
    /// As for [`Driver::copy`](guanaco_gpu::Driver::copy).
    pub(crate) unsafe fn copy_rows(
        &self,
        stream: CUstream,
        to: &Rows,
        from: &Rows,
        cuboid: Cuboid,
    ) -> Result<()> {
        let (target, source, bytes) = (to.address, from.address, cuboid.width);
        // SAFETY: the caller's promise.
        unsafe {
            if cuboid != Cuboid::row(bytes) {
                call!(self, cuMemcpy3DAsync_v2(&described(to, from, cuboid), stream))
            } else if to.is_on_host {
                call!(self, cuMemcpyDtoHAsync_v2(pointer(target), source as u64, bytes, stream))
            } else if from.is_on_host {
                call!(self, cuMemcpyHtoDAsync_v2(target as u64, pointer(source), bytes, stream))
            } else {
                call!(self, cuMemcpyDtoDAsync_v2(target as u64, source as u64, bytes, stream))
            }
        }
    }
}

fn described(to: &Rows, from: &Rows, cuboid: Cuboid) -> CUDA_MEMCPY3D {
    let kind = |side: &Rows| if side.is_on_host { CU_MEMORYTYPE_HOST } else { CU_MEMORYTYPE_DEVICE };
    CUDA_MEMCPY3D {
        srcXInBytes: 0,
        srcY: 0,
        srcZ: 0,
        srcLOD: 0,
        srcMemoryType: kind(from),
        srcHost: pointer(from.address),
        srcDevice: from.address as u64,
        srcArray: null_mut(),
        reserved0: null_mut(),
        srcPitch: from.row_pitch,
        srcHeight: from.plane_pitch / from.row_pitch,
        dstXInBytes: 0,
        dstY: 0,
        dstZ: 0,
        dstLOD: 0,
        dstMemoryType: kind(to),
        dstHost: pointer(to.address),
        dstDevice: to.address as u64,
        dstArray: null_mut(),
        reserved1: null_mut(),
        dstPitch: to.row_pitch,
        dstHeight: to.plane_pitch / to.row_pitch,
        WidthInBytes: cuboid.width,
        Height: cuboid.height,
        Depth: cuboid.depth,
    }
}
