//! Finds data races. Two accesses to one element race if one writes, nothing orders them, and they are not both atomic
//! within each other's scope.

use super::order::{Order, Time};
use guanaco_core::lanes::each_leaf;
use guanaco_core::{Cause, Reach, Readable, Site};
use std::collections::HashMap;
use std::ops::Range;

/// Elements are shadowed a page at a time, so that memory grows only with what a launch touches.
const PAGE: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub writes: bool,
    pub atomic: Option<Reach>,
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub site: &'static Site,
    pub block: usize,
    pub thread: u16,
    pub kind: Kind,
    pub time: Time,
}

impl Access {
    fn conflicts_with(&self, other: &Self) -> bool {
        let reach = self.kind.atomic.min(other.kind.atomic);
        let are_atomic = reach.is_some_and(|reach| reach > Reach::Block || self.block == other.block);
        (self.kind.writes || other.kind.writes) && !are_atomic
    }
}

/// Enough of some accesses that do not race with each other to find one that races with a later access.
#[derive(Clone, Copy, Default)]
struct Sample {
    /// Blocks run in order, so if an earlier block has made one since the grid's last barrier, this is such.
    first: Option<Access>,
    /// By two threads since the last barrier, of which one is not the next access's.
    recent: [Option<Access>; 2],
}

impl Sample {
    fn add(&mut self, access: Access, order: &Order) {
        self.first = self.first.filter(|first| first.time > order.grid_barrier).or(Some(access));
        match self.recent[0] {
            Some(old) if old.block != access.block || old.time < order.last_barrier(access.block) => {
                self.recent = [Some(access), None]
            }
            Some(old) if old.thread != access.thread => self.recent[1] = Some(access),
            _ => self.recent[0] = Some(access),
        }
    }

    fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.first.iter().chain(self.recent.iter().flatten())
    }
}

/// An element's past.
#[derive(Default)]
struct History {
    write: Option<Access>,
    reads: Sample,
    /// Atomic loads, and atomic updates.
    atomics: Option<Box<[Sample; 2]>>,
}

impl History {
    fn add(&mut self, access: Access, order: &Order) -> Option<Access> {
        let samples = [&self.reads].into_iter().chain(self.atomics.iter().flat_map(|samples| &samples[..]));
        let mut earlier = self.write.iter().chain(samples.flat_map(Sample::accesses)).copied();
        let race = earlier.find(|earlier| access.conflicts_with(earlier) && !order.orders(earlier, &access));
        drop(earlier);
        match access.kind {
            Kind { writes, atomic: Some(_) } => {
                self.atomics.get_or_insert_default()[writes as usize].add(access, order)
            }
            Kind { writes: true, .. } => *self = Self { write: Some(access), ..Self::default() },
            _ => self.reads.add(access, order),
        }
        race
    }
}

/// A writable buffer or a shared array.
struct Watched {
    bytes: Range<usize>,
    element_bytes: usize,
    /// The size of its smallest primitive, which is what one history stands for.
    grain: usize,
    pages: HashMap<usize, Box<[History; PAGE]>>,
    /// The block whose shared array it is.
    owner: Option<usize>,
}

pub(super) struct Shadows {
    memories: Vec<Watched>,
    pub order: Order,
}

impl Shadows {
    pub fn new(warp_size: usize) -> Self {
        Self { memories: Vec::new(), order: Order::new(warp_size) }
    }

    pub fn end_block(&mut self, block: usize) {
        self.order.end_block(block);
        self.memories.retain(|memory| memory.owner != Some(block));
    }

    /// Starts to watch a memory, unless it is watched already.
    pub fn watch<T: Readable>(&mut self, elements: *mut [T], owner: Option<usize>) {
        let bytes = elements.addr()..elements.addr() + elements.len() * size_of::<T>();
        if self.memories.iter().all(|memory| memory.bytes != bytes) {
            let mut grain = 8;
            each_leaf::<T>(|_, size| grain = grain.min(size));
            let (element_bytes, pages) = (size_of::<T>(), HashMap::new());
            self.memories.push(Watched { bytes, element_bytes, grain, pages, owner });
        }
    }

    /// Records an access, if it is to watched memory, and gives an earlier one that it races with.
    pub fn access(&mut self, address: usize, bytes: usize, access: Access) -> Option<(Cause, Access)> {
        let access = Access { time: self.order.tick(), ..access };
        if access.kind.atomic.is_some() {
            self.order.atomic(access.block);
        }
        let memory = self.memories.iter_mut().find(|memory| memory.bytes.contains(&address))?;
        let offset = address - memory.bytes.start;
        let other = (offset / memory.grain..(offset + bytes).div_ceil(memory.grain)).find_map(|at| {
            memory
                .pages
                .entry(at / PAGE)
                .or_insert_with(|| Box::new(std::array::from_fn(|_| History::default())))[at % PAGE]
                .add(access, &self.order)
        })?;
        let (index, is_shared) = (offset / memory.element_bytes, memory.owner.is_some());
        Some((
            Cause::Race { index, is_shared, writes: access.kind.writes, other_writes: other.kind.writes },
            other,
        ))
    }
}
