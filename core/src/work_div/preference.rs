//! The block that is likely to be fast. The rules come from the sweeps in `benches/compare/divisions.rs`.

use super::KernelNeeds;
use super::shapes::{Budget, power_of_two_within, product};
use crate::DeviceKind;
use crate::Properties;

/// For each core or multiprocessor. More would balance uneven blocks better, but each costs a handover.
const FEWEST_BLOCKS: usize = 2;
/// A row up to this long is kept whole, so that cores do not share its cache lines.
const CPU_WHOLE_ROW: usize = 256;
/// The tile for a wider plane. More rows slow a stencil, and fewer lose the reuse along columns.
const CPU_TILE: [usize; 2] = [16, 64];
/// The tile for a wide box: one row from each of a few planes, whose neighbours would otherwise have left the cache.
const CPU_SLAB: [usize; 3] = [4, 1, 64];

/// In the order of preference.
const GPU_THREADS: [usize; 5] = [256, 128, 512, 1024, 64];
/// A row of so many 4-byte numbers fills a memory sector, and leaves a warp several rows.
const GPU_NARROW_ROW: usize = 8;

/// For a grid of `work` threads, in blocks of at most `most`.
pub fn preferred(device: &Properties, kernel: &KernelNeeds, work: &[usize], most: usize) -> Budget {
    let share = product(work).div_ceil(device.multiprocessors.max(1)).div_ceil(FEWEST_BLOCKS);
    let lanes = device.lanes.max(1);
    let budget = |threads: usize, row| Budget { threads: threads.min(most), row, lanes, has_one_row: false };
    match device.kind {
        DeviceKind::Cpu => {
            let threads = share.next_multiple_of(lanes);
            let tile = |tile: &[usize]| budget(threads.min(product(tile)), tile[tile.len() - 1]);
            match *work {
                [_, width] if width > CPU_WHOLE_ROW => tile(&CPU_TILE),
                [.., planes, _, width] if planes >= CPU_SLAB[0] && width >= CPU_SLAB[2] => {
                    Budget { has_one_row: true, ..tile(&CPU_SLAB) }
                }
                _ => budget(threads, CPU_WHOLE_ROW),
            }
        }
        DeviceKind::Gpu => {
            let reaching_every_processor = power_of_two_within(share).max(lanes);
            let row = if kernel.walks_columns { GPU_NARROW_ROW } else { lanes };
            budget(filling_a_gpu(device, kernel, most).min(reaching_every_processor), row)
        }
    }
}

/// The first of the usual sizes with which a multiprocessor holds nearly as many threads as with any.
fn filling_a_gpu(device: &Properties, kernel: &KernelNeeds, most: usize) -> usize {
    let sizes = GPU_THREADS
        .map(|threads| (threads, if threads <= most { kernel.occupancy(device, threads) } else { 0 }));
    let fullest = sizes.iter().fold(0, |fullest, &(_, held)| fullest.max(held));
    sizes.iter().find(|&&(_, held)| held > fullest / 4 * 3).map_or(most, |&(threads, _)| threads)
}
