//! Spends a budget of threads on the axes of a block.

use crate::{Dim, Vector};

/// Upper bounds for a block.
#[derive(Clone, Copy)]
pub struct Budget {
    pub threads: usize,
    /// Along the last axis, unless the others are too short to use up `threads`.
    pub row: usize,
    /// A row is best a multiple of this.
    pub lanes: usize,
    /// Whether a block of any shape is best with one row in each plane.
    pub has_one_row: bool,
}

/// The threads that a grid needs along each axis. None is zero.
#[derive(Clone, Copy)]
pub struct Work<D: Dim> {
    pub threads: Vector<usize, D>,
    pub must_divide: bool,
}

pub fn power_of_two_within(limit: usize) -> usize {
    1 << limit.max(1).ilog2()
}

/// It saturates.
pub fn product(extent: &[usize]) -> usize {
    extent.iter().fold(1, |count, &len| count.saturating_mul(len))
}

/// It tries at most `limit` numbers, and at most about `√whole`.
pub fn largest_divisor(whole: usize, limit: usize) -> usize {
    let root = whole.isqrt();
    let large =
        (whole.div_ceil(limit)..=root).find(|&other| whole.is_multiple_of(other)).map(|other| whole / other);
    large.or_else(|| (1..=root.min(limit)).rev().find(|&small| whole.is_multiple_of(small))).unwrap_or(1)
}

/// The largest number whose `degree`th power is within `limit`, for up to four dimensions.
fn root(limit: usize, degree: usize) -> usize {
    match degree {
        0 | 1 => limit,
        2 => limit.isqrt(),
        3 => (1..).take_while(|side: &usize| side.pow(3) <= limit).count(),
        _ => limit.isqrt().isqrt(),
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl<D: Dim> Work<D> {
    /// A side of at most `limit` for an axis of `len`: if it can be, a multiple of `step`.
    fn side(&self, len: usize, limit: usize, step: usize) -> usize {
        let step = if step <= limit { step } else { 1 };
        if self.must_divide {
            let step = if len.is_multiple_of(step) { step } else { 1 };
            return step * largest_divisor(len / step, limit / step);
        }
        // The same number of blocks, made as even as they can be, leaves the fewest threads idle.
        let blocks = len.div_ceil(limit / step * step);
        len.div_ceil(blocks).next_multiple_of(step)
    }

    /// The last axis is the one along which memory is consecutive, so it is served first.
    pub fn free(&self, budget: Budget) -> Vector<usize, D> {
        let (last, mut block) = (D::USIZE - 1, Vector::from_fn(|_| 1));
        let row = budget.row.max(budget.threads / product(&self.threads[..last])).min(budget.threads);
        // Padding a short row to whole groups would leave most of them idle.
        let step = if self.threads[last] < budget.lanes { 1 } else { budget.lanes };
        block[last] = self.side(self.threads[last], row, step);
        let left = budget.threads / block[last];
        // Where rows are short, a power of two of them more often ends with a cache line, which cores then do not share.
        let in_powers_of_two = budget.lanes > 1 && !self.must_divide;
        self.share_out(&mut block[..last - usize::from(budget.has_one_row)], left, in_powers_of_two);
        block
    }

    pub fn near_equal(&self, budget: Budget) -> Vector<usize, D> {
        let mut block = self.threads;
        // Powers of two make whole warps and lane groups.
        self.share_out(&mut block, budget.threads, budget.lanes > 1 && !self.must_divide);
        block
    }

    /// Makes the first sides near-equal. A short axis goes first, so that what it cannot use goes to the others.
    fn share_out(&self, sides: &mut [usize], mut left: usize, in_powers_of_two: bool) {
        let (mut axes, even) = ([0, 1, 2, 3], root(left, sides.len()));
        let axes = &mut axes[..sides.len()];
        axes.sort_unstable_by_key(|&axis| (self.threads[axis].min(even), axis));
        for (done, &axis) in axes.iter().enumerate() {
            let (len, limit) = (self.threads[axis], root(left, sides.len() - done));
            sides[axis] = if in_powers_of_two && len > limit {
                power_of_two_within(limit)
            } else {
                self.side(len, limit, 1)
            };
            left /= sides[axis];
        }
    }

    pub fn equal(&self, budget: Budget) -> Vector<usize, D> {
        let combine = if self.must_divide { gcd } else { usize::max };
        let (len, limit) = (self.threads.iter().copied().fold(0, combine), root(budget.threads, D::USIZE));
        // A side that is a smaller power of two still makes whole warps, over several rows.
        let side = self.side(len, limit, power_of_two_within(limit.min(budget.lanes).min(len)));
        Vector::from_fn(|_| side)
    }
}
