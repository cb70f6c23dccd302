//! `View` and `ViewMut`: buffers of several dimensions, in kernels.

use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Cause, Indexing, Result};

#[device]
fn around<T: Number>(u: &View<T, U2>, y: usize, x: usize) -> T {
    u[[y - 1, x]] + u[[y + 1, x]] + u[[y, x - 1]] + u[[y, x + 1]]
}

#[device]
fn relax_interior<A: Acc<Dim = U2>, T: Number>(acc: &A, out: &mut ViewMut<T, U2>, u: &View<T, U2>) {
    let [h, w] = u.extent();
    for [y, x] in acc.elements([1..h - 1, 1..w - 1]) {
        out[[y, x]] += around(u, y, x);
    }
}

#[kernel]
fn relax<A: Acc<Dim = U2>, T: Number>(acc: &A, out: ViewMut<T, U2>, u: View<T, U2>) {
    relax_interior(acc, &mut out, &u);
}

/// The two sides are halves of one buffer, so their rows interleave.
fn a_stencil_keeps_to_its_view(queue: &TestQueue) -> Result<()> {
    let (h, w) = (9, 37);
    let values = Vec::from_fn(h * 2 * w, |at| (at * at % 101) as i32);
    let mut expected = values.clone();
    for at in (1..h - 1).flat_map(|y| (1..w - 1).map(move |x| y * 2 * w + x)) {
        expected[at + w] += values[at - 2 * w] + values[at + 2 * w] + values[at - 1] + values[at + 1];
    }
    let divisions = [
        WorkDiv::covering([h, w], [4, 16]),
        WorkDiv::new([1, 2], [3, 5], [1, 1]),
        WorkDiv::new([2, 1], [1, 2], [2, 20]),
    ];
    for division in divisions {
        let mut both = queue.zeros_pitched([h, 2 * w])?;
        queue.write(&mut both, &values)?;
        let (left, mut right) = both.split_at_mut(1, w)?;
        queue.launch(division, relax(&mut right, &left))?;
        assert_eq!(queue.download(&both)?, expected, "{division}");
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
struct Cell {
    visits: u32,
    label: u16,
}

#[kernel]
fn label<A: Acc<u32, Dim = U3>>(acc: &A, cells: ViewMut<Cell, U3>, labels: View<u16, U1>) {
    let at = acc.idx::<Grid, Threads>();
    acc.atomic_add(&mut cells[at].visits, 1);
    let label = &mut cells[[at[0], at[1], at[2]]].label;
    let labels = labels[[at[2]]];
    *label = labels + 1;
}

fn each_axis_is_checked(queue: &TestQueue) -> Result<()> {
    let (mut cells, labels) = (queue.zeros_shaped([4, 5, 6])?, queue.upload(&[10, 20, 30])?);
    let mut launch = |threads| {
        let mut inner = cells.view_mut([1..3, 2..4, 3..5])?;
        queue.launch(WorkDiv::new([1; 3], threads, [1; 3]), label(&mut inner, &labels))
    };
    launch([2, 2, 2])?;
    let inside = |at: usize| {
        (1..3).contains(&(at / 30)) && (2..4).contains(&(at / 6 % 5)) && (3..5).contains(&(at % 6))
    };
    // Each of these would be within the parent.
    for (axis, threads) in [[3, 1, 1], [1, 3, 1], [1, 1, 3]].into_iter().enumerate() {
        let fault = fault_of(queue, launch(threads));
        assert_eq!(fault.cause, Cause::OutOfRange { index: 2, len: 2 });
        assert_eq!(fault.site.indexing, Some(Indexing { code: "cells[at]", axis: Some(axis) }));
        assert!(fault.to_string().ends_with(&format!("for length 2 on axis {axis}")), "{fault}");
    }
    for (at, cell) in queue.download(&cells)?.into_iter().enumerate() {
        let label = if inside(at) { (at % 6 - 2) as u16 * 10 + 1 } else { 0 };
        assert_eq!((cell.visits > 0, cell.label), (inside(at), label), "element {at}");
    }
    let mut empty = queue.zeros_shaped([2, 0, 5])?;
    let launched = queue.launch(WorkDiv::new([1; 3], [1; 3], [1; 3]), label(&mut empty, &labels));
    assert_eq!(fault_of(queue, launched).cause, Cause::OutOfRange { index: 0, len: 0 });
    Ok(())
}

conformance!(a_stencil_keeps_to_its_view, each_axis_is_checked);
