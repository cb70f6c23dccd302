//! Where an array's values are between runs.

use crate::{AnyDevice, Error, Readable, Result};
use guanaco_core::direct::{Bytes, Channel, Spot};
use guanaco_core::field::blank;
use std::any::Any;
use std::sync::Arc;

/// A `Vec` without its type.
trait Values: Any + Send {
    fn start(&mut self) -> Spot;
    fn extend_to(&mut self, len: usize) -> Result<()>;
}

impl<T: Readable> Values for Vec<T> {
    fn start(&mut self) -> Spot {
        Spot::on_host(self.as_mut_ptr())
    }

    fn extend_to(&mut self, len: usize) -> Result<()> {
        let bytes = len as u128 * size_of::<T>() as u128;
        self.try_reserve_exact(len - self.len()).map_err(|_| Error::OutOfMemory { bytes })?;
        self.resize(len, blank());
        Ok(())
    }
}

/// A channel for each device, for copies outside a run.
#[derive(Default)]
pub struct Channels(Vec<(AnyDevice, Channel)>);

impl Channels {
    /// # Safety
    /// Each side is the host's or a device's, has so many bytes, and is not otherwise in use.
    unsafe fn copy(&mut self, device: &AnyDevice, to: Spot, from: Spot, bytes: usize) -> Result<()> {
        let known = self.0.iter().position(|(known, _)| known == device);
        if known.is_none() {
            self.0.push((device.clone(), Channel::new(device)?));
        }
        let (_, channel) = &self.0[known.unwrap_or(self.0.len() - 1)];
        // SAFETY: the caller's promise, and it is waited for even after an error.
        unsafe { channel.copy(to, from, bytes, false) }.and(channel.finish())
    }
}

pub struct OnDevice {
    pub device: AnyDevice,
    pub memory: Arc<Bytes>,
    pub is_current: bool,
}

pub struct Storage {
    len: usize,
    element_bytes: usize,
    /// Each is empty until it is needed.
    host: Box<dyn Values>,
    /// A run writes here, so that one which fails leaves the host's values whole.
    spare: Box<dyn Values>,
    pub is_host_current: bool,
    pub on_devices: Vec<OnDevice>,
}

impl Storage {
    pub fn without_values<T: Readable>(len: usize) -> Self {
        let (host, spare) = (Box::new(Vec::<T>::new()), Box::new(Vec::<T>::new()));
        Self {
            len,
            element_bytes: size_of::<T>(),
            host,
            spare,
            is_host_current: false,
            on_devices: Vec::new(),
        }
    }

    pub fn with<T: Readable>(values: Vec<T>) -> Self {
        let mut storage = Self::without_values::<T>(values.len());
        storage.set(values);
        storage
    }

    /// They are as many as before, and of the same type.
    pub fn set<T: Readable>(&mut self, values: Vec<T>) {
        self.forget();
        (self.host, self.is_host_current) = (Box::new(values), true);
    }

    pub fn forget(&mut self) {
        self.is_host_current = false;
        self.on_devices.iter_mut().for_each(|copy| copy.is_current = false);
    }

    pub fn bytes(&self) -> usize {
        self.len * self.element_bytes
    }

    pub fn has_values(&self) -> bool {
        self.is_host_current || self.current().is_some()
    }

    fn current(&self) -> Option<&OnDevice> {
        self.on_devices.iter().find(|copy| copy.is_current)
    }

    pub fn on(&self, device: &AnyDevice) -> Option<&OnDevice> {
        self.on_devices.iter().find(|copy| copy.device == *device)
    }

    pub fn on_host<T: Readable>(&self) -> &[T] {
        <dyn Any>::downcast_ref::<Vec<T>>(&*self.host).expect("a handle has its array's type")
    }

    pub fn host(&mut self) -> Result<Spot> {
        self.host.extend_to(self.len).map(|()| self.host.start())
    }

    pub fn spare(&mut self) -> Result<Spot> {
        self.spare.extend_to(self.len).map(|()| self.spare.start())
    }

    pub fn adopt_spare(&mut self) {
        std::mem::swap(&mut self.host, &mut self.spare);
    }

    /// The device that its values would be copied from, unless the host has them.
    pub fn source(&self) -> Option<&AnyDevice> {
        self.current().filter(|_| !self.is_host_current).map(|copy| &copy.device)
    }

    /// Brings its values, if it has any, to the host.
    pub fn fetch(&mut self, channels: &mut Channels) -> Result<()> {
        if self.source().is_some() {
            let to = self.host()?;
            // SAFETY: the host's vector is whole.
            unsafe { self.copy_out(channels, to, 0, self.bytes()) }?;
            self.is_host_current = true;
        }
        Ok(())
    }

    /// It has values, of this type, from `start` for as many as `to` takes.
    pub fn read<T: Readable>(&self, channels: &mut Channels, start: usize, to: &mut [T]) -> Result<()> {
        assert!(size_of::<T>() == self.element_bytes && start + to.len() <= self.len);
        if self.is_host_current {
            to.copy_from_slice(&self.on_host()[start..][..to.len()]);
            return Ok(());
        }
        // SAFETY: the range is within both.
        unsafe {
            self.copy_out(channels, Spot::on_host(to.as_mut_ptr()), start * size_of::<T>(), size_of_val(to))
        }
    }

    /// # Safety
    /// The range is within the array, and `to` has room for it.
    unsafe fn copy_out(&self, channels: &mut Channels, to: Spot, first: usize, bytes: usize) -> Result<()> {
        let OnDevice { device, memory, .. } = self.current().expect("a device has its values");
        // SAFETY: the caller's promise, and no run is going on while the storage is borrowed.
        unsafe { channels.copy(device, to, memory.start().after(first), bytes) }
    }

    pub fn allocate(&mut self, device: &AnyDevice) -> Result<()> {
        let memory = Arc::new(Bytes::new(device, self.bytes())?);
        self.on_devices.push(OnDevice { device: device.clone(), memory, is_current: false });
        Ok(())
    }

    /// Brings its values to a device on which it has stale memory.
    pub fn refresh(&mut self, channels: &mut Channels, device: &AnyDevice) -> Result<()> {
        let at = self.on_devices.iter().position(|copy| copy.device == *device).expect("it was allocated");
        let to = self.on_devices[at].memory.start();
        // SAFETY: each side holds the whole array.
        unsafe {
            if self.is_host_current {
                channels.copy(device, to, self.host()?, self.bytes())
            } else {
                self.copy_out(channels, to, 0, self.bytes())
            }
        }?;
        self.on_devices[at].is_current = true;
        Ok(())
    }
}
