use super::{Allocation, Uses};
use crate::backend::{Block, Memory};
use crate::lanes::each_leaf;
use crate::order::Timeline;
use crate::{Error, MAX_ALIGNMENT, Result, Value, lock};
use std::any::TypeId;
use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The most that a pool keeps at first, where that is no more than an eighth of the memory.
const FIRST_LIMIT: usize = 1 << 30;

/// So that searching them stays cheap.
const MOST_BLOCKS: usize = 256;

/// Keeps the memory of dropped buffers: until its work is done, and then up to a limit, for the next allocation.
pub struct Pool {
    memory: Box<dyn Memory>,
    shelf: Mutex<Shelf>,
    /// Whether pending work keeps it over its limit.
    is_overfull: AtomicBool,
}

struct Shelf {
    /// Oldest first.
    blocks: VecDeque<Cached>,
    bytes: usize,
    limit: usize,
}

pub(super) struct Cached {
    pub block: Block,
    pub bytes: usize,
    pub uses: Uses,
    /// Unless some bytes may never have been written: the padding that has been, which is just as undefined.
    pub padding: Option<Padding>,
}

/// Where the bytes of an element type that belong to no field are, by the type that has them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Padding(Option<TypeId>);

impl Padding {
    pub const NONE: Self = Self(None);

    pub fn of<T: Value>() -> Self {
        let mut filled = 0;
        each_leaf::<T>(|_, size| filled += size);
        Self((filled < size_of::<T>()).then(TypeId::of::<T>))
    }
}

/// What an allocation should hold at first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Anything,
    /// Any elements that the host may read.
    Elements,
    /// Zeros, if they are cheap.
    Zeros,
}

/// Sizes that are near share blocks. It adds at most an eighth, beyond the smallest size.
fn size_class(bytes: usize) -> usize {
    bytes.next_multiple_of(((1 << bytes.ilog2()) / 8).clamp(256, 2 << 20))
}

impl Pool {
    /// A pool over a memory of this size.
    pub fn new(memory: impl Memory + 'static, total_bytes: usize) -> Self {
        let shelf = Shelf { blocks: VecDeque::new(), bytes: 0, limit: FIRST_LIMIT.min(total_bytes / 8) };
        Self { memory: Box::new(memory), shelf: Mutex::new(shelf), is_overfull: AtomicBool::new(false) }
    }

    pub(crate) fn memory(&self) -> &dyn Memory {
        &*self.memory
    }

    /// An allocation, and whether it is all zeros. It may have work pending on `queue`, but on no other.
    pub(crate) fn allocate(
        &'static self,
        asked: usize,
        (wanted, padding): (Wanted, Padding),
        queue: Option<&Timeline>,
    ) -> Result<(Allocation, bool)> {
        if asked == 0 {
            return Ok((Allocation::borrowed(MAX_ALIGNMENT, None), true));
        }
        let bytes = size_class(asked);
        let is_free = |cached: &Cached| {
            cached.uses.points().all(|point| queue.is_some_and(|queue| queue.has(point)) || point.is_passed())
        };
        let is_defined =
            |cached: &Cached| cached.padding.is_some_and(|held| held == Padding::NONE || held == padding);
        let suits =
            |cached: &Cached| cached.bytes == bytes && (wanted != Wanted::Elements || is_defined(cached));
        let reused = lock(&self.shelf).take(|cached| suits(cached) && is_free(cached));
        if let Some(mut cached) = reused {
            cached.padding = is_defined(&cached).then_some(padding);
            cached.uses.forget_done();
            return Ok((Allocation::pooled(self, cached), false));
        }
        self.settle();
        let block = self.fresh(bytes, wanted != Wanted::Anything).map_err(|error| match error {
            Error::OutOfMemory { .. } => Error::OutOfMemory { bytes: asked as u128 },
            other => other,
        })?;
        let is_zeroed = block.is_zeroed;
        Ok((
            Allocation::pooled(
                self,
                Cached { block, bytes, uses: Uses::default(), padding: is_zeroed.then_some(padding) },
            ),
            is_zeroed,
        ))
    }

    /// Exactly so much, which the pool will not keep. What it has kept gives way if need be.
    pub(crate) fn fresh(&self, bytes: usize, wants_zeros: bool) -> Result<Block> {
        match self.memory.allocate(bytes, wants_zeros) {
            Err(Error::OutOfMemory { .. }) => {
                self.trim().and_then(|()| self.memory.allocate(bytes, wants_zeros))
            }
            outcome => outcome,
        }
    }

