//! A fault is an error that says what and where, and the device works afterwards.

use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Cause, Error, Indexing, Result};
use std::assert_matches;

const COPY: u32 = line!();
#[kernel]
fn copy<A: Acc<I>, I: Index>(acc: &A, out: &mut [u32], input: &[u32], offset: I) {
    let value = input[acc.global_idx() + offset];
    out[acc.global_idx()] = value;
}

fn out_of_range_names_the_thread(queue: &TestQueue) -> Result<()> {
    // The last is large enough for a GPU to analyse its arguments, and to drop the checks that they make needless.
    for (blocks, threads) in BLOCK_SIZES.map(|threads| (3, threads)).into_iter().chain([(100, 256)]) {
        let (count, division) = (blocks * threads, blocks_of(blocks, threads));
        let (mut whole, mut short) = (queue.upload(&vec![5; count])?, queue.zeros(count - 1)?);
        assert_eq!(
            output(queue, count, |out| queue.launch(division, copy(out, &whole, 0usize)))?,
            vec![5; count]
        );

        let load = fault_of(queue, queue.launch(division, copy(&mut whole, &short, 0usize)));
        let store = fault_of(queue, queue.launch(division, copy(&mut short, &whole, 0u32)));
        for (fault, line) in [(load, COPY + 3), (store, COPY + 4)] {
            assert_eq!(fault.cause, Cause::OutOfRange { index: count as i128 - 1, len: count - 1 });
            assert_eq!((fault.kernel, fault.site.file, fault.site.line), ("copy", file!(), line));
            assert_eq!((fault.block, fault.thread), (vec![blocks - 1], vec![threads - 1]));
        }
    }
    Ok(())
}

fn an_index_below_zero(queue: &TestQueue) -> Result<()> {
    let (mut out, input) = (queue.zeros(32)?, queue.zeros(32)?);
    let signed = fault_of(queue, queue.launch(blocks_of(1, 32), copy(&mut out, &input, -1i32)));
    assert_eq!((signed.cause, signed.thread), (Cause::OutOfRange { index: -1, len: 32 }, vec![0]));
    let wrapped = fault_of(queue, queue.launch(blocks_of(1, 32), copy(&mut out, &input, usize::MAX)));
    assert_eq!(wrapped.cause, Cause::OutOfRange { index: usize::MAX as i128, len: 32 });
    Ok(())
}

#[device]
fn halve(value: i32, by: i32) -> i32 {
    value / by
}
const HALVE: u32 = line!() - 2;

const MISBEHAVE: u32 = line!();
#[kernel]
fn misbehave<A: Acc<Dim = U2>>(acc: &A, out: &mut [i32], way: u32) {
    let mut tile = acc.shared::<i32, 8>();
    let (at, local) = (acc.idx::<Grid, Threads>(), [1, 2, 3]);
    let bad = (at[0] == 3 && at[1] == 25) as usize;
    match way {
        0 => out[acc.global_idx()] = halve(7, 1 - bad as i32),
        1 => out[acc.global_idx()] = i32::MIN % (1 - 2 * bad as i32),
        2 => out[acc.global_idx()] = local[3 * bad],
        3 if bad == 1 => tile[8 * bad] = 1,
        4 => assert!(bad == 0, "a message with \"quotes\" */ and \\"),
        5 if bad == 1 => unreachable!(),
        6 => for _ in (0..3).step_by(1 - bad) {},
        7 if bad == 1 => {
            for col in 140..170 {
                out[col] = 1;
            }
        }
        _ => {}
    }
    acc.sync_block();
    out[acc.global_idx()] += tile[0];
}

#[rustfmt::skip]
#[kernel]
fn one_line<A: Acc>(acc: &A, out: &mut [u32], a: &[u32], pairs: &[[u32; 2]], at: [usize; 8]) {
    out[at[0]] += a[at[1]] + pairs[at[2]][at[3]] + a[ a[at[4]]   as usize ] + a[at[5]..].len() as u32;
    assert!(a[at[6] + acc.global_idx() * (1000000 + 2000000 + 3000000 + 4000000)] > 0);
    out[at[7] // - 1
        + 1] = 0;
}

fn the_access_is_quoted(queue: &TestQueue) -> Result<()> {
    let (mut out, a, pairs) = (queue.zeros(1)?, queue.upload(&[1, 9])?, queue.zeros(1)?);
    let cases = [
        (0, 9, "out[at[0]]"),
        (1, 9, "a[at[1]]"),
        (2, 9, "pairs[at[2]]"),
        (3, 9, "pairs[at[2]][at[3]]"),
        (4, 9, "a[at[4]]"),
        (4, 1, "a[ a[at[4]] as usize ]"),
        (5, 9, "a[at[5]..]"),
        (6, 9, "a[at[6] + acc.global_idx() * (1000000 + 2000000 + 3000000 + ..."),
        (7, 0, "out[at[7] + 1]"),
    ];
    for (which, index, code) in cases {
        let at = std::array::from_fn(|nth| if nth == which { index } else { 0 });
        let fault = fault_of(queue, queue.launch(blocks_of(1, 1), one_line(&mut out, &a, &pairs, at)));
        assert_eq!(fault.site.indexing, Some(Indexing { code, axis: None }));
    }
    Ok(())
}

