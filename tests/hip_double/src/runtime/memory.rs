//! Allocations. Each starts full of rubbish, ends before a page that faults, and is unmapped when it is freed.

use super::call::OUT_OF_MEMORY;
use super::{Status, call, call_to_the_end, devices, streams, try_call};
use std::collections::BTreeMap;
use std::ptr::{null_mut, with_exposed_provenance_mut as pointer};
use std::sync::{Mutex, MutexGuard, PoisonError};

const CAPACITY: usize = 8 << 30;
const ALIGNMENT: usize = 256;
const PAGE: usize = 1 << 16;
/// Beyond this, rubbish would take long and commit pages that a test never touches.
const MOST_RUBBISH: usize = 64 << 20;
const MAPPED_PORTABLE_COHERENT: u32 = 0x4000_0003;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Device(usize),
    Pinned,
}

/// By address: the bytes, and whose they are.
fn allocations() -> MutexGuard<'static, BTreeMap<usize, (usize, Owner)>> {
    static ALLOCATIONS: Mutex<BTreeMap<usize, (usize, Owner)>> = Mutex::new(BTreeMap::new());
    ALLOCATIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn count() -> usize {
    allocations().len()
}

fn free_bytes(of: Owner) -> usize {
    // A real runtime keeps some for itself.
    CAPACITY
        - PAGE
        - allocations().values().filter(|(_, owner)| *owner == of).map(|(bytes, _)| bytes).sum::<usize>()
}

/// Whose a range is, unless it is pageable. It must not leave its allocation.
pub fn owner(address: usize, bytes: usize) -> Option<Owner> {
    let (start, (len, owner)) =
        allocations().range(..=address).next_back().map(|(&start, &rest)| (start, rest))?;
    (address <= start + len).then(|| {
        assert!(
            address + bytes <= start + len,
            "{bytes} bytes at {} leave an allocation of {len}",
            address - start
        );
        owner
    })
}

/// How much is mapped for an allocation, without its last page, and how far into that it starts.
fn mapping(bytes: usize) -> (usize, usize) {
    let mapped = bytes.next_multiple_of(PAGE);
    (mapped, mapped - bytes.next_multiple_of(ALIGNMENT))
}

fn allocate(owner: Owner, bytes: usize) -> Result<usize, Status> {
    assert!(bytes > 0, "an empty allocation gives a null pointer");
    if bytes > free_bytes(owner) {
        return Err(OUT_OF_MEMORY);
    }
    let ((mapped, offset), flags) =
        (mapping(bytes), libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE);
    // SAFETY: the mapping is new, and all that is written is in its writable part.
    let address = unsafe {
        let start = libc::mmap(null_mut(), mapped + PAGE, libc::PROT_NONE, flags, -1, 0);
        assert!(
            start != libc::MAP_FAILED
                && libc::mprotect(start, mapped, libc::PROT_READ | libc::PROT_WRITE) == 0
        );
        start.byte_add(offset).cast::<u8>().write_bytes(0xa5, bytes.min(MOST_RUBBISH));
        start.expose_provenance() + offset
    };
    allocations().insert(address, (bytes, owner));
    Ok(address)
}

fn free(address: usize, is_pinned: bool) {
    let (bytes, owner) = allocations().get(&address).copied().expect("no allocation starts there");
    assert_eq!(owner == Owner::Pinned, is_pinned, "it was allocated by the other function");
    streams::synchronize(|stream| is_pinned || owner == Owner::Device(stream.device));
    allocations().remove(&address);
    let (mapped, offset) = mapping(bytes);
    // SAFETY: that is what was mapped for it.
    unsafe { libc::munmap(pointer(address - offset), mapped + PAGE) };
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipMalloc(address: &mut usize, bytes: usize) -> Status {
    try_call(c"hipMalloc", || allocate(Owner::Device(devices::current()), bytes).map(|made| *address = made))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipHostMalloc(address: &mut usize, bytes: usize, flags: u32) -> Status {
    try_call(c"hipHostMalloc", || {
        assert_eq!(flags, MAPPED_PORTABLE_COHERENT, "only memory that every kernel sees at once is modelled");
        allocate(Owner::Pinned, bytes).map(|made| *address = made)
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipFree(address: usize) -> Status {
    call_to_the_end(c"hipFree", || free(address, false))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipHostFree(address: usize) -> Status {
    call_to_the_end(c"hipHostFree", || free(address, true))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipMemGetInfo(free: &mut usize, total: &mut usize) -> Status {
    call(c"hipMemGetInfo", || (*free, *total) = (free_bytes(Owner::Device(devices::current())), CAPACITY))
}
