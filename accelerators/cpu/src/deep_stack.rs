//! Lane code holds each local once for every lane, which is more than a thread's own stack may have room for.

use corosensei::stack::DefaultStack;
use guanaco_core::{Error, Result};
use std::cell::Cell;

/// Room for hundreds of the largest values. It is address space only: a page is committed when it is touched.
const BYTES: usize = 256 << 20;

thread_local! {
    static IDLE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
}

/// This thread's own, unless that is in use.
pub fn take() -> Result<DefaultStack> {
    let stack = IDLE.try_with(Cell::take).ok().flatten().map_or_else(|| DefaultStack::new(BYTES), Ok);
    stack.map_err(|_| Error::OutOfMemory { bytes: BYTES as u128 })
}

pub fn run(work: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut stack = take()?;
    let outcome = corosensei::on_stack(&mut stack, work);
    // A thread that is ending has nowhere to keep it.
    let _ = IDLE.try_with(|idle| idle.set(Some(stack)));
    outcome
}
