//! Holds a queue back, to show order and overlap without a clock.

use guanaco::Result;
use guanaco::prelude::*;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

/// Turns a deadlock into a failure.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// It opens when it is dropped, so declare it after its queue.
pub struct Gate(#[expect(dead_code, reason = "it is only dropped")] Sender<()>);

impl Gate {
    pub fn on<D: Device>(queue: &Queue<D>) -> Result<Self> {
        let (sender, receiver) = channel();
        queue.host_task(move || {
            assert_eq!(receiver.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected))
        })?;
        Ok(Self(sender))
    }

    pub fn open(self) {}
}

pub fn non_blocking<D: Device, const COUNT: usize>(like: &Queue<D>) -> [Queue<D>; COUNT] {
    [(); COUNT].map(|()| Queue::non_blocking(like.device()).unwrap())
}
