//! Loading and launching.

use super::call::NOT_FOUND;
use super::devices::{
    self, COMPUTE_UNITS, DEVICES, MOST_BLOCKS, UNIT_REGISTERS, UNIT_THREADS, assert_current,
};
use super::memory::{Owner, owner};
use super::streams::Stream;
use super::{Handle, Handles, Status, call, call_to_the_end, try_call};
use crate::code::Kernel;
use crate::machine::{BLOCK_THREADS, Launch, SHARED_BYTES};
use std::ffi::{CStr, c_char, c_int};
use std::slice;
use std::sync::Arc;

const NUMBER_OF_REGISTERS: u32 = 4;
/// No memory is here, but an empty slice may point into it.
const FIRST_PAGE: usize = 4096;

/// Each has a device and one kernel, whose handle is the module's plus one.
pub static MODULES: Handles<(usize, Arc<Kernel>)> = Handles::of("module");

fn kernel(function: Handle) -> Arc<Kernel> {
    let (device, kernel) = &*MODULES.get(function - 1);
    assert_current(*device);
    Arc::clone(kernel)
}

/// A unit has more registers than it admits to, so that any block fits.
fn blocks_on_a_unit(kernel: &Kernel, threads: usize, dynamic_bytes: usize) -> usize {
    let (threads, about) = (threads.next_multiple_of(kernel.about.wave_size), &kernel.about);
    let by_registers = (UNIT_REGISTERS / threads / about.registers.max(1)).max(1);
    (UNIT_THREADS / threads).min(by_registers).min(SHARED_BYTES / (about.shared_bytes + dynamic_bytes).max(1))
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn hipModuleLoadData(module: &mut Handle, image: *const u8) -> Status {
    call(c"hipModuleLoadData", || {
        // SAFETY: the caller gives a whole code object.
        let (kernel, device) = (unsafe { Kernel::load(image) }, devices::current());
        let (architecture, wave_size) = DEVICES[device];
        assert_eq!(
            kernel.about.target,
            format!("amdgcn-amd-amdhsa--{architecture}"),
            "it is for another GPU"
        );
        assert_eq!(kernel.about.wave_size, wave_size, "it is for another wave size");
        *module = MODULES.add((device, Arc::new(kernel)));
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipModuleUnload(module: Handle) -> Status {
    call_to_the_end(c"hipModuleUnload", || _ = MODULES.remove(module))
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn hipModuleGetFunction(
    function: &mut Handle,
    module: Handle,
    name: *const c_char,
) -> Status {
    // SAFETY: the caller gives a string.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    try_call(c"hipModuleGetFunction", || {
        (MODULES.get(module).1.about.name == name).then(|| *function = module + 1).ok_or(NOT_FOUND)
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipFuncGetAttribute(value: &mut c_int, attribute: u32, function: Handle) -> Status {
    call(c"hipFuncGetAttribute", || {
        assert_eq!(attribute, NUMBER_OF_REGISTERS, "the attribute is not modelled");
        *value = kernel(function).about.registers as c_int;
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: &mut c_int,
    function: Handle,
    threads: c_int,
    dynamic_bytes: usize,
) -> Status {
    call(c"hipModuleOccupancyMaxActiveBlocksPerMultiprocessor", || {
        *blocks = blocks_on_a_unit(&kernel(function), threads.try_into().unwrap(), dynamic_bytes) as c_int;
    })
}

pub fn check_grid(blocks: [u32; 3], threads: [u32; 3]) {
    for axis in 0..3 {
        assert!((1..=MOST_BLOCKS[axis]).contains(&blocks[axis]), "axis {axis} has {} blocks", blocks[axis]);
        assert!(blocks[axis].checked_mul(threads[axis]).is_some(), "axis {axis} has 2³² threads or more");
    }
    assert!((1..=BLOCK_THREADS).contains(&(threads[0] as usize)), "a block has {} threads", threads[0]);
    assert_eq!(threads[1..], [1, 1], "a block of several rows is not modelled");
}

/// # Safety
/// `parameters` has a pointer to each of the kernel's arguments.
unsafe fn launch(
    function: Handle,
    (blocks, threads, dynamic_bytes): ([u32; 3], [u32; 3], u32),
    stream: Handle,
    parameters: *const *const u8,
    is_cooperative: bool,
) {
    check_grid(blocks, threads);
    let (kernel, stream) = (kernel(function), Stream::for_work(stream));
    let (about, threads, dynamic_bytes) = (&kernel.about, threads[0] as usize, dynamic_bytes as usize);
    assert!(threads <= about.most_threads, "the block is beyond the kernel's launch bounds");
    assert!(about.shared_bytes + dynamic_bytes <= SHARED_BYTES, "a block has too much shared memory");
    let resident = COMPUTE_UNITS * blocks_on_a_unit(&kernel, threads, dynamic_bytes);
    assert!(
        !is_cooperative || blocks.iter().product::<u32>() as usize <= resident,
        "the blocks are not all resident"
    );
    let arguments = about.parameters.iter().enumerate().map(|(at, &(size, is_address))| {
        let mut bytes = [0; 8];
        // SAFETY: the caller's promise.
        bytes[..size].copy_from_slice(unsafe { slice::from_raw_parts(*parameters.add(at), size) });
        let word = usize::from_le_bytes(bytes);
        let reachable = [Some(Owner::Device(stream.device)), Some(Owner::Pinned)];
        assert!(
            !is_address || word < FIRST_PAGE || reachable.contains(&owner(word, 0)),
            "the device cannot reach argument {at}"
        );
        word
    });
    let launch =
        Launch { arguments: arguments.collect(), kernel, blocks, threads, dynamic_bytes, is_cooperative };
    stream.give(move || launch.run());
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn hipModuleLaunchKernel(
    function: Handle,
    x: u32,
    y: u32,
    z: u32,
    width: u32,
    height: u32,
    depth: u32,
    shared: u32,
    stream: Handle,
    parameters: *const *const u8,
    extra: usize,
) -> Status {
    call(c"hipModuleLaunchKernel", || {
        assert!(extra == 0 && !parameters.is_null(), "only arguments by pointers are modelled");
        // SAFETY: HIP asks the same.
        unsafe { launch(function, ([x, y, z], [width, height, depth], shared), stream, parameters, false) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn hipModuleLaunchCooperativeKernel(
    function: Handle,
    x: u32,
    y: u32,
    z: u32,
    width: u32,
    height: u32,
    depth: u32,
    shared: u32,
    stream: Handle,
    parameters: *const *const u8,
) -> Status {
    // SAFETY: HIP asks the same.
    call(c"hipModuleLaunchCooperativeKernel", || unsafe {
        launch(function, ([x, y, z], [width, height, depth], shared), stream, parameters, true)
    })
}
