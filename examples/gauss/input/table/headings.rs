//! The titles and headers above a table, and the checks that none of them is a damaged row.

use anyhow::{Result, bail, ensure};

use super::super::comments::starts_with_spreadsheet_error;
use super::super::limits::{MAX_HEADING_LINES, MAX_UNKNOWNS};
use super::super::message::quoted;
use super::super::number::to_ascii;
use super::Table;
use super::cells::{Separator, content};

pub const COMMENT_HINT: &str = "if the line is not an equation, start it with #";

struct Heading {
    line: usize,
    text: String,
}

#[derive(Default)]
pub struct Headings(Vec<Heading>);

impl Headings {
    /// Takes a line that belongs above the table, or returns false for the table's first row.
    pub fn absorb(&mut self, text: &str, line: usize) -> Result<bool> {
        let Some(text) = content(text) else { return Ok(true) };
        let (values, others) = count_cells(text);
        if values > others {
            return Ok(false);
        }
        ensure!(
            self.0.len() < MAX_HEADING_LINES,
            "line {line}: more than {MAX_HEADING_LINES} lines of text above the table, which is the limit"
        );
        self.0.push(Heading { line, text: text.into() });
        Ok(true)
    }

    /// Explains, in a message about a count, where a row may have gone.
    pub fn note(&self) -> String {
        self.0.last().map_or_else(String::new, |Heading { line, text }| {
            format!(" (line {line}, {}, was read as a heading)", quoted(text))
        })
    }

    /// Refuses a heading that is as wide as the table and holds a value, unless it reads as a phrase.
    pub fn refuse_damaged_rows(&self, width: usize) -> Result<()> {
        for Heading { line, text } in &self.0 {
            let (values, others) = count_cells(text);
            if values > 0 && values + others == width && !(values < others && is_phrase(text)) {
                let culprit = filled_cells(text).find(|cell| !looks_like_value(cell)).unwrap_or(text);
                bail!("line {line}: {} is not a number; {COMMENT_HINT}", quoted(culprit));
            }
        }
        Ok(())
    }

    /// Refuses a table whose header shows that its columns are not what their places make them.
    pub fn check_column_names(&self, table: &Table) -> Result<()> {
        for Heading { line, text } in &self.0 {
            let names: Vec<_> = filled_cells(text).take(table.columns + 1).map(str::to_lowercase).collect();
            let is_complete = names.len() == table.columns;
            if is_complete && let Some(name) = misplaced_right_hand_side(&names) {
                bail!(
                    "line {line}: the right-hand side {} must be the last column; move it there",
                    quoted(name)
                );
            }
            let first_is_unnamed = names.len() + 1 == table.columns
                && (Separator::of(text).split(text).next() == Some("") || text.starts_with('"'));
            let first_is_index =
                is_complete && ["index", "id", "row", "no", "no.", "eq"].contains(&&*names[0]);
            ensure!(
                !((first_is_unnamed || first_is_index) && table.first_column_counts_rows()),
                "line {line}: the first column seems to number the rows; delete it, or name its unknown"
            );
        }
        Ok(())
    }
}

fn misplaced_right_hand_side(names: &[String]) -> Option<&String> {
    // Beside `a` or `c`, `b` is just another unknown.
    let is_lettered = names.iter().any(|name| name == "a" || name == "c");
    let position = names.iter().rposition(|name| {
        matches!(name.as_str(), "rhs" | "right-hand side" | "right hand side")
            || (name == "b" && !is_lettered)
    })?;
    (position + 1 < names.len()).then(|| &names[position])
}

fn filled_cells(text: &str) -> impl Iterator<Item = &str> {
    Separator::of(text).split(text).filter(|cell| !cell.is_empty())
}

/// How many cells look like values, and how many do not.
fn count_cells(text: &str) -> (usize, usize) {
    let (mut values, mut dashes, mut others) = (0, 0, 0);
    for cell in filled_cells(text).take(MAX_UNKNOWNS + 1) {
        match cell {
            "-" => dashes += 1,
            _ if looks_like_value(cell) => values += 1,
            _ => others += 1,
        }
    }
    // A dash is a blank in a row of units, and an accountant's zero anywhere else.
    if values == 0 && others > 0 { (0, dashes + others) } else { (values + dashes, others) }
}

/// A number, a mistyped one such as `1o` or `$5`, or what programs write for a missing one. Not a date.
pub fn looks_like_value(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(|character: char| !character.is_alphanumeric());
    if unsigned.starts_with(|character| to_ascii(character).is_ascii_digit()) {
        let is_date = ['-', '/'].iter().any(|&mark| unsigned.matches(mark).count() == 2);
        return !is_date && !unsigned.contains(':');
    }
    starts_with_spreadsheet_error(cell)
        || cell == "?"
        || ["nan", "inf", "infinity", "na", "n/a", "null"]
            .iter()
            .any(|name| unsigned.eq_ignore_ascii_case(name))
}

/// `System of 3 equations`: words between spaces, with one at either end.
fn is_phrase(text: &str) -> bool {
    let is_word = |cell: &str| cell.chars().filter(|character| character.is_alphabetic()).count() >= 3;
    let ends = [filled_cells(text).next(), filled_cells(text).last()];
    Separator::of(text) == Separator::Blanks && ends.into_iter().flatten().all(is_word)
}
