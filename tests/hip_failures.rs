//! Each call into the HIP runtime fails in turn, through the double. It is one test, as it counts all that the process holds.

#![cfg(feature = "hip")]

use guanaco::prelude::*;
use guanaco::{Error, Result};
use libloading::os::unix::Library;
use std::collections::BTreeSet;
use std::ffi::{CStr, c_char};
use std::io::Write;

/// Running out of memory, and a status that is newer than any binding.
const STATUSES: [u32; 2] = [2, 4242];

/// An event that is dropped has no one to tell, and a query that fails is replaced by a wait.
const MAY_GO_UNSAID: [&str; 2] = ["hipEventDestroy", "hipEventQuery"];

struct Double {
    fail: extern "C" fn(usize, u32),
    failed: extern "C" fn() -> *const c_char,
    count: extern "C" fn(&mut [usize; 4]),
    failed_so_far: BTreeSet<String>,
}

impl Double {
    fn find() -> Option<Self> {
        let process = Library::this();
        // SAFETY: these are its signatures, and the program is linked to it.
        unsafe {
            Some(Self {
                fail: *process.get("hipDoubleFail").ok()?,
                failed: *process.get("hipDoubleFailed").ok()?,
                count: *process.get("hipDoubleCount").ok()?,
                failed_so_far: BTreeSet::new(),
            })
        }
    }

    /// Streams, events, modules and allocations.
    fn held(&self) -> [usize; 4] {
        let mut counts = [0; 4];
        (self.count)(&mut counts);
        counts
    }

    fn failed_call(&self) -> Option<&'static str> {
        let name = (self.failed)();
        // SAFETY: it is null or a constant string.
        (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_str().unwrap())
    }

    /// Does the work and drops what it gives, with the first call failing, then the second, and so on until none is left.
    fn fail_each_call<T>(
        &mut self,
        status: u32,
        mut work: impl FnMut() -> Result<T>,
        after: impl Fn(&Self, &str),
    ) {
        for calls in 0.. {
            (self.fail)(calls, status);
            let (outcome, is_in_a_drop) = (work(), self.failed_call().is_none());
            let (outcome, failed) = (outcome.map(drop), self.failed_call());
            (self.fail)(usize::MAX, status);
            let Some(call) = failed else { return outcome.unwrap() };
            let is_retried = status == 2 && call.ends_with("Malloc");
            match outcome {
                Err(Error::OutOfMemory { .. } | Error::NoDevice { .. }) if is_retried => {}
                Err(error) => {
                    assert!(error.to_string().contains(&format!("{call} failed")), "{call} gave: {error}")
                }
                Ok(()) => assert!(
                    is_in_a_drop || is_retried || MAY_GO_UNSAID.contains(&call),
                    "call {calls}, {call}, failed unseen"
                ),
            }
            after(self, call);
            self.failed_so_far.insert(call.into());
        }
    }
}

#[kernel]
fn add<A: Acc>(acc: &A, out: &mut [u32], input: &[u32]) {
    let i = acc.global_idx();
    if i < out.len() {
        out[i] += input[i];
    }
    if acc.is_cooperative() {
        acc.sync_grid();
    }
    if out.len() > 6 {
        println!("it only needs a log");
    }
}

#[kernel]
fn idle<A: Acc>(_: &A) {}

/// Gives back what the devices have cached.
fn trim(devices: [Hip; 2]) {
    devices.iter().for_each(|device| _ = device.trim_memory());
}

fn use_everything(near: &Hip, far: &Hip, is_blocking: bool) -> Result<impl Sized + use<>> {
    let queue = if is_blocking { Queue::blocking(near)? } else { Queue::new(near)? };
    let (other, mut pinned) = (Queue::new(far)?, queue.pinned(6)?);
    let (mut sums, mut addends) = (queue.upload(&[1, 2, 3, 4, 5, 6])?, queue.zeros(6)?);
    let start = queue.record()?;
    queue.fill(&mut addends.reshape_mut([2, 3])?.view_mut((.., 1..))?, 10)?;
    queue.launch([6], add(&mut sums, &addends))?;
    queue.launch_cooperative(WorkDiv::new([2], [3], [1]), add(&mut sums, &addends))?;
    queue.copy(&mut pinned, &sums)?;
    let end = queue.record()?;
    other.wait_for(&end)?;
    let (mut elsewhere, mut short, mut bytes) = (other.zeros(6)?, other.zeros(3)?, other.zeros(3)?);
    other.copy(&mut elsewhere, &sums)?;
    assert_eq!(queue.download(&sums.reshape([2, 3])?.view((.., 1..))?)?, [22, 23, 25, 26]);
    other.fill(&mut short, 0x102u16)?;
    other.fill(&mut bytes, 7u8)?;
    end.elapsed_since(&start)?;

    let expected = [1, 22, 23, 4, 25, 26];
    assert_eq!(other.download(&elsewhere)?, expected);
    assert_eq!((other.download(&short)?, other.download(&bytes)?), (vec![0x102; 3], vec![7; 3]));
    assert_eq!(pinned.as_slice()?, expected);
    near.free_memory()?;
    queue.wait().and(other.wait())?;
    let buffers = (pinned, sums, addends, elsewhere, short, bytes);
    Ok((buffers, start, end, queue, other, std::mem::DropGuard::new([*near, *far], trim)))
}

#[test]
fn each_failure_is_an_error_and_leaks_nothing() -> Result<()> {
    let Some(mut double) = Double::find() else {
        assert!(!guanaco_test_helpers::is_required("double"));
        // Not `eprintln!`, which the test runner hides when a test passes.
        writeln!(std::io::stderr(), "SKIPPING the injected failures: this HIP runtime is not the double")
            .unwrap();
        return Ok(());
    };
    double.fail_each_call(4242, || Hip::open(0), |double, call| assert_eq!(double.held(), [0; 4], "{call}"));
    let devices @ [near, far] = [Hip::open(0)?, Hip::open(1)?];
    let [streams, ..] = double.held();

    let (queue, mut buffer) =
        Queue::new(&near).and_then(|queue| queue.zeros(6).map(|buffer| (queue, buffer)))?;
    let input = queue.zeros(6)?;
    // The fifth call asks for the registers of what the first three loaded. Once they have, it moves up.
    (double.fail)(4, 4242);
    assert!(queue.division_for([6], idle()).is_err());
    double.failed_so_far.extend(double.failed_call().map(String::from));
    double.fail_each_call(
        4242,
        || queue.division_for([6], add(&mut buffer, &input)),
        |double, call| assert!(double.held()[2] == 1 || !call.starts_with("hipModule"), "{call}"),
    );
    // Zeroing so much is still going on when the event is waited for.
    double.fail_each_call(
        4242,
        || queue.zeros::<u8>(1 << 29).and_then(|_zeroed| queue.record()?.wait()),
        |_, _| _ = queue.wait(),
    );
    drop((buffer, input, queue));

    for is_blocking in [false, true] {
        for status in STATUSES {
            double.fail_each_call(
                status,
                || use_everything(&near, &far, is_blocking),
                |double, call| {
                    trim(devices);
                    // The three launches keep their code.
                    assert!(
                        matches!(double.held(), [own, 0, ..=3, 0] if own == streams),
                        "{call}: {:?}",
                        double.held()
                    );
                },
            );
        }
    }
    // That is every function that is bound, but for the one that only follows a failure.
    assert_eq!(double.failed_so_far.len(), 32, "{:?}", double.failed_so_far);
    Ok(())
}
