//! Checks that a file makes plain whether its commas and points are decimal marks.

use anyhow::{Result, bail};

use super::super::message::quoted;
use super::grouping::is_grouped;

#[derive(Clone, Copy)]
pub enum Mark {
    Point,
    Comma,
}

struct Sighting {
    cell: String,
    line: usize,
}

#[derive(Default)]
struct Evidence {
    /// The first number in which the mark could also group thousands.
    doubtful: Option<Sighting>,
    /// Whether some number has the mark where it can only be decimal.
    is_proven: bool,
}

#[derive(Default)]
pub struct DecimalMarks {
    /// Indexed by `Mark`.
    evidence: [Evidence; 2],
    points_may_group: bool,
}

impl DecimalMarks {
    /// A quick test that spares nearly every number of a large file a call to `record`.
    #[inline]
    pub fn could_learn_from(&self, mark: Mark, respelled: &str) -> bool {
        let Evidence { doubtful, is_proven } = &self.evidence[mark as usize];
        if *is_proven {
            doubtful.is_none() && matches!(respelled.as_bytes(), [.., b'.', _, _, _])
        } else {
            respelled.bytes().any(|byte| byte == b'.')
        }
    }

    pub fn doubt_points(&mut self) {
        self.points_may_group = true;
    }

    /// Records a cell whose `mark` was taken as decimal. `respelled` is the cell with a point for the mark.
    pub fn record(&mut self, mark: Mark, respelled: &str, cell: &str, line: usize) {
        if is_grouped(respelled, '.') {
            self.evidence[mark as usize].doubtful.get_or_insert_with(|| Sighting { cell: cell.into(), line });
        } else {
            self.prove(mark);
        }
    }

    pub fn prove(&mut self, mark: Mark) {
        self.evidence[mark as usize].is_proven = true;
    }

    pub fn check(&self) -> Result<()> {
        let [point, comma] = &self.evidence;
        let commas_in_doubt = point.is_proven || !comma.is_proven;
        let points_in_doubt = comma.is_proven || (self.points_may_group && !point.is_proven);
        let doubtful_comma = comma.doubtful.as_ref().filter(|_| commas_in_doubt);
        let doubtful_point = point.doubtful.as_ref().filter(|_| points_in_doubt);
        let Some(Sighting { cell, line }) = doubtful_comma.or(doubtful_point) else { return Ok(()) };
        bail!(
            "line {line}: {} is ambiguous; write {} if it is a whole number, or {cell}0 if it has decimals",
            quoted(cell),
            cell.replace([',', '.'], "")
        )
    }
}
