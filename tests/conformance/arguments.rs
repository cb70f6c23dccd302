//! Structs that hold buffers.

use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Cause, Result};

#[derive(Arguments)]
struct Sparse<'a, T> {
    starts: &'a [u32],
    columns: &'a [u32],
    values: &'a [T],
    shape: [usize; 2],
}

#[derive(Arguments)]
struct Update<'a, T: Real> {
    out: &'a mut [T],
    visits: &'a mut [u32],
    input: &'a [T],
    scale: T,
}

#[device]
fn row_product<T: Real>(matrix: &Sparse<'_, T>, row: usize, input: &[T], scale: T) -> T {
    let (values, mut sum) = (matrix.values, T::zero());
    for entry in matrix.starts[row]..matrix.starts[row + 1] {
        sum += values[entry] * input[matrix.columns[entry]];
    }
    sum * scale
}

#[device]
fn visit<T: Real>(acc: &impl Acc, update: &mut Update<'_, T>, row: usize) {
    update.visits[row] += acc.thread_count() as u32;
}

#[kernel]
fn multiply<A: Acc, T: Real>(
    acc: &A,
    bias: T,
    matrix: Sparse<'_, T>,
    mut update: Update<'_, T>,
    extra_rows: usize,
) {
    assert_eq!(update.input.len(), matrix.shape[1]);
    for row in acc.elements(matrix.shape[0] + extra_rows) {
        update.out[row] = row_product(&matrix, row, update.input, update.scale) + bias * update.scale.abs();
        visit(acc, &mut update, row);
    }
}

fn a_struct_holds_buffers(queue: &TestQueue) -> Result<()> {
    let (starts, columns) = (queue.upload(&[0, 2, 2, 5])?, queue.upload(&[0, 3, 1, 2, 3])?);
    let (values, input) =
        (queue.upload(&[1.0, 2.0, 3.0, 4.0, 5.0])?, queue.upload(&[1.0, 10.0, 100.0, 1000.0])?);
    let (mut out, mut visits) = (queue.zeros(3)?, queue.zeros(3)?);
    let mut launch = |extra_rows| {
        let matrix = SparseArgs { starts: &starts, columns: &columns, values: &values, shape: [3, 4] };
        let update = UpdateArgs { out: &mut out, visits: &mut visits, input: &input, scale: -2.0 };
        queue.launch(blocks_of(1, 2), multiply(0.25, matrix, update, extra_rows))?;
        Ok((queue.download(&out)?, queue.download(&visits)?))
    };
    assert_eq!(launch(0)?, (vec![-4001.5, 0.5, -10859.5], vec![2, 2, 2]));
    assert_eq!(fault_of(queue, launch(1).map(drop)).cause, Cause::OutOfRange { index: 4, len: 4 });
    Ok(())
}

conformance!(a_struct_holds_buffers);
