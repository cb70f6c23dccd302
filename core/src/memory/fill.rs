use super::{Cuboid, Rows, Strided};
use crate::lanes::each_leaf;
use crate::order::{Engine, Pace};
use crate::{Readable, Result};
use smallvec::SmallVec;
use std::ptr::{self, with_exposed_provenance_mut as pointer};

/// One value, written to every element.
pub(crate) struct Fill {
    to: Strided,
    pattern: SmallVec<u8, 16>,
}

impl Fill {
    pub fn zeros(to: Strided) -> Self {
        Self { to, pattern: SmallVec::from([0]) }
    }

    pub fn new<T: Readable>(to: Strided, value: &T) -> Self {
        let mut pattern = SmallVec::from_elem(0, size_of::<T>());
        each_leaf::<T>(|offset, size| {
            // SAFETY: a `Readable` has a primitive at each offset that it gives. Its padding is not read.
            let bytes =
                unsafe { std::slice::from_raw_parts(ptr::from_ref(value).cast::<u8>().add(offset), size) };
            pattern[offset..][..size].copy_from_slice(bytes);
        });
        Self { to, pattern }
    }

    pub fn pace(&self) -> Pace {
        if self.to.courier().is_some() { Pace::Streamed } else { Pace::Slow }
    }

    /// # Safety
    /// Until the engine has done it, the target is valid and untouched. It is the host's or the engine's device's.
    pub unsafe fn run(self, engine: &Engine) -> Result<()> {
        let stream = engine.offload().filter(|_| self.to.courier().is_some());
        if stream.is_none() {
            engine.synchronize()?;
        }
        self.to.pieces(&self.to, |to, _, cuboid| match stream {
            // SAFETY: the caller's promise.
            Some(stream) => unsafe { stream.fill(to, cuboid, &self.pattern) },
            None => {
                // SAFETY: the caller's promise.
                unsafe { fill_on_host(to, cuboid, &self.pattern) };
                Ok(())
            }
        })
    }
}

/// # Safety
/// The rows are the host's, valid, and a whole number of patterns wide.
unsafe fn fill_on_host(to: &Rows, cuboid: Cuboid, pattern: &[u8]) {
    /// What is copied from stays in the nearest cache.
    const LONGEST_RUN: usize = 8 << 10;
    let (is_one_byte, mut run) = (pattern.iter().all(|byte| *byte == pattern[0]), pattern.len());
    let first = pointer::<u8>(to.address);
    // SAFETY: the caller's promise. The first `run` bytes of the first row are filled before they are read.
    unsafe {
        if is_one_byte {
            return cuboid
                .rows()
                .for_each(|row| pointer::<u8>(to.at(row).address).write_bytes(pattern[0], cuboid.width));
        }
        first.copy_from_nonoverlapping(pattern.as_ptr(), run);
        for row in cuboid.rows() {
            let start = pointer::<u8>(to.at(row).address);
            let mut done = if start == first { run } else { 0 };
            while done < cuboid.width {
                let bytes = run.min(cuboid.width - done);
                start.add(done).copy_from_nonoverlapping(first, bytes);
                done += bytes;
                if run < LONGEST_RUN {
                    run = run.max(done);
                }
            }
        }
    }
}
