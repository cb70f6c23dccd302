//! Drivers fill with units of 1, 2 or 4 bytes. Any other pattern is written a unit at a time to the start of the first
//! row, and then doubled along each axis.

use crate::Driver;
use crate::raw_stream::{RawStream, WIDEST_PITCH};
use guanaco_core::Result;
use guanaco_core::backend::{Copies, Cuboid, Rows};

/// So many elements are written by units, which costs a pass over them for each unit.
const MOST_SEEDS: usize = 1 << 14;

impl<D: Driver> RawStream<D> {
    /// # Safety
    /// As for [`Offload::fill`](guanaco_core::backend::Offload::fill).
    pub unsafe fn fill(&self, to: &Rows, cuboid: Cuboid, pattern: &[u8]) -> Result<()> {
        let Cuboid { width, height, depth } = cuboid;
        let is_aligned = |unit: &usize| (to.address | to.row_pitch | width).is_multiple_of(*unit);
        let mut units = [4, 2, 1].into_iter().filter(is_aligned);
        // SAFETY: each call below stays within the cuboid, and each copy is from a part that is filled to one that is not.
        let (set, copy) = unsafe {
            (
                |to: &Rows, width, height, unit: &[u8]| self.driver.set(self.handle, to, width, height, unit),
                |target: Rows, piece| self.copy(&target, to, piece),
            )
        };
        let repeated: [u8; 4] = std::array::from_fn(|at| pattern[at % pattern.len()]);
        let repeats = |unit: &usize| {
            (0..pattern.len() * unit).all(|at| pattern[at % pattern.len()] == repeated[at % unit])
        };
        let rows = if let Some(unit) = units.clone().find(repeats) {
            let rows = if D::SETS_ROWS && to.row_pitch <= WIDEST_PITCH { height } else { 1 };
            set(to, width, rows, &repeated[..unit]).map(|()| rows)?
        } else {
            let (size, count) = (pattern.len(), width / pattern.len());
            let (unit, seeds) = (
                units.find(|&unit| size.is_multiple_of(unit)).unwrap_or(1),
                if D::SETS_ROWS { count.min(MOST_SEEDS) } else { 1 },
            );
            let from_byte = |at| Rows { address: to.address + at, ..*to };
            for (at, bytes) in (0..).step_by(unit).zip(pattern.chunks(unit)) {
                set(&Rows { row_pitch: size, ..from_byte(at) }, unit, seeds, bytes)?;
            }
            double(seeds, count, |done, more| copy(from_byte(done * size), Cuboid::row(more * size)))
                .map(|()| 1)?
        };
        double(rows, height, |done, more| copy(to.at((0, done)), Cuboid { width, height: more, depth: 1 }))?;
        double(1, depth, |done, more| copy(to.at((done, 0)), Cuboid { depth: more, ..cuboid }))
    }
}

/// Has `extend` copy from the start to the end of what is done, until all is.
fn double(mut done: usize, all: usize, extend: impl Fn(usize, usize) -> Result<()>) -> Result<()> {
    while done < all {
        let more = done.min(all - done);
        extend(done, more)?;
        done += more;
    }
    Ok(())
}
