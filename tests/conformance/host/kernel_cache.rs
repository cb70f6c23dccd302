//! Compiled kernels outlive their process.

use super::kernels::*;
use crate::harness::*;
use guanaco::Result;
use guanaco_gpu::Compilations;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

fn launch_and_count(queue: &TestQueue) -> Result<()> {
    // So many threads get code of their own, from an analysis of the arguments.
    let got = output(queue, 1 << 14, |out| {
        queue.launch(division(), slowly_increment(out, 3))?;
        queue.launch(blocks_of(64, 256), add(out, 2))
    })?;
    assert_eq!(got, [3; 1 << 14]);
    println!("compiled {} times.", Compilations::count());
    Ok(())
}

fn start(device: &str, folder: &Path) -> Child {
    let mut again = Command::new(env::current_exe().unwrap());
    again.args([&format!("kernel_cache::on_{device}"), "--nocapture"]).stdout(Stdio::piped());
    again.env("COUNTS_COMPILATIONS", "1").env("GUANACO_CACHE_DIR", folder).env_remove("GUANACO_CACHE_MIB");
    again.spawn().unwrap()
}

/// None if the device is missing.
fn compilations(process: Child) -> Option<usize> {
    let ran = process.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&ran.stdout);
    assert!(ran.status.success() && said.contains("1 passed"), "{said}");
    said.split_once("compiled ")?.1.split_once(" times.")?.0.parse().ok()
}

fn a_second_process_compiles_nothing(device: &'static str) -> Result<()> {
    if env::var_os("COUNTS_COMPILATIONS").is_some() {
        return run(device, launch_and_count);
    }
    let folder = env::temp_dir().join(format!("guanaco-cache-test-{}-{device}", std::process::id()));
    let Some(first) = compilations(start(device, &folder)) else { return Ok(()) };
    assert_eq!((first, compilations(start(device, &folder))), (2, Some(0)));

    for entry in fs::read_dir(folder.join("kernels")).unwrap() {
        fs::write(entry.unwrap().path(), "damaged").unwrap();
    }
    let together = [(); 3].map(|()| start(device, &folder)).map(compilations);
    assert!(together.into_iter().flatten().sum::<usize>() >= 2);
    assert_eq!(compilations(start(device, &folder)), Some(0));
    fs::remove_dir_all(folder).unwrap();
    Ok(())
}

#[test]
fn on_cuda() -> Result<()> {
    a_second_process_compiles_nothing("cuda")
}

#[test]
fn on_hip() -> Result<()> {
    a_second_process_compiles_nothing("hip")
}

#[test]
fn on_nvrtc() -> Result<()> {
    a_second_process_compiles_nothing("nvrtc")
}