fn each_cause(queue: &TestQueue) -> Result<()> {
    let expected = [
        (Cause::DivisionByZero, HALVE),
        (Cause::DivisionOverflow, MISBEHAVE + 8),
        (Cause::OutOfRange { index: 3, len: 3 }, MISBEHAVE + 9),
        (Cause::OutOfRange { index: 8, len: 8 }, MISBEHAVE + 10),
        (Cause::Panic("a message with \"quotes\" */ and \\".into()), MISBEHAVE + 11),
        (Cause::Panic("internal error: entered unreachable code".into()), MISBEHAVE + 12),
        (Cause::Panic("the step of `step_by` must be positive".into()), MISBEHAVE + 13),
        (Cause::OutOfRange { index: 160, len: 160 }, MISBEHAVE + 16),
    ];
    let (mut out, division) = (queue.zeros(160)?, WorkDiv::new([2, 2], [2, 20], [1, 1]));
    for (way, (cause, line)) in (0..).zip(expected) {
        let fault = fault_of(queue, queue.launch(division, misbehave(&mut out, way)));
        assert_eq!((fault.cause, fault.site.line), (cause, line), "way {way}");
        assert_eq!((&fault.block[..], &fault.thread[..]), (&[1, 1][..], &[1, 5][..]), "way {way}");
    }
    let fault = fault_of(queue, queue.launch(division, misbehave(&mut out, 0)));
    let place = format!("{}:{HALVE}, block [1, 1], thread [1, 5]", file!());
    assert_eq!(
        Error::from(fault).to_string(),
        format!("kernel `misbehave` faulted at {place}: division by zero")
    );
    queue.launch(division, misbehave(&mut out, 8))?;
    queue.wait()
}

#[kernel]
fn await_a_faulting_thread<A: Acc<Dim = U1>>(acc: &A, input: &[u32]) {
    let mut ready = acc.shared::<u32, 1>();
    loop {
        if acc.thread_idx() == 40 {
            ready[0] = input[7];
        }
        acc.sync_block();
        let is_ready = ready[0] == 1;
        acc.sync_block();
        if is_ready {
            break;
        }
    }
}

fn nothing_hangs_on_a_thread_that_faulted(queue: &TestQueue) -> Result<()> {
    let fault = fault_of(queue, queue.launch(blocks_of(1, 64), await_a_faulting_thread(&queue.zeros(7)?)));
    assert_eq!((fault.cause, fault.thread), (Cause::OutOfRange { index: 7, len: 7 }, vec![40]));
    queue.launch(blocks_of(1, 64), await_a_faulting_thread(&queue.upload(&[1; 8])?))?;
    queue.wait()
}

/// Without what one thread was to write, every other faults too.
#[kernel]
fn divide_by_what_was_written<A: Acc<Dim = U1>>(acc: &A, out: &mut [u32], input: &[u32]) {
    let mut divisor = acc.shared::<u32, 1>();
    if acc.thread_idx() == 40 {
        divisor[0] = input[7];
    }
    acc.sync_block();
    out[acc.thread_idx()] = 100 / divisor[0];
}

fn the_first_fault_is_the_one_reported(queue: &TestQueue) -> Result<()> {
    let (mut out, input) = (queue.zeros(200)?, queue.zeros(7)?);
    let fault =
        fault_of(queue, queue.launch(blocks_of(1, 200), divide_by_what_was_written(&mut out, &input)));
    assert_eq!((fault.cause, fault.thread), (Cause::OutOfRange { index: 7, len: 7 }, vec![40]));
    Ok(())
}

fn a_download_reports_an_earlier_fault(queue: &TestQueue) -> Result<()> {
    let (mut out, empty) = (queue.zeros(4)?, queue.zeros(0)?);
    let outcome =
        queue.launch(blocks_of(1, 4), copy(&mut out, &empty, 0usize)).and_then(|()| queue.download(&out));
    assert_matches!(outcome, Err(Error::Fault(_)));
    assert_eq!(queue.download(&out)?, [0; 4]);
    Ok(())
}

#[kernel]
fn greedy<A: Acc<Dim = U1>>(acc: &A, out: &mut [f64]) {
    let huge = acc.shared::<f64, { 1 << 24 }>();
    out[0] = huge[5];
}

fn too_much_shared_memory(queue: &TestQueue) -> Result<()> {
    let refusal = output(queue, 1, |out| queue.launch(blocks_of(1, 1), greedy(out)));
    assert!(
        matches!(refusal, Err(Error::KernelTooLarge { kernel: "greedy", needed: 134_217_728, .. })),
        "{refusal:?}"
    );
    Ok(())
}

conformance!(
    out_of_range_names_the_thread,
    an_index_below_zero,
    the_access_is_quoted,
    each_cause,
    nothing_hangs_on_a_thread_that_faulted,
    the_first_fault_is_the_one_reported,
    a_download_reports_an_earlier_fault,
    too_much_shared_memory,
);
