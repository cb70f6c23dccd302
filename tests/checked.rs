//! What only `Checked` reports. Each bug is marked in its source line, and must be found there.

use guanaco::prelude::*;
use guanaco::{Cause, Error, Fault, Result};
use std::assert_matches;

const SOURCE: &str = include_str!("checked.rs");

/// The line that ends in `// marker`.
fn line_of(marker: &str) -> u32 {
    let ending = format!("// {marker}");
    SOURCE
        .lines()
        .position(|line| line.ends_with(&ending))
        .unwrap_or_else(|| panic!("no line is marked {marker}")) as u32
        + 1
}

fn fault(launched: Result<()>) -> Fault {
    match launched {
        Err(Error::Fault(fault)) => *fault,
        other => panic!("expected a fault, and got {other:?}"),
    }
}

#[kernel]
fn eliminate<A: Acc<Dim = U1>, T: Real>(acc: &A, a: &mut [T], n: usize) {
    let row = acc.idx::<Grid, Threads>()[0];
    let width = acc.extent::<Thread, Elems>()[0];
    for pivot in 0..n - 1 {
        if row > pivot && row < n {
            let factor = a[row * width + pivot] / a[pivot * width + pivot]; // pivot read
            for col in pivot..width {
                a[row * width + col] -= factor * a[pivot * width + col]; // row update
            }
        }
        acc.sync_block();
    }
}

#[test]
fn a_barrier_does_not_hold_between_blocks() -> Result<()> {
    let queue = Queue::new(&Checked::open(0)?)?;
    let system = [5.0, -3.0, 1.0, 14.0, 2.0, 3.0, 3.0, 15.0, 3.0, 2.0, -4.0, 3.0];
    queue.launch(WorkDiv::new([1], [3], [4]), eliminate(&mut queue.upload(&system)?, 3))?;
    let race = fault(queue.launch(WorkDiv::new([3], [1], [4]), eliminate(&mut queue.upload(&system)?, 3)));
    let (file, read, update) = (file!(), line_of("pivot read"), line_of("row update"));
    assert_eq!(
        race.to_string(),
        format!(
            "kernel `eliminate` faulted at {file}:{read} in `a[pivot * width + pivot]`, block [2], thread [0]: data race: \
             this thread reads element 5 of a buffer, which another writes; the other thread is at {file}:{update} in \
             `a[row * width + col]`, block [1], thread [0]"
        )
    );
    Ok(())
}

#[device]
fn publish(acc: &impl Acc, value: u32) -> u32 {
    let mut slots = acc.shared::<u32, 8>();
    slots[acc.thread_idx()] = value; // publish
    acc.sync_block();
    slots[7 - acc.thread_idx()] // collect
}

#[device]
fn wait_unless(acc: &impl Acc, skip: bool) {
    if skip {
        return;
    }
    acc.sync_block(); // skipped wait
}

#[device]
fn sum(row: [u32; 8]) -> u32 {
    row[0] + row[7]
}

#[device]
fn fill(part: &mut [u32]) {
    for at in 0..part.len() {
        part[at] = 1; // overlapping parts
    }
}

#[derive(Clone, Copy, Value)]
struct Counter(u32);

#[device]
impl Counter {
    fn count(&mut self) {
        self.0 += 1;
    }
}

#[kernel]
fn races<A: Acc<Dim = U1>>(acc: &A, out: &mut [u32], bug: u32) {
    let mut tile = acc.shared::<u32, 8>();
    let (t, g) = (acc.thread_idx(), acc.global_idx());
    match bug {
        0 => out[0] += 1,    // count
        1 => out[t] = 1,     // no block offset
        2 => out[g / 2] = 1, // halved index
        3 => {
            tile[t] = 1; // fill
            out[g] = tile[7 - t]; // no barrier
        }
        4 => {
            for step in 1..3 {
                let left = tile[(t + 8 - step) % 8]; // scan read
                tile[t] += left; // scan write
                acc.sync_block();
            }
        }
        5 => out[g] = publish(acc, 1) + publish(acc, 2),
        6 => {
            out[g] = 1; // own element
            acc.sync_block();
            tile[t] = out[(g + 8) % 16]; // next block's
        }
        7 => out[g] = out[g.saturating_sub(1)], // in place
        8 => tile.swap(t, (t + 1) % 8),         // rotate
        9 => {
            let first = tile[0]; // all read
            if t == 7 {
                tile[0] = first + 1; // last writes
            }
        }
        10 => {
            out[g] = tile[0]; // all read again
            // A vote is no barrier, even where it guards one.
            if bug == 0 {
                acc.sync_block();
            }
            if t == 0 {
                tile[0] = 1; // first writes
            }
        }
        11 => {
            let mut rows = acc.shared::<[u32; 8], 2>();
            rows[1][t] = 1; // own column
            out[g] = if t == 7 { sum(rows[1]) } else { 0 }; // whole row
        }
        12 => fill(&mut out[g..(g + 2).min(16)]),
        13 => {
            let mut counters = acc.shared::<Counter, 4>();
            counters[t / 2].count(); // shared counter
        }
        _ => out[g] = tile[t],
    }
}

