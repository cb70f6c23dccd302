//! Runs a vendor's compiler only for what the disk cache lacks.

use crate::disk_cache::DiskCache;
use guanaco_core::{Error, Result};
use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static COUNT: AtomicUsize = AtomicUsize::new(0);

/// What one compiler makes with one set of options.
pub struct Compilations {
    compiler: String,
    options: Vec<String>,
    cache: Option<DiskCache>,
}

impl Compilations {
    /// `compiler` must change with all that an image depends on, besides its source and the options.
    pub fn new(compiler: String, options: Vec<String>) -> Self {
        Self { compiler, options, cache: DiskCache::of_user() }
    }

    /// An image that the driver can load. `compile` is given the source and the options, and fails with its log.
    pub fn image(
        &self,
        kernel: &'static str,
        source: &str,
        compile: impl Fn(&CStr, &[String]) -> Result<Vec<u8>, String>,
    ) -> Result<Vec<u8>> {
        let compile = || {
            COUNT.fetch_add(1, Relaxed);
            let source = CString::new(source).expect("generated code has no NUL");
            compile(&source, &self.options).map_err(|log| Error::Compile { kernel, log })
        };
        let key = Vec::from_iter(
            [&*self.compiler, source].into_iter().chain(self.options.iter().map(String::as_str)),
        );
        self.cache.as_ref().map_or_else(compile, |cache| cache.get_or_compile(&key, compile))
    }

    /// How many times this process has run a compiler.
    pub fn count() -> usize {
        COUNT.load(Relaxed)
    }
}
