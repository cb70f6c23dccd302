//! Buffers of several dimensions, their parts, and copies between them.

use super::kernels::*;
use crate::harness::*;
use crate::tested_device::Tested;
use guanaco::prelude::*;
use guanaco::{Cause, Error, Result};
use std::ops::Range;

fn a_view_has_its_parents_strides(queue: &TestQueue) -> Result<()> {
    let dense = queue.upload_shaped([4, 5, 6], &Vec::from_fn(120, |i| i as u32))?;
    let mut pitched = queue.zeros_pitched([4, 5, 6])?;
    queue.copy(&mut pitched, &dense)?;
    assert_eq!((dense.strides(), pitched.strides()), ([30, 6, 1].into(), [160, 32, 1].into()));
    for mut parent in [dense, pitched] {
        let mut copy = queue.zeros_shaped([2, 2, 2])?;
        let mut view = parent.view_mut([1..3, 2..4, 3..5])?;
        queue.copy(&mut copy, &view)?;
        queue.fill(&mut view, 0)?;
        assert_eq!(queue.download(&copy)?, [45, 46, 51, 52, 75, 76, 81, 82]);
        assert_eq!(queue.download(&parent)?.iter().sum::<u32>(), 6632);
    }
    assert_eq!(queue.zeros_pitched::<[u8; 12], _>([2, 33])?.strides(), [64, 1].into());
    Ok(())
}

/// The place of each element of a box in a contiguous array.
pub fn places(extent: [usize; 4], ranges: &[Range<usize>; 4]) -> Vec<usize> {
    let along = |places: Vec<usize>, (len, range): (usize, &Range<usize>)| {
        places.iter().flat_map(|outer| range.clone().map(move |at| outer * len + at)).collect()
    };
    extent.into_iter().zip(ranges).fold(vec![0], along)
}

/// A box of this size, somewhere in an array.
pub fn somewhere(random: &mut fastrand::Rng, size: [usize; 4]) -> ([usize; 4], [Range<usize>; 4]) {
    // An axis without a margin merges with the one before.
    let margins = size.map(|_| if random.bool() { (0, 0) } else { (random.usize(..3), random.usize(..3)) });
    let extent = std::array::from_fn(|axis| margins[axis].0 + size[axis] + margins[axis].1);
    (extent, std::array::from_fn(|axis| margins[axis].0..margins[axis].0 + size[axis]))
}

fn any_two_views_copy(queue: &TestQueue) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(4);
    let others: Vec<_> = AnyDevice::all().into_iter().map(Tested::plain).collect();
    let others = others.iter().map(Queue::new).collect::<Result<Vec<_>>>()?;
    for _ in 0..200 {
        let size = [0; 4].map(|_| random.usize(1..4));
        let mut side = |first: u16| {
            let ((extent, ranges), owner) = (somewhere(&mut random, size), random.choice(&others).unwrap());
            let owner = if random.bool() { queue } else { owner };
            let values = Vec::from_fn(extent.iter().product(), |i| first + i as u16);
            let mut buffer =
                if random.bool() { owner.zeros_pitched(extent) } else { owner.zeros_shaped(extent) }?;
            owner.write(&mut buffer, &values)?;
            Ok::<_, Error>((buffer, values, places(extent, &ranges), ranges))
        };
        let ((mut to, mut expected, to_places, to_ranges), (from, values, from_places, from_ranges)) =
            (side(0)?, side(10_000)?);
        let from = from.view(from_ranges)?;
        queue.copy(&mut to.view_mut(to_ranges)?, &from)?;
        to_places.iter().zip(&from_places).for_each(|(&to, &from)| expected[to] = values[from]);
        assert_eq!(queue.download(&to)?, expected, "{from:?} to {to:?}");
        assert_eq!(queue.download(&from)?, Vec::from_fn(from.len(), |i| values[from_places[i]]));
    }
    Ok(())
}

fn splits_are_disjoint(queue: &TestQueue) -> Result<()> {
    let mut grid = queue.upload_shaped([2, 5], &Vec::from_fn(10, |i| i as u8))?;
    let (mut left, right) = grid.split_at_mut(1, 2)?;
    let (middle, mut right) = right.into_split(1, 1)?;
    assert_eq!(
        (left.extent(), middle.extent(), right.extent()),
        ([2, 2].into(), [2, 1].into(), [2, 2].into())
    );
    queue.copy(&mut left, &right)?;
    queue.write(&mut right.view_mut((1.., ..))?, &[20, 21])?;
    let mut column = [0; 2];
    queue.read(&mut column, &middle)?;
    assert_eq!((column, queue.download(&grid)?), ([2, 7], vec![3, 4, 2, 3, 4, 8, 9, 7, 20, 21]));
    assert_eq!(queue.download(&grid.split_at(0, 1)?.1.view((.., 2..=3))?)?, [7, 20]);
    Ok(())
}

