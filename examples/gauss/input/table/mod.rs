//! Reads a table of numbers.

mod cells;
mod headings;
mod rows;

use anyhow::{Result, anyhow};

use super::lines::Lines;
use super::role::Role;
pub use headings::Headings;
use rows::Rows;

pub struct Table {
    pub rows: usize,
    pub columns: usize,
    /// Row-major.
    pub values: Vec<f64>,
}

impl Table {
    /// Whether the first of several columns is 0, 1, 2, … or 1, 2, 3, ….
    fn first_column_counts_rows(&self) -> bool {
        let counts_from = |start: usize| {
            self.values.iter().step_by(self.columns).zip(start..).all(|(&value, row)| value == row as f64)
        };
        self.rows > 1 && self.columns > 1 && (counts_from(0) || counts_from(1))
    }
}

/// Reads from the current line, which is the first row, to the end of the input.
pub fn read(lines: &mut Lines, role: Role, headings: &Headings) -> Result<Table> {
    let mut rows = Rows::new(role);
    loop {
        let found = cells::rows(lines.text());
        found.iter().try_for_each(|content| rows.push(content, lines.number()))?;
        if !found.is_empty() {
            lines.mark_data();
        }
        if !lines.advance()? {
            break;
        }
    }
    let table = rows.finish()?;
    headings.refuse_damaged_rows(table.columns)?;
    role.check_shape(table.rows, table.columns).map_err(|error| anyhow!("{error}{}", headings.note()))?;
    if !matches!(role, Role::RightHandSide { .. }) {
        headings.check_column_names(&table)?;
    }
    Ok(table)
}
