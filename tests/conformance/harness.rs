//! Runs a test on each device.

use crate::tested_device::Tested;
use guanaco::prelude::*;
use guanaco::{Cause, Error, Fault, InstructionSet, Result};
use guanaco_test_helpers::skip;

pub type TestQueue = Queue<Tested>;

pub const BLOCK_SIZES: [usize; 5] = [1, 3, 37, 256, 1024];

/// Makes a test for each device of each `fn(&TestQueue) -> Result<()>`.
///
/// After `shaped:` come tests of a library that picks its kernels by the kind of device. Those for a GPU then run on `Checked`
/// too, and go through NVRTC.
macro_rules! conformance {
    (shaped: $($test:ident),* $(,)?) => {$(
        mod $test {
            conformance!(@on $test: serial threaded checked checked_as_gpu cuda hip nvrtc_as_gpu);
        }
    )*};
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            conformance!(@on $test: serial threaded checked cuda hip nvrtc);
        }
    )*};
    (@on $test:ident: $($device:ident)*) => {$(
        #[test]
        fn $device() -> guanaco::Result<()> {
            crate::harness::run(stringify!($device), super::$test)
        }
    )*};
}

pub fn run(name: &'static str, test: fn(&TestQueue) -> Result<()>) -> Result<()> {
    let devices = match name {
        "serial" => {
            let serial = Serial::open(0)?;
            Ok(InstructionSet::available()
                .into_iter()
                .map(|set| Tested::plain(serial.limited_to(set).into()))
                .collect())
        }
        "nvrtc" => Tested::compiling(Serial::open(0)?.into()).map(|device| vec![device]),
        "nvrtc_as_gpu" => {
            Tested::compiling(Serial::open(0)?.into()).map(|device| vec![device.posing_as_gpu()])
        }
        "checked_as_gpu" => Ok(vec![Tested::plain(Checked::open(0)?.into()).posing_as_gpu()]),
        _ => one_of_each_model(name).map_err(|error| error.to_string()),
    };
    match devices {
        Ok(devices) => devices.iter().try_for_each(|device| {
            // The test runner shows it if the test fails.
            println!("on {device}: {}", device.properties().model);
            test(&Queue::new(device)?)
        }),
        Err(reason) => {
            skip(name.trim_end_matches("_as_gpu"), &reason);
            Ok(())
        }
    }
}

fn one_of_each_model(accelerator: &str) -> Result<Vec<Tested>> {
    let mut devices = vec![accelerator.parse::<AnyDevice>()?];
    for device in (1..).map_while(|ordinal| format!("{accelerator}:{ordinal}").parse::<AnyDevice>().ok()) {
        if devices.iter().all(|known| known.properties().model != device.properties().model) {
            devices.push(device);
        }
    }
    Ok(devices.into_iter().map(Tested::plain).collect())
}

/// The fault of a launch, which a device may report at once or at the next wait.
#[track_caller]
pub fn fault_of(queue: &TestQueue, launched: Result<()>) -> Fault {
    match launched.and_then(|()| queue.wait()) {
        Err(Error::Fault(fault)) => {
            let is_of_an_access =
                matches!(fault.cause, Cause::OutOfRange { .. } | Cause::BadRange { .. } | Cause::Race { .. });
            assert_eq!(
                fault.site.indexing.is_some(),
                is_of_an_access,
                "an access, and nothing else, is quoted: {fault}"
            );
            *fault
        }
        other => panic!("expected a fault, and got {other:?}"),
    }
}

/// What a kernel leaves in a buffer of `len` zeros.
pub fn output<T: Element>(
    queue: &TestQueue,
    len: usize,
    launch: impl FnOnce(&mut Buffer<T, Tested>) -> Result<()>,
) -> Result<Vec<T>> {
    let mut buffer = queue.zeros(len)?;
    launch(&mut buffer)?;
    queue.download(&buffer)
}

/// Blocks of `threads` with one element each.
pub fn blocks_of(blocks: usize, threads: usize) -> WorkDiv<U1> {
    WorkDiv::new([blocks], [threads], [1])
}

/// For each `#[device] fn(u32) -> u32`: every thread calls it, at each block size, and gets what the host does.
macro_rules! agrees_with_host {
    ($($function:ident),* $(,)?) => {
        mod as_on_the_host {
            use crate::harness::*;
            use guanaco::prelude::*;

            $(fn $function(queue: &TestQueue) -> guanaco::Result<()> {
                #[kernel]
                fn in_every_thread<A: Acc<u32>>(acc: &A, out: &mut [u32]) {
                    out[acc.global_idx()] = super::$function(acc.global_idx());
                }

                for threads in BLOCK_SIZES {
                    let got = output(queue, 2 * threads, |out| queue.launch(blocks_of(2, threads), in_every_thread(out)))?;
                    assert_eq!(got, Vec::from_fn(2 * threads, |g| super::$function(g as u32)), "blocks of {threads}");
                }
                Ok(())
            })*

            conformance!($($function),*);
        }
    };
}
