//! What the crate being compiled calls guanaco.

use proc_macro_crate::{FoundCrate, crate_name};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;

thread_local! {
    /// By the manifest's folder, since an editor expands the macros of many crates in one process.
    static NAMES: RefCell<HashMap<Option<OsString>, String>> = RefCell::default();
}

pub fn name() -> String {
    let look_up = || match crate_name("guanaco") {
        Ok(FoundCrate::Name(name)) => name,
        // guanaco gives itself that name, and so does a build without Cargo.
        Ok(FoundCrate::Itself) | Err(_) => "guanaco".into(),
    };
    NAMES.with_borrow_mut(|names| {
        names.entry(std::env::var_os("CARGO_MANIFEST_DIR")).or_insert_with(look_up).clone()
    })
}

/// Whether the crate is guanaco's library, and not one of its users, tests or examples.
pub fn is_guanaco() -> bool {
    std::env::var_os("CARGO_CRATE_NAME").is_some_and(|name| name == "guanaco")
}
