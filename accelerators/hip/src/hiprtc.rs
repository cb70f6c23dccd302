//! ROCm's compiler, which hip-sys does not bind.

use guanaco_core::Result;
use guanaco_gpu::Compilations;
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::{env, fmt};

const OPTIONS: [&str; 7] = [
    "-O3",
    "-w",
    "-nogpuinc",
    // Nothing is fused unless the kernel asks, subnormals are kept, and division and square roots are exact.
    "-ffp-contract=off",
    "-fno-gpu-flush-denormals-to-zero",
    "-fhip-fp32-correctly-rounded-divide-sqrt",
    // The code reaches one memory as several types.
    "-fno-strict-aliasing",
];

/// hiprtc adds these to the options.
const FROM_THE_ENVIRONMENT: [&str; 2] = ["HIPRTC_COMPILE_OPTIONS_APPEND", "HIPRTC_LINK_OPTIONS_APPEND"];

/// The runtime's version, which is hiprtc's too. What hiprtc says of itself never changes.
#[derive(Clone, Copy)]
pub struct Release(pub c_int);

impl Release {
    fn major_and_minor(self) -> (c_int, c_int) {
        (self.0 / 10_000_000, self.0 / 100_000 % 100)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (major, minor) = self.major_and_minor();
        write!(f, "HIP {major}.{minor}.{}", self.0 % 100_000)
    }
}

type Program = *mut c_void;
type Texts = *const *const c_char;
type GetSize = unsafe extern "C" fn(Program, *mut usize) -> c_int;
type GetBytes = unsafe extern "C" fn(Program, *mut u8) -> c_int;

struct Hiprtc {
    create: unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, c_int, Texts, Texts) -> c_int,
    compile: unsafe extern "C" fn(Program, c_int, Texts) -> c_int,
    destroy: unsafe extern "C" fn(*mut Program) -> c_int,
    code: (GetSize, GetBytes),
    log: (GetSize, GetBytes),
}

/// hiprtc, set for one architecture.
pub struct Compiler {
    hiprtc: Hiprtc,
    compilations: Compilations,
}

impl Compiler {
    pub fn new(release: Release, architecture: &str, wave_size: usize) -> Result<Self, String> {
        let version @ (major, _) = release.major_and_minor();
        let file = format!("libhiprtc.so.{major}");
        let hiprtc = Hiprtc::load(&file).map_err(|error| {
            format!("the runtime of {release} is here, but its compiler is not ({error}). Install hiprtc, and put the folder of {file} on LD_LIBRARY_PATH")
        })?;
        let mut options =
            vec![format!("--offload-arch={architecture}"), format!("-DGUANACO_WAVE={wave_size}")];
        options.extend(OPTIONS.map(String::from));
        // The header that it includes unasked takes most of the time. Only these versions are known to have the option.
        options.extend(((6, 3)..(8, 0)).contains(&version).then(|| "--hiprtc-no-builtin-header".into()));
        let compiler = format!("{release} {:?}", FROM_THE_ENVIRONMENT.map(env::var_os));
        Ok(Self { hiprtc, compilations: Compilations::new(compiler, options) })
    }

    /// An image that the runtime can load, from the disk cache if it is there.
    pub fn compile(&self, kernel: &'static str, source: &str) -> Result<Vec<u8>> {
        self.compilations.image(kernel, source, |source, options| self.hiprtc.run(source, options))
    }
}

fn checked(call: &str, status: c_int) -> Result<(), String> {
    if status == 0 { Ok(()) } else { Err(format!("{call} failed with status {status}")) }
}

impl Hiprtc {
    fn load(file: &str) -> Result<Self, libloading::Error> {
        // SAFETY: loading it runs no code that needs anything of us. It is never unloaded, and these are its signatures.
        unsafe {
            let library = Box::leak(Box::new(Library::new(file)?));
            Ok(Self {
                create: *library.get("hiprtcCreateProgram")?,
                compile: *library.get("hiprtcCompileProgram")?,
                destroy: *library.get("hiprtcDestroyProgram")?,
                code: (*library.get("hiprtcGetCodeSize")?, *library.get("hiprtcGetCode")?),
                log: (*library.get("hiprtcGetProgramLogSize")?, *library.get("hiprtcGetProgramLog")?),
            })
        }
    }

    fn run(&self, source: &CStr, options: &[String]) -> Result<Vec<u8>, String> {
        let options = Vec::from_iter(
            options.iter().map(|option| CString::new(&**option).expect("no option has a NUL")),
        );
        let (options, mut program) =
            (Vec::from_iter(options.iter().map(|option| option.as_ptr())), null_mut());
        // SAFETY: the strings outlive the program, which is used only between its making and its end. Each buffer has the
        // size that hiprtc asks for.
        unsafe {
            checked(
                "hiprtcCreateProgram",
                (self.create)(&mut program, source.as_ptr(), c"kernel.hip".as_ptr(), 0, null(), null()),
            )?;
            let fetch = |(get_size, get_bytes): (GetSize, GetBytes)| {
                let mut size = 0;
                checked("asking hiprtc for a size", get_size(program, &mut size))?;
                let mut bytes = vec![0; size];
                checked("reading from hiprtc", get_bytes(program, bytes.as_mut_ptr())).map(|()| bytes)
            };
            let image = checked(
                "hiprtcCompileProgram",
                (self.compile)(program, options.len() as c_int, options.as_ptr()),
            )
            .and_then(|()| fetch(self.code))
            .map_err(|error| {
                format!("{error}\n{}", String::from_utf8_lossy(&fetch(self.log).unwrap_or_default()))
            });
            (self.destroy)(&mut program);
            image
        }
    }
}
