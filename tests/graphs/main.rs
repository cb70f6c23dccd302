//! Task graphs, between the default device and another. Where there is a GPU, one of the two is that, so run them once with
//! `GUANACO_DEVICE=threaded` too.

mod batches;
mod failures;
mod flow;
#[path = "../gpus/mod.rs"]
mod gpus;
mod harness;
mod memory;
mod random;
mod reductions;
mod runs;
mod settings;
mod watching;
