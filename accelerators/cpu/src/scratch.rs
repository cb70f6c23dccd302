//! A worker's memory for the block in hand. It is kept between launches, so that a launch allocates nothing.

use crate::host::MAX_SHARED_BYTES;
use crate::memory::HostMemory;
use guanaco_core::lanes::WIDTH;
use guanaco_core::{Extents, Level, MAX_DIMS};
use std::any::TypeId;
use std::cell::{Cell, UnsafeCell};
use std::ops::Deref;

/// Where a lane group is in its block. A group never spans two rows.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// The position of lane 0.
    pub first: [u16; MAX_DIMS],
    /// The number of lane 0.
    pub thread: u16,
    /// The lanes that are threads.
    pub lanes: u16,
}

struct SharedArray {
    declaration: (TypeId, usize),
    start: *mut u8,
    bytes: usize,
    /// The block that it was last zeroed for.
    block: usize,
}

/// No grid has this many blocks.
const NO_BLOCK: usize = usize::MAX;

#[derive(Default)]
pub(crate) struct Scratch {
    threads: (usize, [usize; MAX_DIMS]),
    pub groups: Vec<Place>,
    /// Storage for what lives across a cut. A block takes slots in order, like a stack.
    slots: UnsafeCell<Vec<HostMemory>>,
    shared: UnsafeCell<Vec<SharedArray>>,
    shared_storage: UnsafeCell<Vec<HostMemory>>,
}

thread_local! {
    static IDLE: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// This worker's scratch, which goes back when dropped.
pub(crate) struct Borrowed(Option<Box<Scratch>>);

impl Deref for Borrowed {
    type Target = Scratch;

    #[inline]
    fn deref(&self) -> &Scratch {
        self.0.as_deref().expect("only `drop` takes it")
    }
}

impl Drop for Borrowed {
    // A cooperative block may end on another thread, so its code must not keep the address of this one's `IDLE`.
    #[inline(never)]
    fn drop(&mut self) {
        // A thread that is ending has nowhere to keep it.
        let _ = IDLE.try_with(|idle| idle.set(self.0.take()));
    }
}

impl Scratch {
    #[inline(never)]
    pub fn borrow(extents: &Extents) -> Borrowed {
        let mut scratch = IDLE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        scratch.shared.get_mut().clear();
        if scratch.threads != (extents.dims, extents.threads) {
            scratch.threads = (extents.dims, extents.threads);
            scratch.groups.clear();
            let row = extents.threads[extents.dims - 1];
            for row_start in (0..extents.count(Level::Threads)).step_by(row) {
                scratch.groups.extend((0..row).step_by(WIDTH).map(|column| Place {
                    first: extents.position(Level::Threads, row_start + column).map(|at| at as u16),
                    thread: (row_start + column) as u16,
                    lanes: u16::MAX >> WIDTH.saturating_sub(row - column),
                }));
            }
        }
        Borrowed(Some(scratch))
    }

    /// At least `bytes` bytes, which stay put until this slot is asked for again.
    #[inline]
    pub fn slot(&self, number: usize, bytes: usize) -> *mut u8 {
        // SAFETY: `Scratch` is not `Sync`, and no reference into the cell outlives a method.
        reserve(unsafe { &mut *self.slots.get() }, number, bytes)
    }

    #[inline]
    pub fn swap_slots(&self, a: usize, b: usize) {
        // SAFETY: `Scratch` is not `Sync`, and no reference into the cell outlives a method.
        unsafe { &mut *self.slots.get() }.swap(a, b);
    }

    /// The array of one declaration, zeroed if `block` has not reached it yet. Over the limit, gives the need.
    pub fn shared(&self, declaration: (TypeId, usize), bytes: usize, block: usize) -> Result<*mut u8, usize> {
        // SAFETY: `Scratch` is not `Sync`, and no reference into the cell outlives a method.
        let mut arrays = &mut unsafe { &mut *self.shared.get() }[..];
        // In a debug build each thread comes here, so this does without an iterator.
        while let [array, later @ ..] = arrays {
            if array.declaration.1 == declaration.1 && array.declaration.0 == declaration.0 {
                if array.block != block {
                    array.block = block;
                    // SAFETY: `declare` reserved this many bytes.
                    unsafe { array.start.write_bytes(0, bytes) };
                }
                return Ok(array.start);
            }
            arrays = later;
        }
        self.declare(declaration, bytes)?;
        self.shared(declaration, bytes, block)
    }

    #[cold]
    fn declare(&self, declaration: (TypeId, usize), bytes: usize) -> Result<(), usize> {
        // SAFETY: `Scratch` is not `Sync`, and no reference into the cells outlives a method.
        let (arrays, storage) = unsafe { (&mut *self.shared.get(), &mut *self.shared_storage.get()) };
        let needed = arrays.iter().fold(bytes, |sum, array| sum.saturating_add(array.bytes));
        if needed > MAX_SHARED_BYTES {
            return Err(needed);
        }
        let start = reserve(storage, arrays.len(), bytes);
        arrays.push(SharedArray { declaration, start, bytes, block: NO_BLOCK });
        Ok(())
    }
}

#[inline]
fn reserve(slots: &mut Vec<HostMemory>, number: usize, bytes: usize) -> *mut u8 {
    #[cold]
    fn grow(slots: &mut Vec<HostMemory>, number: usize, bytes: usize) -> *mut u8 {
        let allocate = |bytes| HostMemory::new(bytes, false).expect("a block's variables fit in memory");
        slots.resize_with(slots.len().max(number + 1), || allocate(0));
        slots[number] = allocate(bytes);
        slots[number].start()
    }
    match slots.get(number) {
        Some(slot) if slot.bytes() >= bytes => slot.start(),
        _ => grow(slots, number, bytes),
    }
}
