//! What a device may do differently where a kernel cannot tell: the order of threads, zeroing, and checks in loops.

use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Cause, Result};

#[kernel]
fn by_grid<A: Acc<Dim = U3>>(acc: &A, out: &mut [u32], wild: usize) {
    let (at, len) = (acc.idx::<Grid, Threads>(), acc.extent::<Grid, Threads>());
    let g = (at[0] * len[1] + at[1]) * len[2] + at[2];
    out[if g == wild { out.len() } else { g }] += 1 + acc.global_idx() as u32;
}

#[kernel]
fn by_block<A: Acc<Dim = U3>>(acc: &A, out: &mut [u32], wild: usize) {
    let (block, thread, len) =
        (acc.idx::<Grid, Blocks>(), acc.idx::<Block, Threads>(), acc.extent::<Block, Threads>());
    let (z, y, x) =
        (block[0] * len[0] + thread[0], block[1] * len[1] + thread[1], block[2] * len[2] + thread[2]);
    let g = (z * acc.extent::<Grid, Threads>()[1] + y) * acc.extent::<Grid, Threads>()[2] + x;
    out[if g == wild { out.len() } else { g }] += 1 + acc.global_idx() as u32;
}

fn each_thread_runs_once_and_is_named_in_its_fault(queue: &TestQueue) -> Result<()> {
    for (blocks, threads) in
        [([2, 3, 5], [1, 8, 8]), ([3, 2, 7], [2, 3, 5]), ([1, 2, 90], [1, 2, 48]), ([5, 1, 1], [3, 1, 1])]
    {
        let (division, grid) =
            (WorkDiv::new(blocks, threads, [1; 3]), [0, 1, 2].map(|axis| blocks[axis] * threads[axis]));
        let len = grid.iter().product();
        let wild = len * 5 / 7;
        let at = [wild / grid[2] / grid[1], wild / grid[2] % grid[1], wild % grid[2]];
        for names_blocks in [false, true] {
            let launch = |out: &mut Buffer<u32, _>, wild| {
                if names_blocks {
                    queue.launch(division, by_block(out, wild))
                } else {
                    queue.launch(division, by_grid(out, wild))
                }
            };
            assert!(
                output(queue, len, |out| launch(out, usize::MAX))? == Vec::from_fn(len, |g| 1 + g as u32),
                "{division}"
            );
            let fault = fault_of(queue, launch(&mut queue.zeros(len)?, wild));
            assert_eq!(fault.block, [0, 1, 2].map(|axis| at[axis] / threads[axis]), "{division}");
            assert_eq!(fault.thread, [0, 1, 2].map(|axis| at[axis] % threads[axis]), "{division}");
        }
    }
    Ok(())
}

#[kernel]
fn sparse<A: Acc<Dim = U1>>(acc: &A, sums: &mut [f32], starts: &[u32], columns: &[u32], x: &[f32]) {
    let (row, mut sum) = (acc.global_idx(), 0.5);
    for at in starts[row]..starts[row + 1] {
        sum = 2.0 * sum + x[columns[at as usize] as usize];
    }
    sums[row] = sum;
}

fn sparse_rows(queue: &TestQueue) -> Result<()> {
    let starts = Vec::from_fn(41, |row| (0..row).map(|earlier| earlier as u32 * 5 % 11).sum::<u32>());
    let (mut columns, x) =
        (Vec::from_fn(starts[40] as usize, |at| at as u32 * 7 % 13), Vec::from_fn(13, |at| at as f32));
    let launch = |starts: &[u32], columns: &[u32], sums: &mut Buffer<f32, _>| {
        queue.launch(
            blocks_of(2, 20),
            sparse(sums, &queue.upload(starts)?, &queue.upload(columns)?, &queue.upload(&x)?),
        )
    };
    let of_row = |row: usize| {
        (starts[row]..starts[row + 1]).fold(0.5, |sum, at| 2.0 * sum + x[columns[at as usize] as usize])
    };
    assert_eq!(output(queue, 40, |sums| launch(&starts, &columns, sums))?, Vec::from_fn(40, of_row));

    // A last row that runs a little past the end, and one that would run for minutes.
    for end in [starts[40] + 2, u32::MAX] {
        let fault =
            fault_of(queue, launch(&[&starts[..40], &[end]].concat(), &columns, &mut queue.zeros(40)?));
        assert_eq!(
            (fault.cause, &fault.thread[..]),
            (Cause::out_of_range(starts[40], columns.len()), &[19][..])
        );
    }
    // Of two bad columns in a row, the first is reported.
    columns[starts[23] as usize + 1..][..2].copy_from_slice(&[13, u32::MAX]);
    let fault = fault_of(queue, launch(&starts, &columns, &mut queue.zeros(40)?));
    assert_eq!((fault.cause, &fault.thread[..]), (Cause::out_of_range(13, 13), &[3][..]));
    Ok(())
}

