//! Orders work within a queue and across queues, for every accelerator.
//!
//! A blocking queue waits on the host for what its work conflicts with, and then does it. A non-blocking one hands
//! work straight to a GPU's stream where it can. What needs the host's time goes to the queue's thread, and so does
//! all that comes after, until that thread has caught up. So a GPU's stream never waits for the host, and a host task
//! may block, or call the driver, without stalling another queue.

mod engine;
mod errors;
mod point;
mod submit;
mod timeline;
mod worker;

pub use engine::caught;
pub use worker::{become_queue_thread, is_queue_thread};

pub(crate) use engine::Engine;
pub(crate) use point::{Point, Points};
pub(crate) use submit::{Job, Pace, Work};
pub(crate) use timeline::Timeline;

use errors::Errors;
use worker::Worker;
