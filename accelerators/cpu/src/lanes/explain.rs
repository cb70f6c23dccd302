//! The feature `explain`.

use guanaco_core::{Line, Site, lock};
use std::collections::BTreeSet;
use std::sync::Mutex;

/// Says how a line of a kernel runs, the first time that it runs so.
#[inline(always)]
pub fn explain(site: &Site, how: &'static str) {
    #[inline(never)]
    fn say(site: &Site, how: &'static str) {
        type Said = (&'static str, u32, Option<&'static str>, &'static str);
        static SAID: Mutex<BTreeSet<Said>> = Mutex::new(BTreeSet::new());
        if lock(&SAID).insert((site.file, site.line, site.indexing.map(|it| it.code), how)) {
            Line::Err(format!("{site}: {how}")).print();
        }
    }
    if cfg!(feature = "explain") {
        say(site, how);
    }
}
