/// Where one vendor's C++ and hardware differ from the other's.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// Defines those of CUDA's built-in names that the compiler lacks, and these:
    ///
    /// - `void hide(u32&)` and `void hide(u64&)`, after which the optimiser knows nothing of a number.
    /// - `f32 widen(u16)` and `u16 narrow(f32)`, which convert the bits of an `f16` and round to nearest.
    /// - `u32 reverse_bytes(u32)`.
    /// - `void store_release(u64*, u64)`, which the host can see.
    /// - If its graphs [chain](crate::Graphs::can_chain) kernels, `void follow_the_kernel_ahead()`.
    /// - The constant `WARP`, and the integer `Lanes` with a bit for each lane.
    /// - On the lanes that one names, `Lanes ballot(Lanes, bool)`, `u32 shuffle_bits(Lanes, u32 bits, u32 lane)` and
    ///   `void sync_warp(Lanes)`.
    /// - The constant `HAS_MATRIX_UNIT`, and `void multiply_matrices(f64* c, const f64* a, f64 b)`, which is then
    ///   [`warp_mul_add`](guanaco_core::WarpOps::warp_mul_add) of a whole warp.
    pub prelude: &'static str,
    /// Whether a warp has one program counter. A thread that leaves early then does nothing more until the rest of its
    /// warp has ended.
    pub runs_lanes_in_step: bool,
    /// Whether it has `__syncthreads_count` and `__syncthreads_or`, and they bear with threads that have ended.
    pub counts_at_barriers: bool,
    /// If not, only an integer's addition, exchange and compare-and-swap are atomic towards the host.
    pub has_every_system_atomic: bool,
}
