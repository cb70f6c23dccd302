//! `as`, in every lane.

use super::*;

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn convert<S: Isa, To: Number, From: Primitive>(isa: S, lanes: Lanes<From>) -> Lanes<To> {
    if const { From::KIND.is_half() } {
        convert::<S, To, f32>(isa, widen::<S, From>(isa, &lanes))
    } else if const { To::KIND.is_half() } {
        narrow::<S, To>(isa, &convert::<S, f32, From>(isa, lanes))
    } else if const { From::KIND.is_float() && To::KIND.is_integer() } {
        truncated::<S, To, From>(isa, lanes)
    } else if const { From::KIND.is_integer() && To::KIND.is_integer() } {
        resized::<S, To, From>(isa, lanes)
    } else {
        each::<S, To, From>(isa, lanes)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn each<S: Isa, To: Number, From: Primitive>(isa: S, lanes: Lanes<From>) -> Lanes<To> {
    from_fn(
        isa,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |at| To::of(lane::<From>(&lanes, at)),
    )
}

/// Between integers, by doubling or halving. Lane by lane, the optimiser often takes the vector apart.
#[cfg_attr(not(debug_assertions), inline(always))]
fn resized<S: Isa, To: Number, From: Primitive>(isa: S, lanes: Lanes<From>) -> Lanes<To> {
    with_features!(isa, {
        let (from, to, is_signed) = (size_of::<From>(), size_of::<To>(), From::KIND.is_signed());
        let (mut bytes, mut shorts, mut ints) =
            (u8x16::splat(isa, 0), u16x16::splat(isa, 0), u32x16::splat(isa, 0));
        let mut longs = [u64x8::splat(isa, 0); 2];
        match from {
            1 => bytes = part(isa, &lanes, 0),
            2 => shorts = part(isa, &lanes, 0),
            4 => ints = part(isa, &lanes, 0),
            _ => longs = [part(isa, &lanes, 0), part(isa, &lanes, 1)],
        }
        macro_rules! widened {
            ($vector:ident) => {
                if is_signed {
                    let (low, high) = $vector.cast_signed().widen();
                    (low.cast_unsigned(), high.cast_unsigned())
                } else {
                    $vector.widen()
                }
            };
        }
        if from < 2 && to >= 2 {
            let (low, high) = widened!(bytes);
            shorts = low.combine(high);
        }
        if from < 4 && to >= 4 {
            let (low, high) = widened!(shorts);
            ints = low.combine(high);
        }
        if from < 8 && to == 8 {
            longs = widened!(ints).into();
        }
        if from == 8 && to < 8 {
            ints = longs[0].narrow(longs[1]);
        }
        if from > 2 && to <= 2 {
            let (low, high) = ints.split();
            shorts = low.narrow(high);
        }
        if from > 1 && to == 1 {
            let (low, high) = shorts.split();
            bytes = low.narrow(high);
        }
        // SAFETY: a vector is its lanes in order.
        unsafe {
            match to {
                1 => same(bytes),
                2 => same(shorts),
                4 => same(ints),
                _ => same(longs),
            }
        }
    })
}

/// Rust's cast saturates, which the optimiser does lane by lane. Through an `i32` it is a few vector instructions.
#[cfg_attr(not(debug_assertions), inline(always))]
fn truncated<S: Isa, To: Number, From: Primitive>(isa: S, lanes: Lanes<From>) -> Lanes<To> {
    const LIMIT: f32 = -(i32::MIN as f32);
    let (least, greatest) = const { To::KIND.bounds() };
    let (low, high) = (least.max(i32::MIN.into()), greatest.min(i32::MAX.into()));
    let sizes = apply::<S, table::abs, From>(isa, [lanes; 3]);
    let limit =
        if const { From::KIND.is(Kind::F32) } { LIMIT.to_bits().into() } else { f64::from(LIMIT).to_bits() };
    let limit = splat(isa, From::from_raw_bits(limit));
    // SAFETY: a comparison's lanes are `Flags`.
    let is_small: Flags = unsafe { same(apply::<S, table::lt, From>(isa, [sizes, limit, limit])) };
    if is_small.bits != ALL {
        std::hint::cold_path();
        return each::<S, To, From>(isa, lanes);
    }
    let whole = from_fn::<S, i32>(
        isa,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |at| {
            let float = lane::<From>(&lanes, at);
            // SAFETY: it is of that type, and has been seen to fit.
            let whole: i32 = unsafe {
                if const { From::KIND.is(Kind::F32) } {
                    same::<_, f32>(float).to_int_unchecked()
                } else {
                    same::<_, f64>(float).to_int_unchecked()
                }
            };
            whole.clamp(low as i32, high as i32)
        },
    );
    resized::<S, To, i32>(isa, whole)
}
