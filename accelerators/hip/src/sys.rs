//! The part of hip-sys that is used, mended where ROCm has moved on. `headers.rs` checks it against ROCm's headers.

use hip_sys::hiprt;
pub use hip_sys::hiprt::{
    hipDeviceAttribute_t, hipEvent_t, hipEventDefault, hipEventDisableTiming, hipFunction_attribute,
    hipFunction_t, hipHostMallocCoherent, hipHostMallocMapped, hipHostMallocPortable, hipMemcpyKind,
    hipModule_t, hipStream_t, hipStreamNonBlocking, ihipEvent_t, ihipModuleSymbol_t, ihipStream_t,
};
use std::ffi::{c_char, c_int, c_uint, c_void};

/// hip-sys has a closed enum here, and a status that it does not list would be undefined behaviour.
pub type Status = u32;

pub const SUCCESS: Status = hiprt::hipError_t::hipSuccess as Status;
pub const OUT_OF_MEMORY: Status = hiprt::hipError_t::hipErrorOutOfMemory as Status;
pub const NO_DEVICE: Status = hiprt::hipError_t::hipErrorNoDevice as Status;
pub const NOT_READY: Status = hiprt::hipError_t::hipErrorNotReady as Status;

/// `hipDeviceProp_tR0600`, for the one field that is no attribute.
#[repr(C, align(8))]
pub struct DeviceProperties {
    before: [u8; 1160],
    pub architecture: [u8; 256],
    after: [u8; 56],
}

impl DeviceProperties {
    pub const BLANK: Self = Self { before: [0; _], architecture: [0; _], after: [0; _] };
}

type Pointer = *mut c_void;

/// Declares each function with a [`Status`]. Those that hip-sys has must otherwise be as it has them.
macro_rules! functions {
    (known { $($known:ident $parameters:tt;)* } newer { $($newer:ident $others:tt;)* }) => {
        $(const _: unsafe extern "C" fn $parameters -> hiprt::hipError_t = hiprt::$known;)*
        functions!($($known $parameters)* $($newer $others)*);
    };
    ($($name:ident($($parameter:ty),*))*) => {
        unsafe extern "C" {
            $(pub fn $name($(_: $parameter),*) -> Status;)*
        }

        /// Each function, and the size of each of its parameters.
        #[cfg(test)]
        pub const SIGNATURES: &[(&str, &[usize])] = &[$((stringify!($name), &[$(size_of::<$parameter>()),*])),*];
    };
}

functions! {
    known {
        hipRuntimeGetVersion(*mut c_int);
        hipGetDeviceCount(*mut c_int);
        hipSetDevice(c_int);
        hipDeviceGetName(*mut c_char, c_int, c_int);
        hipDeviceGetAttribute(*mut c_int, hipDeviceAttribute_t, c_int);

        hipModuleLoadData(*mut hipModule_t, *const c_void);
        hipModuleUnload(hipModule_t);
        hipModuleGetFunction(*mut hipFunction_t, hipModule_t, *const c_char);
        hipFuncGetAttribute(*mut c_int, hipFunction_attribute, hipFunction_t);
        hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, hipFunction_t, c_int, usize);
        hipModuleLaunchKernel(
            hipFunction_t, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, hipStream_t, *mut Pointer, *mut Pointer
        );

        hipStreamCreateWithFlags(*mut hipStream_t, c_uint);
        hipStreamDestroy(hipStream_t);
        hipStreamSynchronize(hipStream_t);
        hipStreamWaitEvent(hipStream_t, hipEvent_t, c_uint);
        hipEventCreateWithFlags(*mut hipEvent_t, c_uint);
        hipEventDestroy(hipEvent_t);
        hipEventRecord(hipEvent_t, hipStream_t);
        hipEventQuery(hipEvent_t);
        hipEventSynchronize(hipEvent_t);
        hipEventElapsedTime(*mut f32, hipEvent_t, hipEvent_t);

        hipMemGetInfo(*mut usize, *mut usize);
        hipMalloc(*mut Pointer, usize);
        hipFree(Pointer);
        hipHostMalloc(*mut Pointer, usize, c_uint);
        hipHostFree(Pointer);
        hipMemsetD8Async(Pointer, u8, usize, hipStream_t);
        hipMemsetD16Async(Pointer, u16, usize, hipStream_t);
        hipMemsetD32Async(Pointer, c_int, usize, hipStream_t);
        hipMemcpyAsync(Pointer, *const c_void, usize, hipMemcpyKind, hipStream_t);
        hipMemcpy2DAsync(Pointer, usize, *const c_void, usize, usize, usize, hipMemcpyKind, hipStream_t);
    }
    newer {
        hipGetDevicePropertiesR0600(*mut DeviceProperties, c_int);
        hipModuleLaunchCooperativeKernel(
            hipFunction_t, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, hipStream_t, *mut Pointer
        );
    }
}

unsafe extern "C" {
    pub safe fn hipGetErrorString(status: Status) -> *const c_char;
}
