//! The float functions, against a correctly rounded reference and the bounds that docs/maths.md gives.

mod accuracy;
mod exact;
mod fast_math;
mod functions;

use crate::harness::*;
use accuracy::{Samples, special};
use functions::{ACCURATE, Function, accurate};
use guanaco::Result;
use guanaco::prelude::*;
use half::f16;

const SAMPLES: usize = 600;

/// A number in the function's row of the table under a heading of docs/maths.md.
fn documented(heading: &str, function: &Function, column: usize) -> f64 {
    let (_, section) = include_str!("../../../docs/maths.md").split_once(heading).expect(heading);
    let name = if function.name == "fmod" { "%" } else { function.name };
    let row = section.lines().find(|line| line.starts_with(&format!("| `{name}` |"))).expect(name);
    row.split('|').nth(2 + column).and_then(|cell| cell.trim().parse().ok()).expect(row)
}

/// AMD's functions have not been measured on hardware. Those that are not exact get a margin over the H100's.
fn with_margin(queue: &TestQueue, bound: f64) -> f64 {
    if queue.device().to_string().starts_with("hip") && bound > 0.0 { bound + 2.0 } else { bound }
}

fn results<T: Real>(queue: &TestQueue, function: &Function, samples: &Samples<T>) -> Result<Vec<T>> {
    let (xs, ys) = (queue.upload(&samples.xs)?, queue.upload(&samples.ys)?);
    let division = WorkDiv::covering([xs.len()], [64]);
    output(queue, xs.len(), |out| queue.launch(division, accurate(out, &xs, &ys, function.number)))
}

#[track_caller]
fn assert_within<T: Real>(bound: f64, function: &Function, samples: &Samples<T>, got: &[T]) {
    let (ulps, at) = samples.worst(function, got);
    let (name, x, y) = (function.name, samples.xs[at], samples.ys[at]);
    assert!(ulps <= bound, "{name} of {x:?} (and {y:?}) gave {:?}, which is {ulps} ulps out", got[at]);
}

fn bits<T: Real>(values: &[T]) -> Vec<Option<u64>> {
    values.iter().map(|&value| (!value.is_nan()).then(|| f64::of(value).to_bits())).collect()
}

/// A CPU must also give what one thread at a time does, whatever is in the neighbouring lanes.
fn each_is_within_its_bound(queue: &TestQueue) -> Result<()> {
    fn check<T: Real>(queue: &TestQueue, one_at_a_time: &TestQueue, column: usize) -> Result<()> {
        for function in ACCURATE {
            let bound =
                documented("## Accuracy", function, column + 2 * usize::from(queue.device().is_gpu()));
            for samples in [Samples::<T>::everywhere(function, SAMPLES, 1), Samples::usual(function, 64, 1)] {
                let got = results(queue, function, &samples)?;
                assert_within(with_margin(queue, bound), function, &samples, &got);
                if !queue.device().is_gpu() {
                    assert!(
                        bits(&got) == bits(&results(one_at_a_time, function, &samples)?),
                        "{}",
                        function.name
                    );
                }
            }
        }
        Ok(())
    }
    let one_at_a_time = Queue::new(&crate::tested_device::Tested::plain(Checked::open(0)?.into()))?;
    check::<f32>(queue, &one_at_a_time, 0)?;
    check::<f64>(queue, &one_at_a_time, 1)
}

#[device]
fn assorted<T: Real>(x: T, shared: T) -> [T; 6] {
    let (sin, cos) = x.sin_cos();
    [sin, cos, x.log(shared), shared.erfc(), T::remainder(x, shared), x.to_degrees()]
}

#[kernel]
fn in_each_thread<A: Acc<Dim = U1>, T: Real>(acc: &A, out: &mut [[T; 6]], xs: &[T], shared: T) {
    out[acc.global_idx()] = assorted(xs[acc.global_idx()], shared);
}

fn a_half_is_the_rounded_f32(queue: &TestQueue) -> Result<()> {
    fn run<T: Real>(queue: &TestQueue, xs: &[T]) -> Result<Vec<T>> {
        let (division, xs) = (blocks_of(1, xs.len()), queue.upload(xs)?);
        Ok(output(queue, xs.len(), |out| queue.launch(division, in_each_thread(out, &xs, T::of(1.75))))?
            .concat())
    }
    let halves = [special(), Vec::from_fn(100, |i| f16::from_bits(i as u16 * 641))].concat();
    let singles: Vec<f32> = halves.iter().map(|half| half.to_f32()).collect();
    let got = run(queue, &singles)?;
    let rounded: Vec<f16> = got.iter().map(|&single| f16::from_f32(single)).collect();
    assert_eq!(bits(&run(queue, &halves)?), bits(&rounded));

    let on_the_host = singles.iter().flat_map(|&x| assorted(x, 1.75));
    for (got, expected) in got.into_iter().zip(on_the_host) {
        let is_close = (got - expected).abs() <= 4.0 * f32::EPSILON * expected.abs();
        assert!(is_close || bits(&[got]) == bits(&[expected]), "{got} is not {expected}");
    }
    Ok(())
}

/// This would not compile if rustc warned that the standard library may take these names.
#[device]
#[deny(warnings)]
fn lacking_in_rust(x: f64) -> [f64; 4] {
    [x.erf(), f64::erfc(x), x.rsqrt(), x.remainder(0.1875)]
}

#[test]
fn the_host_has_what_rust_lacks() {
    let expected = [pxfm::f_erf(0.25), pxfm::f_erfc(0.25), 2.0, 0.0625];
    assert!(lacking_in_rust(0.25).iter().zip(expected).all(|(got, exact)| (got - exact).abs() < 2e-16));
}

conformance!(each_is_within_its_bound, a_half_is_the_rounded_f32);