#[test]
fn races_name_both_lines_and_both_threads() -> Result<()> {
    let expected = [
        ("count", "count", false),
        ("no block offset", "no block offset", false),
        ("halved index", "halved index", false),
        ("fill", "no barrier", true),
        ("scan read", "scan write", true),
        ("collect", "publish", true),
        ("own element", "next block's", false),
        ("in place", "in place", false),
        ("rotate", "rotate", true),
        ("last writes", "all read", true),
        ("first writes", "all read again", true),
        ("own column", "whole row", true),
        ("overlapping parts", "overlapping parts", false),
        ("shared counter", "shared counter", true),
    ];
    let (queue, division) = (Queue::new(&Checked::open(0)?)?, WorkDiv::new([2], [8], [1]));
    let mut out = queue.zeros(16)?;
    for (bug, (one, another, in_shared)) in (0..).zip(expected) {
        let race = fault(queue.launch(division, races(&mut out, bug)));
        let other = race.other.as_ref().expect("a race has two parties");
        let (mut lines, mut marked) = ([race.site.line, other.site.line], [line_of(one), line_of(another)]);
        lines.sort_unstable();
        marked.sort_unstable();
        assert_eq!(lines, marked, "{race}");
        assert_matches!(race.cause, Cause::Race { is_shared, .. } if is_shared == in_shared, "{race}");
        assert_ne!((&race.block, &race.thread), (&other.block, &other.thread), "{race}");
    }
    queue.launch(division, races(&mut out, 99))
}

#[kernel]
fn barriers<A: Acc<Dim = U1>>(acc: &A, bug: u32) {
    let t = acc.thread_idx();
    let (low, uneven) = (t < 4, t % 2 + 1);
    if bug == 0 && low {
        acc.sync_block();
    } else if bug == 1 {
        for _ in 0..uneven {
            acc.sync_block();
        }
    } else if bug == 2 {
        wait_unless(acc, low);
    } else if bug == 3 {
        loop {
            if t == 5 {
                break;
            }
            acc.sync_block(); // left behind
        }
    } else if bug == 4 {
        match uneven {
            1 => acc.sync_block(),
            _ => acc.sync_block(),
        }
    } else if low {
        return;
    }
    acc.sync_block(); // last barrier
}

#[test]
fn divergent_barriers_name_both_lines_and_both_threads() -> Result<()> {
    let line_with =
        |text: &str| SOURCE.lines().position(|line| line.trim() == text).expect("it is there") as u32 + 1;
    let (branch, repeat, choice) =
        (line_with("if bug == 0 && low {"), line_with("for _ in 0..uneven {"), line_with("match uneven {"));
    let expected = [
        ((branch, 0), (branch, 4)),
        ((repeat, 0), (repeat, 1)),
        ((line_of("last barrier"), 0), (line_of("skipped wait"), 4)),
        ((line_of("left behind"), 0), (line_with("loop {"), 5)),
        ((choice, 0), (choice, 1)),
    ];
    let (queue, division) = (Queue::new(&Checked::open(0)?)?, WorkDiv::new([1], [8], [1]));
    for (bug, expected) in (0..).zip(expected) {
        let found = fault(queue.launch(division, barriers(bug)));
        let other = found.other.as_ref().expect("a divergence has two parties");
        assert_eq!(found.cause, Cause::DivergentBarrier);
        assert_eq!(
            ((found.site.line, found.thread[0]), (other.site.line, other.thread[0])),
            expected,
            "{found}"
        );
    }
    // A thread that has returned misses no barrier.
    queue.launch(division, barriers(99))
}

#[kernel]
fn overflows<A: Acc<Dim = U1>>(acc: &A, out: &mut [i32], bug: u32) {
    let t = acc.thread_idx();
    match bug {
        0 => out[t] = (t - 1) as i32,             // below zero
        1 => out[t] = 1 << (31 + t),              // long shift
        2 => out[t] *= 2,                         // doubled
        3 => out[t] = (-1 - out[t]).abs(),        // least
        4 => out[t] = (250 + 6 * t as u8) as i32, // byte
        5 => out[t] = out[t].pow(2),              // squared
        _ => out[t] = out[t].wrapping_add(1).wrapping_pow(3) ^ 2i32.pow(30),
    }
}

