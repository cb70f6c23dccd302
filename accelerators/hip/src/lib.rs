//! The HIP accelerator of guanaco. Depend on `guanaco` instead, with its feature `hip`.

#![cfg(feature = "rocm")]

#[cfg(not(target_os = "linux"))]
compile_error!("guanaco's feature `hip` needs Linux");

mod call;
mod device;
mod driver;
#[cfg(test)]
mod headers;
mod hiprtc;
mod sys;

pub use driver::HipDriver;

/// An AMD GPU, through ROCm 6 or 7 on Linux.
///
/// The program is linked to the HIP runtime, and loads hiprtc when a device is opened.
pub type Hip = guanaco_gpu::Gpu<HipDriver>;
