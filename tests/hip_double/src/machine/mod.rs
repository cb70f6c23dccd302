//! Runs a launch, with a wave's lanes in step.

mod arithmetic;
mod lane;
mod wave;

use crate::code::Kernel;
use std::sync::Arc;
use std::{slice, thread};
use wave::{State, Wave};

pub const BLOCK_THREADS: usize = 1024;
pub const SHARED_BYTES: usize = 64 << 10;

const RUBBISH: u8 = 0xc3;

pub struct Launch {
    pub kernel: Arc<Kernel>,
    pub arguments: Vec<usize>,
    pub blocks: [u32; 3],
    pub threads: usize,
    pub dynamic_bytes: usize,
    pub is_cooperative: bool,
}

impl Launch {
    pub fn run(&self) {
        let [width, height, depth] = self.blocks;
        let blocks =
            (0..depth).flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])));
        if self.is_cooperative {
            thread::scope(|scope| blocks.for_each(|block| _ = scope.spawn(move || self.run_block(block))));
        } else {
            blocks.for_each(|block| self.run_block(block));
        }
    }

    fn run_block(&self, block: [u32; 3]) {
        // SAFETY: it only fills this thread's arrays.
        let (dynamic, size) = (unsafe { (self.kernel.soil)(RUBBISH) }, self.kernel.about.wave_size);
        // The last goes first, as nothing may rely on their order.
        let firsts = (0..self.threads).step_by(size).rev();
        let mut waves =
            Vec::from_iter(firsts.map(|first| Wave::new(self, block, first..self.threads.min(first + size))));
        while !waves.is_empty() {
            waves.retain_mut(|wave| wave.take_a_turn() != State::Ended);
            if waves.iter().all(|wave| matches!(wave.state, State::AtBarrier(_))) {
                assert!(
                    waves.iter().all(|wave| wave.state == waves[0].state),
                    "waves wait at different barriers"
                );
                waves.iter_mut().for_each(Wave::pass_barrier);
            } else if self.is_cooperative {
                thread::yield_now();
            }
        }
        if !dynamic.is_null() {
            // SAFETY: the array has room for the most that a launch can ask for.
            let beyond = &unsafe { slice::from_raw_parts(dynamic, SHARED_BYTES) }[self.dynamic_bytes..];
            assert!(
                *beyond == [RUBBISH; SHARED_BYTES][self.dynamic_bytes..],
                "a block wrote beyond its shared memory"
            );
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn emulated_set(array: *mut u8, byte: u8, len: usize) {
    // SAFETY: `soil` passes its own arrays.
    unsafe { array.write_bytes(byte, len) }
}
