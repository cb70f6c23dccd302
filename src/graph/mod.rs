//! Task graphs. Name the tasks and say where each runs; a [`Plan`] works out the allocations, the copies and the order.
//!
//! docs/graphs.md is the manual.

mod binder;
mod builder;
mod execute;
mod frozen;
mod handles;
mod host_task;
mod picture;
mod plan;
mod planner;
mod prepare;
mod profile;
mod record;
mod reductions;
mod replays;
mod state;
mod step;
mod storage;

pub use binder::{Binder, Handle, Launch};
pub use builder::{Download, Graph, Task, Upload};
pub use handles::{Array, Resident, Scalar};
pub use host_task::{HostArguments, HostResult};
pub use plan::{Plan, Report};
pub use profile::{Profile, TaskProfile};
pub use step::{Action, Step};
