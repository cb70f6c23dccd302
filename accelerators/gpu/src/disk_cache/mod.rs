//! Keeps compiled kernels between processes.
//!
//! An entry is a checksum, its whole key, and the image. It is written aside and renamed into place, so a reader sees
//! all of it or none. Whatever goes wrong with the cache, the kernel is just compiled.

#[cfg(test)]
mod tests;

use etcetera::BaseStrategy;
use guanaco_core::Result;
use std::env;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use twox_hash::XxHash3_128;

const DEFAULT_MEBIBYTES: u64 = 128;

/// Of entries and of unfinished ones. No other file is ever removed.
const SUFFIX: &str = ".kernel";

/// A folder of compiled kernels, of bounded size, that only its user can reach.
pub struct DiskCache {
    folder: PathBuf,
    most_bytes: u64,
}

impl DiskCache {
    /// The user's: in `GUANACO_CACHE_DIR` or the system's place for caches, of at most `GUANACO_CACHE_MIB`.
    pub fn of_user() -> Option<Self> {
        let named = env::var_os("GUANACO_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let parent =
            named.or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("guanaco")))?;
        let mebibytes = env::var("GUANACO_CACHE_MIB").ok().and_then(|size| size.trim().parse().ok());
        Self::open(parent.join("kernels"), mebibytes.unwrap_or(DEFAULT_MEBIBYTES).saturating_mul(1 << 20))
    }

    /// None if it could hold nothing, or if the folder cannot be made or is not private.
    fn open(folder: PathBuf, most_bytes: u64) -> Option<Self> {
        let cache = Self { folder, most_bytes };
        (most_bytes > 0 && cache.prepare().is_ok()).then_some(cache)
    }

    /// The image for a key, which must name all that `compile` depends on.
    pub fn get_or_compile(&self, key: &[&str], compile: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        // With the lengths, no key is the start of another.
        let parts: String = key.iter().map(|part| format!("{} {part}\n", part.len())).collect();
        let key = format!("{} parts\n{parts}", key.len()).into_bytes();
        let path = self.folder.join(format!("{:032x}{SUFFIX}", XxHash3_128::oneshot(&key)));
        if let Some(image) = read(&path, &key) {
            return Ok(image);
        }
        let image = compile()?;
        let _ = self.write(&path, &[key, image.clone()].concat()).and_then(|()| self.evict());
        Ok(image)
    }

    fn prepare(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)?;
        if is_private(&fs::metadata(&self.folder)?) {
            Ok(())
        } else {
            Err(io::ErrorKind::PermissionDenied.into())
        }
    }

    fn write(&self, path: &Path, body: &[u8]) -> io::Result<()> {
        // The folder may have been cleared away meanwhile.
        self.prepare()?;
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.folder)?;
        file.write_all(&XxHash3_128::oneshot(body).to_le_bytes())?;
        file.write_all(body)?;
        file.persist(path)?;
        Ok(())
    }

    /// Removes the entries that were used longest ago, until the rest fit.
    fn evict(&self) -> io::Result<()> {
        let describe = |entry: fs::DirEntry| {
            let about =
                entry.metadata().ok().filter(|_| entry.file_name().to_string_lossy().ends_with(SUFFIX))?;
            Some((about.modified().ok()?, about.len(), entry.path()))
        };
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?.flatten().filter_map(describe).collect();
        entries.sort_unstable();
        let mut bytes = 0;
        for (_, len, path) in entries.into_iter().rev() {
            if bytes + len <= self.most_bytes {
                bytes += len;
            } else {
                // Another process may have been first.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn read(path: &Path, key: &[u8]) -> Option<Vec<u8>> {
    // Windows sets a file's time only through a handle that may write.
    let (mut file, mut entry) =
        (File::options().read(true).write(cfg!(windows)).open(path).ok()?, Vec::new());
    file.metadata().ok().filter(is_private)?;
    file.read_to_end(&mut entry).ok()?;
    let (checksum, body) = entry.split_first_chunk()?;
    let image =
        body.strip_prefix(key).filter(|_| XxHash3_128::oneshot(body) == u128::from_le_bytes(*checksum))?;
    // It is only for eviction.
    let _ = file.set_modified(SystemTime::now());
    Some(image.to_vec())
}

/// An image is code that the process will run, so no one else may have written it.
#[cfg(unix)]
fn is_private(about: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    about.uid() == rustix::process::geteuid().as_raw() && about.mode() & 0o077 == 0
}

/// The system's place for caches is in the user's profile, whose access list it inherits.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}
