//! Operations on a warp. A thread leaves a request and waits. Once the whole warp waits or has ended, the threads that
//! have come least far are answered together.

use super::path::Path;
use std::ptr::{null, null_mut};

/// What a thread asks of its warp. It points into that thread's stack.
pub(super) struct Request {
    pub path: *const Path<'static>,
    pub thread: usize,
    pub vote: bool,
    pub ballot: u64,
    pub value: *const u8,
    pub bytes: usize,
    /// The lane whose value it wants, and where that goes.
    pub source: usize,
    pub shuffled: *mut u8,
}

impl Request {
    pub fn new(path: &Path<'_>, thread: usize, vote: bool) -> Self {
        let path = std::ptr::from_ref(path).cast();
        Self { path, thread, vote, ballot: 0, value: null(), bytes: 0, source: 0, shuffled: null_mut() }
    }
}

/// Answers those of one warp's requests that come first, and leaves only them.
///
/// # Safety
/// Their threads are suspended where they made them.
pub(super) unsafe fn answer_earliest<T>(requests: &mut Vec<(T, *mut Request)>, warp_size: usize) {
    // SAFETY: the caller's promise. Equal paths are at one call, so their values have one type.
    unsafe {
        let paths = requests.iter().map(|&(_, request)| &*(*request).path);
        let Some(earliest) = paths.min_by(|a, b| a.order(b)) else { return };
        requests.retain(|&(_, request)| (*(*request).path).order(earliest).is_eq());
        let (mut ballot, mut values) = (0, [null::<u8>(); u64::BITS as usize]);
        for &mut (_, request) in requests.iter_mut() {
            let lane = (*request).thread % warp_size;
            ballot |= u64::from((*request).vote) << lane;
            values[lane] = (*request).value;
        }
        for &mut (_, request) in requests.iter_mut() {
            let (request, theirs) = (&mut *request, values[(*request).source % warp_size]);
            request.ballot = ballot;
            if !theirs.is_null() {
                request.shuffled.copy_from_nonoverlapping(theirs, request.bytes);
            }
        }
    }
}
