//! Runs blocks in order, and within one, each thread up to its next meeting. One coroutine runs thread after thread
//! until one waits, so a kernel without barriers needs only that one.

use super::launch::{Counts, Launch, Settings};
use super::place::Place;
use super::races::Shadows;
use super::round::{Meeting, Round, Went};
use super::warp::answer_earliest;
use super::worker::{NOTHING, Nothing, RUNNING, State, Stop, Worker};
use crate::host::too_much_shared;
use crate::scratch::Scratch;
use corosensei::Coroutine;
use corosensei::stack::DefaultStack;
use guanaco_core::{Cause, Error, Extents, Fault, Level, Result};
use std::cell::{Cell, RefCell};

/// Address space only: a page is committed when it is touched.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    static IDLE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

/// A kernel's scalar body, in its loop over threads.
type Body = unsafe fn() -> !;

/// A worker. Its frames hold nothing that needs dropping, so it is abandoned without unwinding.
struct Started {
    coroutine: Option<Coroutine<Nothing, Nothing, Nothing, DefaultStack>>,
    state: *mut State,
}

impl Started {
    /// # Safety
    /// As for [`run`], and the launch outlives the result.
    unsafe fn new(launch: &Launch<'_>, round: *mut Round, body: Body) -> Result<Self> {
        let stack = IDLE_STACKS.with_borrow_mut(Vec::pop).map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        let stack = stack.map_err(|_| Error::OutOfMemory { bytes: STACK_BYTES as u128 })?;
        let state = Box::into_raw(Box::new(State {
            place: Place::new(launch.extents, launch.settings),
            row_end: 0,
            goes_on: false,
            waits: false,
            request: std::ptr::null_mut(),
            stop: None,
            round,
            passed: 0,
            views: Vec::with_capacity(launch.arguments.len()),
            launch: std::ptr::from_ref(launch).cast(),
            yielder: std::ptr::null(),
        }));
        // SAFETY: the caller's promise, and the yielder lives as long as its coroutine.
        let coroutine = Coroutine::with_stack(stack, move |yielder, _| unsafe {
            ((*state).yielder, (*state).place.worker) = (yielder, Worker(state));
            body()
        });
        Ok(Self { coroutine: Some(coroutine), state })
    }

    /// Runs it until its thread waits, ends or stops.
    #[inline(always)]
    fn resume(&mut self, running: &Cell<*mut State>) -> &State {
        // SAFETY: the cell is this thread's, and nothing refers to its contents or to that field.
        unsafe { (*running.as_ptr(), (*self.state).passed) = (self.state, 0) };
        if let Some(coroutine) = &mut self.coroutine {
            coroutine.resume(NOTHING);
        }
        self.state()
    }

    #[inline(always)]
    fn state(&self) -> &State {
        // SAFETY: the coroutine is suspended, and this borrow ends before it is resumed.
        unsafe { &*self.state }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        if let Some(mut coroutine) = self.coroutine.take() {
            // SAFETY: a kernel's values are all `Copy`, and no borrow of the launch is held while it is stopped.
            unsafe { coroutine.force_reset() };
            // A thread that is ending has nowhere to keep it.
            let _ = IDLE_STACKS.try_with(|idle| idle.borrow_mut().push(coroutine.into_stack()));
        }
        // SAFETY: `new` boxed it, and its coroutine is gone.
        drop(unsafe { Box::from_raw(self.state) });
    }
}

/// # Safety
/// The arguments match the parameters of `body`'s kernel, and the extents are checked ones.
pub unsafe fn run(
    kernel: &'static str,
    body: Body,
    extents: &Extents,
    arguments: &[*mut [u8]],
    settings: Settings,
) -> Result<()> {
    /// Restores the worker that was running, since a `Display` that a kernel prints with may launch another.
    struct Outer(*mut State);
    impl Drop for Outer {
        fn drop(&mut self) {
            RUNNING.set(self.0);
        }
    }
    let (scratch, _outer) = (Scratch::borrow(extents), Outer(RUNNING.get()));
    let (counts, shadows) = (Counts::default(), Shadows::new(settings.warp_size).into());
    let launch = Launch { extents, arguments, settings, scratch, counts, shadows };
    // What a thread does after a divergence could be a race, which `Checked` must not report in its place.
    let mut round = Round::new(!settings.reports_races);
    let mut scheduler = Scheduler { kernel, launch: &launch, round: &raw mut round, workers: Vec::new() };
    let (mut block, blocks) = (0, extents.count(Level::Blocks));
    RUNNING.with(|running| {
        while block < blocks {
            // SAFETY: the caller's promise, and the workers are dropped before the launch.
            let waiting = unsafe { scheduler.start_threads(body, &mut block, running) }?;
            scheduler.finish_threads(block, waiting, running)?;
            launch.end_block(block);
            block += 1;
        }
        Ok(())
    })
}

struct Scheduler<'a> {
    kernel: &'static str,
    launch: &'a Launch<'a>,
    round: *mut Round,
    /// Those whose threads wait come first, in their threads' order. The rest are idle.
    workers: Vec<Started>,
}

