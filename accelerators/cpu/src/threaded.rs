use crate::brief::{BRIEF, Habit};
use crate::lanes::take_has_fenced;
use crate::part::Part;
use crate::stream::{RunBlocks, Schedule};
use guanaco_core::backend::is_queue_thread;
use guanaco_core::{Error, Result, lock};
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

crate::host::device! {
    /// Every core: as [`Serial`](crate::Serial), with the blocks spread over rayon's current pool. Non-blocking
    /// queues share a pool of their own.
    Threaded, "threaded"
}

/// A share is this fraction of what is left for each worker: large at first, for few handovers, and small at
/// the end, so that the workers finish together even where blocks differ in cost.
const SHARES_PER_WORKER: usize = 8;

/// A queue's thread must not rely on the global pool, all of whose threads may be waiting for that queue.
static FOR_QUEUES: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().thread_name(|number| format!("guanaco {number}")).build().ok());

impl Threaded {
    /// One of so many equal shares of the cores, as a device of its own with its own pool: `threaded:0/2` is the first of two.
    pub fn part(self, number: usize, parts: usize) -> Result<Self> {
        Ok(Self { part: Some(Part::open(number, parts, Self::cores())?), ..self })
    }
}

impl Schedule for Threaded {
    fn cores() -> usize {
        // Asking rayon would start its global pool, which the program may have yet to configure.
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    fn spread(self, blocks: usize, habit: Habit, run: RunBlocks<'_>) -> Result<()> {
        if blocks == 1 {
            return run(0..blocks);
        }
        let own_pool =
            self.part.map(|part| Some(&part.pool)).or_else(|| is_queue_thread().then(|| FOR_QUEUES.as_ref()));
        let threads = |pool: Option<&ThreadPool>| pool.map_or(1, ThreadPool::current_num_threads);
        let workers = own_pool.map_or_else(rayon_core::current_num_threads, threads).min(blocks);
        if workers == 1 {
            return run(0..blocks);
        }
        let is_brief = habit.is_brief();
        if is_brief {
            // If the first block shows that this one is longer, the pool gets the rest.
            let start = Instant::now();
            run(0..1)?;
            if start.elapsed() < BRIEF {
                return run(1..blocks).inspect(|()| habit.note_alone(start.elapsed()));
            }
            habit.note_alone(start.elapsed());
        }
        let (next, nanoseconds) = (AtomicUsize::new(is_brief.into()), AtomicU64::new(0));
        // Shares go out in order and each is finished, so the lowest block that faults is always found.
        let earliest_error = Mutex::new(None::<(usize, Error)>);
        let work = || {
            // A worker sizes a share by where its last one ended, so that taking it never has to be retried.
            let (mut end, start) = (0, Instant::now());
            while end < blocks {
                // Blocks that hand data to each other may wait for each other, so they run side by side, and not in runs.
                let share = if take_has_fenced() || end == 0 {
                    1
                } else {
                    (blocks - end).div_ceil(workers * SHARES_PER_WORKER)
                };
                let first = next.fetch_add(share, Relaxed);
                end = (first + share).min(blocks);
                if first < end
                    && let Err(error) = run(first..end)
                {
                    next.store(blocks, Relaxed);
                    let mut earliest = lock(&earliest_error);
                    if earliest.as_ref().is_none_or(|(other, _)| first < *other) {
                        *earliest = Some((first, error));
                    }
                }
            }
            nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        };
        match own_pool.flatten() {
            Some(pool) => pool.in_place_scope(|scope| together(scope, workers, &work)),
            None => rayon_core::in_place_scope(|scope| together(scope, workers, &work)),
        }
        if !is_brief {
            habit.note_shared(Duration::from_nanos(nanoseconds.into_inner() / workers as u64));
        }
        lock(&earliest_error).take().map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// The caller is one of the workers, so that work starts before a sleeping pool wakes.
fn together<'a>(scope: &rayon_core::Scope<'a>, workers: usize, work: &'a (dyn Fn() + Sync)) {
    (1..workers).for_each(|_| scope.spawn(|_| work()));
    work();
}
