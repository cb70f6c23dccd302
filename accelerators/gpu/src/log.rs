//! How `println!` gets from a GPU thread to the host. The thread appends its values to a log on the device, and the
//! queue's next wait formats them.
//!
//! The log's first word counts the words that were asked for, and its second the lines that did not fit. Each line
//! is a word that names its kernel and its `println!`, and then a word for each primitive.

use crate::memory::OnDevice;
use crate::raw_stream::RawStream;
use crate::{Driver, Gpu};
use guanaco_core::backend::{Address, Copies, Cuboid, Rows};
use guanaco_core::{Line, Result, lock};
use std::sync::{Arc, Mutex};

const WORD: usize = size_of::<u64>();
const HEADER_WORDS: usize = 2;
const WORDS: usize = 1 << 20;

/// Stands where a line would have started that did not fit.
const NO_MORE: u64 = u64::MAX;

/// The C++ side.
pub fn cpp() -> String {
    format!(
        "\
__device__ __noinline__ u64* begin_line(u64* log, u64 launch, u64 print, u64 values) {{
  u64 at = atomicAdd(log, values + 1);
  bool fits = at + values < {WORDS};
  if (at < {WORDS}) log[{HEADER_WORDS} + at] = fits ? launch << 32 | print : {NO_MORE}ull;
  if (fits) return log + {HEADER_WORDS} + at + 1;
  atomicAdd(log + 1, 1ull);
  return 0;
}}
"
    )
}

/// One stream's log, which is allocated when a kernel that prints is first launched.
pub struct Log<D: Driver> {
    device: Gpu<D>,
    stream: Arc<RawStream<D>>,
    /// Whether a kernel may have written since it was emptied, and the memory.
    state: Mutex<(bool, Option<OnDevice<D>>)>,
}

impl<D: Driver> Log<D> {
    pub fn new(device: Gpu<D>, stream: &Arc<RawStream<D>>) -> Self {
        Self { device, stream: Arc::clone(stream), state: Mutex::new((false, None)) }
    }

    /// Has `launch` queue a kernel that writes to the log at this address. The log is not emptied meanwhile.
    pub fn written_by(&self, launch: impl FnOnce(Address) -> Result<()>) -> Result<()> {
        let (is_in_use, memory) = &mut *lock(&self.state);
        let memory = match memory {
            Some(memory) => memory,
            None => memory.insert(OnDevice::new(&self.stream, (HEADER_WORDS + WORDS) * WORD)?),
        };
        let address = memory.address;
        if !*is_in_use {
            // SAFETY: the memory has a header.
            unsafe { self.stream.zero(address, HEADER_WORDS * WORD) }?;
            *is_in_use = true;
        }
        launch(address)
    }

    /// Waits for the kernels that print, and prints their lines.
    pub fn deliver(&self) -> Result<()> {
        let (header, words) = {
            let (is_in_use @ true, Some(memory)) = &mut *lock(&self.state) else { return Ok(()) };
            *is_in_use = false;
            let address = memory.address;
            let header = self.download(address, HEADER_WORDS)?;
            let words = self.download(address + HEADER_WORDS * WORD, WORDS.min(header[0] as usize))?;
            (header, words)
        };
        let mut rest = &words[..];
        while let [name, later @ ..] = rest
            && *name != NO_MORE
        {
            let program = self.device.0.kernels.program((name >> 32) as usize);
            let report = &program.prints[*name as u32 as usize];
            (report.render)(later).print();
            rest = &later[report.values.len()..];
        }
        if let dropped @ 1.. = header[1] {
            let (device, mebibytes) = (self.device, (WORDS * WORD) >> 20);
            Line::Err(format!(
                "guanaco: {dropped} printed lines were dropped: between waits, a queue on {device} holds {mebibytes} MiB of their values"
            ))
            .print();
        }
        Ok(())
    }

    fn download(&self, from: Address, count: usize) -> Result<Vec<u64>> {
        let mut words = vec![0u64; count];
        if count > 0 {
            let row = Cuboid::row(count * WORD);
            let (to, from) = (
                Rows::dense(words.as_mut_ptr().expose_provenance(), row, true),
                Rows::dense(from, row, false),
            );
            // SAFETY: the words are within the log, and the vector is left alone until the copy is done.
            unsafe { self.stream.copy(&to, &from, row) }?;
            self.stream.synchronize()?;
        }
        Ok(words)
    }
}

impl<D: Driver> Drop for Log<D> {
    fn drop(&mut self) {
        // An error has no one left to go to.
        let _ = self.deliver();
    }
}
