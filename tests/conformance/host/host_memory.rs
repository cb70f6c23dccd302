//! Pinned memory, and the user's own slices.

use super::gate::*;
use super::kernels::*;
use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Error, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};

fn a_copys_source_may_be_dropped_at_once(queue: &TestQueue) -> Result<()> {
    let [held] = non_blocking(queue);
    let (mut from_pageable, mut from_pinned) = (queue.zeros(1000)?, queue.zeros(1000)?);
    let (mut pageable, mut pinned) = (Vec::from_fn(1000, |i| i as u32 + 1), queue.pinned(1000)?);
    pinned.as_mut_slice()?.copy_from_slice(&pageable);
    let gate = Gate::on(&held)?;
    held.write(&mut from_pageable, &pageable)?;
    held.copy(&mut from_pinned, &pinned)?;
    pageable.fill(9);
    drop(pinned);
    queue.pinned::<u32>(1000)?.as_mut_slice()?.fill(9);
    gate.open();
    for buffer in [from_pageable, from_pinned] {
        assert_eq!(held.download(&buffer)?.iter().sum::<u32>(), 500_500);
    }
    Ok(())
}

fn kernels_and_the_host_share_a_host_buffer(queue: &TestQueue) -> Result<()> {
    let [ahead] = non_blocking(queue);
    let (mut shared, mut sums) = (ahead.pinned_shaped([2, 3])?, ahead.zeros(6)?);
    assert_eq!(shared.as_slice()?, [0; 6]);
    ahead.launch(division(), slowly_increment(&mut shared.flat_mut()?, many_steps(queue)))?;
    assert_eq!(shared.as_slice()?, [1; 6]);
    ahead.launch(division(), slowly_increment(&mut sums, many_steps(queue)))?;
    ahead.launch(division(), accumulate(&mut sums, &shared.flat()?))?;
    shared.as_mut_slice()?.fill(5);
    ahead.fill(&mut shared.view_mut((.., ..1))?, 8)?;
    ahead.copy(&mut shared.view_mut((.., 2..))?, &sums.view(..2)?.reshape([2, 1])?)?;
    assert_eq!(shared.as_slice()?, [8, 5, 2, 8, 5, 2]);
    Ok(())
}

fn a_cpu_works_on_the_users_slice(queue: &TestQueue) -> Result<()> {
    let (mut out, input) = ([1u32; 40], [2; 40]);
    let outcome = queue.scope(|scope| {
        queue.launch(division(), accumulate(&mut scope.view_mut(&mut out[1..38])?, &scope.view(&input[3..])?))
    });
    if queue.device().is_gpu() {
        assert_eq!(outcome, Err(Error::NotOnHost { device: queue.device().to_string() }));
        return Ok(());
    }
    assert_eq!(
        (outcome, out.to_vec()),
        (Ok(()), Vec::from_fn(40, |i| if (1..38).contains(&i) { 3 } else { 1 }))
    );

    let [ahead] = non_blocking(queue);
    let outcome = ahead.scope(|scope| ahead.launch(division(), fail(&mut scope.view_mut(&mut out)?)));
    assert_eq!(fault_of(queue, outcome).kernel, "fail");
    let outcome = queue.scope(|scope| ahead.launch(division(), fail(&mut scope.view_mut(&mut out)?)));
    assert!(outcome.is_err() && outcome == ahead.wait());
    Ok(())
}

/// The work is in another queue, behind a slow kernel and a gate that opens only as the closure is left.
fn a_scope_outlives_its_work(queue: &TestQueue) -> Result<()> {
    let (host, [held]) = (Queue::new(&Serial::open(0)?)?, non_blocking(queue));
    let mut source = held.zeros(100)?;
    for (round, ending) in (1..).zip([|| Ok(()), || Err(Error::NotContiguous), || panic!("on purpose")]) {
        let mut out = [0; 100];
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            host.scope(|scope| {
                let (mut view, _gate) = (scope.view_mut(&mut out)?, Gate::on(&held)?);
                held.launch(division(), slowly_increment(&mut source, many_steps(queue)))?;
                held.copy(&mut view, &source)?;
                std::mem::forget(view);
                ending()
            })
        }));
        assert_eq!((out, outcome.is_err()), ([round; 100], round == 3));
    }
    Ok(())
}

conformance!(
    a_copys_source_may_be_dropped_at_once,
    kernels_and_the_host_share_a_host_buffer,
    a_cpu_works_on_the_users_slice,
    a_scope_outlives_its_work,
);
