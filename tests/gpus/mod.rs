//! The GPUs that a test may use.

use guanaco::prelude::*;
use guanaco_test_helpers::is_required;

/// The first, if there is one. There must be if `GUANACO_REQUIRE` asks for it.
pub fn gpu() -> Option<AnyDevice> {
    let gpu = AnyDevice::all().into_iter().find(Device::is_gpu);
    assert!(gpu.is_some() || !is_required("cuda") && !is_required("hip"), "GUANACO_REQUIRE asks for a GPU");
    gpu
}
