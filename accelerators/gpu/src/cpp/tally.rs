//! Barriers that count, for a GPU that has none. They rely on no particular thread, since any may have ended.
//!
//! Two counters take turns and are never reset: each thread remembers what it last saw in them. So one barrier is enough.

use super::{Dialect, Printer};
use crate::analysis::{Among, uniformity};
use guanaco_core::ir::{Expr, Program, Stmt};

/// What they take of shared memory.
pub const SHARED_BYTES: usize = 16;

pub const CPP: &str = "\
struct Tally { u32 turn, seen, seen_in_other; };
__device__ __forceinline__ u32 count_threads(u32* counters, Tally& tally, bool holds) {
  if (holds) atomicAdd_block(counters + tally.turn, 1u);
  __syncthreads();
  u32 now = counters[tally.turn], count = now - tally.seen;
  tally = Tally{tally.turn ^ 1, tally.seen_in_other, now};
  return count;
}
";

pub fn is_needed(program: &Program, dialect: Dialect) -> bool {
    if dialect.counts_at_barriers {
        return false;
    }
    let unanimous = uniformity(program, Among::Block).unanimous_votes;
    program.contains(|stmt| match stmt {
        Stmt::Vote { id, .. } => !unanimous.contains(id),
        Stmt::Let(value) => matches!(program.expr(*value), Expr::Count(_)),
        _ => false,
    })
}

impl Printer<'_> {
    pub(super) fn start_tally(&mut self) {
        self.line("__shared__ u32 counters[2]; if (threadIdx.x == 0) counters[0] = counters[1] = 0; __syncthreads();");
        self.line("Tally tally = {};");
    }

    /// A barrier. `builtin` is what a GPU that counts gives: `count`, or `or` where any number but zero will do.
    pub(super) fn count(&self, builtin: &str, condition: usize) -> String {
        if self.dialect.counts_at_barriers {
            format!("__syncthreads_{builtin}(v{condition})")
        } else {
            format!("count_threads(counters, tally, v{condition})")
        }
    }
}
