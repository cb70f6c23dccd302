//! `Complex`, against `num-complex` on the host.

use crate::harness::*;
use guanaco::Result;
use guanaco::prelude::*;
use num_complex::{Complex, Complex32, Complex64};

macro_rules! complex {
    ($($test:ident $ty:ident $real:ident),*) => {$(
        pairs!($test, $ty, [
            (0.0, 0.0), (-0.0, 1.0), (1.0, -0.0), (0.1, 0.7), (-2.5, 3.9), (1e19, 1e-30), ($real::INFINITY, 2.0), (1.0, $real::NAN),
        ].map(|(re, im)| $ty::new(re, im)), |z: $ty| [z.re, z.im].map(|x| (!x.is_nan()).then(|| x.to_bits())), [
            add = |a, b| a + b;
            sub = |a, b| -a - b;
            mul = |a, b| a * b;
            div = |a, b| a / b;
            add_assign = |a, b| { let mut z = a; z += b; z -= b.im; z += b.re; z -= a; z };
            mul_assign = |a, b| { let mut z = a; z *= b; z *= b.im; z };
            div_assign = |a, b| { let mut z = a; z /= b; z /= b.im; z };
            real_after = |a, b| (a + b.re - b.im) * b.re / 3.0;
            real_before = |a, b| 2.0 * (b.re + (b.im - a));
            real_over = |a, b| b.re / a;
            inverse = |a, b| a.inv().scale(b.re).unscale(b.im);
            norms = |a, b| Complex::new(a.norm_sqr(), b.l1_norm()) * Complex::i() + b.conj();
            parts = |a, b| { let (Complex { re, .. }, mut z) = (a, b); z.im = re; z };
            tests = |a, b| $ty { re: ((a == b) as u8 + 2 * (a != $ty::I) as u8) as $real, im: (a.is_nan() ^ b.is_infinite() | a.is_finite()) as u8 as $real };
        ]);
    )*};
}

complex!(on_complex32 Complex32 f32, on_complex64 Complex64 f64);

#[kernel]
fn reversed_powers<A: Acc, T: Real>(acc: &A, values: &mut [Complex<T>], base: Complex<T>) {
    let mut tile = acc.shared::<Complex<T>, 37>();
    let t = acc.thread_idx();
    tile[t] = values[t];
    for _ in 0..t % 5 {
        tile[t] *= base;
    }
    acc.sync_block();
    values[t].im = tile[36 - t].re;
}

fn in_generic_code_and_shared_memory(queue: &TestQueue) -> Result<()> {
    let (start, base) = (each(37, |t| Complex::new(t as f64, 0.5)), Complex::new(0.3, -1.1));
    let mut values = queue.upload(&start)?;
    queue.launch(blocks_of(1, 37), reversed_powers(&mut values, base))?;
    let power = |t: usize| (0..t % 5).fold(start[t], |z, _| z * base);
    assert_eq!(queue.download(&values)?, each(37, |t| Complex::new(t as f64, power(36 - t).re)));
    Ok(())
}

conformance!(on_complex32, on_complex64, in_generic_code_and_shared_memory);
