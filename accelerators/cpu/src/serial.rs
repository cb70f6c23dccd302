use crate::brief::Habit;
use crate::stream::{RunBlocks, Schedule};
use guanaco_core::Result;

crate::host::device! {
    /// One core: the calling thread runs the blocks in order, with a thread of the kernel in each vector lane.
    Serial, "serial"
}

impl Schedule for Serial {
    fn cores() -> usize {
        1
    }

    fn spread(self, blocks: usize, _: Habit, run: RunBlocks<'_>) -> Result<()> {
        run(0..blocks)
    }
}
