//! The bounds that end an endless or absurd input early. Real systems run out of memory first.

pub const MIB: usize = 1 << 20;

/// A dense matrix of this order takes 8 TB.
pub const MAX_UNKNOWNS: usize = 1_000_000;

/// Holds a row of `MAX_UNKNOWNS` numbers at full precision.
pub const MAX_LINE_BYTES: usize = 32 * MIB;

/// Comments, blank lines and headings in one stretch.
pub const MAX_BYTES_WITHOUT_DATA: usize = 8 * MIB;

/// Titles and headers above a table.
pub const MAX_HEADING_LINES: usize = 1000;
