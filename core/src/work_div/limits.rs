//! What a device has and a kernel needs, and so how large a block and a grid can be.

use crate::{Extents, Level, Properties};
use std::fmt;

/// What the choice of a work division needs to know of a kernel. The default needs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KernelNeeds {
    /// Registers for each thread, or 0 if that is not known.
    pub thread_registers: usize,
    /// Bytes of shared arrays whose size is in the kernel.
    pub static_shared_bytes: usize,
    /// Bytes of shared memory that the launch adds for each block.
    pub block_shared_bytes: usize,
    /// Bytes of shared memory that the launch adds for each thread.
    pub thread_shared_bytes: usize,
    /// Whether some of its accesses are consecutive down a block's columns, and not along its rows.
    pub walks_columns: bool,
    /// If the whole grid must run at once: how many blocks can, once that has proved too few.
    pub resident_blocks: Option<usize>,
}

/// A count that cannot be passed. It displays as why not.
#[derive(Clone, Copy)]
pub struct Limit {
    pub most: usize,
    cause: Cause,
}

#[derive(Clone, Copy)]
enum Cause {
    Device,
    Registers { each: usize, total: usize },
    Shared { fixed: usize, each: usize, total: usize },
    Residency,
    OneBlock,
}

impl Limit {
    fn lowered(self, most: Option<usize>, cause: Cause) -> Self {
        most.filter(|&most| most < self.most).map_or(self, |most| Self { most, cause })
    }
}

impl KernelNeeds {
    /// Notes that only so many blocks of a cooperative launch with these extents fit at once.
    pub fn hold_to(&mut self, resident_blocks: usize, extents: &Extents) {
        if resident_blocks < extents.count(Level::Blocks) {
            self.resident_blocks = Some(resident_blocks);
        }
    }

    fn fixed_shared_bytes(&self) -> usize {
        self.static_shared_bytes.saturating_add(self.block_shared_bytes)
    }

    /// The threads that there are registers for. Registers go to whole warps.
    fn threads_with_registers(&self, device: &Properties) -> Option<usize> {
        let warp = device.warp_size.max(1);
        device
            .max_block_registers
            .unwrap_or(usize::MAX)
            .checked_div(self.thread_registers)
            .map(|threads| threads / warp * warp)
    }

    /// The threads that a GPU's multiprocessor holds at once, in blocks of `threads`.
    pub(super) fn occupancy(&self, device: &Properties, threads: usize) -> usize {
        let shared =
            self.fixed_shared_bytes().saturating_add(self.thread_shared_bytes.saturating_mul(threads));
        let room = [
            device.threads_per_multiprocessor.checked_div(threads),
            device
                .registers_per_multiprocessor
                .and_then(|all| all.checked_div(self.thread_registers.saturating_mul(threads))),
            device.shared_bytes_per_multiprocessor.checked_div(shared),
        ];
        threads * room.into_iter().flatten().fold(device.blocks_per_multiprocessor, usize::min)
    }

    pub(super) fn most_threads(&self, device: &Properties) -> Limit {
        let (fixed, each, total) =
            (self.fixed_shared_bytes(), self.thread_shared_bytes, device.max_shared_bytes);
        let registers = Cause::Registers {
            each: self.thread_registers,
            total: device.max_block_registers.unwrap_or(usize::MAX),
        };
        Limit { most: device.max_block_threads, cause: Cause::Device }
            .lowered(self.threads_with_registers(device), registers)
            .lowered(
                total.checked_sub(fixed).map_or(Some(0), |left| left.checked_div(each)),
                Cause::Shared { fixed, each, total },
            )
    }

    pub(super) fn most_blocks(&self, device: &Properties, is_one_block: bool) -> Limit {
        Limit { most: device.max_grid_blocks, cause: Cause::Device }
            .lowered(self.resident_blocks, Cause::Residency)
            .lowered(is_one_block.then_some(1), Cause::OneBlock)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let most = self.most;
        match self.cause {
            Cause::Device => write!(f, "the device allows {most}"),
            Cause::Registers { each, total } => {
                write!(f, "the device's {total} registers allow {most}, at {each} a thread")
            }
            Cause::Shared { fixed, each, total } => write!(
                f,
                "the device's {total} bytes of shared memory allow {most}, at {fixed} a block and {each} a thread"
            ),
            Cause::Residency => write!(f, "only {most} can be resident at once"),
            Cause::OneBlock => write!(f, "one was asked for"),
        }
    }
}
