//! The methods and the arguments for which there is one right answer.

use super::accuracy::{Samples, special};
use super::functions::ACCURATE;
use super::results;
use crate::harness::*;
use guanaco::Result;
use guanaco::prelude::*;

macro_rules! floats {
    ($($test:ident $ty:ident),*) => {$(
        pairs!($test, $ty, special::<$ty>(), |x: $ty| (!x.is_nan()).then(|| x.to_bits()), [
            neighbours = |a, b| if b.is_normal() { a.next_up() } else { a.next_down() };
            midpoint = |a, b| $ty::midpoint(a, b);
            order = |a, b| (a.total_cmp(&b) as i8 + 4 * a.is_subnormal() as i8) as $ty;
            angles = |a, b| if b < 0.0 { a.to_degrees() } else { a.to_radians() };
        ]);
    )*};
}

floats!(on_f32 f32, on_f64 f64);

/// A GPU's library does not promise these.
fn whole_powers_and_roots_are_exact_on_a_cpu(queue: &TestQueue) -> Result<()> {
    fn check<T: Real>(queue: &TestQueue, name: &str, case: impl Fn(i32) -> [f64; 3]) -> Result<()> {
        let function = ACCURATE.iter().find(|function| function.name == name).expect(name);
        let [xs, ys, expected] = [0, 1, 2].map(|part| Vec::from_fn(11, |n| T::of(case(n as i32)[part])));
        assert_eq!(results(queue, function, &Samples { xs, ys })?, expected, "{name}");
        Ok(())
    }
    fn on<T: Real>(queue: &TestQueue) -> Result<()> {
        let power = |base: i64, n: i32| base.pow(n as u32) as f64;
        check::<T>(queue, "exp2", |n| [(-5 * n).into(), 0.0, 1.0 / power(32, n)])?;
        check::<T>(queue, "log2", |n| [1.0 / power(32, n), 0.0, (-5 * n).into()])?;
        check::<T>(queue, "log10", |n| [power(10, n), 0.0, n.into()])?;
        check::<T>(queue, "powf", |n| [-3.0, n.into(), power(-3, n)])?;
        check::<T>(queue, "powf", |n| [10.0, n.into(), power(10, n)])?;
        check::<T>(queue, "cbrt", |n| [power((-7 * n).into(), 3), 0.0, (-7 * n).into()])?;
        check::<T>(queue, "hypot", |n| [3 * n, -4 * n, 5 * n].map(f64::from))
    }
    if queue.device().is_gpu() { Ok(()) } else { on::<f32>(queue).and_then(|()| on::<f64>(queue)) }
}

conformance!(on_f32, on_f64, whole_powers_and_roots_are_exact_on_a_cpu);
