//! A plan's limit, against the bytes that a CPU device really takes from the allocator. It is one test, as it counts them all.

use guanaco::Result;
use guanaco::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// Arrays are this large at least, and nothing else is. A thread's scratch for kernels is not counted either.
const LARGE: usize = 200_000;
/// For aligning an allocation, and a window's margin.
const ROUNDING: usize = 128;

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

/// A device's memory is bytes, and the host's vectors here are words.
fn counted(layout: Layout) -> usize {
    if layout.size() >= LARGE && layout.align() == 1 { layout.size() - ROUNDING } else { 0 }
}

// SAFETY: it is the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(HELD.fetch_add(counted(layout), SeqCst) + counted(layout), SeqCst);
        // SAFETY: the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, allocation: *mut u8, layout: Layout) {
        HELD.fetch_sub(counted(layout), SeqCst);
        // SAFETY: the same contract.
        unsafe { System.dealloc(allocation, layout) }
    }
}

#[global_allocator]
static COUNTING: Counting = Counting;

#[kernel]
fn spread<A: Acc>(acc: &A, out: &mut [u32], input: &[u32], fails: bool) {
    for i in acc.elements(out.len()) {
        assert!(!fails);
        out[i] = input[i % input.len()] + 1;
    }
}

#[test]
fn the_limit_bounds_the_true_peak_and_nothing_leaks() -> Result<()> {
    let mut graph = Graph::new("s0");
    let (mut from, fails) = (graph.input("in", vec![0; 60_000], Upload::EveryRun), graph.scalar(false));
    for (number, len) in [400_000, 70_000, 200_000, 250_000].into_iter().enumerate() {
        let (to, input) = (graph.array(&format!("a{number}"), len), from);
        graph
            .task(&format!("t{number}"), move |t| {
                t.launch([len], spread(&mut t.get(to), &t.get(input), number == 2 && t.get(fails)))
            })
            .element_wise();
        from = to;
    }
    graph.on(Serial::open(0)?).output(from, Download::EveryRun);
    let mut plan = graph.freeze()?;
    assert_eq!(PEAK.load(SeqCst), 0);
    // The first fits only if memory goes back between tasks, and the second only with batches too.
    for limit in [4 * 470_000 + 1, 4 * 470_000 - 1] {
        plan.set_memory_limit(limit)?;
        PEAK.store(0, SeqCst);
        for failing in [false, true, false] {
            plan.set_scalar(fails, failing)?;
            assert_eq!(plan.run().is_err(), failing);
        }
        assert!((limit * 9 / 10..=limit).contains(&PEAK.load(SeqCst)), "{PEAK:?} for a limit of {limit}");
        assert_eq!(plan.download(from)?, [4; 250_000]);
    }
    drop(plan);
    assert_eq!(HELD.load(SeqCst), 0);
    Ok(())
}