impl Scheduler<'_> {
    /// Gives where the last one ended.
    fn start_round(&mut self) -> Option<Went> {
        // SAFETY: it outlives the scheduler, and no coroutine is running.
        unsafe { (*self.round).restart() }
    }

    /// Takes each thread of a block to its first meeting, and gives how many wait. It may finish whole blocks first.
    ///
    /// # Safety
    /// As for [`run`].
    unsafe fn start_threads(
        &mut self,
        body: Body,
        block: &mut usize,
        running: &Cell<*mut State>,
    ) -> Result<usize> {
        let (mut thread, mut waiting, threads) = (0, 0, self.launch.extents.count(Level::Threads));
        self.start_round();
        while thread < threads {
            if waiting == self.workers.len() {
                // SAFETY: the caller's promise.
                self.workers.push(unsafe { Started::new(self.launch, self.round, body) }?);
            }
            let worker = &mut self.workers[waiting];
            let state = worker.state;
            // SAFETY: an idle worker has no thread, and so no reference to its state. One that waits has none to
            // these fields.
            let state = unsafe {
                let row_end = (*state).place.move_to(*block, thread);
                ((*state).goes_on, (*state).row_end) = if thread == 0 { (true, row_end) } else { (false, 0) };
                worker.resume(running);
                ((*state).goes_on, (*state).row_end) = (false, 0);
                &*state
            };
            if let Some(stop) = &state.stop {
                return Err(self.error(&state.place, stop));
            }
            (*block, thread, waiting) =
                (state.place.block, state.place.thread + 1, waiting + state.waits as usize);
        }
        Ok(waiting)
    }

    fn finish_threads(&mut self, block: usize, mut waiting: usize, running: &Cell<*mut State>) -> Result<()> {
        let mut workers = std::mem::take(&mut self.workers);
        let (all, mut must_go_on) = (&mut workers[..], false);
        while waiting > 0 {
            let (mut at, mut still_waiting) = (0, 0);
            while at < waiting {
                let mut state = if must_go_on { all[at].resume(running) } else { all[at].state() };
                // A warp's threads lie together, and none is answered until all have had their turn.
                if !state.request.is_null() {
                    let warp =
                        |worker: &Started| worker.state().place.thread / self.launch.settings.warp_size;
                    let own = warp(&all[at]);
                    let end = at + all[at..waiting].iter().take_while(|worker| warp(worker) == own).count();
                    self.run_warp(&mut all[at..end], must_go_on, running)?;
                    while at + 1 < end {
                        if all[at].state().waits {
                            all.swap(at, still_waiting);
                            still_waiting += 1;
                        }
                        at += 1;
                    }
                    state = all[at].state();
                }
                if state.waits {
                    if at != still_waiting {
                        all.swap(at, still_waiting);
                    }
                    still_waiting += 1;
                } else if let Some(stop) = &state.stop {
                    return Err(self.error(&state.place, stop));
                }
                at += 1;
            }
            (waiting, must_go_on) = (still_waiting, true);
            if let Some((_, Meeting::Barrier(_))) = self.start_round() {
                self.launch.pass_barrier(block);
            }
        }
        self.workers = workers;
        Ok(())
    }

    /// Takes a warp's threads to their next meeting. The first has made a request, and the rest may have yet to run.
    fn run_warp(&self, warp: &mut [Started], must_go_on: bool, running: &Cell<*mut State>) -> Result<()> {
        let mut due: Vec<_> =
            (1..warp.len()).filter(|_| must_go_on).map(|at| (at, std::ptr::null_mut())).collect();
        loop {
            for (at, _) in due.drain(..) {
                let state = warp[at].resume(running);
                state.stop.iter().try_for_each(|stop| Err(self.error(&state.place, stop)))?;
            }
            let requests = warp.iter().map(|worker| worker.state().request).enumerate();
            due.extend(requests.filter(|(_, request)| !request.is_null()));
            if due.is_empty() {
                return Ok(());
            }
            // SAFETY: no thread is running, and each takes back its request when it goes on.
            unsafe { answer_earliest(&mut due, self.launch.settings.warp_size) };
        }
    }

    fn error(&self, place: &Place, stop: &Stop) -> Error {
        let extents = self.launch.extents;
        let (cause, at, other) = match *stop {
            Stop::SharedBytes(needed) => return too_much_shared(self.kernel, needed),
            Stop::Fault { site, ref cause, other } => {
                let other =
                    other.map(|other| extents.thread_at(*other.site, other.block, other.thread.into()));
                (cause.clone(), extents.thread_at(site, place.block, place.thread), other)
            }
            Stop::Diverged(first, meeting) => {
                let at = |(thread, meeting): Went| extents.thread_at(meeting.site(), place.block, thread);
                let later = (place.thread, meeting);
                let (waits, other) =
                    if let Meeting::End(_) = first.1 { (later, first) } else { (first, later) };
                (Cause::DivergentBarrier, at(waits), Some(at(other)))
            }
        };
        Fault::new(self.kernel, cause, at, other).into()
    }
}
