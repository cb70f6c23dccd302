//! A radix sort, from the lowest byte up. In each pass the blocks count their digits, a scan finds where each block's keys of
//! each digit start, and the blocks move them there.

mod key;
mod on_cpu;
mod on_gpu;

pub use key::SortKey;

use super::exclusive_sum;
use super::input::{Columns, same_device, same_length};
use super::spans::{LANES, Spans, THREADS};
use super::tally::{LONGEST_SPAN, tally};
use crate::Result;
use crate::prelude::*;
use key::{DIGIT_BITS, DIGITS, Digit};
use on_cpu::{STAGED, scatter_alone};
use on_gpu::{scatter_tiles, tile_bytes};

/// A multiple of every tile.
const GPU_UNIT: usize = 8192;
const GPU_BLOCKS_PER_MULTIPROCESSOR: usize = 32;
/// What repays waking another core.
const SHORTEST_CPU_SPAN: usize = 16384;
const CPU_BLOCKS_PER_CORE: usize = 8;

/// Sorts the keys in rising order, as [`SortKey`] defines it. It needs memory for a second copy of them.
pub fn sort<K: SortKey, D: Device>(queue: &Queue<D>, keys: &mut Region<K, D>) -> Result<()> {
    sort_pairs::<K, u8, D, false>(queue, keys, &mut queue.scratch(0)?)
}

/// Sorts the keys, and moves each value with its key. Those whose keys tie keep their order. It needs memory for a second
/// copy of both.
pub fn sort_by_key<K: SortKey, V: Element, D: Device>(
    queue: &Queue<D>,
    keys: &mut Region<K, D>,
    values: &mut Region<V, D>,
) -> Result<()> {
    same_length("the keys and the values", keys.len(), values.len())?;
    sort_pairs::<K, V, D, true>(queue, keys, values)
}

fn spans(device: &impl Device, len: usize) -> Spans {
    let processors = device.properties().multiprocessors;
    let (unit, most) = if device.is_gpu() {
        (GPU_UNIT, GPU_BLOCKS_PER_MULTIPROCESSOR * processors)
    } else {
        let most = (len / SHORTEST_CPU_SPAN).min(CPU_BLOCKS_PER_CORE * processors);
        (LANES, if most > processors { most - most % processors } else { most })
    };
    Spans::new(len, unit, most.max(len.div_ceil(LONGEST_SPAN)))
}

type Pairs<'a, K, V, D> = (&'a mut Region<K, D>, &'a mut Region<V, D>);

fn sort_pairs<K: SortKey, V: Element, D: Device, const HAS_VALUES: bool>(
    queue: &Queue<D>,
    keys: &mut Region<K, D>,
    values: &mut Region<V, D>,
) -> Result<()> {
    const { assert!(K::BYTES <= size_of::<u64>(), "an ordinal has at most 8 bytes") };
    same_device(queue, keys.device()).and(same_device(queue, values.device()))?;
    if keys.len() < 2 {
        return Ok(());
    }
    let spans = spans(queue.device(), keys.len());
    let (mut counts, mut starts) =
        (queue.scratch(DIGITS * spans.count)?, queue.scratch(DIGITS * spans.count)?);
    let (mut spare_keys, mut spare_values) = (queue.scratch(keys.len())?, queue.scratch(values.len())?);
    let (mut from, mut to): (Pairs<'_, K, V, D>, Pairs<'_, K, V, D>) =
        ((keys, values), (&mut spare_keys, &mut spare_values));
    for pass in 0..K::BYTES as u32 {
        let digit = Digit { shift: pass * DIGIT_BITS };
        tally(queue, &mut counts, Columns::of(from.0, digit), (spans, DIGITS), true)?;
        exclusive_sum(queue, &mut starts, &counts)?;
        scatter::<K, V, D, HAS_VALUES>(queue, (to.0, to.1), (from.0, from.1), &starts, spans, digit)?;
        std::mem::swap(&mut from, &mut to);
    }
    if K::BYTES % 2 == 1 {
        queue.copy(to.0, from.0)?;
        queue.copy(to.1, from.1)?;
    }
    Ok(())
}

fn scatter<K: SortKey, V: Element, D: Device, const HAS_VALUES: bool>(
    queue: &Queue<D>,
    to: Pairs<'_, K, V, D>,
    from: (&Region<K, D>, &Region<V, D>),
    starts: &Region<usize, D>,
    spans: Spans,
    digit: Digit,
) -> Result<()> {
    macro_rules! launch {
        ($kernel:expr, $threads:expr) => {
            queue.launch(
                spans.blocks_of($threads),
                $kernel(to.0, to.1, from.0, from.1, starts, spans.len, digit),
            )
        };
    }
    // The largest tile that leaves room for several blocks on a multiprocessor, and fits 64 KiB.
    macro_rules! in_tiles_of {
        ($held:literal) => {
            if const { HAS_VALUES } {
                launch!(scatter_tiles::<_, K, V, $held, { $held * THREADS }, { $held * THREADS }>, THREADS)
            } else {
                launch!(scatter_tiles::<_, K, V, $held, { $held * THREADS }, 0>, THREADS)
            }
        };
    }
    if !queue.device().is_gpu() {
        if const { HAS_VALUES } {
            launch!(scatter_alone::<_, K, V, STAGED>, 1)
        } else {
            launch!(scatter_alone::<_, K, V, 0>, 1)
        }
    } else if const { tile_bytes::<K, HAS_VALUES>() <= 4 } {
        in_tiles_of!(32)
    } else if const { tile_bytes::<K, HAS_VALUES>() <= 10 } {
        in_tiles_of!(16)
    } else if const { tile_bytes::<K, HAS_VALUES>() <= 40 } {
        in_tiles_of!(4)
    } else {
        in_tiles_of!(1)
    }
}