fn a_contiguous_view_is_a_slice(queue: &TestQueue) -> Result<()> {
    let mut grid = queue.upload(&Vec::from_fn(12, |i| i as u32))?.into_shape([3, 4])?;
    let (top, mut rest) = grid.split_at_mut(0, 1)?;
    queue.launch(division(), accumulate(&mut rest.flat_mut()?.view_mut(3..6)?, &top.flat()?.view(1..)?))?;
    assert_eq!(queue.download(&grid)?, [0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 10, 11]);

    let (mut out, input) = (queue.zeros(3)?, queue.zeros(9)?);
    let launched = queue.launch(division(), accumulate(&mut out, &input.view(..2)?));
    assert_eq!(fault_of(queue, launched).cause, Cause::OutOfRange { index: 2, len: 2 });
    Ok(())
}

fn bad_shapes_are_refused(queue: &TestQueue) -> Result<()> {
    let (mut grid, other) = (queue.upload_shaped([2, 3], &[1u32; 6])?, queue.zeros_shaped([3, 2])?);
    let (start, end) = (2, 1);
    assert_eq!(
        queue.copy(&mut grid, &other),
        Err(Error::ExtentMismatch { from: vec![3, 2], to: vec![2, 3] })
    );
    assert_eq!(grid.view([0..2, 1..4]).err(), Some(Error::BadRange { axis: 1, start: 1, end: 4, len: 3 }));
    assert_eq!(grid.view((start..end, ..)).err(), Some(Error::BadRange { axis: 0, start, end, len: 2 }));
    assert_eq!(
        grid.view((.., ..=usize::MAX)).err(),
        Some(Error::BadRange { axis: 1, start: 0, end: usize::MAX, len: 3 })
    );
    assert_eq!(grid.split_at_mut(0, 3).err(), Some(Error::BadRange { axis: 0, start: 0, end: 3, len: 2 }));
    assert_eq!(grid.split_at(2, 0).err(), Some(Error::NoSuchAxis { axis: 2, dims: 2 }));
    assert_eq!(grid.view((.., 1..))?.flat().err(), Some(Error::NotContiguous));
    assert_eq!(grid.reshape([7]).err(), Some(Error::BadShape { len: 6, needed: 7 }));
    assert_eq!(grid.reshape([1 << 32; 2]).err(), Some(Error::BadShape { len: 6, needed: usize::MAX }));
    assert_eq!(queue.upload_shaped([2, 2], &[0u8; 3]).err(), Some(Error::BadShape { len: 3, needed: 4 }));
    assert_eq!(
        queue.zeros_shaped::<u16, _>([1 << 32, 1 << 32]).err(),
        Some(Error::OutOfMemory { bytes: 1 << 65 })
    );
    assert_eq!(
        queue.zeros_pitched::<u8, _>([usize::MAX; 4]).err(),
        Some(Error::OutOfMemory { bytes: u128::MAX })
    );
    assert_eq!(queue.download(&grid)?, [1; 6]);
    Ok(())
}

fn empty_things_do_nothing(queue: &TestQueue) -> Result<()> {
    let mut empty = queue.zeros_shaped([0, 5])?;
    queue.fill(&mut empty, 3)?;
    queue.launch(WorkDiv::new([0, 1, 1], [1, 1, 8], [1, 1, 1]), add(&mut empty.flat_mut()?, 1))?;
    assert_eq!(queue.download(&empty)?, []);
    assert!(queue.zeros_pitched::<f64, _>([0, usize::MAX, usize::MAX])?.view((.., 9.., 9..))?.is_empty());
    assert_eq!(queue.download(&queue.zeros_pitched::<[u8; 0], _>([2, 3])?)?.len(), 6);

    let mut counters = queue.upload(&[7, 7])?;
    queue.fill(&mut counters.view_mut(2..)?, 0)?;
    queue.launch(blocks_of(0, 8), add(&mut counters, 1))?;
    queue.launch(WorkDiv::new([2, 0, 3], [1, 1, 8], [1, 1, 1]), add(&mut counters, 1))?;
    queue.launch(blocks_of(1, 8), add(&mut counters.view_mut(1..1)?, 1))?;
    queue.launch(blocks_of(1, 8), add(&mut counters, 8))?;
    assert_eq!(queue.download(&counters)?, [15, 15]);
    Ok(())
}

conformance!(
    a_view_has_its_parents_strides,
    any_two_views_copy,
    splits_are_disjoint,
    a_contiguous_view_is_a_slice,
    bad_shapes_are_refused,
    empty_things_do_nothing,
);
