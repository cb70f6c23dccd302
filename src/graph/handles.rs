use super::storage::{Channels, Storage};
use crate::{Element, Error, Result};
use guanaco_core::lock;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

/// Which graph a handle is of, and its place there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub(super) graph: usize,
    pub(super) index: usize,
}

/// Names an array of a graph and of its plan. It borrows nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Array<T> {
    pub(super) key: Key,
    pub(super) len: usize,
    pub(super) holds: PhantomData<T>,
}

impl<T> Array<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

/// Names a value that tasks take, and that a plan can change between runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar<T> {
    pub(super) key: Key,
    pub(super) holds: PhantomData<T>,
}

/// An array that several plans share. It stays on the devices where they left it, and their runs take turns.
#[derive(Clone)]
pub struct Resident<T> {
    pub(super) storage: Arc<Mutex<Storage>>,
    pub(super) len: usize,
    holds: PhantomData<T>,
}

impl<T: Element> Resident<T> {
    /// With these values, on the host.
    pub fn new(values: Vec<T>) -> Self {
        Self { len: values.len(), storage: Arc::new(Mutex::new(Storage::with(values))), holds: PhantomData }
    }

    /// Its values now.
    pub fn download(&self) -> Result<Vec<T>> {
        let mut storage = lock(&self.storage);
        if !storage.has_values() {
            return Err(Error::Host("a run that failed has left the array without values".into()));
        }
        storage.fetch(&mut Channels::default())?;
        Ok(storage.on_host::<T>().to_vec())
    }
}
