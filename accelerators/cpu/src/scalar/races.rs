//! Finds data races. Two accesses to one element race if one writes and no barrier parts them, and no barrier parts
//! two blocks.

use guanaco_core::lanes::{Leaves, Offsets};
use guanaco_core::{Cause, Primitive, Readable, Site};
use std::collections::HashMap;
use std::ops::Range;

/// Elements are shadowed a page at a time, so that memory grows only with what a launch touches.
const PAGE: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub site: &'static Site,
    pub block: usize,
    pub thread: usize,
    pub epoch: u64,
    pub writes: bool,
}

impl Access {
    fn races_with(&self, earlier: &Self) -> bool {
        self.block != earlier.block || self.epoch == earlier.epoch && self.thread != earlier.thread
    }
}

/// Enough of an element's past to find a race if there is one.
#[derive(Clone, Copy, Default)]
struct History {
    write: Option<Access>,
    /// Blocks run in order, so if any earlier block read the element, this is such a read.
    first_read: Option<Access>,
    /// Reads by two threads since the last barrier, of which one is not the next writer's.
    recent_reads: [Option<Access>; 2],
}

impl History {
    fn add(&mut self, access: Access) -> Option<Access> {
        let reads = [self.first_read, self.recent_reads[0], self.recent_reads[1]];
        let conflicting = [self.write].into_iter().chain(reads.into_iter().filter(|_| access.writes));
        let race = conflicting.flatten().find(|earlier| access.races_with(earlier));
        if access.writes {
            self.write = Some(access);
        } else {
            self.first_read.get_or_insert(access);
            match self.recent_reads[0] {
                Some(read) if read.block != access.block || read.epoch != access.epoch => {
                    self.recent_reads = [Some(access), None]
                }
                Some(read) if read.thread != access.thread => self.recent_reads[1] = Some(access),
                _ => self.recent_reads[0] = Some(access),
            }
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
    is_shared: bool,
}

#[derive(Default)]
pub(super) struct Shadows(Vec<Watched>);

impl Shadows {
    pub fn forget_shared(&mut self) {
        self.0.retain(|memory| !memory.is_shared);
    }

    /// Starts to watch a memory, unless it is watched already.
    pub fn watch<T: Readable>(&mut self, elements: *mut [T], is_shared: bool) {
        struct Smallest(usize);
        impl Leaves for Smallest {
            fn leaf<P: Primitive>(&mut self, _: Offsets) {
                self.0 = self.0.min(size_of::<P>());
            }
        }
        let bytes = elements.addr()..elements.addr() + elements.len() * size_of::<T>();
        if self.0.iter().all(|memory| memory.bytes != bytes) {
            let mut grain = Smallest(8);
            T::leaves(Offsets::default(), &mut grain);
            let (element_bytes, pages) = (size_of::<T>(), HashMap::new());
            self.0.push(Watched { bytes, element_bytes, grain: grain.0, pages, is_shared });
        }
    }

    /// Records an access, if it is to watched memory, and gives an earlier one that it races with.
    pub fn access(&mut self, address: usize, bytes: usize, access: Access) -> Option<(Cause, Access)> {
        let memory = self.0.iter_mut().find(|memory| memory.bytes.contains(&address))?;
        let offset = address - memory.bytes.start;
        let other = (offset / memory.grain..(offset + bytes).div_ceil(memory.grain)).find_map(|at| {
            memory.pages.entry(at / PAGE).or_insert_with(|| Box::new([History::default(); PAGE]))[at % PAGE]
                .add(access)
        })?;
        let (index, is_shared) = (offset / memory.element_bytes, memory.is_shared);
        Some((Cause::Race { index, is_shared, writes: access.writes, other_writes: other.writes }, other))
    }
}
