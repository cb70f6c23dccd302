//! Collects the rows of a table and checks each against the first.

use anyhow::{Error, Result, anyhow, bail, ensure};

use super::super::limits::MAX_UNKNOWNS;
use super::super::message::{counted, out_of_memory, quoted};
use super::super::number::NumberReader;
use super::super::role::Role;
use super::Table;
use super::cells::Separator;
use super::headings::{COMMENT_HINT, looks_like_value};

pub struct Rows {
    role: Role,
    numbers: NumberReader,
    values: Vec<f64>,
    count: usize,
    first_line: usize,
    first_text: String,
    /// The cells that the first row fills. Columns that are empty throughout are margins and spacers.
    first_columns: Vec<usize>,
    current_columns: Vec<usize>,
    /// Rows such as `2,5` that were read as one number of a right-hand side.
    rows_with_lone_comma: usize,
}

impl Rows {
    pub fn new(role: Role) -> Self {
        Self {
            role,
            numbers: NumberReader::default(),
            values: Vec::new(),
            count: 0,
            first_line: 0,
            first_text: String::new(),
            first_columns: Vec::new(),
            current_columns: Vec::new(),
            rows_with_lone_comma: 0,
        }
    }

    pub fn push(&mut self, content: &str, line: usize) -> Result<()> {
        self.reserve_row()?;
        self.read_cells(content, line)?;
        if self.count == 0 {
            self.first_line = line;
            self.first_text = content.into();
            self.first_columns.clone_from(&self.current_columns);
        } else if self.current_columns != self.first_columns {
            return Err(self.mismatch(line));
        }
        self.count += 1;
        let width = self.first_columns.len();
        ensure!(
            self.count <= self.role.most_rows(width),
            "line {line}: too many rows of {}: {}{}",
            counted(width, "number"),
            self.role.requirement(),
            self.decimal_comma_hint()
        );
        Ok(())
    }

    pub fn finish(self) -> Result<Table> {
        // `1,14` above `2,15` could as well be row numbers and values.
        ensure!(
            self.count < 2 || self.rows_with_lone_comma < self.count,
            "line {}: every row could be one number or two{}",
            self.first_line,
            self.decimal_comma_hint()
        );
        self.numbers.finish()?;
        Ok(Table { rows: self.count, columns: self.first_columns.len(), values: self.values })
    }

    /// Doubles the storage, so that it follows the rows read and not the size that the first row implies.
    fn reserve_row(&mut self) -> Result<()> {
        let width = self.first_columns.len();
        if self.values.capacity() - self.values.len() < width {
            let rows_to_come = self.role.most_rows(width).saturating_sub(self.count);
            let rows = self.count.min(rows_to_come).max(1);
            self.values
                .try_reserve_exact(rows * width)
                .map_err(|_| out_of_memory(self.count + rows, width, false))?;
        }
        Ok(())
    }

    fn read_cells(&mut self, content: &str, line: usize) -> Result<()> {
        let separator = self.separator(content);
        self.current_columns.clear();
        for (column, cell) in separator.split(content).enumerate() {
            if cell.is_empty() {
                continue;
            }
            ensure!(
                self.current_columns.len() <= MAX_UNKNOWNS,
                "line {line}: more than {MAX_UNKNOWNS} unknowns, which is the limit"
            );
            match self.numbers.read(cell, line) {
                Ok(value) => self.values.push(value),
                Err(error) if column == 0 && !looks_like_value(cell) => {
                    bail!("line {line}, column 1: {error} (delete row labels; {COMMENT_HINT})")
                }
                Err(error) => bail!("line {line}, column {}: {error}", column + 1),
            }
            self.current_columns.push(column);
        }
        Ok(())
    }

    fn separator(&mut self, content: &str) -> Separator {
        let separator = Separator::of(content);
        if separator == Separator::Byte(b';') {
            self.numbers.note_semicolons();
        }
        // A single column has no separator to show that its commas are decimal marks.
        let is_single_column = match self.role {
            Role::RightHandSide { n } if self.count == 0 => n != 2,
            Role::RightHandSide { .. } => self.first_columns.len() == 1,
            _ => false,
        };
        if is_single_column && could_be_decimal_comma(content) {
            self.rows_with_lone_comma += 1;
            return Separator::Blanks;
        }
        separator
    }

    fn decimal_comma_hint(&self) -> String {
        if !could_be_decimal_comma(&self.first_text) {
            return String::new();
        }
        format!("; if {} is one number, write the column with decimal points", quoted(&self.first_text))
    }

    fn mismatch(&self, line: usize) -> Error {
        let (first, current, first_line) = (&self.first_columns, &self.current_columns, self.first_line);
        if let Some((&above, &here)) = first.iter().zip(current).find(|(above, here)| above != here) {
            let (line, column) = if above < here { (line, above) } else { (first_line, here) };
            return anyhow!("line {line}, column {}: the cell is empty; write 0 for a zero", column + 1);
        }
        if line == first_line {
            let (row, found) = (self.count + 1, counted(current.len(), "number"));
            return anyhow!("line {line}: row {row} has {found}, but row 1 has {}", first.len());
        }
        let hint = match self.decimal_comma_hint() {
            hint if hint.is_empty() && self.count == 1 && first.len() < current.len() => {
                format!("; complete line {first_line} or, {COMMENT_HINT}")
            }
            hint => hint,
        };
        anyhow!(
            "line {line}: has {}, but line {first_line} has {}{hint}",
            counted(current.len(), "number"),
            first.len()
        )
    }
}

fn could_be_decimal_comma(content: &str) -> bool {
    content.split_once(',').is_some_and(|(whole, decimals)| {
        whole.ends_with(|character: char| character.is_ascii_digit())
            && decimals.starts_with(|character: char| character.is_ascii_digit())
            && !decimals.contains([',', '.'])
            && !content.contains([' ', '\t', ';', '|', '"'])
    })
}
