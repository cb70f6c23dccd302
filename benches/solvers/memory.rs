//! What an in-place solve needs beside its matrix.

use crate::kinds::random;
use anyhow::Result;
use guanaco::linalg::Lu;
use guanaco::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the same contract.
        unsafe { System.dealloc(start, layout) }
    }
}

/// On a CPU that is all that the process allocates, and on a GPU what it leaves in the device's cache. A core keeps its working
/// memory, so each figure includes what the smaller solves have kept.
pub fn report(queue: &Queue<AnyDevice>) -> Result<()> {
    let (device, mut kept) = (queue.device(), 0);
    println!("n,extra_bytes,share_of_the_matrix");
    for n in [64, 200, 500, 1024, 2003, 4500] {
        let (mut a, mut x) =
            (queue.upload_shaped([n, n], &random::<f64>(n * n, 1))?, queue.upload(&random(n, 2))?);
        device.trim_memory()?;
        let before = HELD.load(Relaxed);
        PEAK.store(before, Relaxed);
        Lu::factor(queue, &mut a)?.solve(&mut x)?;
        let is_gpu = device.is_gpu();
        let extra = if is_gpu { device.cached_memory() } else { kept + PEAK.load(Relaxed) - before };
        device.trim_memory()?;
        kept = (kept + HELD.load(Relaxed)).saturating_sub(before);
        println!("{n},{extra},{:.4}", extra as f64 / (8 * n * n) as f64);
    }
    Ok(())
}
