//! A stand-in for `libamdhip64`, for tests alone. docs/hip.md tells what it shows and what it cannot.
//!
//! It shares no code or constant with guanaco. A call that HIP's documentation forbids ends the process with the reason,
//! since a caller could drop an error unseen.

#![cfg(target_os = "linux")]
#![allow(non_snake_case, reason = "HIP's names")]

mod code;
mod machine;
mod runtime;
