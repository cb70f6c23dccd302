use super::{CKernel, Output, Scalar};
use crate::race::Contender;
use anyhow::Result;
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};
use std::sync::Arc;

/// A stream of the first GPU.
pub struct Cudarc(pub Arc<CudaStream>);

impl Cudarc {
    pub fn open() -> Result<Self> {
        let context = CudaContext::new(0)?;
        // SAFETY: all work goes to one stream, and is waited for.
        unsafe { context.disable_event_tracking() };
        Ok(Self(context.new_stream()?))
    }

    fn compile(&self, source: &str, name: &str) -> Result<CudaFunction> {
        let context = self.0.context();
        let (major, minor) = context.compute_capability()?;
        let options = CompileOptions {
            options: vec![format!("--gpu-architecture=compute_{major}{minor}")],
            ..Default::default()
        };
        Ok(context.load_module(compile_ptx_with_opts(source, options)?)?.load_function(name)?)
    }
}

pub struct HandWritten<'a, T> {
    output: &'a Output<T>,
    kernel: &'a CKernel<'a>,
    stream: Arc<CudaStream>,
    function: CudaFunction,
    buffer: CudaSlice<u8>,
    inputs: Vec<CudaSlice<u8>>,
    downloaded: Vec<T>,
    /// Whether a run uploads the inputs and downloads the output too.
    pub copies: bool,
}

impl<'a, T: Pod> HandWritten<'a, T> {
    pub fn new(output: &'a Output<T>, kernel: &'a CKernel<'a>) -> Result<Self> {
        Self::compiled_from(&kernel.source(), output, kernel)
    }

    pub fn compiled_from(source: &str, output: &'a Output<T>, kernel: &'a CKernel<'a>) -> Result<Self> {
        let cudarc = Cudarc::open()?;
        let (function, stream) = (cudarc.compile(source, kernel.name)?, cudarc.0);
        let inputs = kernel.inputs.iter().map(|&input| stream.clone_htod(input)).collect::<Result<_, _>>()?;
        let buffer = stream.clone_htod(cast_slice::<T, u8>(&output.start))?;
        Ok(Self {
            output,
            kernel,
            function,
            buffer,
            inputs,
            stream,
            downloaded: output.start.clone(),
            copies: false,
        })
    }

    fn download(&mut self) -> Result<()> {
        Ok(self.stream.memcpy_dtoh(&self.buffer, cast_slice_mut::<T, u8>(&mut self.downloaded))?)
    }
}

impl<T: Pod> Contender<T> for HandWritten<'_, T> {
    fn reset(&mut self) -> Result<()> {
        if self.output.in_place {
            self.stream.memcpy_htod(cast_slice::<T, u8>(&self.output.start), &mut self.buffer)?;
        }
        Ok(self.stream.synchronize()?)
    }

    fn run(&mut self) -> Result<()> {
        for (to, &from) in self.inputs.iter_mut().zip(&self.kernel.inputs).filter(|_| self.copies) {
            self.stream.memcpy_htod(from, to)?;
        }
        let mut launch = self.stream.launch_builder(&self.function);
        launch.arg(&mut self.buffer);
        self.inputs.iter().for_each(|input| _ = launch.arg(input));
        for scalar in &self.kernel.scalars {
            match scalar {
                Scalar::Narrow(bits) => launch.arg(bits),
                Scalar::Wide(bits) => launch.arg(bits),
            };
        }
        let [grid_dim, block_dim] =
            [self.kernel.blocks, self.kernel.threads].map(|extent| extent.map(|len| len as u32).into());
        let config = LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 };
        // SAFETY: each case gives its kernel's arguments in order, with buffers that the same kernel has stayed within
        // under guanaco's range checks.
        (0..self.kernel.launches).try_for_each(|_| unsafe { launch.launch(config) }.map(drop))?;
        if self.copies {
            self.download()?;
        }
        Ok(self.stream.synchronize()?)
    }

    fn result(&mut self) -> Result<Vec<T>> {
        self.download()?;
        self.stream.synchronize()?;
        Ok(self.downloaded.clone())
    }
}
