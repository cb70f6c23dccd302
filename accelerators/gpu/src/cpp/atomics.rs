//! Atomics: the hardware's own where it means what ours does, and otherwise a loop of compare-and-swap.

use super::Dialect;
use super::types::{from_bits, scalar, to_bits};
use guanaco_core::atomic::Update::{self, *};
use guanaco_core::{Kind, Reach};

pub fn name(update: Update, reach: Reach, kind: Kind) -> String {
    format!("{update:?}_{reach:?}_{}", scalar(kind))
}

fn suffix(reach: Reach) -> &'static str {
    match reach {
        Reach::Block => "_block",
        Reach::Grid => "",
        Reach::System => "_system",
    }
}

pub fn fence(reach: Reach) -> String {
    format!("__threadfence{}();", suffix(reach))
}

/// In it, `T` is the number and `U` the unsigned integer of its size.
pub fn definition(update: Update, reach: Reach, kind: Kind, dialect: Dialect) -> String {
    let (suffix, bits) = (suffix(reach), |value: &str| format!("(U){}", to_bits(kind, value)));
    let typed = |function: &str, operand: &str| format!("return {function}{suffix}(at, {operand});");
    let on_bits = |function: &str, operands: &str| {
        format!("return {};", from_bits(kind, &format!("{function}{suffix}((U*)at, {operands})")))
    };
    let by_loop = |new: &str| {
        format!(
            "for (U seen = *(volatile U*)at;;) {{ T old = {}; U next = {}; if (next == seen) return old; \
             U found = atomicCAS{suffix}((U*)at, seen, next); if (found == seen) return old; seen = found; }}",
            from_bits(kind, "seen"),
            bits(&format!("({new})")),
        )
    };
    let has_all = reach != Reach::System || dialect.has_every_system_atomic;
    let either = |own: String, new: &str| if has_all { own } else { by_loop(new) };
    let addend = if update == atomic_sub { "-a" } else { "a" };
    let (add, sum) = (typed("atomicAdd", addend), format!("old + {addend}"));
    let body = match (update, kind) {
        // The hardware flushes a subnormal `f32` to zero. Beside an addend of 2⁻¹⁰⁰ or more, none counts or results.
        (atomic_add | atomic_sub, Kind::F32) => {
            either(format!("if (fabs(a) >= 0x1p-100f) {add} {}", by_loop(&sum)), &sum)
        }
        (atomic_add | atomic_sub, Kind::F64) => either(add, &sum),
        (atomic_add, _) => on_bits("atomicAdd", "(U)a"),
        (atomic_sub, _) => on_bits("atomicAdd", "(U)0 - (U)a"),
        (atomic_min, _) if kind.is_float() => by_loop("fmin(old, a)"),
        (atomic_max, _) if kind.is_float() => by_loop("fmax(old, a)"),
        (atomic_min, _) => either(typed("atomicMin", "a"), "old < a ? old : a"),
        (atomic_max, _) => either(typed("atomicMax", "a"), "old < a ? a : old"),
        (atomic_exchange, _) => on_bits("atomicExch", &bits("a")),
        (atomic_compare_exchange, _) => on_bits("atomicCAS", &format!("{}, {}", bits("a"), bits("b"))),
        (atomic_increment, Kind::U32) if has_all => typed("atomicInc", "a"),
        (atomic_decrement, Kind::U32) if has_all => typed("atomicDec", "a"),
        (atomic_increment, _) => by_loop("old >= a ? (U)0 : (U)old + 1"),
        (atomic_decrement, _) => by_loop("old == 0 || old > a ? (U)a : (U)old - 1"),
        (atomic_and, _) => either(on_bits("atomicAnd", "(U)a"), "old & a"),
        (atomic_or, _) => either(on_bits("atomicOr", "(U)a"), "old | a"),
        (atomic_xor, _) => either(on_bits("atomicXor", "(U)a"), "old ^ a"),
        (atomic_load, _) => "return *(volatile T*)at;".into(),
    };
    let (name, ty) = (name(update, reach, kind), scalar(kind));
    let operands: String = update.operands().iter().map(|operand| format!(", {ty} {operand}")).collect();
    format!(
        "__device__ __forceinline__ {ty} {name}({ty}* at{operands}) {{ typedef {ty} T; typedef u{} U; {body} }}\n",
        8 * kind.size()
    )
}