    pub(super) fn take_back(&self, mut cached: Cached) {
        cached.uses.forget_done();
        let mut shelf = lock(&self.shelf);
        shelf.bytes += cached.bytes;
        // One that can never be kept goes first, and spares the others.
        if cached.bytes > shelf.limit {
            shelf.blocks.push_front(cached)
        } else {
            shelf.blocks.push_back(cached)
        }
        if shelf.is_over(shelf.limit) {
            drop(shelf);
            self.shed(None, false);
        }
    }

    /// Frees what is over the limit, now that more work may be done.
    #[inline]
    pub(crate) fn settle(&self) {
        if self.is_overfull.load(Relaxed) {
            self.shed(None, false);
        }
    }

    pub(crate) fn cached_bytes(&self) -> usize {
        lock(&self.shelf).bytes
    }

    pub(crate) fn set_limit(&self, bytes: usize) {
        lock(&self.shelf).limit = bytes;
        self.shed(None, false);
    }

    /// Frees all but the blocks whose work a queue's thread has yet to get through, which may wait for the caller.
    pub(crate) fn trim(&self) -> Result<()> {
        self.shed(Some(0), true);
        self.memory.trim()
    }

    /// Frees the oldest blocks whose work is done, until the rest are within `limit`, or the pool's own.
    fn shed(&self, limit: Option<usize>, waits: bool) {
        let mut busy = Vec::new();
        // Freeing and waiting are slow, so the shelf is not locked meanwhile.
        let next = || lock(&self.shelf).take_excess(limit);
        while let Some(cached) = next() {
            let is_done = cached.uses.points().all(|point| {
                if point.fence().is_some() && waits {
                    // The queue's next wait meets the same error.
                    let _ = point.wait();
                }
                point.is_passed()
            });
            if !is_done {
                busy.push(cached);
            }
        }
        let mut shelf = lock(&self.shelf);
        shelf.bytes += busy.iter().map(|cached| cached.bytes).sum::<usize>();
        busy.into_iter().rev().for_each(|cached| shelf.blocks.push_front(cached));
        self.is_overfull.store(shelf.is_over(shelf.limit), Relaxed);
    }
}

impl Shelf {
    fn is_over(&self, limit: usize) -> bool {
        self.bytes > limit || self.blocks.len() > MOST_BLOCKS
    }

    /// The newest that suits, which is the likeliest to be in a cache.
    fn take(&mut self, suits: impl FnMut(&Cached) -> bool) -> Option<Cached> {
        let at = self.blocks.iter().rposition(suits)?;
        self.blocks.remove(at).inspect(|cached| self.bytes -= cached.bytes)
    }

    fn take_excess(&mut self, limit: Option<usize>) -> Option<Cached> {
        let is_over = self.is_over(limit.unwrap_or(self.limit));
        self.blocks.pop_front_if(|_| is_over).inspect(|cached| self.bytes -= cached.bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::Reach;

    struct Unbacked;

    // SAFETY: no test reaches a block's bytes.
    unsafe impl Memory for Unbacked {
        fn allocate(&self, _: usize, wants_zeros: bool) -> Result<Block> {
            Ok(Block { address: MAX_ALIGNMENT, is_zeroed: wants_zeros, owner: Box::new(()) })
        }

        fn reach(&self) -> Reach<'_> {
            Reach::Pageable
        }
    }

    #[test]
    fn elements_never_come_from_undefined_bytes() {
        let (plain, padded) = (Padding::of::<[u16; 3]>(), Padding::of::<(u8, u32)>());
        let is_fresh_after = |earlier: &[(Wanted, Padding)], padding| {
            let pool = Box::leak(Box::new(Pool::new(Unbacked, 1 << 20)));
            earlier.iter().for_each(|&wanted| drop(pool.allocate(1, wanted, None)));
            pool.allocate(256, (Wanted::Elements, padding), None).unwrap().1
        };
        assert!(is_fresh_after(&[(Wanted::Anything, plain)], plain));
        assert!(is_fresh_after(&[(Wanted::Zeros, padded)], plain));
        assert!(is_fresh_after(&[(Wanted::Zeros, plain), (Wanted::Anything, padded)], plain));
        assert!(is_fresh_after(&[(Wanted::Zeros, padded), (Wanted::Anything, plain)], padded));
        assert!(!is_fresh_after(&[(Wanted::Zeros, plain), (Wanted::Anything, plain)], padded));
        assert!(!is_fresh_after(&[(Wanted::Elements, padded)], padded));
    }
}
