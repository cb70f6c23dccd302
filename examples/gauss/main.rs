//! Solves a linear system from a file, by Gaussian elimination on any device.

mod input;

use anyhow::{Result, bail};
use clap::{Parser, ValueEnum};
use guanaco::linalg;
use guanaco::prelude::*;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use input::System;
use std::fmt::Debug;
use std::io::{BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

/// Solves a linear system by Gaussian elimination, and prints x, a number a line.
#[derive(Parser)]
struct Options {
    /// An n × (n+1) table or Matrix Market file, or a square one with --rhs; `-` is standard input. Without it, a
    /// small built-in system
    file: Option<PathBuf>,

    /// The right-hand side: n numbers, as a table or a Matrix Market file
    #[arg(long, value_name = "FILE", requires = "file")]
    rhs: Option<PathBuf>,

    /// serial, threaded, checked, cuda, hip, or one with a number, as cuda:1 [default: $GUANACO_DEVICE, else a GPU, else threaded]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,

    /// The precision to solve in
    #[arg(long, value_enum, default_value_t = Precision::F64)]
    precision: Precision,
}

#[derive(Clone, Copy, ValueEnum)]
enum Precision {
    F32,
    F64,
}

/// Work that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("gauss: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    // Read first: a bad file is refused sooner than a GPU opens.
    let system = match &options.file {
        Some(file) => input::read_system(file, options.rhs.as_deref())?,
        None => System {
            n: 3,
            matrix: vec![5.0, -3.0, 1.0, 2.0, 3.0, 3.0, 3.0, 2.0, -4.0],
            rhs: vec![14.0, 15.0, 3.0],
        },
    };
    let device = options.device.as_ref().map_or_else(guanaco::default_device, |name| name.parse())?;
    match options.precision {
        Precision::F64 => solve(&device, &system, &system.matrix, &system.rhs),
        Precision::F32 => solve(&device, &system, &narrowed(&system.matrix)?, &narrowed(&system.rhs)?),
    }
}

fn narrowed(numbers: &[f64]) -> Result<Vec<f32>> {
    if let Some(number) = numbers.iter().find(|&&number| number != 0.0 && !(number as f32).is_normal()) {
        bail!("{number:e} is outside the range of f32; use --precision f64");
    }
    let mut narrow = Vec::new();
    narrow.try_reserve_exact(numbers.len())?;
    narrow.extend(numbers.iter().map(|&number| number as f32));
    Ok(narrow)
}

/// Solves with `a` and `b`, which are the system in the chosen precision.
fn solve<T: Real>(device: &AnyDevice, system: &System, a: &[T], b: &[T]) -> Result<()> {
    let queue = Queue::new(device)?;
    let style = ProgressStyle::with_template("eliminating {wide_bar} {percent}%, {eta} left")?;
    let bar = ProgressBar::new(1000).with_style(style).with_finish(ProgressFinish::AndClear);
    let start = Instant::now();
    let x = linalg::solve_with_progress(&queue, a, b, move |done| {
        if start.elapsed() > PATIENCE {
            bar.set_position((done * 1000.0) as u64);
        }
    })?;
    let time = start.elapsed();

    match print(&x) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
        printed => printed?,
    }
    let error =
        linalg::backward_error(&system.matrix, &x.into_iter().map(f64::of).collect::<Vec<_>>(), &system.rhs);
    eprintln!("device {device}, n = {}, time {time:.2?}, backward error {error:.1e}", system.n);
    Ok(())
}

/// `Debug` gives the fewest digits that read back as the same number, with an exponent where it is far from 1.
fn print(x: &[impl Debug]) -> std::io::Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    x.iter().try_for_each(|number| writeln!(out, "{number:?}"))?;
    out.flush()
}
