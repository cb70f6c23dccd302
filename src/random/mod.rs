#![doc = include_str!("../../docs/random.md")]

mod generator;
mod normal;
mod philox;

pub use generator::Philox;
pub use philox::philox4x32;
