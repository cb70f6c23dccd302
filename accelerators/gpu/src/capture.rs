//! Launches that a stream captures once, and replays in one call.

use crate::Driver;
use crate::driver::Graphs;
use crate::raw_stream::RawStream;
use guanaco_core::Result;
use guanaco_core::backend::Replay;
use std::sync::Arc;

pub struct Captured<D: Driver> {
    stream: Arc<RawStream<D>>,
    graphs: &'static dyn Graphs<D::Stream>,
    graph: usize,
}

impl<D: Driver> Captured<D> {
    pub fn new(stream: &Arc<RawStream<D>>, work: &mut dyn FnMut() -> Result<()>) -> Result<Self> {
        let graphs = stream.driver.graphs().expect("the stream can capture");
        // SAFETY: the stream is alive, and the capture is ended even if the work fails.
        let (outcome, graph) =
            unsafe { graphs.begin(stream.handle).map(|()| (work(), graphs.end(stream.handle))) }?;
        let captured = graph.map(|graph| Self { stream: Arc::clone(stream), graphs, graph });
        outcome.and(captured)
    }
}

impl<D: Driver> Replay for Captured<D> {
    unsafe fn run(&self) -> Result<()> {
        // SAFETY: the trait's contract, and both are alive.
        unsafe { self.graphs.replay(self.stream.handle, self.graph) }
    }
}

impl<D: Driver> Drop for Captured<D> {
    fn drop(&mut self) {
        // SAFETY: it is not used again. An error has no one left to go to.
        let _ = unsafe { self.graphs.destroy(self.graph) };
    }
}
