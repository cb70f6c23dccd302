//! Substitution with the factors of an LU: solve a block on the diagonal, take it off the other equations, repeat.

use crate::Result;
use crate::prelude::*;

const BLOCK: usize = 64;

#[derive(Clone, Copy)]
pub enum Triangle {
    L,
    U,
    LTransposed,
    UTransposed,
}

/// How far apart the entries of a column are, and those of a row.
type Strides = (usize, usize);

/// Solves for the unknowns `first..first + len`, with a thread for each.
#[kernel]
fn solve_block<A: Acc<Dim = U1>, T: Real>(
    acc: &A,
    x: &mut [T],
    a: &[T],
    (first, len): (usize, usize),
    (down, across): Strides,
    (forwards, unit): (bool, bool),
) {
    let mut solved = acc.shared::<T, BLOCK>();
    let thread = acc.thread_idx();
    if thread >= len {
        return;
    }
    let start = (first + thread) * down + first * across;
    let mut sum = x[first + thread];
    for step in 0..len {
        let known = if forwards { step } else { len - 1 - step };
        if thread == known {
            solved[known] = if unit { sum } else { sum / a[start + known * across] };
        }
        acc.sync_block();
        if forwards && thread > known || !forwards && thread < known {
            sum = (-a[start + known * across]).mul_add(solved[known], sum);
        }
    }
    x[first + thread] = solved[thread];
}

/// Takes the unknowns `first..first + len` off the equations `top..bottom`, with a thread for each of those.
#[kernel]
fn take_off<A: Acc<Dim = U1>, T: Real>(
    acc: &A,
    x: &mut [T],
    a: &[T],
    (first, len): (usize, usize),
    (down, across): Strides,
    (top, bottom): (usize, usize),
) {
    let row = top + acc.global_idx();
    if row < bottom {
        let mut sum = T::zero();
        for col in first..first + len {
            sum = a[row * down + col * across].mul_add(x[col], sum);
        }
        x[row] -= sum;
    }
}

/// Solves with one triangle of `factors`, and then the result with the other.
pub fn solve<T: Real, D: Device>(
    queue: &Queue<D>,
    factors: &Buffer<T, D>,
    b: &[T],
    triangles: [Triangle; 2],
) -> Result<Vec<T>> {
    let (n, mut x) = (b.len(), queue.upload(b)?);
    for triangle in triangles {
        let (strides, forwards, unit) = match triangle {
            Triangle::L => ((n, 1), true, true),
            Triangle::U => ((n, 1), false, false),
            Triangle::LTransposed => ((1, n), false, true),
            Triangle::UTransposed => ((1, n), true, false),
        };
        let blocks = n.div_ceil(BLOCK);
        for step in 0..blocks {
            let first = BLOCK * if forwards { step } else { blocks - 1 - step };
            let block = (first, BLOCK.min(n - first));
            queue.launch(
                WorkDiv::new([1], [BLOCK], [1]),
                solve_block(&mut x, factors, block, strides, (forwards, unit)),
            )?;
            let (top, bottom) = if forwards { (first + block.1, n) } else { (0, first) };
            queue.launch(
                WorkDiv::covering([bottom - top], [BLOCK]),
                take_off(&mut x, factors, block, strides, (top, bottom)),
            )?;
        }
    }
    queue.download(&x)
}
