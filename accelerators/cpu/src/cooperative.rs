//! Lane code whose blocks wait for each other. Each block is a coroutine, and a device runs all of them from one
//! barrier to the next as it would run a launch.

use crate::brief::Habit;
use crate::deep_stack;
use crate::stream::{RunBlocks, Schedule};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use guanaco_core::{Error, Extents, Level, Result, lock};
use std::cell::Cell;
use std::sync::Mutex;

/// Each block has a stack, and in the scalar body each thread does. A process has only so many.
pub const MOST_BLOCKS: usize = 256;
pub const MOST_THREADS: usize = 8192;

/// The most blocks of this many threads that a cooperative launch can have.
pub fn most_blocks(threads: usize) -> usize {
    MOST_BLOCKS.min(MOST_THREADS / threads)
}

pub fn check(kernel: &'static str, extents: &Extents) -> Result<()> {
    let (needed, limit) = (extents.count(Level::Blocks), most_blocks(extents.count(Level::Threads)));
    Error::unless_within(kernel, "blocks at once", needed, limit)
}

thread_local! {
    static RUNNING: Cell<*const Yielder<bool, ()>> = const { Cell::new(std::ptr::null()) };
}

/// It is resumed with whether the launch goes on.
struct Block(Coroutine<bool, (), Result<()>>);

// SAFETY: lane code holds plain values and its scratch, and reaches thread-locals only in calls that are not inlined.
unsafe impl Send for Block {}

/// Gives whether the launch goes on.
pub fn wait_for_grid() -> bool {
    let yielder = running(std::ptr::null());
    // SAFETY: the macro has checked that the launch is cooperative, so this is the running block's.
    let goes_on = unsafe { &*yielder }.suspend(());
    running(yielder);
    goes_on
}

#[inline(never)]
fn running(yielder: *const Yielder<bool, ()>) -> *const Yielder<bool, ()> {
    RUNNING.replace(yielder)
}

pub fn run(device: impl Schedule, blocks: usize, habit: Habit, run: RunBlocks<'_>) -> Result<()> {
    // SAFETY: every coroutine is dropped before this function returns.
    let run: RunBlocks<'static> = unsafe { std::mem::transmute(run) };
    let start = |block: usize| {
        Ok(Mutex::new(Block(Coroutine::with_stack(deep_stack::take()?, move |yielder, goes_on| {
            running(yielder);
            if goes_on { run(block..block + 1) } else { Ok(()) }
        }))))
    };
    let mut waiting: Vec<_> = (0..blocks).map(start).collect::<Result<_>>()?;
    let resume = |block: &Mutex<Block>, goes_on| {
        // A `Display` that a kernel prints with may have started this launch.
        let outer = running(std::ptr::null());
        let outcome = lock(block).0.resume(goes_on);
        running(outer);
        if let CoroutineResult::Return(result) = outcome { result } else { Ok(()) }
    };
    while !waiting.is_empty() {
        let outcome = device.spread(waiting.len(), habit, &|some| {
            waiting[some].iter().try_for_each(|block| resume(block, true))
        });
        waiting.retain(|block| !lock(block).0.done());
        if outcome.is_err() {
            return outcome.and(waiting.iter().try_for_each(|block| resume(block, false)));
        }
    }
    Ok(())
}
