use super::pool::{Cached, Padding};
use super::{Layout, Pool, Strided, Uses};
use crate::backend::{Address, Block};
use crate::order::{Point, Points};
use crate::{Error, Result, lock};
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// Memory that buffers and their views share.
pub(crate) struct Allocation {
    address: Address,
    /// That which has memory of its kind. None for the host's ordinary memory, and for no memory.
    pool: Option<&'static Pool>,
    /// What goes back to the pool, with its bytes and their padding. None for the user's own memory.
    block: Option<(Block, usize, Option<Padding>)>,
    /// If it only stands for memory, a number that says for which.
    stands_for: Option<usize>,
    uses: Mutex<Uses>,
    /// Saves blocking queues the lock. A borrow orders each access after those that it conflicts with.
    has_uses: AtomicBool,
}

impl Allocation {
    /// Memory that is not ours to free: the host's, or of a pool's kind.
    pub fn borrowed(address: Address, pool: Option<&'static Pool>) -> Self {
        Self {
            address,
            pool,
            block: None,
            stands_for: None,
            uses: Mutex::default(),
            has_uses: AtomicBool::new(false),
        }
    }

    /// No memory. No queue takes it, and an address in it is an offset.
    pub fn placeholder(number: usize) -> Self {
        let mut allocation = Self::borrowed(0, None);
        allocation.stands_for = Some(number);
        allocation
    }

    pub(super) fn pooled(pool: &'static Pool, Cached { block, bytes, uses, padding }: Cached) -> Self {
        let has_uses = AtomicBool::new(uses.points().next().is_some());
        Self {
            address: block.address,
            pool: Some(pool),
            block: Some((block, bytes, padding)),
            stands_for: None,
            uses: Mutex::new(uses),
            has_uses,
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some((pool, (block, bytes, padding))) = self.pool.zip(self.block.take()) {
            pool.take_back(Cached { block, bytes, padding, uses: mem::take(&mut lock(&self.uses)) });
        }
    }
}

/// The elements of a buffer or a view.
#[derive(Clone)]
pub(crate) struct Place {
    allocation: Arc<Allocation>,
    pub layout: Layout,
}

impl Place {
    /// The layout must lie within the allocation.
    pub fn new(allocation: Allocation, layout: Layout) -> Self {
        Self { allocation: Arc::new(allocation), layout }
    }

    /// Some of the same allocation.
    pub fn with(&self, layout: Layout) -> Self {
        Self { allocation: Arc::clone(&self.allocation), layout }
    }

    /// That of the first element.
    #[inline]
    pub fn address(&self) -> Address {
        self.allocation.address + self.layout.bytes().start
    }

    pub fn stands_for(&self) -> Option<usize> {
        self.allocation.stands_for
    }

    pub fn strided(&self) -> Strided {
        Strided::new(self.address(), &self.layout, self.allocation.pool)
    }
}

/// What a piece of work does to a place.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub place: &'a Place,
    pub writes: bool,
}

impl<'a> Access<'a> {
    pub fn read(place: &'a Place) -> Self {
        Self { place, writes: false }
    }

    pub fn write(place: &'a Place) -> Self {
        Self { place, writes: true }
    }

    /// What these accesses must wait for. Rust's borrows keep anything that conflicts with them from being submitted
    /// meanwhile.
    #[inline]
    pub fn conflicts(accesses: &[Self]) -> Points {
        let mut points = Points::new();
        for Self { place, writes } in accesses {
            if place.allocation.has_uses.load(Relaxed) {
                lock(&place.allocation.uses).conflicts(&place.layout, *writes, &mut points);
            }
        }
        points
    }

    /// The same for work that will reach them, which a placeholder does not allow.
    #[inline]
    pub fn before_work(accesses: &[Self]) -> Result<Points> {
        if accesses.iter().any(|access| access.place.stands_for().is_some()) {
            return Err(Error::Placeholder);
        }
        Ok(Self::conflicts(accesses))
    }

    /// Notes that it is pending until `point`.
    pub fn note(self, point: &Arc<Point>) {
        if !self.place.layout.is_empty() {
            self.place.allocation.has_uses.store(true, Relaxed);
            lock(&self.place.allocation.uses).add(&self.place.layout, self.writes, point);
        }
    }

    /// Blocks until the host may make this access, and gives an error of the work that it waited for.
    pub fn wait_for_results(self) -> Result<()> {
        self.wait()?;
        Self::conflicts(&[self]).iter().try_for_each(|point| point.failure())
    }

    /// Blocks until the host may make this access. It waits for all, even after an error, and says first
    /// if there was one that it could not wait for.
    pub fn wait(self) -> Result<()> {
        let outcomes: Vec<_> = Self::conflicts(&[self]).iter().map(|point| point.wait()).collect();
        if outcomes.contains(&Err(Error::Reentered)) {
            Err(Error::Reentered)
        } else {
            outcomes.into_iter().collect()
        }
    }
}
