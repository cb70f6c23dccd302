//! `println!`, and the messages of panics.

use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Cause, Result};
use std::ops::Add;
use std::process::Command;

/// Runs the test in hand again in a process of its own, where it calls `work`. Gives the lines that are marked with a
/// `>`, without it, and standard error. In that process it gives nothing.
fn printed(queue: &TestQueue, work: impl FnOnce() -> Result<()>) -> Result<Option<(Vec<String>, String)>> {
    const DEVICE: &str = "GUANACO_TEST_PRINTS_ON";
    let device = format!("{:?}", queue.device());
    if let Ok(wanted) = std::env::var(DEVICE) {
        return if wanted == device { work().map(|()| None) } else { Ok(None) };
    }
    let test = std::thread::current().name().expect("the harness names a test's thread").to_string();
    let mut command = Command::new(std::env::current_exe().unwrap());
    let child =
        command.args([&test, "--exact", "--nocapture", "--quiet"]).env(DEVICE, device).output().unwrap();
    let [out, error] = [child.stdout, child.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(child.status.success(), "{out}{error}");
    Ok(Some((out.lines().filter_map(|line| line.strip_prefix('>')).map(String::from).collect(), error)))
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
enum Parity {
    Even,
    Odd,
}

#[derive(Clone, Copy, Debug, Value)]
struct Noisy {
    thread: usize,
}

#[device]
impl Add for Noisy {
    type Output = Self;

    fn add(self, _: Self) -> Self {
        println!(">{} adds {:?}", self.thread, self);
        self
    }
}

const LABEL: &str = "%s \"*/ é";

#[device]
fn announce(g: usize, column: usize) -> f32 {
    println!(">{g} enters {column}");
    println!(">{g} leaves {column}");
    column as f32
}

#[kernel]
#[allow(clippy::print_literal, reason = "a literal is a kind of argument")]
fn report<A: Acc>(acc: &A, out: &mut [f32]) {
    let g = acc.global_idx();
    let (x, width, parity) = (g as f32 / 3.0, g % 4 + 6, if g & 1 == 0 { Parity::Even } else { Parity::Odd });
    println!(">{g} {x:width$.2}|{:+e}|{0:?}|{n:#06x} {{{LABEL}}} {}", -x, "text", n = -(g as i16));
    let sum = Noisy { thread: g } + Noisy { thread: 0 };
    acc.sync_block();
    if parity == Parity::Odd {
        println!(">{} {:?}", sum.thread, (parity, g.checked_sub(2), [g > 4; 2]));
    }
    for column in 0..20 {
        out[g * 20 + column] = announce(g, column);
    }
    if g == 0 {
        eprintln!("to standard error");
    }
}

fn lines_are_whole_and_in_each_threads_order(queue: &TestQueue) -> Result<()> {
    let work = || {
        queue.launch(blocks_of(3, 19), report(&mut queue.zeros(57 * 20)?))?;
        queue.wait().map(|()| println!(">after the wait"))
    };
    let Some((mut lines, error)) = printed(queue, work)? else { return Ok(()) };
    assert_eq!((lines.pop().as_deref(), &*error), (Some("after the wait"), "to standard error\n"));
    lines.sort_by_key(|line| line.split(' ').next().unwrap().parse::<usize>().unwrap());
    let of_thread = |g: usize| {
        let (x, width) = (g as f32 / 3.0, g % 4 + 6);
        let first = format!("{g} {x:width$.2}|{:+e}|{0:?}|{n:#06x} {{{LABEL}}} text", -x, n = -(g as i16));
        let odd = (g % 2 == 1).then(|| format!("{g} (Odd, {:?}, {:?})", g.checked_sub(2), [g > 4; 2]));
        let columns =
            (0..20).flat_map(move |column| ["enters", "leaves"].map(|verb| format!("{g} {verb} {column}")));
        [first, format!("{g} adds Noisy {{ thread: {g} }}")].into_iter().chain(odd).chain(columns)
    };
    assert_eq!(lines, (0..57).flat_map(of_thread).collect::<Vec<_>>());
    Ok(())
}

#[kernel]
fn flood<A: Acc>(acc: &A, count: usize) {
    for i in acc.elements(count) {
        println!(">{:?}", [i as u8; 127]);
    }
}

fn what_does_not_fit_is_counted(queue: &TestQueue) -> Result<()> {
    let work = || {
        queue.launch(blocks_of(4, 64), flood(8200))?;
        queue.wait()?;
        // Dropping a queue delivers what is left.
        Queue::new(queue.device())?.launch(blocks_of(1, 1), flood(1))
    };
    let Some((lines, error)) = printed(queue, work)? else { return Ok(()) };
    if queue.device().is_gpu() {
        assert_eq!(lines.len(), 8192 + 1);
        assert!(error.starts_with("guanaco: 8 printed lines were dropped"), "{error}");
    } else {
        assert_eq!((lines.len(), &*error), (8200 + 1, ""));
    }
    Ok(())
}

#[kernel]
fn complain<A: Acc>(acc: &A, values: &[f64], case: u32) {
    let t = acc.thread_idx();
    let (x, is_odd_one) = (values[t], t == 17);
    match case {
        // The message is not evaluated while the condition holds, or its index would be out of range.
        0 => assert!(x >= 0.0, "value {t} is {x:.1}, after {}", values[t - 17]),
        1 => assert!(!is_odd_one),
        2 => assert_eq!((is_odd_one as u8, Parity::Odd), (0, Parity::Odd)),
        3 => assert_ne!(x, -2.25, "at {}", t),
        4 if is_odd_one => unreachable!("{{{case}}}"),
        5 if is_odd_one => panic!(),
        6 if is_odd_one => todo!(),
        7 => _ = (!is_odd_one).then_some(t).expect("a {thread}"),
        8 => _ = (x as i32 + 2).abs().ilog2(),
        _ => {}
    }
}

const COMPLAINTS: u32 = line!() - 13;

fn a_panic_formats_its_message(queue: &TestQueue) -> Result<()> {
    let values = queue.upload(&Vec::from_fn(20, |t| if t == 17 { -2.25 } else { 0.5 }))?;
    let messages = [
        "value 17 is -2.2, after 0.5",
        "assertion failed: ! is_odd_one",
        "assertion `left == right` failed (left: (1, Odd), right: (0, Odd))",
        "assertion `left != right` failed: at 17 (left: -2.25, right: -2.25)",
        "internal error: entered unreachable code: {4}",
        "explicit panic",
        "not yet implemented",
        "a {thread}",
        "argument of integer logarithm must be positive",
    ];
    for (case, message) in (0..).zip(messages) {
        let fault = fault_of(queue, queue.launch(blocks_of(1, 20), complain(&values, case)));
        assert_eq!(
            (fault.cause, fault.site.line, fault.thread),
            (Cause::Panic(message.into()), COMPLAINTS + case, vec![17])
        );
    }
    Ok(())
}

#[derive(Clone, Copy, Value)]
struct Unprintable(u32);

impl std::fmt::Display for Unprintable {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::panic::resume_unwind(Box::new(self.0))
    }
}

#[kernel]
fn print_the_unprintable<A: Acc>(acc: &A) {
    acc.sync_block();
    println!("{}", Unprintable(7));
}

/// As one does when standard output is a closed pipe.
fn a_panic_in_printing_reaches_the_caller(queue: &TestQueue) -> Result<()> {
    let print = || queue.launch(blocks_of(2, 3), print_the_unprintable()).and_then(|()| queue.wait());
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(print)).expect_err("it panics");
    assert_eq!(panic.downcast_ref(), Some(&7u32));
    queue.launch(blocks_of(1, 1), flood(0))?;
    queue.wait()
}

conformance!(a_panic_in_printing_reaches_the_caller);
conformance!(
    lines_are_whole_and_in_each_threads_order,
    what_does_not_fit_is_counted,
    a_panic_formats_its_message
);