#[kernel]
fn strided_lookups<A: Acc<Dim = U1>>(acc: &A, sums: &mut [f32], columns: &[u32], x: &[f32], step: usize) {
    let (t, mut sum) = (acc.global_idx(), 0.0);
    for at in (t..columns.len()).step_by(step) {
        sum = 2.0 * sum + x[columns[at] as usize];
    }
    sums[t] = sum;
}

fn lookups_at_any_step(queue: &TestQueue) -> Result<()> {
    let (columns, x) = (Vec::from_fn(19, |at| at as u32 * 7 % 13), Vec::from_fn(13, |at| at as f32));
    for step in [1, 3, 18, 1 << 20, 1 << 31, usize::MAX] {
        let of_thread =
            |t| columns.iter().skip(t).step_by(step).fold(0.0, |sum, &col| 2.0 * sum + x[col as usize]);
        let (columns, x) = (queue.upload(&columns)?, queue.upload(&x)?);
        let sums = output(queue, 20, |sums| {
            queue.launch(blocks_of(1, 20), strided_lookups(sums, &columns, &x, step))
        })?;
        assert_eq!(sums, Vec::from_fn(20, of_thread), "by {step}");
    }
    Ok(())
}

/// Only some threads write before the barrier. With `PAST`, some read an element that is no thread's.
#[kernel]
fn partly_written<A: Acc<Dim = U2>, const PAST: usize>(acc: &A, out: &mut [u32], rows: usize) {
    let mut tile = acc.shared::<[u32; 9], 8>();
    let (y, x) = (acc.idx::<Block, Threads>()[0], acc.idx::<Block, Threads>()[1]);
    if y < rows {
        tile[y][x] += 1;
    }
    acc.sync_block();
    let seen = tile[x][y + PAST];
    acc.sync_block();
    // The next block on this core or multiprocessor must not see it.
    tile[y][x + 1] = 77;
    acc.sync_block();
    out[acc.block_idx() * 64 + acc.thread_idx()] = seen + tile[y][x + 1] - 77;
}

fn shared_arrays_start_zeroed_in_every_block(queue: &TestQueue) -> Result<()> {
    let division = WorkDiv::new([1, 40], [8, 8], [1, 1]);
    for rows in [8, 3, 3] {
        let expected =
            |past: usize| Vec::from_fn(40 * 64, |at| u32::from(at % 8 < rows && at / 8 % 8 + past < 8));
        assert!(
            output(queue, 40 * 64, |out| queue.launch(division, partly_written::<_, 0>(out, rows)))?
                == expected(0)
        );
        assert!(
            output(queue, 40 * 64, |out| queue.launch(division, partly_written::<_, 1>(out, rows)))?
                == expected(1)
        );
    }
    Ok(())
}

#[kernel]
fn looking_back<A: Acc<Dim = U1>>(acc: &A, out: &mut [u32], first: usize) {
    let (t, mut tile) = (acc.thread_idx(), acc.shared::<u32, 32>());
    let mut step = first;
    while step < 32 {
        // It is in range only because of the condition, which is on the wrong side by one.
        if t + 1 >= step {
            tile[t] += tile[t - step];
        }
        acc.sync_block();
        step += 32;
    }
    out[t] = tile[t];
}

fn a_difference_that_may_wrap_is_checked(queue: &TestQueue) -> Result<()> {
    let fault = fault_of(queue, queue.launch(blocks_of(1, 32), looking_back(&mut queue.zeros(32)?, 20)));
    assert_eq!((fault.cause, &fault.thread[..]), (Cause::out_of_range(usize::MAX, 32), &[19][..]));
    Ok(())
}

#[kernel]
fn cast<A: Acc<Dim = U1>, From: Number, To: Number>(acc: &A, out: &mut [To], values: &[From]) {
    out[acc.global_idx()] = To::of(values[acc.global_idx()]);
}

