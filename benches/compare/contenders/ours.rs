use super::Output;
use crate::race::Contender;
use anyhow::Result;
use guanaco::graph::{Array, Plan};
use guanaco::prelude::*;

/// What a kernel is launched through.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Interface {
    /// A queue of `AnyDevice`
    Any,
    /// A queue of `Threaded` or of `Cuda`
    Typed,
    /// A graph of one task, whose data stays on the device
    Graph,
}

type Launch<'a, T, D> = Box<dyn Fn(&Queue<D>, &mut Buffer<T, D>) -> guanaco::Result<()> + 'a>;

pub struct OnQueue<'a, T, D: Device> {
    output: &'a Output<T>,
    launch: Launch<'a, T, D>,
    queue: Queue<D>,
    buffer: Buffer<T, D>,
}

impl<'a, T: Element, D: Device> OnQueue<'a, T, D> {
    pub fn new(
        queue: Queue<D>,
        output: &'a Output<T>,
        launch: impl Fn(&Queue<D>, &mut Buffer<T, D>) -> guanaco::Result<()> + 'a,
    ) -> Result<Self> {
        Ok(Self { output, launch: Box::new(launch), buffer: queue.upload(&output.start)?, queue })
    }
}

impl<T: Element, D: Device> Contender<T> for OnQueue<'_, T, D> {
    fn reset(&mut self) -> Result<()> {
        if self.output.in_place {
            self.queue.write(&mut self.buffer, &self.output.start)?;
        }
        Ok(self.queue.wait()?)
    }

    fn run(&mut self) -> Result<()> {
        (self.launch)(&self.queue, &mut self.buffer)?;
        Ok(self.queue.wait()?)
    }

    fn result(&mut self) -> Result<Vec<T>> {
        Ok(self.queue.download(&self.buffer)?)
    }
}

/// A plan, its one output, and what that held after the first run.
pub struct Planned<T>(Plan, Array<T>, Option<Vec<T>>);

impl<T> Planned<T> {
    pub fn new(plan: Plan, output: Array<T>) -> Self {
        Self(plan, output, None)
    }
}

impl<T: Element> Contender<T> for Planned<T> {
    /// A plan would upload new values within the run, so each run goes on from the last.
    fn reset(&mut self) -> Result<()> {
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        Ok(self.0.run()?)
    }

    fn result(&mut self) -> Result<Vec<T>> {
        let first = self.2.take().map_or_else(|| self.0.download(self.1), Ok)?;
        Ok(self.2.insert(first).clone())
    }
}
