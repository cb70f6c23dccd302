//! The keyed permutation of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).

use crate::device;

const ROUNDS: u32 = 10;
const MULTIPLIERS: (u32, u32) = (0xD251_1F53, 0xCD9E_8D57);
const KEY_STEPS: (u32, u32) = (0x9E37_79B9, 0xBB67_AE85);

/// Philox4x32-10: four random words for each counter and key. [`Philox`](super::Philox) counts and converts for you.
#[device]
#[inline]
pub fn philox4x32(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    let [mut a, mut b, mut c, mut d] = counter;
    let [mut first_key, mut second_key] = key;
    for _ in 0..ROUNDS {
        let (first_low, first_high) = a.carrying_mul(MULTIPLIERS.0, 0);
        let (second_low, second_high) = c.carrying_mul(MULTIPLIERS.1, 0);
        (a, b, c, d) = (second_high ^ b ^ first_key, second_low, first_high ^ d ^ second_key, first_low);
        (first_key, second_key) = (first_key.wrapping_add(KEY_STEPS.0), second_key.wrapping_add(KEY_STEPS.1));
    }
    [a, b, c, d]
}
