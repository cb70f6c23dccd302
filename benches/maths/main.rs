//! Measures each float function: `cargo bench --bench maths -- [errors|speed] [FILTER]`. It prints CSV.

#[path = "../../tests/conformance/maths/accuracy.rs"]
mod accuracy;
mod errors;
#[path = "../../tests/conformance/maths/functions.rs"]
mod functions;
mod speed;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use functions::{ACCURATE, FAST, Function, accurate, fast};
use guanaco::prelude::*;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Measure {
    /// The worst error in ulps, on `threaded` and on the first GPU
    Errors,
    /// Nanoseconds for each value on one core, beside a plain loop
    Speed,
}

/// Measures the error and the speed of each float function.
#[derive(Parser)]
struct Options {
    /// Without it, both are measured
    measure: Option<Measure>,

    /// Run only the functions whose name contains this
    #[arg(default_value = "")]
    filter: String,

    /// Millions of samples for each error
    #[arg(long, default_value_t = 4)]
    millions: u64,

    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// A function, with or without `fast_math`.
#[derive(Clone, Copy)]
struct Case {
    function: &'static Function,
    is_fast: bool,
}

impl Case {
    fn name(self) -> String {
        format!("{}{}", if self.is_fast { "fast " } else { "" }, self.function.name)
    }

    fn launch<T: Real>(
        self,
        queue: &Queue<AnyDevice>,
        out: &mut Buffer<T, AnyDevice>,
        [xs, ys]: &[Buffer<T, AnyDevice>; 2],
    ) -> guanaco::Result<()> {
        let (division, number) = (WorkDiv::covering([out.len()], [256]), self.function.number);
        if self.is_fast {
            queue.launch(division, fast(out, xs, ys, number))
        } else {
            queue.launch(division, accurate(out, xs, ys, number))
        }
    }
}

fn main() -> Result<()> {
    let Options { measure, filter, millions, .. } = Options::parse();
    let cases: Vec<_> = [(ACCURATE, false), (FAST, true)]
        .into_iter()
        .flat_map(|(functions, is_fast)| functions.iter().map(move |function| Case { function, is_fast }))
        .filter(|case| case.name().contains(&filter))
        .collect();
    if measure != Some(Measure::Speed) {
        errors::report(&cases, millions)?;
    }
    if measure != Some(Measure::Errors) {
        speed::report(&cases)?;
    }
    Ok(())
}
