use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// No number is given out twice, so one that is stale or of another kind is always seen to be.
pub type Handle = usize;

pub struct Handles<T> {
    kind: &'static str,
    live: Mutex<BTreeMap<Handle, Arc<T>>>,
}

impl<T> Handles<T> {
    pub const fn of(kind: &'static str) -> Self {
        Self { kind, live: Mutex::new(BTreeMap::new()) }
    }

    pub fn add(&self, object: impl Into<Arc<T>>) -> Handle {
        static NEXT: AtomicUsize = AtomicUsize::new(1 << 12);
        let handle = NEXT.fetch_add(16, Relaxed);
        self.live.lock().unwrap().insert(handle, object.into());
        handle
    }

    pub fn get(&self, handle: Handle) -> Arc<T> {
        let object = self.live.lock().unwrap().get(&handle).cloned();
        object.unwrap_or_else(|| panic!("{handle:#x} is no live {}", self.kind))
    }

    pub fn remove(&self, handle: Handle) -> Arc<T> {
        let object = self.get(handle);
        self.live.lock().unwrap().remove(&handle);
        object
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.live.lock().unwrap().values().cloned().collect()
    }

    pub fn len(&self) -> usize {
        self.live.lock().unwrap().len()
    }
}
