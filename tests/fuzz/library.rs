//! What generated kernels call. The fuzzer copies this file into the batch's crate.

pub use guanaco::prelude::*;
pub use half::{bf16, f16};
pub use num_complex::Complex;
use std::ops::{Add, Mul, SubAssign};

#[derive(Clone, Copy, Value)]
pub struct Duo<T> {
    pub near: T,
    pub far: T,
}

#[device]
impl<T: Number> Duo<T> {
    pub fn turned(self) -> Self {
        if self.near > self.far { Self { near: self.far, far: self.near } } else { self }
    }

    pub fn min(self) -> T {
        self.turned().near
    }

    /// It takes `acc`, and does not wait.
    pub fn by_parity(&self, acc: &impl Acc) -> T {
        if acc.thread_idx() % 2 == 0 { self.near } else { self.far }
    }

    pub fn trade(&mut self, acc: &impl Acc) {
        let mut slots = acc.shared::<T, 65>();
        let own = &mut slots[acc.thread_idx()..][..2];
        own[0] = self.near;
        acc.sync_block();
        self.far = own[1];
        acc.sync_block();
    }
}

#[device]
pub fn step_towards<T: Number>(value: &mut T, goal: &T) {
    if *value < *goal {
        *value += T::one();
    }
}

#[device]
impl<T: Number> Add for Duo<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { near: self.near + other.far, far: self.far - other.near }
    }
}

#[device]
impl<T: Number> SubAssign<T> for Duo<T> {
    fn sub_assign(&mut self, amount: T) {
        self.near -= amount;
    }
}

#[device]
impl<T: Number> Mul<T> for Duo<T> {
    type Output = T;

    fn mul(self, factor: T) -> T {
        self.near * factor + self.far
    }
}

/// It faults on a zero.
#[device]
impl Mul<Duo<u32>> for u32 {
    type Output = u32;

    fn mul(self, divisors: Duo<u32>) -> u32 {
        self / divisors.near + divisors.far
    }
}

#[device]
impl<T: Number> PartialEq for Duo<T> {
    fn eq(&self, other: &Self) -> bool {
        self.near == other.far || self.far < other.near
    }
}

#[derive(Clone, Copy, PartialEq, Value)]
pub enum Way {
    Up = -2,
    Level = 5,
    Down,
}

pub const WAYS: [Way; 3] = [Way::Up, Way::Level, Way::Down];

#[device]
pub fn tripled<T: Number>(x: T) -> T {
    x + x + x
}

#[device]
pub fn twice<T: Number>(f: impl Fn(T) -> T, x: T) -> T {
    f(f(x))
}

#[device]
pub fn total(values: &[u32]) -> u32 {
    let mut sum = 0;
    for at in 0..values.len() {
        sum += values[at];
    }
    sum
}

/// Its iterations need each other's stores if `back` is small.
#[device]
pub fn smear(row: &mut [u64], back: usize) {
    for at in back..row.len() {
        row[at] += row[at - back] * 3 + 1;
    }
}
