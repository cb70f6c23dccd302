//! Choosing a device: by type, by name, and by default.

use guanaco::prelude::*;
use guanaco::{Error, Result};
use guanaco_test_helpers::scale;
use std::assert_matches;
use std::process::Command;

fn doubles<D: Device>(device: &D) -> Result<()> {
    let queue = Queue::new(device)?;
    let mut values = queue.upload(&[1.5, -2.0])?;
    queue.launch(WorkDiv::new([2], [3], [1]), scale(&mut values, 2.0))?;
    assert_eq!(queue.download(&values)?, [3.0, -4.0]);
    Ok(())
}

fn amd_gpus() -> usize {
    cfg_select! {
        feature = "hip" => Hip::all().len(),
        _ => 0,
    }
}

#[test]
fn each_type_is_a_device() -> Result<()> {
    doubles(&Serial::open(0)?)?;
    doubles(&Threaded::open(0)?)?;
    doubles(&Checked::open(0)?)?;
    Cuda::all().iter().try_for_each(doubles)?;
    #[cfg(feature = "hip")]
    Hip::all().iter().try_for_each(doubles)?;
    AnyDevice::all().iter().try_for_each(doubles)
}

#[test]
fn a_device_displays_as_its_name() -> Result<()> {
    assert_eq!(AnyDevice::all().len(), 3 + Cuda::all().len() + amd_gpus());
    for device in AnyDevice::all() {
        assert_eq!(device.to_string().parse::<AnyDevice>()?, device);
    }
    assert_eq!(" Threaded:0 ".parse::<AnyDevice>()?.to_string(), "threaded");
    Ok(())
}

#[test]
fn bad_names_are_explained() {
    for name in ["", "gpu", "cuda:", "cuda:x", "serial:-1"] {
        assert_matches!(name.parse::<AnyDevice>(), Err(Error::UnknownDevice { .. }), "{name}");
    }
    for name in ["serial:1", "cuda:4096", "hip:4096"] {
        assert_matches!(name.parse::<AnyDevice>(), Err(Error::NoDevice { name: said, .. }) if said == name);
    }
}

#[test]
fn a_missing_amd_gpu_is_explained() {
    let said = format!("hip:{}", amd_gpus()).parse::<AnyDevice>().unwrap_err().to_string();
    let expected = match amd_gpus() {
        _ if cfg!(not(feature = "hip")) => "--features hip".into(),
        0 => "ROCm finds no AMD GPU".into(),
        count => format!("ROCm lists {count} device(s)"),
    };
    assert!(said.contains(&expected), "{said}");
}

/// Changing this process's environment would race with other tests, so the test runs itself again with each value.
#[test]
fn the_default_device_follows_the_environment() {
    if let Ok(expected) = std::env::var("EXPECTED_DEVICE") {
        let got =
            guanaco::default_device().map_or_else(|error| error.to_string(), |device| device.to_string());
        return assert!(got.starts_with(&expected), "{got}");
    }
    let first_gpu = AnyDevice::all().into_iter().find(|device| device.is_gpu());
    let usual = first_gpu.map_or("threaded".into(), |gpu| gpu.to_string());
    for (value, expected) in [("serial", "serial"), ("", &usual), ("typo", "GUANACO_DEVICE: `typo` is not")] {
        let mut again = Command::new(std::env::current_exe().unwrap());
        let ran = again
            .arg("the_default_device")
            .env("GUANACO_DEVICE", value)
            .env("EXPECTED_DEVICE", expected)
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&ran.stdout);
        assert!(ran.status.success() && said.contains("1 passed"), "{said}");
    }
}
