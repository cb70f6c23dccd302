//! The grid's barrier. A block that has ended is not waited for, so neither a `return` nor a fault can hang it.
//!
//! One word holds the blocks that wait, those that have ended, and the barriers so far. The last block to end zeroes it.

use super::Printer;

/// What it takes of shared memory.
pub const SHARED_BYTES: usize = 16;

pub const CPP: &str = "\
const u64 WAITING = 1, ENDED = 1ull << 21, PASSED = 1ull << 42;
struct Roll { u32 threads, has_leader; };
__device__ __forceinline__ u64 count_block(u64* grid, u64 state, u32 blocks) {
  __threadfence();
  u64 now = atomicAdd(grid, state) + state, waiting = now % ENDED, ended = now / ENDED % ENDED;
  if (ended == blocks) atomicExch(grid, 0ull);
  else if (waiting + ended == blocks) { __threadfence(); atomicAdd(grid, PASSED - waiting); }
  return now / PASSED;
}
__device__ __forceinline__ void sync_grid(u64* grid, Roll* roll, u32 blocks, bool is_whole) {
  bool leads = is_whole ? threadIdx.x == 0 : atomicExch(&roll->has_leader, 1u) == 0;
  if (leads) {
    for (u64 passed = count_block(grid, WAITING, blocks); *(volatile u64*)grid / PASSED == passed;) {}
    __threadfence();
  }
  __syncthreads();
  if (leads) roll->has_leader = 0;
}
__device__ __forceinline__ void leave_grid(u64* grid, Roll* roll, u32 blocks) {
  __threadfence();
  if (atomicSub(&roll->threads, 1u) == 1) count_block(grid, ENDED, blocks);
}
";

impl Printer<'_> {
    pub(super) fn waits_for_grid(&self) -> bool {
        self.program.waits_for_grid && self.geometry.is_cooperative
    }

    pub(super) fn join_grid(&mut self) {
        if self.waits_for_grid() {
            let threads = self.threads();
            self.line(format!(
                "__shared__ Roll roll; if (threadIdx.x == 0) roll = Roll{{{threads}, 0}}; __syncthreads();"
            ));
        }
    }

    fn grid_arguments(&self) -> String {
        format!("state + 2, &roll, {}", self.blocks())
    }

    pub(super) fn grid_barrier(&self) -> String {
        if !self.waits_for_grid() {
            return String::new();
        }
        // Where lanes run in step, a thread that has left is still on the roll.
        let is_whole = if self.dialect.runs_lanes_in_step {
            "false".into()
        } else {
            format!("roll.threads == {}", self.threads())
        };
        format!("__syncthreads(); sync_grid({}, {is_whole});", self.grid_arguments())
    }

    /// Ends the thread.
    pub(super) fn exit(&self) -> String {
        if self.waits_for_grid() {
            format!("return leave_grid({});", self.grid_arguments())
        } else {
            "return;".into()
        }
    }
}
