//! Finds data races. Two accesses to one element race if one writes and no barrier parts them, and no barrier parts
//! two blocks.

use crate::host::MAX_SHARED_BYTES;
use crate::memory::HostMemory;
use guanaco_core::lanes::{Leaves, Offsets};
use guanaco_core::{Cause, Element, Primitive, Site};
use std::any::TypeId;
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
    /// For a shared array, its declaration and its storage.
    shared: Option<((TypeId, usize), HostMemory)>,
}

#[derive(Default)]
pub(super) struct Shadows(Vec<Watched>);

impl Shadows {
    pub fn start_block(&mut self) {
        self.0.retain(|memory| memory.shared.is_none());
    }

    fn watch<T: Element>(&mut self, elements: *mut [T], shared: Option<((TypeId, usize), HostMemory)>) {
        struct Smallest(usize);
        impl Leaves for Smallest {
            fn leaf<P: Primitive>(&mut self, _: Offsets) {
                self.0 = self.0.min(size_of::<P>());
            }
        }
        let (mut grain, bytes) =
            (Smallest(8), elements.addr()..elements.addr() + elements.len() * size_of::<T>());
        T::leaves(Offsets::default(), &mut grain);
        self.0.push(Watched {
            bytes,
            element_bytes: size_of::<T>(),
            grain: grain.0,
            pages: HashMap::new(),
            shared,
        });
    }

    pub fn watch_buffer<T: Element>(&mut self, elements: *mut [T]) {
        if self.0.iter().all(|memory| memory.bytes.start != elements.addr()) {
            self.watch(elements, None);
        }
    }

    /// The block's array for one declaration. Over the limit, gives the need.
    pub fn shared_array<T: Element>(
        &mut self,
        declaration: (TypeId, usize),
        len: usize,
    ) -> Result<*mut [T], usize> {
        let arrays = self.0.iter().filter_map(|memory| memory.shared.as_ref());
        let elements = |array: &HostMemory| std::ptr::slice_from_raw_parts_mut(array.start().cast(), len);
        if let Some((_, array)) = arrays.clone().find(|(known, _)| *known == declaration) {
            return Ok(elements(array));
        }
        let bytes = len * size_of::<T>();
        let needed = arrays.fold(bytes, |sum, (_, array)| sum.saturating_add(array.bytes()));
        let array = (needed <= MAX_SHARED_BYTES)
            .then(|| HostMemory::new(bytes, true).ok())
            .flatten()
            .ok_or(needed)?;
        let elements = elements(&array);
        self.watch(elements, Some((declaration, array)));
        Ok(elements)
    }

    /// Records an access, if it is to watched memory, and gives an earlier one that it races with.
    pub fn access(&mut self, address: usize, bytes: usize, access: Access) -> Option<(Cause, Access)> {
        let memory = self.0.iter_mut().find(|memory| memory.bytes.contains(&address))?;
        let offset = address - memory.bytes.start;
        let other = (offset / memory.grain..(offset + bytes).div_ceil(memory.grain)).find_map(|at| {
            memory.pages.entry(at / PAGE).or_insert_with(|| Box::new([History::default(); PAGE]))[at % PAGE]
                .add(access)
        })?;
        let (index, is_shared) = (offset / memory.element_bytes, memory.shared.is_some());
        Some((Cause::Race { index, is_shared, writes: access.writes, other_writes: other.writes }, other))
    }
}
