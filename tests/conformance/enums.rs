//! Field-less enums, and `Option` wherever a value can be.

use crate::harness::*;
use guanaco::Result;
use guanaco::prelude::*;

/// None of its discriminants is zero.
#[derive(Clone, Copy, Debug, PartialEq, Value)]
enum Turn {
    Left = -3,
    Ahead = 200,
    Right,
}

#[derive(Clone, Copy, PartialEq, Value)]
enum Cell {
    Fluid,
    Wall,
    Inlet,
}

#[derive(Clone, Copy, Value)]
enum Only {
    One = 9,
}

#[device]
impl Turn {
    const ALL: [Self; 3] = [Self::Left, Self::Ahead, Self::Right];

    fn mirrored(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            other => other,
        }
    }
}

#[derive(Clone, Copy, Value)]
struct Walker {
    last: Option<Turn>,
    steps: u32,
}

type Found = Option<(u32, Turn)>;

const NOTHING: Found = None;

#[device]
fn either<T: Value>(first: bool, a: T, b: T) -> T {
    if first { a } else { b }
}

#[device]
fn turns(g: u32) -> u32 {
    use Turn::*;
    let (mut walker, mut found) = (Walker { last: None, steps: 0 }, NOTHING);
    for step in 0..g % 7 {
        let turn = Turn::ALL[((g + step) % 3) as usize].mirrored();
        walker.steps += match (walker.last, turn) {
            (None, _) => 1,
            (Some(Left | Right), Ahead) => 10,
            (Some(last), _) if last != turn => 100,
            _ => 1000,
        };
        found = either(turn == Left && found.is_none(), Some((step, turn)), found);
        walker.last = Some(turn);
    }
    let history = [walker.last, None, Some(Ahead)];
    let casts = (history[g as usize % 3].unwrap_or(Right) as i32 + Only::One as i32) as u32;
    walker.steps
        + 10_000 * casts
        + std::matches!(found, Some((step, Left)) if step > 0) as u32
        + 2 * (history == [None, None, Some(Ahead)]) as u32
}

agrees_with_host!(turns);

#[derive(Clone, Copy, Value)]
struct Site {
    is_open: bool,
    weight: u16,
    cell: Cell,
}

#[kernel]
fn flow<A: Acc>(
    acc: &A,
    out: &mut [i32],
    sites: &[Site],
    turns: &[Turn],
    flags: &[bool],
    limit: Option<i32>,
    skipped: Cell,
) {
    for i in acc.elements(out.len()) {
        let site = sites[i];
        let level = match sites[i].cell {
            _ if site.cell == skipped => continue,
            Cell::Fluid if site.is_open && flags[i] => site.weight as i32,
            Cell::Fluid | Cell::Wall => flags[0] as i32,
            Cell::Inlet => turns[i] as i32,
        };
        out[i] = if let Some(limit) = limit { level.min(limit) } else { level };
    }
}

fn in_arguments_and_buffers_that_are_read(queue: &TestQueue) -> Result<()> {
    let sites = Vec::from_fn(50, |i| Site {
        is_open: i.is_multiple_of(2),
        weight: 7 * i as u16,
        cell: [Cell::Fluid, Cell::Wall, Cell::Inlet][i % 3],
    });
    let (turns, flags) =
        (Vec::from_fn(50, |i| Turn::ALL[i / 3 % 3]), Vec::from_fn(50, |i| i.is_multiple_of(4)));
    let on_device = (queue.upload(&sites)?, queue.upload(&turns)?, queue.upload(&flags)?);
    assert_eq!(queue.download(&on_device.1)?, turns);
    for limit in [None, Some(100)] {
        let got = output(queue, 50, |out| {
            queue.launch(
                blocks_of(1, 37),
                flow(out, &on_device.0, &on_device.1, &on_device.2, limit, Cell::Wall),
            )
        })?;
        let level =
            |i: usize| [if i.is_multiple_of(4) { 7 * i as i32 } else { 1 }, 0, turns[i] as i32][i % 3];
        assert_eq!(got, Vec::from_fn(50, |i| level(i).min(limit.unwrap_or(i32::MAX))));
    }
    Ok(())
}

conformance!(in_arguments_and_buffers_that_are_read);

/// Generated code must not take these for those of `Option`.
mod named_as_options {
    use crate::harness::*;
    use Pivoting::*;
    use guanaco::prelude::*;

    #[derive(Clone, Copy, PartialEq, Value)]
    enum Pivoting {
        None,
        Some,
    }

    #[device]
    fn after_a_barrier<A: Acc>(acc: &A, value: usize) -> usize {
        acc.sync_block();
        value + 1
    }

    #[kernel]
    fn count<A: Acc>(acc: &A, out: &mut [usize], pivoting: Pivoting) {
        for row in acc.elements(2) {
            for col in 0..3 {
                out[row * 3 + col] = if pivoting == Pivoting::None { 0 } else { col };
            }
        }
        out[acc.global_idx() * 3] = after_a_barrier(acc, 6);
    }

    fn are_the_users_own(queue: &TestQueue) -> guanaco::Result<()> {
        let counted = |pivoting| output(queue, 6, |out| queue.launch(blocks_of(1, 2), count(out, pivoting)));
        assert_eq!([counted(None)?, counted(Some)?], [[7, 0, 0, 7, 0, 0], [7, 1, 2, 7, 1, 2]]);
        Ok(())
    }

    conformance!(are_the_users_own);
}
