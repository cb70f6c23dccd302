//! `println!` in lane code.

use super::group::{EACH_LANE, SILENT};
use super::{Group, Isa, Mask, Shape, Val};
use guanaco_core::{Line, Value};
use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

thread_local! {
    /// In a sweep the lanes are one thread's iterations, so their lines wait to be put in that thread's order.
    static HELD_BACK: RefCell<Vec<(usize, Line)>> = const { RefCell::new(Vec::new()) };
    static HELD_STEP: Cell<u32> = const { Cell::new(EACH_LANE) };
}

/// Spares the sweeps of a program that never prints from looking.
static HAS_HELD_BACK: AtomicBool = AtomicBool::new(false);

#[inline(never)]
pub fn print<T: Value>(group: Group<impl Isa>, mask: Mask, values: Val<T, impl Shape>, line: fn(T) -> Line) {
    let lines = mask.lanes().map(|lane| (lane, line(values.lane(lane))));
    match group.only {
        SILENT => {}
        EACH_LANE => lines.for_each(|(_, line)| line.print()),
        step => {
            if HELD_STEP.replace(step) != step {
                flush();
            }
            HAS_HELD_BACK.store(true, Relaxed);
            let mut lines = lines.collect();
            HELD_BACK.with_borrow_mut(|held| held.append(&mut lines));
        }
    }
}

/// Ends the sweeps of a group, or one step.
#[inline]
pub fn flush() {
    #[cold]
    #[inline(never)]
    fn print_in_order() {
        let mut lines = HELD_BACK.take();
        lines.sort_by_key(|(lane, _)| *lane);
        lines.into_iter().for_each(|(_, line)| line.print());
    }
    if HAS_HELD_BACK.load(Relaxed) {
        print_in_order();
    }
}
