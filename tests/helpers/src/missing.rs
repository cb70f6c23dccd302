//! What a test does when its device or tool is missing.

use std::fmt::Display;
use std::io::Write;
use std::sync::Mutex;

/// Whether `GUANACO_REQUIRE` asks for it.
pub fn is_required(name: &str) -> bool {
    std::env::var("GUANACO_REQUIRE").is_ok_and(|required| required.contains(name))
}

/// Says once that it is missing, and fails if it is required.
pub fn skip(name: &'static str, reason: impl Display) {
    static SAID: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    assert!(!is_required(name), "GUANACO_REQUIRE asks for {name}: {reason}");
    let mut said = SAID.lock().unwrap();
    if !said.contains(&name) {
        said.push(name);
        // Not `eprintln!`, which the test runner hides when a test passes.
        let _ = writeln!(std::io::stderr(), "\nSKIPPING each test that needs `{name}`: {reason}");
    }
}
