//! A share of the cores, with a pool of its own.

use guanaco_core::{Error, Properties, Result, lock};
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::sync::Mutex;

/// Each part has a thread at least, which lives as long as the process.
const MOST_PARTS: usize = 1024;

#[derive(Debug)]
pub struct Part {
    pub name: String,
    pub properties: Properties,
    pub pool: ThreadPool,
}

impl Part {
    /// The same one each time.
    pub fn open(number: usize, parts: usize, cores: usize) -> Result<&'static Self> {
        static OPENED: Mutex<Vec<&Part>> = Mutex::new(Vec::new());
        let (name, mut opened) = (format!("threaded:{number}/{parts}"), lock(&OPENED));
        if let Some(part) = opened.iter().find(|part| part.name == name) {
            return Ok(part);
        }
        let refuse = |reason| Error::NoDevice { name: name.clone(), reason };
        if number >= parts || parts > MOST_PARTS {
            return Err(refuse(format!("the cores split into 1 to {MOST_PARTS} parts, numbered from 0")));
        }
        let cores = ((number + 1) * cores / parts - number * cores / parts).max(1);
        let pool =
            ThreadPoolBuilder::new().num_threads(cores).build().map_err(|error| refuse(error.to_string()))?;
        opened.push(Box::leak(Box::new(Self { name, properties: crate::host::properties(cores), pool })));
        Ok(opened[opened.len() - 1])
    }
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Part {}
