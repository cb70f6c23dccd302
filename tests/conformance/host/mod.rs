//! Buffers, views, queues and events.

mod allocator;
mod churn;
mod errors;
mod events;
mod fills;
mod gate;
mod host_memory;
mod kernel_cache;
mod kernels;
mod mock;
mod order;
mod scale;
mod views;
