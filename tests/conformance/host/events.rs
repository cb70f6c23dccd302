//! Events, as waits, as clocks and as futures.

use super::gate::*;
use super::kernels::*;
use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Error, Event, Result};
use std::assert_matches;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

fn a_wait_binds_to_one_recording(queue: &TestQueue) -> Result<()> {
    let [first, second] = non_blocking(queue);
    let (mut x, mut y) = (queue.zeros(1)?, queue.upload(&[1])?);
    let (a, b) = (Gate::on(&first)?, Gate::on(&second)?);
    first.fill(&mut x, 4)?;
    let mut event = first.record()?;
    second.wait_for(&event)?;
    second.launch(division(), accumulate(&mut y, &x))?;
    event = second.record()?;
    a.open();
    first.wait()?;
    assert!(!event.is_complete());
    b.open();
    event.wait()?;
    assert!(event.is_complete());
    assert_eq!(queue.download(&y)?, [5]);
    Ok(())
}

fn a_queue_waits_for_any_devices_event(queue: &TestQueue) -> Result<()> {
    for other in AnyDevice::all() {
        let ([near], far, (sender, seen)) = (non_blocking(queue), Queue::non_blocking(&other)?, channel());
        let (early, late, gate) = (sender.clone(), sender, Gate::on(&near)?);
        near.host_task(move || early.send("early").unwrap())?;
        far.wait_for(&near.record()?)?;
        let passed = far.record()?;
        far.host_task(move || late.send("late").unwrap())?;
        near.wait_for(&far.record()?)?;
        assert!(!passed.is_complete());
        gate.open();
        near.wait()?;
        assert_eq!(seen.try_iter().collect::<Vec<_>>(), ["early", "late"]);
    }
    Ok(())
}

fn events_tell_the_time(queue: &TestQueue) -> Result<()> {
    for timed in [Queue::blocking(queue.device())?, Queue::non_blocking(queue.device())?] {
        let (mut values, before) = (timed.zeros(9)?, Instant::now());
        let start = timed.record()?;
        timed.launch(division(), slowly_increment(&mut values, many_steps(queue)))?;
        let end = timed.record()?;
        let elapsed = end.elapsed_since(&start)?;
        // A device's clock need not keep the host's pace exactly.
        assert!(elapsed > Duration::ZERO && elapsed < 2 * before.elapsed(), "{elapsed:?}");
        assert_eq!(start.elapsed_since(&end)?, Duration::ZERO);

        let on_host = Queue::new(&Serial::open(0)?)?.record()?.elapsed_since(&start);
        let is_gpu = queue.device().is_gpu();
        assert_eq!(on_host.err(), is_gpu.then_some(Error::DifferentClocks));
    }
    Ok(())
}

struct Bell(Sender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        let _ = self.0.send(());
    }
}

/// Polls only when it is woken, and calls `pending` after the first poll.
fn awaited(mut event: Event, pending: impl FnOnce()) -> Result<()> {
    let ((bell, rung), mut pending) = (channel(), Some(pending));
    let waker = Waker::from(Arc::new(Bell(bell)));
    loop {
        if let Poll::Ready(outcome) = Pin::new(&mut event).poll(&mut Context::from_waker(&waker)) {
            return outcome;
        }
        pending.take().into_iter().for_each(|pending| pending());
        rung.recv_timeout(PATIENCE).unwrap();
    }
}

fn an_event_is_a_future(queue: &TestQueue) -> Result<()> {
    let [held] = non_blocking(queue);
    let (mut values, gate) = (held.zeros(9)?, Gate::on(&held)?);
    held.launch(division(), slowly_increment(&mut values, many_steps(queue)))?;
    let mut event = held.record()?;
    assert!(Pin::new(&mut event).poll(&mut Context::from_waker(Waker::noop())).is_pending());
    awaited(event.clone(), || gate.open())?;
    assert!(event.is_complete());

    let launched = held.launch(division(), fail(&mut values));
    assert_matches!(launched.and_then(|()| awaited(held.record()?, || ())), Err(Error::Fault(_)));
    assert_eq!(held.download(&values)?, [1; 9]);
    Ok(())
}

conformance!(
    a_wait_binds_to_one_recording,
    a_queue_waits_for_any_devices_event,
    events_tell_the_time,
    an_event_is_a_future
);
