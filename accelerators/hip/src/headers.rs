//! Has a C++ compiler check `sys.rs` against the headers in `$HIP_PATH/include`.

use crate::sys::{
    self, DeviceProperties, hipDeviceAttribute_t::*, hipFunction_attribute::*, hipMemcpyKind::*, *,
};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const PREAMBLE: &str = "\
#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>
#include <cstddef>
template <size_t... sizes> struct Sizes {
  template <class... Parameters> static constexpr bool are_those_of(hipError_t (*)(Parameters...)) {
    return ((sizeof(Parameters) == sizes) && ...);
  }
};
";

macro_rules! named {
    ($($name:ident)*) => { [$((stringify!($name), $name as usize)),*] };
}

fn claims() -> Vec<String> {
    let constants = named! {
        hipStreamNonBlocking hipEventDefault hipEventDisableTiming HIP_FUNC_ATTRIBUTE_NUM_REGS
        hipHostMallocMapped hipHostMallocPortable hipHostMallocCoherent
        hipMemcpyHostToDevice hipMemcpyDeviceToHost hipMemcpyDeviceToDevice
        hipDeviceAttributeMaxRegistersPerBlock hipDeviceAttributeMaxSharedMemoryPerBlock hipDeviceAttributeMaxGridDimX
        hipDeviceAttributeMaxThreadsPerMultiProcessor hipDeviceAttributeMultiprocessorCount hipDeviceAttributeMaxThreadsPerBlock
    };
    let others = [
        ("hipSuccess", SUCCESS as usize),
        ("hipErrorOutOfMemory", OUT_OF_MEMORY as usize),
        ("hipErrorNoDevice", NO_DEVICE as usize),
        ("hipErrorNotReady", NOT_READY as usize),
        ("sizeof(hipError_t)", size_of::<Status>()),
        ("sizeof(hipDeviceProp_tR0600)", size_of::<DeviceProperties>()),
        ("alignof(hipDeviceProp_tR0600)", align_of::<DeviceProperties>()),
        ("offsetof(hipDeviceProp_tR0600, gcnArchName)", std::mem::offset_of!(DeviceProperties, architecture)),
    ];
    let signatures = sys::SIGNATURES.iter().map(|(name, sizes)| {
        let sizes = Vec::from_iter(sizes.iter().map(usize::to_string)).join(", ");
        format!("Sizes<{sizes}>::are_those_of({name})")
    });
    constants
        .into_iter()
        .chain(others)
        .map(|(name, value)| format!("{name} == {value}u"))
        .chain(signatures)
        .collect()
}

#[test]
fn the_bindings_agree_with_the_headers() {
    let include = PathBuf::from(env::var_os("HIP_PATH").unwrap_or("/opt/rocm".into())).join("include");
    if !include.join("hip/hip_version.h").exists() {
        assert!(
            !env::var("GUANACO_REQUIRE").is_ok_and(|required| required.contains("headers")),
            "no headers in {include:?}"
        );
        // Not `eprintln!`, which the test runner hides when a test passes.
        return writeln!(std::io::stderr(), "SKIPPING the check of ROCm's headers: none are in {include:?}")
            .unwrap();
    }
    let source = tempfile::Builder::new().suffix(".cpp").tempfile().unwrap();
    let assertions: String = claims().iter().map(|claim| format!("static_assert({claim});\n")).collect();
    fs::write(&source, [PREAMBLE, &assertions].concat()).unwrap();
    let compiled = Command::new("c++")
        .args(["-std=c++17", "-w", "-fsyntax-only", "-I"])
        .args([&include, source.path()])
        .status();
    assert!(compiled.unwrap().success());
}
