//! What a GPU's driver says of a kernel, and the launches that need more than a grid.

use crate::harness::skip;
use guanaco::{Error, Result};
use guanaco_cuda::CudaDriver;
use guanaco_gpu::{Driver, ENTRY_POINT, Grid};

/// Each block passes its number through the end of its dynamic shared memory.
const BODY: &str = "(unsigned* out, unsigned last) {
  __shared__ volatile unsigned fixed[256];
  extern __shared__ volatile unsigned dynamic[];
  fixed[threadIdx.x] = blockIdx.x;
  __syncthreads();
  if (threadIdx.x == 0) { dynamic[last] = fixed[1] + 1; out[blockIdx.x] = dynamic[last]; }
}";

#[test]
fn dynamic_shared_memory_and_cooperation_on_cuda() -> Result<()> {
    let Ok((driver, about)) = CudaDriver::open(0).inspect_err(|reason| skip("cuda", reason)) else {
        return Ok(());
    };
    let source = format!("extern \"C\" __global__ void {}{BODY}", ENTRY_POINT.to_string_lossy());
    let (function, stream) = (driver.load("by hand", &source)?, driver.create_stream()?);
    let limits = driver.limits(function)?;
    assert!(limits.registers > 0 && (limits.max_block_threads, limits.static_shared_bytes) == (1024, 1024));
    let (most, blocks) = (about.max_opt_in_shared_bytes - 1024, about.multiprocessors);
    assert_eq!(driver.resident_blocks(function, 256, 0)?, about.threads_per_multiprocessor / 256);

    let mut out = driver.allocate_mapped(4 * (blocks + 1))?;
    let results = std::ptr::slice_from_raw_parts(out.cast::<u32>(), blocks);
    let mut launch = |blocks: usize, dynamic_shared_bytes: usize, is_cooperative| {
        let grid = Grid { blocks: [blocks as u32, 1, 1], threads: 256, dynamic_shared_bytes, is_cooperative };
        let mut last = (dynamic_shared_bytes / 4 - 1) as u32;
        // SAFETY: these are its parameters, and each block has a word of `out`.
        unsafe {
            driver.launch(stream, function, grid, &mut [(&raw mut out).cast(), (&raw mut last).cast()])?;
            driver.synchronize(stream)
        }
    };
    launch(blocks, most, true)?;
    // SAFETY: the kernel has written them.
    assert!(unsafe { &*results }.iter().copied().eq(1..=blocks as u32));
    assert_eq!(driver.resident_blocks(function, 256, most)?, 1);
    assert!(matches!(launch(blocks + 1, most, true), Err(Error::Driver { .. })));
    assert!(matches!(launch(1, most + 4, false), Err(Error::Driver { .. })));
    launch(blocks + 1, most, false)
}
