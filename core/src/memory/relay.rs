//! Large copies between a GPU and pageable memory. A driver does those on one thread, at a fraction of the link's speed.
//! Here several threads each take chunks, and pass them through pinned memory.

use super::{Cuboid, Layout, Padding, Place, Pool, Rows, Wanted};
use crate::backend::{Address, Fence, Offload};
use crate::{Result, lock};
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::ptr::with_exposed_provenance_mut as pointer;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};
use std::thread;

/// Each chunk costs several calls to the driver, which takes them one at a time. Small ones start the overlap sooner.
const CHUNK_BYTES: [usize; 2] = [512 << 10, 4 << 20];

/// So that a thread has enough to repay waking it.
const FEWEST_BYTES_EACH: usize = 4 << 20;

/// More would only wait for the link.
static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(8));

/// Starting threads for each copy would cost a short one much of its time. Not rayon's own pool, which may be waiting for the copy.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    ThreadPoolBuilder::new()
        .num_threads(*THREADS - 1)
        .thread_name(|number| format!("guanaco copy {number}"))
        .build()
        .ok()
});

/// One row of bytes, of which one side is the device's.
pub(super) struct Relay<'a> {
    pub stream: &'a dyn Offload,
    pub pinned: &'static Pool,
    pub on_host: Address,
    pub on_device: Address,
    pub bytes: usize,
    pub is_upload: bool,
    /// Whether other threads are busy with copies of their own, so that it takes no help.
    pub is_one_of_many: bool,
}

impl Relay<'_> {
    fn threads(&self) -> usize {
        if self.is_one_of_many { 1 } else { (self.bytes / FEWEST_BYTES_EACH).min(*THREADS) }
    }

    fn chunk_bytes(&self) -> usize {
        (self.bytes / self.threads() / 4).next_power_of_two().clamp(CHUNK_BYTES[0], CHUNK_BYTES[1])
    }

    pub fn pays(&self) -> bool {
        if self.is_one_of_many { self.bytes >= CHUNK_BYTES[0] } else { self.threads() > 1 }
    }

    /// # Safety
    /// As for [`Transfer::run`](super::Transfer::run). The copy is done when this returns.
    pub unsafe fn run(&self) -> Result<()> {
        let bytes = 2 * self.chunk_bytes() * self.threads();
        let room = Place::new(
            self.pinned.allocate(bytes, (Wanted::Anything, Padding::NONE), None)?.0,
            Layout::of_bytes(0..bytes),
        );
        let next = AtomicUsize::new(0);
        // SAFETY: the caller's promise, and each thread has a part of the room to itself.
        let work =
            |number: usize| unsafe { self.work(room.address() + 2 * self.chunk_bytes() * number, &next) };
        let others = Mutex::new(Ok(()));
        let help = |number| {
            if let Err(error) = work(number) {
                *lock(&others) = Err(error);
            }
        };
        let own = match (self.threads() > 1).then(|| HELPERS.as_ref()).flatten() {
            Some(helpers) => helpers.in_place_scope(|scope| {
                (1..self.threads()).for_each(|number| scope.spawn(move |_| help(number)));
                work(0)
            }),
            None => work(0),
        };
        let outcome = own.and(lock(&others).clone());
        outcome.and(self.stream.synchronize())
    }

    /// Takes chunks until none is left. The device copies one half of the room while this thread copies the other.
    unsafe fn work(&self, room: Address, next: &AtomicUsize) -> Result<()> {
        let mut in_flight: [Option<(Box<dyn Fence>, usize)>; 2] = [None, None];
        for half in [0, 1].into_iter().cycle() {
            let staged = room + half * self.chunk_bytes();
            if let Some((fence, start)) = in_flight[half].take() {
                fence.wait()?;
                if !self.is_upload {
                    // SAFETY: the caller's promise, and the device has filled this half.
                    unsafe {
                        pointer::<u8>(self.on_host + start)
                            .copy_from_nonoverlapping(pointer(staged), self.chunk(start).width)
                    };
                }
            }
            let start = next.fetch_add(self.chunk_bytes(), Relaxed);
            if start < self.bytes {
                // SAFETY: the caller's promise, and the device has done with this half.
                in_flight[half] = Some((unsafe { self.send(start, staged) }?, start));
            } else if in_flight[1 - half].is_none() {
                break;
            }
        }
        Ok(())
    }

    fn chunk(&self, start: usize) -> Cuboid {
        Cuboid::row(self.chunk_bytes().min(self.bytes - start))
    }

    unsafe fn send(&self, start: usize, staged: Address) -> Result<Box<dyn Fence>> {
        let chunk = self.chunk(start);
        let (near, far) =
            (Rows::dense(staged, chunk, true), Rows::dense(self.on_device + start, chunk, false));
        // SAFETY: the caller's promise.
        unsafe {
            if self.is_upload {
                pointer::<u8>(staged).copy_from_nonoverlapping(pointer(self.on_host + start), chunk.width);
                self.stream.copy(&far, &near, chunk)?;
            } else {
                self.stream.copy(&near, &far, chunk)?;
            }
        }
        self.stream.mark(false)
    }
}
