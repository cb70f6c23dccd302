//! The derives.

mod arguments;
mod enumeration;
mod structure;

pub use arguments::{arguments, host_form};
pub use enumeration::enumeration;
pub use structure::structure;
