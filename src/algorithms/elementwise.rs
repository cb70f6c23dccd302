//! The algorithms in which no element depends on another.

use super::Function;
use super::input::fits;
use super::input::same_length;
use crate::prelude::*;
use crate::{Readable, Result};

#[kernel]
fn count_up<A: Acc, T: Number>(acc: &A, out: &mut [T], first: T, step: T) {
    for i in acc.elements(out.len()) {
        out[i] = first + T::of(i) * step;
    }
}

#[kernel]
fn map_each<A: Acc, X: Readable, T: Element>(acc: &A, out: &mut [T], x: &[X], function: impl Fn(X) -> T) {
    for i in acc.elements(out.len()) {
        out[i] = function(x[i]);
    }
}

#[kernel]
fn replace_each<A: Acc, T: Element>(acc: &A, values: &mut [T], function: impl Fn(T) -> T) {
    for i in acc.elements(values.len()) {
        values[i] = function(values[i]);
    }
}

#[kernel]
fn zip_each<A: Acc, X: Readable, Y: Readable, T: Element>(
    acc: &A,
    out: &mut [T],
    x: &[X],
    y: &[Y],
    function: impl Fn(X, Y) -> T,
) {
    for i in acc.elements(out.len()) {
        out[i] = function(x[i], y[i]);
    }
}

/// Sets every element, as [`Queue::fill`] does.
pub fn fill<T: Readable, D: Device>(queue: &Queue<D>, out: &mut Region<T, D>, value: T) -> Result<()> {
    queue.fill(out, value)
}

/// Sets `out[i]` to `first + T::of(i) * step`. Integers wrap.
pub fn iota<T: Number, D: Device>(queue: &Queue<D>, out: &mut Region<T, D>, first: T, step: T) -> Result<()> {
    queue.launch([out.len()], count_up(out, first, step))
}

/// Sets `out[i]` to `function(x[i])`.
pub fn map<X: Readable, T: Element, D: Device>(
    queue: &Queue<D>,
    out: &mut Region<T, D>,
    x: &Region<X, D>,
    function: impl Function<(X,), T>,
) -> Result<()> {
    fits(x.len(), out.len())?;
    queue.launch([out.len()], map_each(out, x, function))
}

/// Sets `values[i]` to `function(values[i])`.
pub fn map_in_place<T: Element, D: Device>(
    queue: &Queue<D>,
    values: &mut Region<T, D>,
    function: impl Function<(T,), T>,
) -> Result<()> {
    queue.launch([values.len()], replace_each(values, function))
}

/// Sets `out[i]` to `function(x[i], y[i])`.
pub fn zip<X: Readable, Y: Readable, T: Element, D: Device>(
    queue: &Queue<D>,
    out: &mut Region<T, D>,
    x: &Region<X, D>,
    y: &Region<Y, D>,
    function: impl Function<(X, Y), T>,
) -> Result<()> {
    same_length("the inputs", x.len(), y.len())?;
    fits(x.len(), out.len())?;
    queue.launch([out.len()], zip_each(out, x, y, function))
}
