use super::*;
use guanaco_core::Error;
use std::time::Duration;
use tempfile::{TempDir, tempdir};

fn cache(most_bytes: u64) -> (TempDir, DiskCache) {
    let parent = tempdir().unwrap();
    let cache = DiskCache::open(parent.path().join("kernels"), most_bytes).unwrap();
    (parent, cache)
}

/// Asks for a key's image, checks it, and says whether it was compiled.
fn compiles(cache: &DiskCache, key: &[&str]) -> bool {
    let (mut is_compiled, image) = (false, format!("{:1000}", key.join("|")).into_bytes());
    let got = cache.get_or_compile(key, || {
        is_compiled = true;
        Ok(image.clone())
    });
    assert_eq!(got, Ok(image));
    is_compiled
}

fn files(cache: &DiskCache) -> Vec<PathBuf> {
    fs::read_dir(&cache.folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn each_key_is_compiled_once() {
    let (_parent, cache) = cache(1 << 20);
    let failure = Error::Compile { kernel: "k", log: String::new() };
    assert_eq!(cache.get_or_compile(&["ab"], || Err(failure.clone())), Err(failure));
    let keys: [&[&str]; 4] = [&["ab"], &["a", "b"], &["ab", ""], &["b", "a"]];
    assert!(keys.iter().all(|key| compiles(&cache, key)));
    assert!(!keys.iter().any(|key| compiles(&cache, key)));
}

#[test]
fn a_damaged_entry_is_replaced() {
    let (_parent, cache) = cache(1 << 20);
    compiles(&cache, &["b"]);
    let other = fs::read(&files(&cache)[0]).unwrap();
    fs::remove_dir_all(&cache.folder).unwrap();
    compiles(&cache, &["a"]);
    let path = files(&cache).remove(0);
    let whole = fs::read(&path).unwrap();
    let mut flipped = whole.clone();
    flipped[500] ^= 1;
    for damaged in [Vec::new(), whole[..500].to_vec(), flipped, other] {
        fs::write(&path, damaged).unwrap();
        assert!(compiles(&cache, &["a"]) && !compiles(&cache, &["a"]));
    }
}

#[test]
fn the_least_recently_used_go_first() {
    let (_parent, cache) = cache(2500);
    let age_all = || {
        for file in files(&cache).iter().map(|path| File::options().write(true).open(path).unwrap()) {
            file.set_modified(file.metadata().unwrap().modified().unwrap() - Duration::from_secs(60))
                .unwrap();
        }
    };
    fs::write(cache.folder.join("notes"), [0; 5000]).unwrap();
    for key in ["a", "b", "a", "c"] {
        age_all();
        compiles(&cache, &[key]);
    }
    assert_eq!(files(&cache).len(), 3);
    assert_eq!(["a", "c", "b"].map(|key| compiles(&cache, &[key])), [false, false, true]);
    assert!(DiskCache::open(cache.folder.clone(), 0).is_none());
}

#[test]
fn writers_and_evictions_do_not_disturb_readers() {
    let (_parent, shared) = cache(4000);
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let cache = DiskCache::open(shared.folder.clone(), shared.most_bytes).unwrap();
            scope.spawn(move || {
                (0..200).filter(|round| compiles(&cache, &[&(round * thread % 7).to_string()])).count()
            });
        }
    });
    assert!(files(&shared).len() <= 3);
}

#[cfg(unix)]
#[test]
fn what_others_can_reach_is_not_used() {
    use std::os::unix::fs::PermissionsExt;
    let (_parent, cache) = cache(1 << 20);
    compiles(&cache, &["a"]);
    fs::set_permissions(&files(&cache)[0], fs::Permissions::from_mode(0o666)).unwrap();
    assert!(compiles(&cache, &["a"]) && !compiles(&cache, &["a"]));
    fs::set_permissions(&cache.folder, fs::Permissions::from_mode(0o777)).unwrap();
    assert!(DiskCache::open(cache.folder.clone(), 1 << 20).is_none());
}
