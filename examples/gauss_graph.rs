//! Assembles a linear system on one device, solves it on another, and reduces the residual: `gauss_graph [N]`.
//!
//! Set `GUANACO_TRACE=1` to see the steps, and `GUANACO_DEVICES=gauss.solve=serial` to move a task.

use guanaco::prelude::*;
use guanaco::random::Philox;

/// Random rows of `n` numbers, each followed by its sum, so that the solution is all ones.
#[kernel]
fn assemble<A: Acc>(acc: &A, system: &mut [f64], n: usize, seed: u64) {
    for row in acc.elements(n) {
        let (mut random, first) = (Philox::new(seed, row as u64, 0), row * (n + 1));
        for col in 0..n {
            system[first + col] = random.normal();
            system[first + n] += system[first + col];
        }
    }
}

/// Of two rows, each as the size of its entry and its number, the better pivot.
#[device]
fn better(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    if b[0] > a[0] { b } else { a }
}

/// Gauss-Jordan elimination with partial pivoting, in one block.
#[kernel]
fn solve<A: Acc>(acc: &A, x: &mut [f64], work: &mut [f64], system: &[f64]) {
    let (n, width) = (x.len(), x.len() + 1);
    for at in acc.elements(system.len()) {
        work[at] = system[at];
    }
    for pivot in 0..n {
        acc.sync_block();
        let mut best = [0.0, pivot as f64];
        for row in acc.elements(pivot..n) {
            best = better(best, [work[row * width + pivot].abs(), row as f64]);
        }
        let chosen = acc.block_reduce(best, better)[1] as usize;
        for col in acc.elements(pivot..width) {
            work.swap(pivot * width + col, chosen * width + col);
        }
        acc.sync_block();
        for row in 0..n {
            let factor = work[row * width + pivot] / work[pivot * width + pivot];
            for col in acc.elements(pivot + 1..width) {
                if row != pivot {
                    work[row * width + col] -= factor * work[pivot * width + col];
                }
            }
        }
    }
    acc.sync_block();
    for row in acc.elements(n) {
        x[row] = work[row * width + n] / work[row * width + row];
    }
}

#[kernel]
fn residuals<A: Acc>(acc: &A, sizes: &mut [f64], system: &[f64], x: &[f64]) {
    let n = x.len();
    for row in acc.elements(n) {
        let mut left = 0.0;
        for col in 0..n {
            left += system[row * (n + 1) + col] * x[col];
        }
        sizes[row] = (left - system[row * (n + 1) + n]).abs();
    }
}

fn main() -> anyhow::Result<()> {
    let n: usize = std::env::args().nth(1).map_or(Ok(100), |n| n.parse::<u16>())?.into();
    let mut graph = Graph::new("gauss");
    let [system, work] = ["system", "work"].map(|name| graph.array(name, n * (n + 1)));
    let (x, sizes, residual) = (graph.array("x", n), graph.array("sizes", n), graph.array("residual", 1));
    let seed = graph.scalar(1);

    let half_of_the_cores = Threaded::open(0)?.part(0, 2)?;
    graph
        .task("assemble", move |t| t.launch([n], assemble(&mut t.get(system), n, t.get(seed))))
        .on(half_of_the_cores);
    let one_block = WorkDiv::new([1], [128], [1]);
    graph.task("solve", move |t| t.launch(one_block, solve(&mut t.get(x), &mut t.get(work), &t.get(system))));
    graph.task("check", move |t| t.launch([n], residuals(&mut t.get(sizes), &t.get(system), &t.get(x))));
    graph.sum("reduce", sizes, residual);
    graph.output(residual, Download::EveryRun).output(x, Download::OnDemand);

    let mut plan = graph.freeze()?;
    for number in 1..=3 {
        plan.set_scalar(seed, number)?;
        plan.run()?;
        let error = plan.inspect(x, |x| x.iter().map(|x| (x - 1.0).abs()).sum::<f64>())?;
        println!(
            "system {number}: the residuals add up to {:.1e}, and the errors to {error:.1e}",
            plan.download(residual)?[0]
        );
        anyhow::ensure!(error < 1e-6 * n.max(1) as f64, "the solution is wrong");
    }
    Ok(())
}
