//! What the instrumented scalar body calls. `Checked` runs it, and so does a debug build on any CPU device.
//!
//! A debug build pays for each call, so what a thread does often is forced inline, and avoids iterators and cells.

#![allow(missing_docs, reason = "only the macros call these")]

mod acc;
mod arithmetic;
mod elements;
mod launch;
mod order;
mod path;
mod place;
mod races;
mod round;
mod scheduler;
mod started;
mod threads;
mod together;
mod view;
mod warp;
mod worker;

pub use crate::meet;
pub use acc::ScalarAcc;
pub use arithmetic::*;
pub(crate) use launch::Settings;
pub use path::Path;
pub(crate) use scheduler::run;
pub use threads::Threads;
pub use view::{At, Table, View, Whole, along, is_watching, read, touch, write};
pub use worker::{Faults, fail};
