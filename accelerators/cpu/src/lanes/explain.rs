//! The feature `explain`.

use guanaco_core::{Line, Site, lock};
use std::collections::BTreeSet;
use std::sync::Mutex;

/// Says how a line of a kernel runs, the first time that it runs so.
#[inline(always)]
pub fn explain(site: &Site, how: &'static str) {
    #[inline(never)]
    fn say(&Site { file, line }: &Site, how: &'static str) {
        static SAID: Mutex<BTreeSet<(&str, u32, &str)>> = Mutex::new(BTreeSet::new());
        if lock(&SAID).insert((file, line, how)) {
            Line::Err(format!("{file}:{line}: {how}")).print();
        }
    }
    if cfg!(feature = "explain") {
        say(site, how);
    }
}