#[test]
fn overflow_is_reported_on_request() -> Result<()> {
    let (quiet, strict) =
        (Queue::new(&Checked::open(0)?)?, Queue::new(&Checked::open(0)?.reporting_overflow())?);
    let launch = |queue: &Queue<Checked>, bug| {
        queue.launch(WorkDiv::new([1], [2], [1]), overflows(&mut queue.upload(&[1, i32::MAX])?, bug))
    };
    for (bug, (marker, thread)) in (0..).zip([
        ("below zero", 0),
        ("long shift", 1),
        ("doubled", 1),
        ("least", 1),
        ("byte", 1),
        ("squared", 1),
    ]) {
        launch(&quiet, bug)?;
        let found = fault(launch(&strict, bug));
        assert_eq!(
            (found.cause, found.site.line, found.thread),
            (Cause::Overflow, line_of(marker), vec![thread])
        );
    }
    launch(&strict, 99)
}

#[derive(Arguments)]
struct Flags<'a> {
    raised: &'a mut [u32],
}

#[device]
fn raise(flags: &mut Flags<'_>, at: usize) {
    flags.raised[at] = 1; // raise
}

/// It takes a warp to be 32 threads.
#[kernel]
fn flag_each_warp<A: Acc>(acc: &A, mut flags: Flags<'_>) {
    let t = acc.thread_idx();
    if t.is_multiple_of(32) {
        raise(&mut flags, t / acc.warp_size());
    }
}

#[test]
fn warps_are_as_wide_as_asked() -> Result<()> {
    let launch = |warp_size| {
        let queue = Queue::new(&Checked::open(0)?.with_warp_size(warp_size)?)?;
        assert_eq!(queue.device().properties().warp_size, warp_size);
        queue.launch(WorkDiv::new([1], [64], [1]), flag_each_warp(FlagsArgs { raised: &mut queue.zeros(2)? }))
    };
    launch(32)?;
    let race = fault(launch(64));
    assert_eq!((race.site.line, race.thread), (line_of("raise"), vec![32]));
    assert!(launch(48).is_err_and(|error| error.to_string().contains("32 or 64")));
    Ok(())
}

#[kernel]
fn hand_over<A: Acc<Dim = U1>>(acc: &A, cells: &mut [u32], bug: u32) {
    let mut tile = acc.shared::<u32, 64>();
    let t = acc.thread_idx();
    match bug {
        0 => _ = acc.atomic_add::<Block>(&mut cells[0], 1), // narrow scope
        1 => {
            acc.atomic_add(&mut cells[0], 1); // counted
            tile[t] = cells[0]; // plain read
        }
        2 | 3 => {
            tile[t] = acc.shuffle_xor(1, 1); // own slot
            if bug == 2 {
                acc.warp_any(true);
            } else {
                acc.sync_warp();
            }
            cells[acc.global_idx()] = tile[t ^ if bug == 2 { 1 } else { 32 }]; // other's slot
        }
        _ if t > 0 => {}
        _ if acc.block_idx() == 0 => {
            cells[1] = 7; // message
            match bug {
                4 => {}
                5 => acc.fence::<Block>(),
                _ => acc.fence(),
            }
            acc.atomic_exchange(&mut cells[0], 1);
            if bug == 6 {
                cells[1] += 1; // afterthought
            }
        }
        _ => {
            if bug == 7 {
                acc.fence();
            }
            acc.atomic_load(&cells[0]);
            if bug != 7 {
                acc.fence();
            }
            tile[0] = cells[1]; // receipt
        }
    }
}

#[test]
fn only_the_right_atomics_fences_and_warp_barriers_order_accesses() -> Result<()> {
    let expected = [
        ("narrow scope", "narrow scope"),
        ("counted", "plain read"),
        ("other's slot", "own slot"),
        ("own slot", "other's slot"),
        ("receipt", "message"),
        ("receipt", "message"),
        ("receipt", "afterthought"),
        ("receipt", "message"),
    ];
    let (queue, division) = (Queue::new(&Checked::open(0)?)?, WorkDiv::new([2], [64], [1]));
    let mut cells = queue.zeros(128)?;
    for (bug, (one, another)) in (0..).zip(expected) {
        let race = fault(queue.launch(division, hand_over(&mut cells, bug)));
        let lines = [race.site.line, race.other.as_ref().expect("a race has two parties").site.line];
        assert!(lines.contains(&line_of(one)) && lines.contains(&line_of(another)), "bug {bug}: {race}");
    }
    queue.launch(division, hand_over(&mut cells, 99))
}

#[kernel]
fn count_aloud<A: Acc>(acc: &A, total: &mut u32) {
    assert!(acc.atomic_add(total, 1) < 4, "the total is too large");
    eprintln!("added to the total");
}

#[test]
fn a_word_in_a_message_reads_no_cell() -> Result<()> {
    let queue = Queue::new(&Checked::open(0)?)?;
    let mut total = queue.zeros(1)?;
    queue.launch(WorkDiv::new([1], [2], [1]), count_aloud(&mut total))?;
    assert_eq!(queue.download(&total)?, [2]);
    Ok(())
}
