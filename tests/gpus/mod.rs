//! The GPUs that a test may use.

use guanaco::DeviceKind;
use guanaco::prelude::*;

pub fn is_gpu(device: &AnyDevice) -> bool {
    device.properties().kind == DeviceKind::Gpu
}

/// The first, if there is one. There must be if `GUANACO_REQUIRE` asks for it.
pub fn gpu() -> Option<AnyDevice> {
    let gpu = AnyDevice::all().into_iter().find(is_gpu);
    let required = std::env::var("GUANACO_REQUIRE").unwrap_or_default();
    assert!(
        gpu.is_some() || !required.contains("cuda") && !required.contains("hip"),
        "GUANACO_REQUIRE asks for a GPU"
    );
    gpu
}
