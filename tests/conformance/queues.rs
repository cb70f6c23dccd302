//! Buffers, copies and order.

use crate::harness::*;
use crate::tested_device::Tested;
use guanaco::prelude::*;
use guanaco::{Error, Result};

fn copies(queue: &TestQueue) -> Result<()> {
    let (mut a, mut b, mut host) = (queue.upload(&[1u8, 2, 3])?, queue.zeros(3)?, [9; 3]);
    assert_eq!(queue.download(&b)?, [0; 3]);
    queue.copy(&mut b, &a)?;
    queue.write(&mut a, &[4, 5, 6])?;
    queue.read(&mut host, &b)?;
    assert_eq!((host, queue.download(&a)?), ([1, 2, 3], vec![4, 5, 6]));

    assert_eq!(queue.write(&mut a, &[1, 2]), Err(Error::LengthMismatch { from: 2, to: 3 }));
    assert_eq!(queue.read(&mut [0; 4], &a), Err(Error::LengthMismatch { from: 3, to: 4 }));
    assert_eq!(
        queue.copy(&mut queue.zeros(0)?, &a),
        Err(Error::ExtentMismatch { from: vec![3], to: vec![0] })
    );
    assert_eq!(queue.download(&a)?, [4, 5, 6]);
    Ok(())
}

#[kernel]
fn slowly_add<A: Acc>(acc: &A, out: &mut [u32], input: &[u32], times: u32) {
    for i in acc.elements(out.len()) {
        for _ in 0..times {
            out[i] += input[i];
        }
    }
}

fn empty_buffers(queue: &TestQueue) -> Result<()> {
    let (mut empty, other) = (queue.upload::<u32>(&[])?, queue.zeros(0)?);
    queue.copy(&mut empty, &other)?;
    queue.launch(blocks_of(2, 3), slowly_add(&mut empty, &other, 1))?;
    assert_eq!(queue.download(&empty)?, []);
    Ok(())
}

fn reused_memory_is_zeroed(queue: &TestQueue) -> Result<()> {
    for _ in 0..3 {
        drop(queue.upload(&[7u64; 1000])?);
        assert_eq!(queue.download(&queue.zeros::<u64>(1000)?)?, [0; 1000]);
    }
    Ok(())
}

fn a_size_that_overflows(queue: &TestQueue) -> Result<()> {
    assert_eq!(
        queue.zeros::<f64>(usize::MAX).err(),
        Some(Error::OutOfMemory { bytes: 8 * usize::MAX as u128 })
    );
    Ok(())
}

/// A race, so a pass is weak evidence; the kernel is slow enough to lose it on a GPU.
fn work_on_a_buffer_is_ordered_across_queues(first: &TestQueue) -> Result<()> {
    let second = Queue::new(first.device())?;
    let (mut sums, mut copy) = (first.zeros(64)?, second.zeros(64)?);
    for round in 1..=4 {
        let mut ones = second.upload(&[1; 64])?;
        first.launch(blocks_of(1, 64), slowly_add(&mut sums, &ones, 500))?;
        second.write(&mut ones, &[0; 64])?;
        first.launch(blocks_of(1, 64), slowly_add(&mut sums, &second.upload(&[2; 64])?, 500))?;
        // This may take the memory that was just dropped.
        let _nines = second.upload(&[9; 64])?;
        second.copy(&mut copy, &sums)?;
        assert_eq!(second.download(&copy)?, [round * 1500; 64]);
    }
    Ok(())
}

fn host_threads_share_a_queue(queue: &TestQueue) -> Result<()> {
    let input = &queue.upload(&Vec::from_fn(500, |i| i as u32))?;
    std::thread::scope(|scope| {
        let sums = |times| {
            move || output(queue, 500, |out| queue.launch(blocks_of(4, 37), slowly_add(out, input, times)))
        };
        for (times, thread) in (0..).zip([0, 1, 2, 3].map(|times| scope.spawn(sums(times)))) {
            assert_eq!(thread.join().unwrap()?, Vec::from_fn(500, |i| i as u32 * times));
        }
        Ok(())
    })
}

fn a_buffer_of_another_device_is_refused(queue: &TestQueue) -> Result<()> {
    let name = if queue.device().to_string() == "serial" { "threaded" } else { "serial" };
    let (mut foreign, own) = (Queue::new(&Tested::plain(name.parse()?))?.zeros(2)?, queue.zeros(2)?);
    let refusal = Some(Error::WrongDevice { buffer: name.into(), queue: queue.device().to_string() });
    assert_eq!(queue.launch(blocks_of(1, 2), slowly_add(&mut foreign, &own, 1)).err(), refusal);
    assert_eq!(queue.fill(&mut foreign, 1).err(), refusal);
    let (plain, strict) = (Checked::open(0)?, Checked::open(0)?.reporting_overflow());
    let alike = Queue::new(&strict)?.fill(&mut Queue::new(&plain)?.zeros(2)?, 1);
    assert!(matches!(alike, Err(Error::WrongDevice { buffer, queue }) if buffer != queue));
    Ok(())
}

conformance!(
    copies,
    empty_buffers,
    reused_memory_is_zeroed,
    a_size_that_overflows,
    work_on_a_buffer_is_ordered_across_queues,
    host_threads_share_a_queue,
    a_buffer_of_another_device_is_refused,
);
