use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys;
use guanaco_core::Result;
use guanaco_gpu::Compilations;
use std::ffi::CStr;

/// The folder of pip's package that has the library, and the variable that leads the system to it.
const SEARCHED: (&str, &str) = if cfg!(windows) { ("bin", "PATH") } else { ("lib", "LD_LIBRARY_PATH") };

/// NVRTC, set for one architecture. It needs no GPU.
pub struct Compiler {
    architecture: i32,
    /// If NVRTC is older than the GPU, it gives PTX, which the driver finishes.
    gives_ptx: bool,
    compilations: Compilations,
}

impl Compiler {
    /// For a compute capability written as one number: 90 for 9.0.
    pub fn new(capability: i32) -> Result<Self, String> {
        // SAFETY: loading NVRTC runs no code that needs anything of us.
        if !unsafe { sys::is_culib_present() } {
            let (folder, variable) = SEARCHED;
            return Err(format!(
                "the NVIDIA driver is here, but NVRTC, its compiler, is not. Install it with \
                `pip install --no-deps --target DIR nvidia-cuda-nvrtc-cu12` and add DIR/nvidia/cuda_nvrtc/{folder} to \
                {variable}, or install the CUDA toolkit"
            ));
        }
        let supported = supported_architectures().map_err(|error| error.to_string())?;
        let architecture = supported.into_iter().filter(|&supported| supported <= capability).max();
        let architecture =
            architecture.ok_or("this NVRTC is too new for the GPU; install that of CUDA 12")?;
        let version = version().map_err(|error| error.to_string())?;
        let gives_ptx = architecture != capability;
        let target =
            format!("--gpu-architecture={}_{architecture}", if gives_ptx { "compute" } else { "sm" });
        // Nothing is fused unless the kernel asks. Division and square roots are exact by default.
        let mut options = vec![target, "--fmad=false".into(), "--disable-warnings".into()];
        options.extend(cfg!(feature = "line-info").then(|| "--generate-line-info".into()));
        Ok(Self { architecture, gives_ptx, compilations: Compilations::new(version, options) })
    }

    /// The compute capability that it compiles for.
    pub(crate) fn architecture(&self) -> i32 {
        self.architecture
    }

    /// An image that the driver can load, from the disk cache if it is there.
    pub fn compile(&self, kernel: &'static str, source: &str) -> Result<Vec<u8>> {
        self.compilations.image(kernel, source, |source, options| {
            let program = Program(result::create_program(source, None).map_err(|error| error.to_string())?);
            program.image(options, self.gives_ptx).map_err(|error| format!("{error}\n{}", program.log()))
        })
    }
}

fn version() -> Result<String, NvrtcError> {
    let (mut major, mut minor) = (0, 0);
    // SAFETY: it only writes the two numbers.
    unsafe { sys::nvrtcVersion(&mut major, &mut minor) }.result().map(|()| format!("NVRTC {major}.{minor}"))
}

fn supported_architectures() -> Result<Vec<i32>, NvrtcError> {
    let mut count = 0;
    // SAFETY: the list has room for as many as NVRTC says that there are.
    unsafe {
        sys::nvrtcGetNumSupportedArchs(&mut count).result()?;
        let mut architectures = vec![0; count as usize];
        sys::nvrtcGetSupportedArchs(architectures.as_mut_ptr()).result()?;
        Ok(architectures)
    }
}

struct Program(sys::nvrtcProgram);

impl Program {
    fn image(&self, options: &[String], as_ptx: bool) -> Result<Vec<u8>, NvrtcError> {
        // SAFETY: the program is alive, and the image has room for the size that NVRTC gives.
        unsafe {
            result::compile_program(self.0, options)?;
            if as_ptx {
                return Ok(result::get_ptx(self.0)?.into_iter().map(|byte| byte.to_ne_bytes()[0]).collect());
            }
            let mut size = 0;
            sys::nvrtcGetCUBINSize(self.0, &mut size).result()?;
            let mut image = vec![0u8; size];
            sys::nvrtcGetCUBIN(self.0, image.as_mut_ptr().cast()).result()?;
            Ok(image)
        }
    }

    fn log(&self) -> String {
        // SAFETY: the program is alive, and its log ends in a NUL.
        unsafe {
            result::get_program_log(self.0)
                .map(|log| CStr::from_ptr(log.as_ptr()).to_string_lossy().into_owned())
        }
        .unwrap_or_default()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: it is not used again.
        let _ = unsafe { result::destroy_program(self.0) };
    }
}
