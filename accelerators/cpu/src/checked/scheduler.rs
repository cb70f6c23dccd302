//! Runs blocks in order, and within one, each thread as a coroutine up to its next meeting.

use super::thread::{Launch, Meeting, Stop, Thread};
use crate::host::too_much_shared;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};
use guanaco_core::{Cause, Error, Extents, Fault, Level, Result, Site};
use std::cell::RefCell;

/// Address space only: a page is committed when it is touched.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    static IDLE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

/// A kernel's scalar body, which gives the line on which it ends.
pub type Body = unsafe fn() -> Site;

/// A started thread. Its frames hold nothing that needs dropping, so it is abandoned without unwinding.
struct Started(Option<Coroutine<(), Stop, Site, DefaultStack>>);

impl Started {
    /// # Safety
    /// As for [`run`], and the launch outlives the result.
    unsafe fn new(launch: &Launch<'_>, number: usize, body: Body) -> Result<Self> {
        let stack = IDLE_STACKS.with_borrow_mut(Vec::pop).map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        let stack = stack.map_err(|_| Error::OutOfMemory { bytes: STACK_BYTES as u128 })?;
        let launch = std::ptr::from_ref(launch).cast();
        // SAFETY: the caller's promise, and the yielder lives as long as its coroutine.
        Ok(Self(Some(Coroutine::with_stack(stack, move |yielder, ()| unsafe {
            Thread { launch, number, yielder }.run(|| body())
        }))))
    }

    fn resume(&mut self) -> CoroutineResult<Stop, Site> {
        self.0.as_mut().expect("only `drop` takes it").resume(())
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        if let Some(mut coroutine) = self.0.take() {
            // SAFETY: a kernel's values are all `Copy`, and no borrow of the launch is held while it is stopped.
            unsafe { coroutine.force_reset() };
            IDLE_STACKS.with_borrow_mut(|idle| idle.push(coroutine.into_stack()));
        }
    }
}

/// # Safety
/// The arguments match the parameters of `body`'s kernel, and the extents are checked ones.
pub unsafe fn run(
    kernel: &'static str,
    body: Body,
    extents: &Extents,
    arguments: &[*mut [u8]],
    reports_overflow: bool,
) -> Result<()> {
    let launch = Launch {
        extents,
        arguments,
        reports_overflow,
        block: 0.into(),
        epoch: 0.into(),
        shadows: RefCell::default(),
    };
    (0..extents.count(Level::Blocks)).try_for_each(|block| {
        launch.block.set(block);
        launch.shadows.borrow_mut().start_block();
        // SAFETY: the caller's promise.
        unsafe { run_block(kernel, body, &launch) }
    })
}

/// # Safety
/// As for [`run`].
unsafe fn run_block(kernel: &'static str, body: Body, launch: &Launch<'_>) -> Result<()> {
    let at = |site, block, thread| launch.extents.thread_at(site, block, thread);
    let block = launch.block.get();
    let mut threads: Vec<(usize, Option<Started>)> =
        (0..launch.extents.count(Level::Threads)).map(|number| (number, None)).collect();
    while !threads.is_empty() {
        // The first thread that waits or reaches the end, and where. The rest must do the same.
        let (mut first, mut waiting) = (None::<(usize, Site, Option<Meeting>)>, Vec::new());
        for (number, thread) in threads {
            // SAFETY: the caller's promise, and the thread is dropped before this returns.
            let mut thread = thread.map_or_else(|| unsafe { Started::new(launch, number, body) }, Ok)?;
            let (site, meeting) = match thread.resume() {
                CoroutineResult::Return(end) => (end, None),
                CoroutineResult::Yield(Stop::Waits(meeting)) => (meeting.site, Some(meeting)),
                CoroutineResult::Yield(Stop::Returned) => continue,
                CoroutineResult::Yield(Stop::SharedBytes(needed)) => {
                    return Err(too_much_shared(kernel, needed));
                }
                CoroutineResult::Yield(Stop::Fault { site, cause, other }) => {
                    let other = other.map(|other| at(*other.site, other.block, other.thread));
                    return Err(Fault::new(kernel, cause, at(site, block, number), other).into());
                }
            };
            let (leader, leader_site, leader_meeting) = *first.get_or_insert((number, site, meeting));
            if meeting != leader_meeting {
                let (leader, this) = (at(leader_site, block, leader), at(site, block, number));
                let (waits, other) = if leader_meeting.is_some() { (leader, this) } else { (this, leader) };
                return Err(Fault::new(kernel, Cause::DivergentBarrier, waits, Some(other)).into());
            }
            waiting.extend(meeting.map(|_| (number, Some(thread))));
        }
        if first.is_some_and(|(.., meeting)| meeting.is_some_and(|meeting| meeting.is_barrier)) {
            launch.epoch.set(launch.epoch.get() + 1);
        }
        threads = waiting;
    }
    Ok(())
}
