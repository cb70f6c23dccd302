use super::launch::Settings;
use super::worker::Worker;
use guanaco_core::{Extents, Level, MAX_DIMS};

type Axes = [usize; MAX_DIMS];

/// Where a thread is. The next of its row needs only a new `thread`.
pub(super) struct Place {
    pub block: usize,
    pub thread: usize,
    /// The number of the row's first thread.
    pub row_start: usize,
    /// What `thread` lacks of the thread's number in the grid.
    pub before: usize,
    pub block_in_grid: Axes,
    pub row_in_block: Axes,
    pub row_in_grid: Axes,
    pub extents: Extents,
    pub grid_threads: Axes,
    pub block_count: usize,
    pub thread_count: usize,
    pub elem_count: usize,
    pub settings: Settings,
    /// The one whose state holds this.
    pub worker: Worker,
}

impl Place {
    pub fn new(extents: &Extents, settings: Settings) -> Self {
        Self {
            block: 0,
            thread: 0,
            row_start: 0,
            before: 0,
            block_in_grid: [0; MAX_DIMS],
            row_in_block: [0; MAX_DIMS],
            row_in_grid: [0; MAX_DIMS],
            extents: *extents,
            grid_threads: std::array::from_fn(|axis| extents.blocks[axis] * extents.threads[axis]),
            block_count: extents.count(Level::Blocks),
            thread_count: extents.count(Level::Threads),
            elem_count: extents.count(Level::Elems),
            settings,
            worker: Worker(std::ptr::null_mut()),
        }
    }

    /// As [`move_to`](Self::move_to), for the first thread of the block's next row.
    pub fn next_row(&mut self) -> usize {
        let (last, thread) = (self.extents.dims - 1, self.thread + 1);
        if self.row_in_block[last - 1] + 1 == self.extents.threads[last - 1] {
            return self.move_to(self.block, thread);
        }
        self.row_in_block[last - 1] += 1;
        self.row_in_grid[last - 1] += 1;
        self.before += self.grid_threads[last] - self.extents.threads[last];
        (self.thread, self.row_start) = (thread, thread);
        thread + self.extents.threads[last]
    }

    /// Gives the number of the thread after the row's last.
    pub fn move_to(&mut self, block: usize, thread: usize) -> usize {
        let (mut axis, row) = (self.extents.dims, self.extents.threads[self.extents.dims - 1]);
        (self.block, self.thread, self.row_start) = (block, thread, thread - thread % row);
        let (mut blocks, mut threads, mut first, mut stride) = (block, self.row_start, 0, 1);
        while axis > 0 {
            axis -= 1;
            let (grid, side) = (self.extents.blocks[axis], self.extents.threads[axis]);
            (self.block_in_grid[axis], blocks) = (blocks % grid, blocks / grid);
            (self.row_in_block[axis], threads) = (threads % side, threads / side);
            self.row_in_grid[axis] = self.block_in_grid[axis] * side + self.row_in_block[axis];
            (first, stride) = (first + self.row_in_grid[axis] * stride, stride * grid * side);
        }
        self.before = first - self.row_start;
        self.row_start + row
    }
}
