//! Times kernels against the same loops in plain Rust. Run it unoptimised: `cargo bench --profile dev --bench debug_build`.

#[allow(dead_code, reason = "`compare` uses the rest")]
#[path = "../compare/nine/kernels.rs"]
mod kernels;
mod loops;
#[path = "../compare/race.rs"]
mod race;

use anyhow::{Result, ensure};
use guanaco::prelude::*;
use loops::*;
use race::Contender;

/// Something that works on an array, which starts each run as `start`.
struct Work<'a, T, Array> {
    start: &'a [T],
    array: Array,
    run: &'a dyn Fn(&mut Array) -> guanaco::Result<()>,
}

impl<T: Element> Contender<T> for Work<'_, T, Vec<T>> {
    fn reset(&mut self) -> Result<()> {
        self.array = self.start.to_vec();
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        Ok((self.run)(&mut self.array)?)
    }

    fn result(&mut self) -> Result<Vec<T>> {
        Ok(self.array.clone())
    }
}

impl<T: Element> Contender<T> for Work<'_, T, Buffer<T, Serial>> {
    fn reset(&mut self) -> Result<()> {
        Ok(Queue::new(self.array.device())?.write(&mut self.array, self.start)?)
    }

    fn run(&mut self) -> Result<()> {
        Ok((self.run)(&mut self.array)?)
    }

    fn result(&mut self) -> Result<Vec<T>> {
        Ok(Queue::new(self.array.device())?.download(&self.array)?)
    }
}

fn case<T: Element + PartialEq>(
    name: &str,
    start: &[T],
    kernel: impl Fn(&mut Buffer<T, Serial>) -> guanaco::Result<()>,
    plain: impl Fn(&mut [T]),
) -> Result<()> {
    let (device, mut expected) = (Serial::open(0)?, start.to_vec());
    plain(&mut expected);
    let plain = |array: &mut Vec<T>| {
        plain(array);
        Ok(())
    };
    let mut ours = Work { start, array: Queue::new(&device)?.upload(start)?, run: &kernel };
    let mut theirs = Work { start, array: Vec::new(), run: &plain };
    race::race((name, &device, "loop"), [&mut ours, &mut theirs], &|got| {
        ensure!(got == expected, "the results differ");
        Ok(())
    })
}

fn main() -> Result<()> {
    ensure!(cfg!(debug_assertions), "this measures a debug build; add `--profile dev`");
    const SIDE: usize = 256;
    const LEN: usize = SIDE * SIDE;
    // Small whole numbers, so that a sum is the same in any order.
    let a: Vec<f32> = (0..LEN).map(|i| (i * i % 11) as f32).collect();
    let queue = Queue::new(&Serial::open(0)?)?;
    let (on_device, zeros) = (queue.upload(&a)?, vec![0.0; LEN]);
    let (line, square) = (WorkDiv::covering([LEN], [256]), |side| WorkDiv::covering([side, side], [16, 16]));

    race::header();
    case(
        "triad",
        &zeros,
        |out| queue.launch(line, kernels::triad(out, &on_device, &on_device, 3.0)),
        |out| triad(out, &a, &a, 3.0),
    )?;
    case(
        "saxpy",
        &a,
        |out| queue.launch(WorkDiv::new([4], [64], [16]), saxpy_kernel(out, &on_device, 3.0)),
        |out| saxpy(out, &a, 3.0),
    )?;
    case(
        "stencil",
        &zeros,
        |out| queue.launch(square(SIDE), stencil_kernel(out, &on_device, SIDE)),
        |out| stencil(out, &a, SIDE),
    )?;
    case(
        "mandelbrot",
        &[0; 64 * 64],
        |out| queue.launch(square(64), kernels::mandelbrot(out, 64, 200)),
        |out| mandelbrot(out, 64, 200),
    )?;
    case(
        "nbody",
        &zeros[..256],
        |out| queue.launch(WorkDiv::covering([256], [64]), nbody_kernel(out, &on_device)),
        |out| nbody(out, &a),
    )?;
    case(
        "collatz",
        &[0; 2048],
        |out| queue.launch(WorkDiv::covering([2048], [256]), collatz_kernel(out)),
        collatz,
    )?;
    case(
        "matmul",
        &zeros[..64 * 64],
        |out| queue.launch(square(64), kernels::matmul(out, &on_device, &on_device, 64)),
        |out| matmul(out, &a, &a, 64),
    )?;
    case(
        "dot",
        &zeros[..2],
        |out| {
            queue
                .launch(WorkDiv::new([2], [256], [1]), kernels::dot_product(out, &on_device, &on_device, LEN))
        },
        |out| dot(out, &a, &a),
    )?;
    let system: Vec<f32> = (0..64 * 65).map(|at| a[at] + if at % 66 == 0 { 1000.0 } else { 0.0 }).collect();
    case(
        "gauss",
        &system,
        |out| queue.launch(WorkDiv::new([1], [64], [1]), kernels::gauss(out, 64)),
        |out| gauss(out, 64),
    )
}
