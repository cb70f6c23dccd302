//! The cases for copies.

use crate::case::Case;
use crate::contenders::Cudarc;
use crate::race::Contender;
use anyhow::{Result, ensure};
use cudarc::driver::CudaSlice;
use guanaco::prelude::*;

/// Memory on a device, with the two copies that reach it.
trait Far {
    fn write(&mut self, from: &[u32]) -> Result<()>;
    fn read(&mut self, to: &mut [u32]) -> Result<()>;
}

impl Far for (Queue<AnyDevice>, Buffer<u32, AnyDevice>) {
    fn write(&mut self, from: &[u32]) -> Result<()> {
        self.0.write(&mut self.1, from)?;
        Ok(self.0.wait()?)
    }

    fn read(&mut self, to: &mut [u32]) -> Result<()> {
        Ok(self.0.read(to, &self.1)?)
    }
}

impl Far for CudaSlice<u32> {
    fn write(&mut self, from: &[u32]) -> Result<()> {
        let stream = self.stream().clone();
        stream.memcpy_htod(from, self)?;
        Ok(stream.synchronize()?)
    }

    fn read(&mut self, to: &mut [u32]) -> Result<()> {
        self.stream().memcpy_dtoh(self, to)?;
        Ok(self.stream().synchronize()?)
    }
}

impl Far for Vec<u32> {
    fn write(&mut self, from: &[u32]) -> Result<()> {
        self.copy_from_slice(from);
        Ok(())
    }

    fn read(&mut self, to: &mut [u32]) -> Result<()> {
        to.copy_from_slice(self);
        Ok(())
    }
}

/// Times one direction. The other is made once, so that the values have been there and back.
struct Copying<'a> {
    far: Box<dyn Far>,
    is_upload: bool,
    sent: &'a [u32],
    received: Vec<u32>,
}

impl<'a> Copying<'a> {
    fn new(mut far: Box<dyn Far>, is_upload: bool, sent: &'a [u32]) -> Result<Self> {
        if !is_upload {
            far.write(sent)?;
        }
        Ok(Self { far, is_upload, sent, received: vec![0; sent.len()] })
    }
}

impl Contender<u32> for Copying<'_> {
    fn reset(&mut self) -> Result<()> {
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        if self.is_upload { self.far.write(self.sent) } else { self.far.read(&mut self.received) }
    }

    fn result(&mut self) -> Result<Vec<u32>> {
        if self.is_upload {
            self.far.read(&mut self.received)?;
        }
        Ok(self.received.clone())
    }
}

/// Between a device and an ordinary `Vec`, against cudaMemcpy or memcpy.
pub fn copy<const IS_UPLOAD: bool>(case: Case<'_>, bytes: usize) -> Result<()> {
    let (queue, len) = (Queue::new(case.device)?, bytes / size_of::<u32>());
    let (buffer, sent) = (queue.zeros(len)?, Vec::from_iter(1..=len as u32));
    let (peer, theirs): (&str, Box<dyn Far>) = if case.is_on_gpu() {
        ("cuda", Box::new(Cudarc::open()?.0.alloc_zeros::<u32>(len)?))
    } else {
        ("memcpy", Box::new(vec![0; len]))
    };
    let ours = &mut Copying::new(Box::new((queue, buffer)), IS_UPLOAD, &sent)?;
    case.race(ours, (peer, &mut Copying::new(theirs, IS_UPLOAD, &sent)?), &|got| {
        ensure!(got == sent, "the values differ");
        Ok(())
    })
}
