//! A kernel that is all generic helpers, operators and traits.

use guanaco::prelude::*;
use std::ops::Add;

#[derive(Clone, Copy, Value)]
struct State<T>(T, T, T);

#[device]
impl<T: Real> Add for State<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

#[device]
impl<T: Real> State<T> {
    fn moved(self, slope: Self, step: T) -> Self {
        Self(slope.0.mul_add(step, self.0), slope.1.mul_add(step, self.1), slope.2.mul_add(step, self.2))
    }
}

#[device]
trait System<T: Real> {
    fn slope(&self, at: State<T>) -> State<T>;
}

#[derive(Clone, Copy, Value)]
struct Lorenz<T> {
    sigma: T,
    rho: T,
    beta: T,
}

#[device]
impl<T: Real> System<T> for Lorenz<T> {
    fn slope(&self, at: State<T>) -> State<T> {
        State(
            self.sigma * (at.1 - at.0),
            at.0.mul_add(self.rho - at.2, -at.1),
            at.0.mul_add(at.1, -(self.beta * at.2)),
        )
    }
}

#[device]
fn runge_kutta<T: Real, S: System<T> + Value>(system: &S, at: State<T>, step: T) -> State<T> {
    let a = system.slope(at);
    let b = system.slope(at.moved(a, step * T::of(0.5)));
    let c = system.slope(at.moved(b, step * T::of(0.5)));
    let d = system.slope(at.moved(c, step));
    at.moved(a.moved(b + c, T::of(2)) + d, step / T::of(6))
}

/// The last coordinate, after some steps from `(x, 1, 1)`.
#[device]
fn height<T: Real>(x: T, step: T, steps: u32) -> T {
    let system = Lorenz { sigma: T::of(10), rho: T::of(28), beta: T::of(2.5) };
    let mut at = State(x, T::one(), T::one());
    for _ in 0..steps {
        at = runge_kutta(&system, at, step);
    }
    at.2
}

#[kernel]
pub fn lorenz<A: Acc<Dim = U1>, T: Real>(
    acc: &A,
    heights: &mut [T],
    starts: &[T],
    step: T,
    steps: u32,
    n: usize,
) {
    let i = acc.global_idx();
    if i < n {
        heights[i] = height(starts[i], step, steps);
    }
}
