use crate::contenders::{CHUNK, native};
use crate::nine::loops::cross;
use rayon::prelude::*;

pub fn interior(out: &mut [f32], u: &[f32], n: usize) {
    cross(out, u, n, |[_, left, right, above, below]| 0.25 * (above + below + left + right));
}

/// Divides each run of `len` by its sum.
pub fn shares(out: &mut [f32], values: &[f32], len: usize) {
    out.par_chunks_mut(CHUNK).zip(values.par_chunks(CHUNK)).for_each(|(out, values)| {
        native!(for (out, values) in out.chunks_mut(len).zip(values.chunks(len)) {
            let sum: f32 = values.iter().sum();
            out.iter_mut().zip(values).for_each(|(out, value)| *out = value / sum);
        });
    });
}
