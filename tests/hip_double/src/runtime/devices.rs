//! Three small cards, with the limits of real ones.

use super::{Status, call};
use crate::machine::{BLOCK_THREADS, SHARED_BYTES};
use std::cell::Cell;
use std::ffi::c_int;

/// As the runtime names each architecture, and its wave size.
pub const DEVICES: [(&str, usize); 3] =
    [("gfx90a:sramecc+:xnack-", 64), ("gfx1100", 32), ("gfx942:sramecc+:xnack-", 64)];

pub const COMPUTE_UNITS: usize = 4;
pub const UNIT_THREADS: usize = 2048;
pub const UNIT_REGISTERS: usize = 1 << 16;
pub const MOST_BLOCKS: [u32; 3] = [i32::MAX as u32, 65_536, 65_536];

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

pub fn current() -> usize {
    CURRENT.get()
}

/// Some releases let another device's stream or function through, and some do not.
#[track_caller]
pub fn assert_current(device: usize) {
    assert_eq!(device, current(), "the handle is not of the thread's current device");
}

fn numbered(ordinal: c_int) -> usize {
    usize::try_from(ordinal).ok().filter(|&ordinal| ordinal < DEVICES.len()).expect("there is no such device")
}

fn write_text(to: &mut [u8], text: &str) {
    to[..=text.len()].copy_from_slice(&[text.as_bytes(), &[0]].concat());
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipRuntimeGetVersion(version: &mut c_int) -> Status {
    call(c"hipRuntimeGetVersion", || *version = 60_342_134)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipGetDeviceCount(count: &mut c_int) -> Status {
    call(c"hipGetDeviceCount", || *count = DEVICES.len() as c_int)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipSetDevice(ordinal: c_int) -> Status {
    call(c"hipSetDevice", || CURRENT.set(numbered(ordinal)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn hipDeviceGetName(name: *mut u8, len: c_int, ordinal: c_int) -> Status {
    // SAFETY: the caller gives so much room.
    let name = unsafe { std::slice::from_raw_parts_mut(name, len.try_into().unwrap()) };
    call(c"hipDeviceGetName", || write_text(name, &format!("HIP double {}", numbered(ordinal))))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipGetDevicePropertiesR0600(properties: &mut [u8; 1472], ordinal: c_int) -> Status {
    call(c"hipGetDevicePropertiesR0600", || {
        properties.fill(0xee);
        write_text(&mut properties[1160..], DEVICES[numbered(ordinal)].0);
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipDeviceGetAttribute(value: &mut c_int, attribute: u32, ordinal: c_int) -> Status {
    call(c"hipDeviceGetAttribute", || {
        numbered(ordinal);
        *value = match attribute {
            29 => MOST_BLOCKS[0] as usize,
            56 => BLOCK_THREADS,
            57 => UNIT_THREADS,
            63 => COMPUTE_UNITS,
            71 => UNIT_REGISTERS,
            74 => SHARED_BYTES,
            _ => panic!("attribute {attribute} is not modelled"),
        } as c_int;
    })
}
