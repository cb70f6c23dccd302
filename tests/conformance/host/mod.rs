//! Buffers, views, queues and events.

mod fills;
mod kernels;
mod views;
