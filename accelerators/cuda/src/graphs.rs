use crate::CudaDriver;
use crate::call::call;
use cudarc::driver::sys::{CUstream_st, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED};
use guanaco_core::Result;
use guanaco_gpu::{Graphs, Handle};
use std::ptr::{null_mut, with_exposed_provenance_mut as pointer};

impl Graphs<Handle<CUstream_st>> for CudaDriver {
    fn can_chain(&self) -> bool {
        let mut version = 0;
        // SAFETY: it only writes the number.
        let is_known = unsafe { call!(self, cuDriverGetVersion(&mut version)) }.is_ok();
        // Hopper has the instructions, and graphs take such launches from CUDA 12.3 on.
        is_known && version >= 12_030 && self.compiler.architecture() >= 90
    }

    unsafe fn begin(&self, stream: Handle<CUstream_st>) -> Result<()> {
        // SAFETY: the trait's contract. In any other mode, loading a kernel or another thread's allocation would spoil it.
        unsafe { call!(self, cuStreamBeginCapture_v2(stream.0, CU_STREAM_CAPTURE_MODE_RELAXED)) }
    }

    unsafe fn end(&self, stream: Handle<CUstream_st>) -> Result<usize> {
        let (mut described, mut executable) = (null_mut(), null_mut());
        // SAFETY: the trait's contract, and the executable graph does not refer to its description.
        unsafe {
            call!(self, cuStreamEndCapture(stream.0, &mut described))?;
            let outcome = call!(self, cuGraphInstantiateWithFlags(&mut executable, described, 0));
            let _ = call!(self, cuGraphDestroy(described));
            outcome.map(|()| executable.expose_provenance())
        }
    }

    unsafe fn replay(&self, stream: Handle<CUstream_st>, graph: usize) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self, cuGraphLaunch(pointer(graph), stream.0)) }
    }

    unsafe fn destroy(&self, graph: usize) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self, cuGraphExecDestroy(pointer(graph))) }
    }
}
