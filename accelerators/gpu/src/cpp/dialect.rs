/// Where one vendor's C++ differs from the other's.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// The `asm` constraint for a 32-bit register that is read and written.
    pub register_32: &'static str,
    /// The same for 64 bits.
    pub register_64: &'static str,
    /// Defines `f32 widen(u16)` and `u16 narrow(f32)`, which convert the bits of an `f16` and round to nearest.
    pub f16_conversions: &'static str,
    /// Defines the constant `WARP`, the integer `Lanes` with a bit for each lane, and on the lanes that one names,
    /// `Lanes ballot(Lanes, bool)`, `u32 shuffle_bits(Lanes, u32 bits, u32 lane)` and `void sync_warp(Lanes)`.
    pub warps: &'static str,
}
