//! What faults in lane code, besides an access. A lane that is off never does.

use super::{Group, Isa, Mask, Shape, Val, binary, constant};
use guanaco_core::intrinsic::{BAD_CLAMP, Intrinsic, Op, table};
use guanaco_core::{Cause, Primitive, Site, Value};

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn require<T: Value>(
    group: Group<impl Isa>,
    mask: Mask,
    holds: Val<bool, impl Shape>,
    values: Val<T, impl Shape>,
    cause: fn(T) -> Cause,
    site: &Site,
) -> Option<()> {
    #[cold]
    #[inline(never)]
    fn report<T>(group: Group<impl Isa>, lane: u32, values: T, cause: fn(T) -> Cause, site: &Site) {
        group.fault(lane, &cause(values), site);
    }
    let Some(failed) = mask.when(group, holds, false) else { return Some(()) };
    if failed.is_empty() {
        return Some(());
    }
    report(group, failed.first_lane(), values.lane(failed.first_lane() as usize), cause, site);
    None
}

/// The checks that Rust makes before the intrinsic `O`. Spare operands are ignored.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn check_operands<O: Intrinsic, T: Primitive>(
    group: Group<impl Isa>,
    mask: Mask,
    (a, b, c): (Val<T, impl Shape>, Val<T, impl Shape>, Val<T, impl Shape>),
    site: &Site,
) -> Option<()> {
    O::exists_for::<T>();
    if const { matches!(O::OP, Op::clamp) } {
        let is_ordered = binary::<table::le, T, _, _>(group, b, c);
        require(group, mask, is_ordered, constant(()), |()| Cause::Panic(BAD_CLAMP.into()), site)?;
    }
    if const { O::OP.divides() && T::KIND.is_integer() } {
        let is_nonzero = binary::<table::ne, T, _, _>(group, b, constant(T::default()));
        require(group, mask, is_nonzero, constant(()), |()| Cause::DivisionByZero, site)?;
    }
    if const { O::OP.divides() && T::KIND.is_signed() } {
        let by_minus_one = binary::<table::eq, T, _, _>(group, b, constant(T::from_raw_bits(u64::MAX)));
        if let Some(mask) = mask.when(group, by_minus_one, true) {
            let least = constant(T::from_raw_bits(1 << (8 * size_of::<T>() - 1)));
            let fits = binary::<table::ne, T, _, _>(group, a, least);
            require(group, mask, fits, constant(()), |()| Cause::DivisionOverflow, site)?;
        }
    }
    Some(())
}
