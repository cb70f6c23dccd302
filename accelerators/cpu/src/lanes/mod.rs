//! What lane code calls. `docs/architecture.md` explains how the pieces fit.
//!
//! Lane code works at two levels. Within a piece it runs one [`Group`] of up to 16 threads under a [`Mask`],
//! on [`Val`]s. Between pieces it steers the whole [`Block`] with a [`Crowd`], on [`Stored`] values. A function
//! that returns `None` has recorded a fault, and its caller must return `None` too.
//!
//! Inlining is forced in optimised builds only: unoptimised, it would overflow a worker's stack.

#![allow(missing_docs, clippy::missing_safety_doc, reason = "only the macros call these")]

mod acc;
mod aggregate;
mod ahead;
mod arguments;
mod atomics;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod block;
mod bound;
mod checks;
mod crowd;
mod cursor;
mod entry;
mod explain;
mod group;
mod isa;
mod mask;
mod memory;
mod operation;
mod pattern;
mod print;
mod racy;
mod rows;
mod scattered;
mod shuffle;
mod source;
mod span;
mod stages;
mod stored;
mod sweep;
pub mod together;
mod typed;
mod uncast;
mod val;
mod vector;
mod window;

pub use aggregate::*;
pub use ahead::Leap;
pub use arguments::Arguments;
pub use atomics::fence;
pub(crate) use atomics::take_has_fenced;
pub use block::Block;
pub use bound::*;
pub use checks::{check_operands, require};
pub use crowd::{Crowd, Departed};
pub use entry::{Body, has_short_forms, run_blocks};
pub use explain::explain;
pub use group::Group;
pub use guanaco_core::lanes::shape::{Join, Shape};
pub use isa::*;
pub use mask::{Gone, Mask};
pub use memory::{Access, Memory, Output, Private, Racy};
pub use operation::*;
pub use print::{flush, print};
pub use rows::Blocks;
pub use shuffle::shuffle;
pub use source::{Source, recomputed};
pub use span::Span;
pub use stages::{staged, staged_load};
pub use stored::Stored;
pub use sweep::{Sweep, is_better_alone, worth_sweeping};
pub use typed::Typed;
pub use val::{Val, constant, zeroed};
pub use window::*;

pub use crate::{entry_points, guarded};
#[doc(hidden)]
pub use guanaco_core as __core;
