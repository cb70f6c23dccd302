use guanaco_core::{Error, MAX_ALIGNMENT, Result};
use std::alloc::{self, Layout};
use std::ptr::NonNull;

/// An allocation on the host.
pub struct HostMemory {
    allocation: NonNull<u8>,
    layout: Layout,
    start: *mut u8,
}

// SAFETY: it owns plain bytes.
unsafe impl Send for HostMemory {}
// SAFETY: `Buffer` lends the bytes by Rust's rules.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub(crate) fn new(bytes: usize, zeroed: bool) -> Result<Self> {
        let out_of_memory = || Error::OutOfMemory { bytes: bytes as u128 };
        // Aligned by hand: for a large alignment the system allocator zeroes page by page, not lazily.
        let layout = Layout::array::<u8>(bytes.saturating_add(MAX_ALIGNMENT)).map_err(|_| out_of_memory())?;
        // SAFETY: the size is not zero.
        let allocation = unsafe { if zeroed { alloc::alloc_zeroed(layout) } else { alloc::alloc(layout) } };
        let start = allocation.map_addr(|address| address.next_multiple_of(MAX_ALIGNMENT));
        Ok(Self { allocation: NonNull::new(allocation).ok_or_else(out_of_memory)?, layout, start })
    }

    #[inline]
    pub(crate) fn start(&self) -> *mut u8 {
        self.start
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.layout.size() - MAX_ALIGNMENT
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.allocation.as_ptr(), self.layout) }
    }
}