/// A group of small floats takes a shorter way than one that has a large one.
fn casts_of_floats_saturate(queue: &TestQueue) -> Result<()> {
    fn check<From: Number, To: Number + std::fmt::Debug>(queue: &TestQueue) -> Result<()> {
        let small = [
            0.0,
            -0.9,
            0.9,
            -1.0,
            127.5,
            -128.9,
            255.9,
            256.0,
            -129.0,
            65535.5,
            -4e4,
            7e4,
            2147483520.0,
            -2147483520.0,
            3.5,
            -3.5,
        ];
        let large = [2147483648.0, -2147483904.0, 5e9, -1e19, 2e19, f64::NAN, f64::INFINITY, -2147483648.0];
        let values =
            Vec::from_iter(small.iter().chain(&large).chain(&small[..8]).map(|&value| From::of(value)));
        let got: Vec<To> =
            output(queue, 32, |out| queue.launch(blocks_of(1, 32), cast(out, &queue.upload(&values)?)))?;
        assert_eq!(got, Vec::<To>::from_iter(values.into_iter().map(To::of)));
        Ok(())
    }
    check::<f32, u8>(queue)?;
    check::<f32, usize>(queue)?;
    check::<f64, i16>(queue)?;
    check::<f64, u32>(queue)
}

#[device]
fn divided(g: u32) -> u32 {
    let (wide, by) = ((g as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15), 1u64 << (g / 64 % 40));
    let small = (wide / 8 % 1000) ^ (wide % 16) ^ (wide & 0x70) ^ (wide / by % 7);
    small as u32
        + 2000 * wide.is_multiple_of(4) as u32
        + 4000 * g.is_multiple_of(3) as u32
        + ((g as i8 >> 2) as u8 / 4) as u32
}

/// No thread takes the arm, which a CPU may run all the same.
#[device]
#[allow(unconditional_panic, reason = "it is never reached")]
fn not_divided(g: u32) -> u32 {
    const NOTHING: u32 = 0;
    if g == u32::MAX { 7 / NOTHING } else { g }
}

/// Consecutive dividends share one division, unless they are negative or wrap, or the divisor is small.
fn runs_are_divided(queue: &TestQueue) -> Result<()> {
    macro_rules! check {
        ($($ty:ty),*) => {$({
            #[kernel]
            fn divide_run<A: Acc<$ty>>(acc: &A, out: &mut [[$ty; 4]], first: $ty, by: $ty) {
                let a = first + acc.global_idx();
                out[acc.global_idx()] = [a / by, a % by, a.div_euclid(by), a.rem_euclid(by)];
            }

            for first in [0, 5, 1_000_003, <$ty>::MAX - 62, <$ty>::MAX - 15, <$ty>::MAX - 14, <$ty>::MIN, !20] {
                for by in [1, 15, 16, 17, 33, 64, 1009, <$ty>::MAX, <$ty>::MAX - 9, <$ty>::MIN + 2, !17] {
                    let got = output(queue, 64, |out| queue.launch(blocks_of(1, 64), divide_run(out, first, by)))?;
                    let divided = |a: $ty| [a / by, a % by, a.div_euclid(by), a.rem_euclid(by)];
                    assert_eq!(got, Vec::from_fn(64, |g| divided(first.wrapping_add(g as $ty))), "from {first}, by {by}");
                }
            }
        })*};
    }
    check!(i32, u32, i64, usize);
    Ok(())
}

#[kernel]
fn sum_of_picks<A: Acc>(acc: &A, out: &mut [f32], values: &[f32], divisors: &[usize]) {
    let mut sum = 0.0;
    for at in 0..values.len() {
        sum += values[at.div_ceil(divisors[at])] + values[at.rem_euclid(divisors[at])];
    }
    out[acc.global_idx()] = sum;
}

/// A GPU first runs such a loop without acting on its checks.
fn a_loop_that_only_reads_meets_its_zero_divisor(queue: &TestQueue) -> Result<()> {
    let values = queue.upload(&[1.0, 2.0, 4.0, 8.0])?;
    let launch = |out: &mut Region<f32, _>, divisors: [usize; 4]| {
        queue.launch(blocks_of(1, 1), sum_of_picks(out, &values, &queue.upload(&divisors)?))
    };
    assert_eq!(output(queue, 1, |out| launch(out, [1, 2, 3, 2]))?, [2.0 + 4.0 + 6.0 + 6.0]);
    assert_eq!(fault_of(queue, launch(&mut queue.zeros(1)?, [1, 2, 0, 2])).cause, Cause::DivisionByZero);
    Ok(())
}

agrees_with_host!(divided, not_divided);

conformance!(
    each_thread_runs_once_and_is_named_in_its_fault,
    sparse_rows,
    lookups_at_any_step,
    shared_arrays_start_zeroed_in_every_block,
    a_difference_that_may_wrap_is_checked,
    casts_of_floats_saturate,
    runs_are_divided,
    a_loop_that_only_reads_meets_its_zero_divisor,
);
