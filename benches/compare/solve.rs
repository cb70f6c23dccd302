//! `linalg::solve`, from host slices to a checked solution, against faer factoring and solving in place.

use crate::case::{Case, random};
use crate::contenders::{Host, Output};
use crate::race::Contender;
use anyhow::{Result, ensure};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::lu::partial_pivoting::{factor, solve};
use faer::{Mat, MatMut, MatRef, Par};
use guanaco::linalg;
use guanaco::prelude::*;

/// Below this, faer is faster on one thread.
const SMALLEST_PARALLEL: usize = 512;

struct Faer<'a> {
    a: &'a [f64],
    b: &'a [f64],
    matrix: Mat<f64>,
    x: Vec<f64>,
    permutations: [Vec<usize>; 2],
    memory: MemBuffer,
    threads: Par,
}

impl Contender<f64> for Faer<'_> {
    fn reset(&mut self) -> Result<()> {
        let n = self.x.len();
        self.matrix.copy_from(MatRef::from_row_major_slice(self.a, n, n));
        self.x.copy_from_slice(self.b);
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        let (n, [forwards, backwards], stack) =
            (self.x.len(), &mut self.permutations, MemStack::new(&mut self.memory));
        let (_, rows) = factor::lu_in_place(
            self.matrix.as_mut(),
            forwards,
            backwards,
            self.threads,
            stack,
            Default::default(),
        );
        let x = MatMut::from_column_major_slice_mut(&mut self.x, n, 1);
        solve::solve_in_place(self.matrix.as_ref(), self.matrix.as_ref(), rows, x, self.threads, stack);
        Ok(())
    }

    fn result(&mut self) -> Result<Vec<f64>> {
        Ok(self.x.clone())
    }
}

pub fn solve(case: Case<'_>, n: usize) -> Result<()> {
    let centred =
        |len, seed| random::<f64>(len, seed).into_iter().map(|entry| entry - 0.5).collect::<Vec<_>>();
    let (x, a, b) = (Output::zeros(n), centred(n * n, 1), centred(n, 2));
    let queue = Queue::new(case.device)?;
    let ours = |x: &mut [f64]| x.copy_from_slice(&linalg::solve(&queue, &a, &b).expect("it is regular"));

    let threads = if n < SMALLEST_PARALLEL { Par::Seq } else { Par::rayon(0) };
    let needs = factor::lu_in_place_scratch::<usize, f64>(n, n, threads, Default::default());
    let memory = MemBuffer::new(needs.or(solve::solve_in_place_scratch::<usize, f64>(n, 1, threads)));
    let mut faer = Faer {
        a: &a,
        b: &b,
        matrix: Mat::zeros(n, n),
        x: vec![0.0; n],
        permutations: [vec![0; n], vec![0; n]],
        memory,
        threads,
    };

    case.race(&mut Host::new(&x, &ours), ("faer", &mut faer), &|x| {
        let error = linalg::backward_error(&a, x, &b);
        ensure!(error < 1e-13, "its backward error is {error:e}");
        Ok(())
    })
}
