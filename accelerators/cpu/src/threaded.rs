use crate::stream::{RunBlocks, Schedule};
use guanaco_core::{Error, Result};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

crate::host::device! {
    /// Every core: as [`Serial`](crate::Serial), with the blocks spread over rayon's current pool.
    Threaded, "threaded"
}

/// A share is this fraction of what is left for each worker: large at first, for few handovers, and small at
/// the end, so that the workers finish together even where blocks differ in cost.
const SHARES_PER_WORKER: usize = 8;

impl Schedule for Threaded {
    fn spread(blocks: usize, run: RunBlocks<'_>) -> Result<()> {
        let workers = if blocks == 1 { 1 } else { rayon::current_num_threads().min(blocks) };
        if workers == 1 {
            return run(0..blocks);
        }
        let share_from = |first: usize| first..first + (blocks - first).div_ceil(workers * SHARES_PER_WORKER);
        let next = AtomicUsize::new(0);
        // Shares go out in order and each is finished, so the lowest block that faults is always found.
        let earliest_error = Mutex::new(None::<(usize, Error)>);
        let work = || {
            while let Ok(first) =
                next.fetch_update(Relaxed, Relaxed, |at| (at < blocks).then(|| share_from(at).end))
            {
                if let Err(error) = run(share_from(first)) {
                    next.store(blocks, Relaxed);
                    let mut earliest = earliest_error.lock().unwrap_or_else(PoisonError::into_inner);
                    if earliest.as_ref().is_none_or(|(other, _)| first < *other) {
                        *earliest = Some((first, error));
                    }
                }
            }
        };
        // The caller is one of the workers, so that work starts before a sleeping pool wakes.
        rayon::in_place_scope(|scope| {
            (1..workers).for_each(|_| scope.spawn(|_| work()));
            work();
        });
        earliest_error
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .map_or(Ok(()), |(_, error)| Err(error))
    }
}
