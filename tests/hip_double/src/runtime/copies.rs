//! Copies and fills.

use super::memory::{Owner, owner};
use super::streams::Stream;
use super::{Handle, Status, call};
use std::ptr::{self, with_exposed_provenance_mut as pointer};

const HOST_TO_DEVICE: u32 = 1;
const DEVICE_TO_HOST: u32 = 2;
const DEVICE_TO_DEVICE: u32 = 3;

fn set<T: Copy + Send + 'static>(to: usize, value: T, count: usize, stream: Handle) {
    let stream = Stream::for_work(stream);
    assert!(to.is_multiple_of(size_of::<T>()), "the address is not aligned for its unit");
    assert_eq!(
        owner(to, count * size_of::<T>()),
        Some(Owner::Device(stream.device)),
        "it is not the device's memory"
    );
    // SAFETY: it is within an allocation, and freeing that waits for the stream.
    stream.give(move || unsafe { std::slice::from_raw_parts_mut(pointer(to), count) }.fill(value));
}

/// Each side is an address and a pitch.
fn copy(to: (usize, usize), from: (usize, usize), width: usize, height: usize, kind: u32, stream: Handle) {
    let stream = Stream::for_work(stream);
    let are_on_device = match kind {
        HOST_TO_DEVICE => [true, false],
        DEVICE_TO_HOST => [false, true],
        DEVICE_TO_DEVICE => [true, true],
        _ => panic!("copies of kind {kind} are not modelled"),
    };
    assert!(width > 0 && height > 0, "an empty copy is not modelled");
    let owners = [to, from].map(|(address, pitch)| owner(address, (height - 1) * pitch + width));
    for (owner, is_on_device) in owners.into_iter().zip(are_on_device) {
        let device = if let Some(Owner::Device(device)) = owner { Some(device) } else { None };
        assert_eq!(
            device,
            is_on_device.then_some(stream.device),
            "the memory is not where the kind of copy says"
        );
    }
    stream.give(move || {
        for row in 0..height {
            let (to, from) = (to.0 + row * to.1, from.0 + row * from.1);
            assert!(to.abs_diff(from) >= width, "the two sides overlap");
            // SAFETY: each side is within an allocation, or is the caller's, which waits.
            unsafe { ptr::copy_nonoverlapping::<u8>(pointer(from), pointer(to), width) };
        }
    });
    if owners.contains(&None) {
        stream.signal().wait();
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipMemsetD8Async(to: usize, value: u8, count: usize, stream: Handle) -> Status {
    call(c"hipMemsetD8Async", || set(to, value, count, stream))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipMemsetD16Async(to: usize, value: u16, count: usize, stream: Handle) -> Status {
    call(c"hipMemsetD16Async", || set(to, value, count, stream))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipMemsetD32Async(to: usize, value: u32, count: usize, stream: Handle) -> Status {
    call(c"hipMemsetD32Async", || set(to, value, count, stream))
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn hipMemcpyAsync(
    to: usize,
    from: usize,
    bytes: usize,
    kind: u32,
    stream: Handle,
) -> Status {
    call(c"hipMemcpyAsync", || copy((to, bytes), (from, bytes), bytes, 1, kind, stream))
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn hipMemcpy2DAsync(
    to: usize,
    to_pitch: usize,
    from: usize,
    from_pitch: usize,
    width: usize,
    height: usize,
    kind: u32,
    stream: Handle,
) -> Status {
    call(c"hipMemcpy2DAsync", || {
        let is_allowed = |pitch| (width..=i32::MAX as usize).contains(&pitch);
        assert!(
            is_allowed(to_pitch) && is_allowed(from_pitch),
            "a pitch is below the width or above the limit"
        );
        copy((to, to_pitch), (from, from_pitch), width, height, kind, stream)
    })
}
