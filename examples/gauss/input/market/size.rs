//! The line of a Matrix Market file that declares its size.

use anyhow::{Result, bail, ensure};

use super::super::limits::MAX_UNKNOWNS;
use super::super::message::quoted;
use super::banner::{Banner, Format, Symmetry};

pub struct Size {
    pub rows: usize,
    pub columns: usize,
    /// The number of entry lines that follow.
    pub entries: u64,
}

impl Size {
    pub fn parse(line: &str, banner: Banner) -> Result<Self> {
        let counts: Option<Vec<u64>> = line.split_whitespace().take(4).map(parse_count).collect();
        let (rows, columns, declared) = match (banner.format, counts.as_deref()) {
            (Format::Array, Some(&[rows, columns])) => (rows, columns, None),
            (Format::Coordinate, Some(&[rows, columns, entries])) => (rows, columns, Some(entries)),
            (Format::Array, _) => bail!("expected the size as `rows columns`, found {}", quoted(line)),
            (Format::Coordinate, _) => {
                bail!("expected the size as `rows columns entries`, found {}", quoted(line))
            }
        };
        ensure!(rows > 0 && columns > 0, "a {rows} × {columns} matrix is empty");
        ensure!(
            rows <= MAX_UNKNOWNS as u64 && columns <= MAX_UNKNOWNS as u64 + 1,
            "the matrix is too large: {} is past the limit of {MAX_UNKNOWNS} unknowns",
            quoted(line)
        );
        ensure!(
            banner.symmetry == Symmetry::General || rows == columns,
            "a {rows} × {columns} matrix is not square, so its banner must say general"
        );
        let places = match (banner.symmetry, banner.format) {
            (Symmetry::General, _) => rows * columns,
            (Symmetry::Skew, Format::Array) => rows * (rows - 1) / 2,
            _ => rows * (rows + 1) / 2,
        };
        let entries = declared.unwrap_or(places);
        ensure!(entries <= places, "{entries} entries are declared, but the matrix stores at most {places}");
        Ok(Self { rows: rows as usize, columns: columns as usize, entries })
    }
}

/// Saturates, so that a count past 64 bits is reported as too large and not as malformed.
fn parse_count(word: &str) -> Option<u64> {
    word.bytes().all(|byte| byte.is_ascii_digit()).then(|| word.parse().unwrap_or(u64::MAX))
}
