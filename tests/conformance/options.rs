//! `Option`, and the patterns that open one.

use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Cause, Result};

#[device]
fn half(n: u32) -> Option<u32> {
    (n & 1 == 0 && n > 0).then_some(n / 2)
}

#[device]
fn quarter_less_three(n: u32) -> Option<u32> {
    half(half(n)?)?.checked_sub(3)
}

#[device]
fn or_zero(option: Option<(u32, bool)>) -> u32 {
    let Some((value, true)) = option else { return 0 };
    value
}

#[device]
fn opens(g: u32) -> u32 {
    let (mut odd, mut last) = (g, None);
    while let Some(halved) = half(odd) {
        (odd, last) = (halved, Some(odd));
    }
    let class = match quarter_less_three(g) {
        None => 1,
        Some(0..=2) => 2,
        Some(large) if large > 50 => 3,
        Some(_) => 4,
    };
    let last = if let Some(g) = last { g } else { g + 7 };
    let flags = half(g).is_some() as u32 + 2 * half(g + 2).is_none() as u32;
    odd + 3000 * class
        + last * 20_000
        + flags
        + or_zero(Some((g, g > 9)))
        + or_zero(None)
        + half(2 * g + 2).unwrap()
}

agrees_with_host!(opens);

#[kernel]
fn neighbours<A: Acc<Dim = U1>>(acc: &A, out: &mut [i32], values: &[i32], must_exist: bool) {
    let g = acc.global_idx();
    let left = values.get(g.wrapping_sub(1)).copied().unwrap_or(-1);
    out[g] = if let Some(&right) = values.get(g + 1) { left + right } else { left * 100 };
    if must_exist {
        out[g] = *values.get(g + 1).unwrap();
    }
}

fn get_is_none_out_of_range(queue: &TestQueue) -> Result<()> {
    let values = queue.upload(&[1, 2, 3, 4])?;
    let got = output(queue, 6, |out| queue.launch(blocks_of(1, 6), neighbours(out, &values, false)))?;
    assert_eq!(got, [1, 4, 6, 300, 400, -100]);
    let fault =
        fault_of(queue, queue.launch(blocks_of(1, 4), neighbours(&mut queue.zeros(4)?, &values, true)));
    assert_eq!(
        (fault.cause, fault.thread),
        (Cause::Panic("called `Option::unwrap()` on a `None` value".into()), vec![3])
    );
    Ok(())
}

conformance!(get_is_none_out_of_range);
