//! The double's checks can fail, and its streams are asynchronous.

use super::copies::*;
use super::devices::hipSetDevice;
use super::events::*;
use super::memory::{hipFree, hipHostFree, hipMalloc};
use super::modules::check_grid;
use super::streams::*;
use super::{Handle, Status, call};
use std::panic::{UnwindSafe, catch_unwind};

fn made(make: impl FnOnce(&mut Handle) -> Status) -> Handle {
    let mut handle = 0;
    assert_eq!(make(&mut handle), 0);
    handle
}

#[track_caller]
fn assert_refused<T>(reason: &str, misuse: impl FnOnce() -> T + UnwindSafe) {
    let panic = catch_unwind(misuse).err().expect("it was let through");
    let said =
        panic.downcast_ref::<String>().map(|said| &**said).or(panic.downcast_ref::<&str>().copied()).unwrap();
    assert!(said.contains(reason), "{said}");
}

#[test]
fn what_hip_forbids_is_refused() {
    let (stream, memory) = (made(|it| hipStreamCreateWithFlags(it, 1)), made(|it| hipMalloc(it, 64)));
    assert_refused("leave an allocation", || hipMemsetD8Async(memory + 1, 0, 64, stream));
    assert_refused("not aligned", || hipMemsetD32Async(memory + 2, 0, 1, stream));
    // SAFETY: each is refused before it copies.
    unsafe {
        assert_refused("kind of copy", || hipMemcpyAsync(memory, memory + 32, 8, 1, stream));
        assert_refused("a pitch", || hipMemcpy2DAsync(memory, 4, memory + 32, 8, 8, 2, 3, stream));
    }
    assert_refused("other function", || hipHostFree(memory));
    assert_refused("2³² threads", || check_grid([1 << 22, 1, 1], [1024, 1, 1]));
    assert_refused("65537 blocks", || check_grid([1, 65_537, 1], [1; 3]));

    let event = made(|it| hipEventCreateWithFlags(it, 2));
    assert_refused("never recorded", || hipEventQuery(event));
    assert_refused("without timing", || hipEventElapsedTime(&mut 0.0, event, event));
    hipSetDevice(1);
    assert_refused("current device", || hipEventRecord(event, stream));
    hipStreamDestroy(stream);
    hipFree(memory);
    assert_refused("no live stream", || hipStreamSynchronize(stream));
    assert_refused("no allocation", || hipFree(memory));
}

#[test]
fn a_stream_runs_behind_its_caller() {
    let (stream, event) =
        (made(|it| hipStreamCreateWithFlags(it, 1)), made(|it| hipEventCreateWithFlags(it, 0)));
    let (gate, held) = Signal::pair();
    Stream::for_work(stream).give(move || _ = held.wait());
    assert_eq!((hipEventRecord(event, stream), hipEventQuery(event)), (0, call::NOT_READY));
    gate.set();
    assert_eq!((hipEventSynchronize(event), hipEventQuery(event)), (0, 0));
}
