use guanaco::Result;
use guanaco::prelude::*;

#[kernel]
fn copy<A: Acc>(acc: &A, out: &mut [f32], input: &[f32]) {
    out[acc.global_idx()] = input[acc.global_idx()];
}

fn overlapping(queue: &Queue<Serial>, buffer: &mut Buffer<f32, Serial>) -> Result<()> {
    queue.launch(WorkDiv::new([1], [1], [1]), copy(&mut buffer.view_mut(..2)?, &buffer.view(1..)?))
}

fn two_dimensions_as_a_slice(out: &mut Buffer<f32, Serial>, input: &Buffer<f32, Serial, U2>) {
    let _ = copy(out, input);
}

#[kernel]
fn clear<A: Acc>(acc: &A, grid: ViewMut<f32, U2>) {
    grid[[0, acc.global_idx()]] = 0.0;
}

fn one_dimension_as_a_view(grid: &mut Buffer<f32, Serial>) {
    let _ = clear(grid);
}

fn written_through_a_shared_view(queue: &Queue<Serial>, buffer: &Buffer<f32, Serial>) -> Result<()> {
    queue.fill(&mut buffer.view(..)?, 1.0)
}

fn a_view_swapped_into_a_buffer(a: &mut Region<f32, Serial>, b: &mut Region<f32, Serial>) {
    std::mem::swap(a, b);
}

fn a_slice_that_ends_before_its_scope(queue: &Queue<Serial>) -> Result<()> {
    queue.scope(|scope| {
        let mut local = [0.0];
        queue.fill(&mut scope.view_mut(&mut local)?, 1.0)
    })
}

fn a_view_that_leaves_its_scope(queue: &Queue<Serial>, values: &[f32]) {
    let _ = queue.scope(|scope| scope.view(values));
}

fn main() {}
