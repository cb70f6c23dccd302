//! What a Rust programmer would write instead, on rayon. Each is the reference for its case's result too.

use crate::contenders::{CHUNK, native};
use rayon::prelude::*;

/// Sets each element from its number, `chunk` at a time.
pub fn each<T: Send>(out: &mut [T], chunk: usize, value: impl Fn(usize) -> T + Sync) {
    out.par_chunks_mut(chunk).enumerate().for_each(|(number, out)| {
        native!(for (at, out) in out.iter_mut().enumerate() {
            *out = value(number * chunk + at);
        });
    });
}

pub fn transpose(out: &mut [f32], m: &[f32], n: usize) {
    const SIDE: usize = 16;
    out.par_chunks_mut(SIDE * n).enumerate().for_each(|(band, rows)| {
        for left in (0..n).step_by(SIDE) {
            for (y, row) in rows.chunks_mut(n).enumerate() {
                (left..n.min(left + SIDE)).for_each(|x| row[x] = m[x * n + band * SIDE + y]);
            }
        }
    });
}

pub fn csr(y: &mut [f32], starts: &[u32], columns: &[u32], entries: &[f32], x: &[f32]) {
    each(y, 1024, |row| {
        let places = starts[row] as usize..starts[row + 1] as usize;
        entries[places.clone()]
            .iter()
            .zip(&columns[places])
            .map(|(entry, &col)| entry * x[col as usize])
            .sum()
    });
}

pub fn sort_runs(out: &mut [u32], keys: &[u32], len: usize) {
    out.par_chunks_mut(len).zip(keys.par_chunks(len)).for_each(|(out, keys)| {
        out.copy_from_slice(keys);
        out.sort_unstable();
    });
}

pub fn stencil_3d(out: &mut [f32], u: &[f32], n: usize) {
    let is_inside = |at: usize| (1..n - 1).contains(&at);
    out.par_chunks_mut(n).enumerate().filter(|(row, _)| is_inside(row / n) && is_inside(row % n)).for_each(
        |(row, out)| {
            let (i, out) = (row * n + 1, &mut out[1..n - 1]);
            let [own, a, b, c, d, e, f] =
                [i, i - 1, i + 1, i - n, i + n, i - n * n, i + n * n].map(|at| &u[at..]);
            native!({
                let len = out.len();
                let (own, a, b, c, d, e, f) =
                    (&own[..len], &a[..len], &b[..len], &c[..len], &d[..len], &e[..len], &f[..len]);
                for x in 0..len {
                    out[x] = 0.4 * own[x] + 0.1 * (a[x] + b[x] + c[x] + d[x] + e[x] + f[x]);
                }
            });
        },
    );
}

/// Each weight is applied to a whole row, which is padded so that the loop has no edges.
pub fn convolution(out: &mut [f32], image: &[f32], weights: &[f32], n: usize) {
    out.par_chunks_mut(n).enumerate().for_each_init(Vec::new, |padded, (y, out)| {
        out.fill(0.0);
        for (dy, weights) in weights.chunks(5).enumerate() {
            let row = &image[(y + dy).saturating_sub(2).min(n - 1) * n..][..n];
            padded.clear();
            [&[row[0]; 2], row, &[row[n - 1]; 2]].into_iter().for_each(|part| padded.extend_from_slice(part));
            native!(for (dx, weight) in weights.iter().enumerate() {
                out.iter_mut().zip(&padded[dx..]).for_each(|(sum, value)| *sum += weight * value);
            });
        }
    });
}

pub fn softmax(out: &mut [f32], scores: &[f32], width: usize) {
    out.par_chunks_mut(width).zip(scores.par_chunks(width)).for_each(|(out, scores)| {
        native!({
            let greatest = scores.iter().fold(f32::NEG_INFINITY, |greatest, &score| greatest.max(score));
            out.iter_mut().zip(scores).for_each(|(out, score)| *out = (score - greatest).exp());
            let sum: f32 = out.iter().sum();
            out.iter_mut().for_each(|out| *out /= sum);
        });
    });
}

/// Each thread has a density of its own.
pub fn scatter(density: &mut [f32], places: &[f32], charges: &[f32]) {
    let (cells, share) = (density.len(), places.len().div_ceil(rayon::current_num_threads()));
    let of_share = |(places, charges): (&[f32], &[f32])| {
        let mut own = vec![0.0; cells];
        for (&place, charge) in places.iter().zip(charges) {
            let cell = place as usize;
            let beyond = place - cell as f32;
            own[cell] += charge * (1.0 - beyond);
            own[cell + 1] += charge * beyond;
        }
        own
    };
    for own in places.par_chunks(share).zip(charges.par_chunks(share)).map(of_share).collect::<Vec<_>>() {
        density.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
    }
}

pub fn sobel(edges: &mut [u8], image: &[u8], n: usize) {
    edges[n..].par_chunks_mut(n).zip(image.par_windows(3 * n).step_by(n)).for_each(|(row, around)| {
        let [above, own, below] = [0, n, 2 * n].map(|start| around[start..start + n].array_windows::<3>());
        native!(for (((edge, above), own), below) in row[1..].iter_mut().zip(above).zip(own).zip(below) {
            let ([a, b, c], [d, _, e], [f, g, h]) =
                (above.map(i32::from), own.map(i32::from), below.map(i32::from));
            let (across, down) = (c + 2 * e + h - a - 2 * d - f, f + 2 * g + h - a - 2 * b - c);
            *edge = (across.abs() + down.abs()).min(255) as u8;
        });
    });
}

pub fn grey(out: &mut [u8], rgb: &[[u8; 3]]) {
    out.par_chunks_mut(CHUNK).zip(rgb.par_chunks(CHUNK)).for_each(|(out, rgb)| {
        native!(for (out, &[r, g, b]) in out.iter_mut().zip(rgb) {
            *out = ((77 * r as u32 + 150 * g as u32 + 29 * b as u32) >> 8) as u8;
        });
    });
}

pub fn lorenz(heights: &mut [f32], starts: &[f32], step: f32, steps: u32) {
    let slope = |[x, y, z]: [f32; 3]| [10.0 * (y - x), x * (28.0 - z) - y, x * y - 2.5 * z];
    let moved =
        |at: [f32; 3], slope: [f32; 3], step: f32| std::array::from_fn(|axis| at[axis] + slope[axis] * step);
    each(heights, 256, |i| {
        let mut at = [starts[i], 1.0, 1.0];
        for _ in 0..steps {
            let a = slope(at);
            let b = slope(moved(at, a, step * 0.5));
            let c = slope(moved(at, b, step * 0.5));
            let d = slope(moved(at, c, step));
            at = moved(at, moved(moved(a, moved(b, c, 1.0), 2.0), d, 1.0), step / 6.0);
        }
        at[2]
    });
}
