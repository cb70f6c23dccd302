//! The runtime's functions, a file for each kind.

mod call;
mod copies;
mod devices;
mod events;
mod handles;
mod memory;
mod modules;
mod streams;
#[cfg(test)]
mod tests;

use call::{Status, call, call_to_the_end, try_call};
use handles::{Handle, Handles};
