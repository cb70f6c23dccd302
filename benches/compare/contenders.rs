//! The ways of running a case's kernel.

use crate::race::Contender;
use anyhow::Result;
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DeviceRepr, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};
use guanaco::prelude::*;
use std::sync::Arc;

/// A case's data.
pub struct Data<T, I = T> {
    /// What the output holds before a run.
    pub start: Vec<T>,
    /// Whether a run reads the output too, so that it must be put back.
    pub in_place: bool,
    pub inputs: Vec<Vec<I>>,
}

pub type AnyBuffer<T> = Buffer<T, AnyDevice>;
pub type Launch<'a, T, I = T> =
    &'a dyn Fn(&Queue<AnyDevice>, &mut AnyBuffer<T>, &[AnyBuffer<I>]) -> guanaco::Result<()>;
pub type Loops<'a, T, I = T> = &'a dyn Fn(&mut [T], &[Vec<I>]);

pub struct Guanaco<'a, T, I> {
    data: &'a Data<T, I>,
    launch: Launch<'a, T, I>,
    queue: Queue<AnyDevice>,
    output: AnyBuffer<T>,
    inputs: Vec<AnyBuffer<I>>,
}

impl<'a, T: Number, I: Number> Guanaco<'a, T, I> {
    pub fn new(device: &AnyDevice, data: &'a Data<T, I>, launch: Launch<'a, T, I>) -> Result<Self> {
        let queue = Queue::new(device)?;
        let inputs = data.inputs.iter().map(|input| queue.upload(input)).collect::<Result<_, _>>()?;
        Ok(Self { data, launch, output: queue.upload(&data.start)?, inputs, queue })
    }
}

impl<T: Number, I: Number> Contender<T> for Guanaco<'_, T, I> {
    fn reset(&mut self) -> Result<()> {
        if self.data.in_place {
            self.queue.write(&mut self.output, &self.data.start)?;
        }
        Ok(self.queue.wait()?)
    }

    fn run(&mut self) -> Result<()> {
        (self.launch)(&self.queue, &mut self.output, &self.inputs)?;
        Ok(self.queue.wait()?)
    }

    fn result(&mut self) -> Result<Vec<T>> {
        Ok(self.queue.download(&self.output)?)
    }
}

/// Anything that runs on the host's own memory.
pub struct Host<'a, T, I> {
    data: &'a Data<T, I>,
    loops: Loops<'a, T, I>,
    output: Vec<T>,
}

impl<'a, T: Number, I: Number> Host<'a, T, I> {
    pub fn new(data: &'a Data<T, I>, loops: Loops<'a, T, I>) -> Self {
        Self { data, loops, output: data.start.clone() }
    }
}

impl<T: Number, I: Number> Contender<T> for Host<'_, T, I> {
    fn reset(&mut self) -> Result<()> {
        if self.data.in_place {
            self.output.copy_from_slice(&self.data.start);
        }
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        (self.loops)(&mut self.output, &self.data.inputs);
        Ok(())
    }

    fn result(&mut self) -> Result<Vec<T>> {
        Ok(self.output.clone())
    }
}

/// A kernel of `kernels.cu`, with the arguments that follow its buffers.
pub struct CudaKernel<'a> {
    pub name: &'a str,
    /// The bits of each `int`, `float` or `double`.
    pub scalars: &'a [u64],
    pub config: LaunchConfig,
    /// How many times a run launches it.
    pub launches: usize,
    /// Whether a run uploads the inputs and downloads the output too.
    pub copies: bool,
}

impl<'a> CudaKernel<'a> {
    pub fn new<D: Dim>(name: &'a str, division: WorkDiv<D>, scalars: &'a [u64]) -> Self {
        let xyz = |extent: &[usize]| {
            let mut axes = extent.iter().rev().map(|&len| len as u32);
            (axes.next().unwrap_or(1), axes.next().unwrap_or(1), axes.next().unwrap_or(1))
        };
        Self {
            name,
            scalars,
            launches: 1,
            copies: false,
            config: LaunchConfig {
                grid_dim: xyz(&division.blocks),
                block_dim: xyz(&division.threads),
                shared_mem_bytes: 0,
            },
        }
    }
}

pub struct HandWritten<'a, T, I> {
    data: &'a Data<T, I>,
    kernel: &'a CudaKernel<'a>,
    stream: Arc<CudaStream>,
    function: CudaFunction,
    output: CudaSlice<T>,
    inputs: Vec<CudaSlice<I>>,
    downloaded: Vec<T>,
}

impl<'a, T: Number + DeviceRepr, I: Number + DeviceRepr> HandWritten<'a, T, I> {
    /// On the first GPU.
    pub fn new(data: &'a Data<T, I>, kernel: &'a CudaKernel<'a>) -> Result<Self> {
        let context = CudaContext::new(0)?;
        // SAFETY: all work goes to one stream, and is waited for.
        unsafe { context.disable_event_tracking() };
        let (major, minor) = context.compute_capability()?;
        let options = CompileOptions {
            options: vec![format!("--gpu-architecture=compute_{major}{minor}")],
            ..Default::default()
        };
        let module = context.load_module(compile_ptx_with_opts(include_str!("kernels.cu"), options)?)?;
        let (function, stream) = (module.load_function(kernel.name)?, context.new_stream()?);
        let inputs = data.inputs.iter().map(|input| stream.clone_htod(input)).collect::<Result<_, _>>()?;
        Ok(Self {
            data,
            kernel,
            function,
            output: stream.clone_htod(&data.start)?,
            inputs,
            stream,
            downloaded: data.start.clone(),
        })
    }
}

impl<T: Number + DeviceRepr, I: Number + DeviceRepr> Contender<T> for HandWritten<'_, T, I> {
    fn reset(&mut self) -> Result<()> {
        if self.data.in_place {
            self.stream.memcpy_htod(&self.data.start, &mut self.output)?;
        }
        Ok(self.stream.synchronize()?)
    }

    fn run(&mut self) -> Result<()> {
        for (to, from) in self.inputs.iter_mut().zip(&self.data.inputs).filter(|_| self.kernel.copies) {
            self.stream.memcpy_htod(from, to)?;
        }
        let mut launch = self.stream.launch_builder(&self.function);
        launch.arg(&mut self.output);
        self.inputs.iter().for_each(|input| _ = launch.arg(input));
        self.kernel.scalars.iter().for_each(|scalar| _ = launch.arg(scalar));
        // SAFETY: each case gives its kernel's arguments in order, an `int` or a `float` being the low half of its word, with
        // buffers that the same kernel has stayed within under guanaco's range checks.
        (0..self.kernel.launches).try_for_each(|_| unsafe { launch.launch(self.kernel.config) }.map(drop))?;
        if self.kernel.copies {
            self.stream.memcpy_dtoh(&self.output, &mut self.downloaded)?;
        }
        Ok(self.stream.synchronize()?)
    }

    fn result(&mut self) -> Result<Vec<T>> {
        Ok(self.stream.clone_dtoh(&self.output)?)
    }
}
