//! The option `fast_math`.

use super::accuracy::Samples;
use super::functions::{FAST, fast};
use super::{SAMPLES, assert_within, documented, with_margin};
use crate::harness::*;
use guanaco::prelude::*;
use guanaco::{Cause, Result};
use num_complex::Complex;
use std::assert_matches;

fn each_is_within_its_bound(queue: &TestQueue) -> Result<()> {
    for function in FAST {
        let samples = Samples::<f32>::usual(function, SAMPLES, 1);
        let (xs, ys) = (queue.upload(&samples.xs)?, queue.upload(&samples.ys)?);
        let division = WorkDiv::covering([SAMPLES], [64]);
        let got = output(queue, SAMPLES, |out| queue.launch(division, fast(out, &xs, &ys, function.number)))?;
        let bound = documented("## Fast maths", function, queue.device().is_gpu().into());
        assert_within(with_margin(queue, bound), function, &samples, &got);
    }
    Ok(())
}

/// Its method has the name of a float's.
#[derive(Clone, Copy, Value)]
struct Own(f32);

#[device]
impl Own {
    fn exp(self) -> f32 {
        self.0.exp()
    }
}

#[device]
fn plain(x: f32) -> (f32, f64) {
    (x.exp(), (x as f64).exp())
}

#[kernel(fast_math)]
fn mixed<A: Acc<Dim = U1>>(acc: &A, out: &mut [[f64; 6]], xs: &[f32]) {
    let (i, x) = (acc.global_idx(), xs[acc.global_idx()]);
    let ((single, double), complex) = (plain(x), Complex::new(x, 0.0).exp());
    out[i] =
        [x.exp() as f64, complex.re as f64, Own(x).exp() as f64, single as f64, (x as f64).exp(), double];
    assert!(xs[x.exp() as usize] < 0.0);
}

fn only_the_text_is_changed_and_checks_stay(queue: &TestQueue) -> Result<()> {
    let xs = queue.upload(&Vec::from_fn(64, |i| -20.0 - i as f32 * 0.37))?;
    let got = output(queue, 64, |out| queue.launch(blocks_of(1, 64), mixed(out, &xs)))?;
    assert!(got.iter().any(|[fast, _, _, single, ..]| fast != single), "nothing was cheaper");
    for [fast, complex, own, single, double, plain_double] in got {
        assert!((fast / single - 1.0).abs() < 1e-5 && (complex / fast - 1.0).abs() < 1e-6);
        assert_eq!((own, double), (single, plain_double));
    }
    let launched = queue.launch(blocks_of(1, 1), mixed(&mut queue.zeros(1)?, &queue.upload(&[2.0])?));
    assert_matches!(fault_of(queue, launched).cause, Cause::OutOfRange { index: 7, len: 1 });
    Ok(())
}

#[device(fast_math)]
fn on_the_host(x: f32) -> f32 {
    x.sin() + f32::ln(x)
}

#[test]
fn the_host_keeps_the_accurate_functions() {
    assert_eq!(on_the_host(1e4), 1e4f32.sin() + 1e4f32.ln());
}

conformance!(each_is_within_its_bound, only_the_text_is_changed_and_checks_stay);
