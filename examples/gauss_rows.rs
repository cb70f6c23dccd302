//! Gaussian elimination in its simplest parallel form: one block, with a thread for each row.
//!
//! `cargo run --example gauss_rows` uses the default device, and `-- --all` every one that is present.

use clap::Parser;
use guanaco::prelude::*;

/// Forward elimination of an `n` × `n + 1` system, one thread a row.
#[kernel]
fn eliminate<A: Acc<Dim = U1>, T: Real>(acc: &A, a: &mut [T], n: usize) {
    let row = acc.idx::<Grid, Threads>()[0];
    let width = acc.extent::<Thread, Elems>()[0];
    for pivot in 0..n - 1 {
        if row > pivot && row < n {
            let factor = a[row * width + pivot] / a[pivot * width + pivot];
            for col in pivot..width {
                a[row * width + col] -= factor * a[pivot * width + col];
            }
        }
        // The next pivot row must be finished before any thread reads it.
        acc.sync_block();
    }
}

/// Back substitution: from the last row up, one thread finds its unknown and the others take it off their sums.
#[kernel]
fn substitute<A: Acc<Dim = U1>, T: Real>(acc: &A, x: &mut [T], a: &[T], n: usize) {
    let row = acc.global_idx();
    let width = n + 1;
    let mut sum = a[row * width + n];
    for known in (0..n).rev() {
        if row == known {
            x[row] = sum / a[row * width + row];
        }
        acc.sync_block();
        if row < known {
            sum -= a[row * width + known] * x[known];
        }
    }
}

fn solve<D: Device>(device: &D) -> guanaco::Result<()> {
    let n = 3;
    let queue = Queue::new(device)?;
    let mut a = queue.upload(&[5.0, -3.0, 1.0, 14.0, 2.0, 3.0, 3.0, 15.0, 3.0, 2.0, -4.0, 3.0])?;
    let mut x = queue.zeros(n)?;

    // A barrier holds only within a block, so all rows are in one. A thread's elements are its row.
    let division = WorkDiv::new([1], [n], [n + 1]);
    queue.launch(division, eliminate(&mut a, n))?;
    queue.launch(division, substitute(&mut x, &a, n))?;

    println!("{device}: {division}");
    for row in queue.download(&a)?.chunks(n + 1) {
        println!("  {}", rounded(row));
    }
    println!("  x = {}", rounded(&queue.download(&x)?));
    Ok(())
}

/// The numbers, to six significant digits.
fn rounded(numbers: &[f64]) -> String {
    let round = |number: &f64| format!("{number:.5e}").parse().unwrap_or(*number).to_string();
    numbers.iter().map(round).collect::<Vec<_>>().join(" ")
}

/// Solves a 3 × 3 system with one thread a row.
#[derive(Parser)]
struct Options {
    /// Run on every device that is present
    #[arg(long)]
    all: bool,
}

fn main() -> guanaco::Result<()> {
    let devices = if Options::parse().all { AnyDevice::all() } else { vec![guanaco::default_device()?] };
    devices.iter().try_for_each(solve)
}
