use guanaco_core::backend::{Block, Memory, Pool, Reach};
use guanaco_core::lanes::WIDTH;
use guanaco_core::{Error, MAX_ALIGNMENT, Result};
use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use sysinfo::{MemoryRefreshKind, System};

/// That of the longest run of lanes, so that an aligned run never starts before an allocation.
const ALIGNMENT: usize = WIDTH * size_of::<u64>();
const _: () = assert!(ALIGNMENT >= MAX_ALIGNMENT);

const HUGE_PAGE: usize = 2 << 20;

/// The memory of every CPU device.
pub(crate) static POOL: LazyLock<Pool> = LazyLock::new(|| Pool::new(Heap, total_and_free().0));

/// The bytes of the machine's memory, or of its container's if that is less. Zeros if the system does not say.
pub(crate) fn total_and_free() -> (usize, usize) {
    let Ok(mut system) = System::new() else { return (0, 0) };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let (total, free) = (system.total_memory(), system.available_memory());
    let limits = system.cgroup_limits().filter(|limits| limits.total_memory < total);
    let (total, free) =
        limits.map_or((total, free), |limits| (limits.total_memory, limits.free_memory.min(free)));
    let bytes = |bytes: u64| bytes.try_into().unwrap_or(usize::MAX);
    (bytes(total), bytes(free))
}

/// The global allocator.
struct Heap;

// SAFETY: a `HostMemory` is that long and aligned.
unsafe impl Memory for Heap {
    fn allocate(&self, bytes: usize, wants_zeros: bool) -> Result<Block> {
        let memory = HostMemory::new(bytes, wants_zeros)?;
        Ok(Block {
            address: memory.start().expose_provenance(),
            is_zeroed: wants_zeros,
            owner: Box::new(memory),
        })
    }

    fn reach(&self) -> Reach<'_> {
        Reach::Pageable
    }
}

/// Large allocations start alike within their pages, so that elements of one index would compete for a set of each cache.
fn stagger() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    COUNT.fetch_add(1, Relaxed) % 8 * 21 * ALIGNMENT
}

/// An allocation on the host.
pub struct HostMemory {
    allocation: NonNull<u8>,
    layout: Layout,
    start: *mut u8,
    bytes: usize,
}

// SAFETY: it owns plain bytes.
unsafe impl Send for HostMemory {}
// SAFETY: `&self` gives only the address and the length.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub(crate) fn new(bytes: usize, zeroed: bool) -> Result<Self> {
        let out_of_memory = || Error::OutOfMemory { bytes: bytes as u128 };
        // Aligned by hand: for a large alignment the system allocator zeroes page by page, not lazily.
        let skipped = if bytes >= HUGE_PAGE { stagger() } else { 0 };
        let layout =
            Layout::array::<u8>(bytes.saturating_add(ALIGNMENT + skipped)).map_err(|_| out_of_memory())?;
        // SAFETY: the size is not zero.
        let allocation = unsafe { if zeroed { alloc::alloc_zeroed(layout) } else { alloc::alloc(layout) } };
        let start = allocation.map_addr(|address| address.next_multiple_of(ALIGNMENT) + skipped);
        let memory =
            Self { allocation: NonNull::new(allocation).ok_or_else(out_of_memory)?, layout, start, bytes };
        #[cfg(target_os = "linux")]
        memory.ask_for_huge_pages();
        Ok(memory)
    }

    /// With small pages, a kernel that streams or leaps through memory spends up to half its time on translation.
    #[cfg(target_os = "linux")]
    fn ask_for_huge_pages(&self) {
        let skipped = self.start.align_offset(HUGE_PAGE);
        let bytes = self.bytes().saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            // SAFETY: the pages are this allocation's, and the advice changes no byte. A refusal costs only speed.
            unsafe { libc::madvise(self.start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
        }
    }

    #[inline]
    pub(crate) fn start(&self) -> *mut u8 {
        self.start
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.allocation.as_ptr(), self.layout) }
    }
}
