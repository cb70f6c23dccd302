//! Turns a code object into a library for the host, through the bitcode that hiprtc embeds on request.

mod metadata;
mod order;
mod places;
mod retarget;

use libloading::os::unix::{Library, RTLD_NOW};
use metadata::About;
use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object, ObjectSection, elf::FileHeader64};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, slice};

pub struct Kernel {
    pub about: About,
    /// Runs a thread, given a word for each argument.
    pub enter: unsafe extern "C" fn(*const usize),
    /// Fills the calling thread's shared arrays with a byte, and gives the dynamic one, or null.
    pub soil: unsafe extern "C" fn(u8) -> *const u8,
    _library: Library,
}

fn run(folder: &Path, program: impl AsRef<Path>, arguments: &str) {
    let ran = Command::new(program.as_ref()).args(arguments.split(' ')).current_dir(folder).output().unwrap();
    assert!(
        ran.status.success(),
        "`{arguments}` failed in {folder:?}:\n{}",
        String::from_utf8_lossy(&ran.stderr)
    );
}

impl Kernel {
    /// # Safety
    /// It is a whole ELF file, whose section headers come last.
    pub unsafe fn load(image: *const u8) -> Self {
        // SAFETY: the caller's promise.
        let image = unsafe {
            let header = image.cast::<FileHeader64<LittleEndian>>().read_unaligned();
            let sections =
                usize::from(header.e_shnum(LittleEndian)) * usize::from(header.e_shentsize(LittleEndian));
            slice::from_raw_parts(image, header.e_shoff(LittleEndian) as usize + sections)
        };
        let file = ElfFile64::<LittleEndian>::parse(image).unwrap();
        let bitcode = file.section_by_name(".llvmbc").expect("hiprtc was not asked to embed its bitcode");
        let about = About::of(&file);

        let llvm = PathBuf::from(
            env::var_os("HIP_DOUBLE_LLVM").expect("HIP_DOUBLE_LLVM names no folder of LLVM's tools"),
        );
        let temporary = tempfile::tempdir().unwrap();
        let folder = temporary.path();
        fs::write(folder.join("gpu.bc"), bitcode.data().unwrap()).unwrap();
        // It is embedded before it is optimised, so the same pipeline runs here, still for the GPU.
        run(
            folder,
            llvm.join("opt"),
            "-passes=default<O3>,function(scalarizer,instnamer) -S gpu.bc -o gpu.ll",
        );
        let text = fs::read_to_string(folder.join("gpu.ll")).unwrap();
        // The compiler may run either arm of a branch first, so the two cards with waves of 64 differ in that.
        let is_reversed = about.target.contains("gfx942");
        fs::write(folder.join("host.ll"), retarget::for_the_host(&places::mark(&text, is_reversed), &about))
            .unwrap();
        run(
            folder,
            llvm.join("llc"),
            "-O1 -mcpu=native -relocation-model=pic -filetype=obj host.ll -o host.o",
        );
        run(folder, "cc", "-shared -nostartfiles -Wl,-z,noseparate-code,-z,norelro host.o -lm -o host.so");
        // SAFETY: it runs no code when it is loaded, and `retarget` defined both with these signatures.
        unsafe {
            let library = Library::open(Some(folder.join("host.so")), RTLD_NOW).unwrap();
            Self {
                about,
                enter: *library.get("enter").unwrap(),
                soil: *library.get("soil").unwrap(),
                _library: library,
            }
        }
    }
}
