//! Finds data races. Two accesses to one element race if one writes and no barrier parts them, and no barrier parts
//! two blocks.

use crate::host::MAX_SHARED_BYTES;
use crate::memory::HostMemory;
use guanaco_core::Site;
use std::any::TypeId;
use std::collections::HashMap;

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

/// Histories, by a memory's address and a page of its elements.
type Pages = HashMap<(usize, usize), Box<[History; PAGE]>>;

#[derive(Default)]
pub(super) struct Shadows {
    buffers: Pages,
    shared: Pages,
    arrays: HashMap<(TypeId, usize), HostMemory>,
}

impl Shadows {
    pub fn start_block(&mut self) {
        self.shared.clear();
        self.arrays.clear();
    }

    /// Records an access, and gives an earlier one that it races with.
    pub fn access(&mut self, memory: usize, is_shared: bool, index: usize, access: Access) -> Option<Access> {
        let pages = if is_shared { &mut self.shared } else { &mut self.buffers };
        pages.entry((memory, index / PAGE)).or_insert_with(|| Box::new([History::default(); PAGE]))
            [index % PAGE]
            .add(access)
    }

    /// The block's array for one declaration. Over the limit, gives the need.
    pub fn shared_array(&mut self, declaration: (TypeId, usize), bytes: usize) -> Result<*mut u8, usize> {
        if let Some(array) = self.arrays.get(&declaration) {
            return Ok(array.start());
        }
        let needed = self.arrays.values().fold(bytes, |sum, array| sum.saturating_add(array.bytes()));
        let array = (needed <= MAX_SHARED_BYTES)
            .then(|| HostMemory::new(bytes, true).ok())
            .flatten()
            .ok_or(needed)?;
        Ok(self.arrays.entry(declaration).or_insert(array).start())
    }
}
