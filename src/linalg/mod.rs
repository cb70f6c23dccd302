//! Dense linear algebra, written in guanaco's own kernels. Matrices are row-major.

mod condition;
mod factor;
mod residual;
mod scaling;
mod solve;
mod triangular;

pub use residual::backward_error;
pub use solve::{solve, solve_with_progress};
