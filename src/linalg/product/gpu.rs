//! A block has a tile of the result, and a thread up to 8 × 8 of its entries in registers. The next slices of the operands are
//! loaded while those in shared memory are multiplied.
//!
//! Each 32 threads have 32 columns, laid out as [`warp_mul_add`](crate::WarpOps::warp_mul_add) wants them.

use super::Operation;
use crate::Result;
use crate::linalg::Entry;
use crate::prelude::*;
use guanaco_macros::device_for_gpus;

/// The threads of a block, and the columns of its tile.
const WIDTH: usize = 128;
const SIDE: usize = 8;
const DEPTH: usize = 8;
/// Padded, so that the four rows of a slice that a warp reads at once are in different banks.
const LEFT_PITCH: usize = SIDE * SIDE + 4;
const RIGHT_PITCH: usize = WIDTH + 4;
/// So many rows of tiles are worked on together, so that the operands stay in the cache.
const BAND: usize = 16;

/// A thread's rows.
#[device_for_gpus]
fn rows_held<T: Entry>() -> usize {
    (64 / T::BYTES).min(SIDE)
}

/// `slice` is the first row of the slices in shared memory.
#[device_for_gpus]
fn take_slice<A: Acc, T: Entry>(
    acc: &A,
    sums: &mut [T; SIDE * SIDE],
    lefts: &[T],
    rights: &[T],
    slice: usize,
) {
    let (y, x, left) = (acc.thread_idx() % 32 / 4, acc.thread_idx() % 4, acc.thread_idx() / 32 * 32);
    if T::IS_F64 && acc.has_matrix_unit() {
        for k in (0..DEPTH).step_by(4) {
            let (row, mut right) = (slice + k + x, [0.0; SIDE / 2]);
            for j in 0..SIDE / 2 {
                right[j] = rights[row * RIGHT_PITCH + left + 8 * j + y].as_f64();
            }
            for i in 0..SIDE / 2 {
                let (upper, lower) =
                    (lefts[row * LEFT_PITCH + 16 * i + y], lefts[row * LEFT_PITCH + 16 * i + 8 + y]);
                for j in 0..SIDE / 2 {
                    let (at, mut part) = (2 * (i * SIDE + j), [0.0; 4]);
                    for entry in 0..4 {
                        part[entry] = sums[at + entry / 2 * SIDE + entry % 2].as_f64();
                    }
                    part = acc.warp_mul_add([-upper.as_f64(), -lower.as_f64()], right[j], part);
                    for entry in 0..4 {
                        sums[at + entry / 2 * SIDE + entry % 2] = T::of_f64(part[entry]);
                    }
                }
            }
        }
        return;
    }
    for row in slice..slice + DEPTH {
        let mut right = [T::ZERO; SIDE];
        for j in 0..SIDE {
            right[j] = rights[row * RIGHT_PITCH + left + j / 2 * 8 + 2 * x + j % 2];
        }
        for i in 0..rows_held::<T>() {
            let factor = lefts[row * LEFT_PITCH + 8 * i + y];
            for j in 0..SIDE {
                sums[i * SIDE + j] = sums[i * SIDE + j].less_product(factor, right[j]);
            }
        }
    }
}

#[kernel(for_gpus)]
fn multiply_tiles<A: Acc<Dim = U1>, T: Entry, const IS_TRANSPOSED: bool>(
    acc: &A,
    c: ViewMut<T, U2>,
    a: View<T, U2>,
    b: View<T, U2>,
    is_assigned: bool,
) {
    let mut lefts = acc.shared::<T, { 2 * DEPTH * LEFT_PITCH }>();
    let mut rights = acc.shared::<T, { 2 * DEPTH * RIGHT_PITCH }>();
    let ([m, n], [depth, _], thread, rows) = (c.extent(), b.extent(), acc.thread_idx(), rows_held::<T>());
    let (in_band, height) = (BAND * n.div_ceil(WIDTH), SIDE * rows);
    let (band, tile) = (acc.block_idx() / in_band * BAND, acc.block_idx() % in_band);
    let across = m.div_ceil(height).saturating_sub(band).clamp(1, BAND);
    let (top, left) = ((band + tile % across) * height, tile / across * WIDTH);
    // Four neighbouring threads have four neighbouring columns, so those are stored shuffled.
    let (y, x) = (top + thread % 32 / 4, left + thread / 32 * 32 + thread % 4);
    let stored_column = thread / 8 * 8 + thread % 4 * 2 + thread % 8 / 4;
    let (own_row, own_k) =
        if IS_TRANSPOSED { (thread % 16, thread / 16) } else { (thread / DEPTH, thread % DEPTH) };

    let mut sums = [T::ZERO; SIDE * SIDE];
    if !is_assigned {
        for i in 0..rows {
            for j in 0..SIDE {
                if y + 8 * i < m && x + 4 * j < n {
                    sums[i * SIDE + j] = c[[y + 8 * i, x + 4 * j]];
                }
            }
        }
    }
    for slice in 0..depth.div_ceil(DEPTH) + 1 {
        // Beyond an operand it loads the nearest entry, so that no branch holds the loads up.
        let (first, mut next_lefts, mut next_rights) = (slice * DEPTH, [T::ZERO; SIDE / 2], [T::ZERO; DEPTH]);
        for at in 0..rows / 2 {
            let (row, k) = ((top + own_row + 16 * at).min(m - 1), (first + own_k).min(depth - 1));
            next_lefts[at] = if IS_TRANSPOSED { a[[k, row]] } else { a[[row, k]] };
        }
        for k in 0..DEPTH {
            next_rights[k] = b[[(first + k).min(depth - 1), (left + thread).min(n - 1)]];
        }
        if slice > 0 {
            take_slice(acc, &mut sums, &lefts, &rights, (slice + 1) % 2 * DEPTH);
        }
        let filled = slice % 2 * DEPTH;
        for at in 0..rows / 2 {
            let entry = if is_assigned { next_lefts[at].negated() } else { next_lefts[at] };
            lefts[(filled + own_k) * LEFT_PITCH + own_row + 16 * at] =
                if first + own_k < depth { entry } else { T::ZERO };
        }
        for k in 0..DEPTH {
            rights[(filled + k) * RIGHT_PITCH + stored_column] =
                if first + k < depth { next_rights[k] } else { T::ZERO };
        }
        acc.sync_block();
    }
    for i in 0..rows {
        for j in 0..SIDE {
            if y + 8 * i < m && x + 4 * j < n {
                c[[y + 8 * i, x + 4 * j]] = sums[i * SIDE + j];
            }
        }
    }
}

pub(in crate::linalg) fn launch<T: Entry, D: Device>(
    queue: &Queue<D>,
    c: &mut Region<T, D, U2>,
    a: &Region<T, D, U2>,
    b: &Region<T, D, U2>,
    operation: Operation,
) -> Result<()> {
    let tiles = c.extent()[0].div_ceil(SIDE * rows_held::<T>()) * c.extent()[1].div_ceil(WIDTH);
    let tiles = WorkDiv::new([tiles], [WIDTH], [1]);
    match operation {
        Operation::SubtractTransposed => queue.launch(tiles, multiply_tiles::<_, T, true>(c, a, b, false)),
        _ => queue.launch(tiles, multiply_tiles::<_, T, false>(c, a, b, operation == Operation::Assign)),
    }
}
