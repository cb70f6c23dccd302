//! Buffers, views, queues and events.
