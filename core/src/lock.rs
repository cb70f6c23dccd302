use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex whose contents no panic leaves half-changed, so that poison means nothing.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
