//! Helpers whose signature or last statement is unusual.

use crate::harness::*;
use guanaco::Result;
use guanaco::prelude::*;

#[device]
fn triple(x: u32) -> u32 {
    3 * x
}

/// It takes only values, whose types settle its generics.
#[device]
fn twice<T: Value, F: Fn(T) -> T + Copy>(f: F, x: T) -> T {
    f(f(x))
}

/// It gives nothing, though its last statement has a value.
#[device]
fn add_to<A: Acc>(acc: &A, total: &mut [u32], more: u32) {
    acc.atomic_add(&mut total[0], more);
}

#[kernel]
fn calls_both<A: Acc>(acc: &A, total: &mut [u32]) {
    add_to(acc, total, twice(triple, acc.thread_idx() as u32));
}

fn they_can_be_called(queue: &TestQueue) -> Result<()> {
    assert_eq!(output(queue, 1, |total| queue.launch(blocks_of(1, 5), calls_both(total)))?, [90]);
    Ok(())
}

/// Only the arms that its constants choose are compiled.
#[device]
fn by_constants<T: Value, const IS_DOUBLED: bool>(x: u32) -> u32 {
    let mut is_first = true;
    let mut total = if IS_DOUBLED { 2 * x } else { x };
    for _ in 0..3 {
        if is_first {
            total += 100;
        } else if const { size_of::<T>() == 8 } {
            return total + 8;
        }
        is_first = false;
    }
    total
}

#[derive(Clone, Copy, Value)]
struct Tiling(u32);

#[device]
impl Tiling {
    fn once_per_block(self) -> u32 {
        self.0
    }
}

#[kernel]
fn chooses<A: Acc<u32>>(acc: &A, out: &mut [u32]) {
    let thread = {
        let it = acc;
        it.thread_idx()
    };
    // That name is no longer `acc`'s.
    let it = Tiling(thread);
    out[thread] = by_constants::<u64, true>(thread) + 1000 * by_constants::<u8, false>(it.once_per_block());
}

fn constants_choose_arms(queue: &TestQueue) -> Result<()> {
    assert_eq!(output(queue, 2, |out| queue.launch(blocks_of(1, 2), chooses(out)))?, [100_108, 101_110]);
    Ok(())
}

conformance!(they_can_be_called, constants_choose_arms);
