//! Opens a device, and asks what it is.

use crate::HipDriver;
use crate::call::{call, checked};
use crate::hiprtc::{Compiler, Release};
use crate::sys::hipDeviceAttribute_t::{self, *};
use crate::sys::{self, DeviceProperties};
use guanaco_core::{DeviceKind, Properties, Result};
use std::error::Error;
use std::ffi::{CStr, c_int};

const NO_CARD: &str = "ROCm finds no AMD GPU that it supports. If there is one, see that the amdgpu driver is loaded, \
    that this user may open /dev/kfd, and that HIP_VISIBLE_DEVICES does not hide it";

/// The processor in a name such as `gfx90a:xnack-`.
fn processor(architecture: &str) -> &str {
    architecture.split_once(':').map_or(architecture, |(processor, _)| processor)
}

/// From gfx10 on a wave can have 64 lanes too, but a shuffle then reaches only half of them.
fn wave_size(architecture: &str) -> usize {
    if processor(architecture).len() <= "gfx90a".len() { 64 } else { 32 }
}

fn text(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned()
}

impl HipDriver {
    pub(crate) fn new(ordinal: usize) -> Result<(Self, Properties), Box<dyn Error>> {
        let (mut count, mut version, mut about, mut name) = (0, 0, DeviceProperties::BLANK, [0u8; 256]);
        // SAFETY: it only writes the number.
        match unsafe { sys::hipGetDeviceCount(&mut count) } {
            sys::NO_DEVICE => return Err(NO_CARD.into()),
            status => checked("hipGetDeviceCount", status)?,
        }
        let ordinal = c_int::try_from(ordinal).ok().filter(|&ordinal| ordinal < count);
        let ordinal = ordinal.ok_or_else(|| format!("ROCm lists {count} device(s), numbered from 0"))?;
        // SAFETY: each only writes what it is given room for.
        unsafe {
            call!(hipRuntimeGetVersion(&mut version))?;
            call!(hipGetDevicePropertiesR0600(&mut about, ordinal))?;
            call!(hipDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int, ordinal))?;
        }
        let architecture = text(&about.architecture);
        let wave_size = wave_size(&architecture);
        let driver = Self { ordinal, compiler: Compiler::new(Release(version), &architecture, wave_size)? };
        let properties =
            driver.properties(format!("{} ({})", text(&name), processor(&architecture)), wave_size)?;
        Ok((driver, properties))
    }

    pub(crate) fn make_current(&self) -> Result<()> {
        // SAFETY: it takes any number.
        unsafe { call!(hipSetDevice(self.ordinal)) }
    }

    pub(crate) fn free_and_total_bytes(&self) -> Result<(usize, usize)> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: it only writes the two numbers.
        unsafe { call!(self, hipMemGetInfo(&mut free, &mut total)) }.map(|()| (free, total))
    }

    fn attribute(&self, attribute: hipDeviceAttribute_t) -> Result<usize> {
        let mut value = 0;
        // SAFETY: it only writes the number.
        unsafe { call!(hipDeviceGetAttribute(&mut value, attribute, self.ordinal)) }.map(|()| value as usize)
    }

    /// A block may take all the registers and shared memory of a compute unit.
    fn properties(&self, model: String, wave_size: usize) -> Result<Properties> {
        let registers = Some(self.attribute(hipDeviceAttributeMaxRegistersPerBlock)?);
        let shared_bytes = self.attribute(hipDeviceAttributeMaxSharedMemoryPerBlock)?;
        let threads = self.attribute(hipDeviceAttributeMaxThreadsPerMultiProcessor)?;
        Ok(Properties {
            model,
            kind: DeviceKind::Gpu,
            total_memory: self.free_and_total_bytes()?.1,
            multiprocessors: self.attribute(hipDeviceAttributeMultiprocessorCount)?,
            lanes: wave_size,
            warp_size: wave_size,
            max_block_threads: self.attribute(hipDeviceAttributeMaxThreadsPerBlock)?,
            max_grid_blocks: self.attribute(hipDeviceAttributeMaxGridDimX)?,
            max_shared_bytes: shared_bytes,
            max_block_registers: registers,
            blocks_per_multiprocessor: threads / wave_size,
            threads_per_multiprocessor: threads,
            registers_per_multiprocessor: registers,
            shared_bytes_per_multiprocessor: shared_bytes,
        })
    }
}
