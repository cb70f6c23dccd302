//! Turns one cell into a finite `f64`, however it is spelled.

mod grouping;
mod marks;

use anyhow::{Result, bail, ensure};

use super::message::quoted;
pub use grouping::ungroup;
use marks::{DecimalMarks, Mark};

/// Reads the numbers of one file. It has state because the file as a whole decides what `1,234` means.
#[derive(Default)]
pub struct NumberReader {
    marks: DecimalMarks,
    respelled: String,
}

impl NumberReader {
    #[inline]
    pub fn read(&mut self, cell: &str, line: usize) -> Result<f64> {
        let Ok(value) = cell.parse::<f64>() else { return self.read_unusual(cell, line) };
        if self.marks.could_learn_from(Mark::Point, cell) {
            self.marks.record(Mark::Point, cell, cell, line);
        }
        in_range(value, cell, cell)
    }

    /// Semicolons come from locales where a point groups thousands, so they put `1.234` in doubt.
    pub fn note_semicolons(&mut self) {
        self.marks.doubt_points();
    }

    /// Fails if the file left the meaning of a comma or point open.
    pub fn finish(self) -> Result<()> {
        self.marks.check()
    }

    fn read_unusual(&mut self, cell: &str, line: usize) -> Result<f64> {
        let mark = respell(cell, &mut self.respelled);
        if let Ok(value) = self.respelled.parse() {
            if let Some(mark) = mark.filter(|&mark| self.marks.could_learn_from(mark, &self.respelled)) {
                self.marks.record(mark, &self.respelled, cell, line);
            }
            return in_range(value, &self.respelled, cell);
        }
        if let Some(value) = fraction(&self.respelled) {
            return in_range(value, "", cell);
        }
        if let Some((plain, mark)) = ungroup(cell)
            && let Ok(value) = plain.parse()
        {
            if let Some(mark) = mark {
                self.marks.prove(mark);
            }
            return in_range(value, &plain, cell);
        }
        bail!("{} is not a number; write it like 12, -1.5 or 2e-3", quoted(cell))
    }
}

/// The ASCII character that a typographic or full-width one stands for.
pub fn to_ascii(character: char) -> char {
    const FULL_WIDTH_OFFSET: u32 = '０' as u32 - '0' as u32;
    match character {
        '\u{2212}' | '\u{2010}'..='\u{2013}' => '-',
        '！'..='～' => char::from((character as u32 - FULL_WIDTH_OFFSET) as u8),
        _ => character,
    }
}

/// Writes `cell` as Rust spells numbers and returns the decimal mark that it had.
fn respell(cell: &str, respelled: &mut String) -> Option<Mark> {
    let mut mark = None;
    respelled.clear();
    for character in cell.chars().map(to_ascii) {
        respelled.push(match character {
            '.' | ',' => {
                mark = Some(if character == '.' { Mark::Point } else { Mark::Comma });
                '.'
            }
            'D' | 'd' => 'e',
            _ => character,
        });
    }
    mark
}

fn fraction(text: &str) -> Option<f64> {
    let (numerator, denominator) = text.split_once('/')?;
    // `01/02` is a date.
    if numerator.starts_with('0') && numerator != "0" || denominator.starts_with('0') && denominator != "0" {
        return None;
    }
    Some(numerator.parse::<i64>().ok()? as f64 / denominator.parse::<u64>().ok()? as f64)
}

/// Rust parses an overflow as infinity and an underflow as zero; `digits` shows whether it was either.
#[inline]
fn in_range(value: f64, digits: &str, cell: &str) -> Result<f64> {
    if value.is_normal() {
        return Ok(value);
    }
    let mut mantissa = digits.bytes().take_while(|byte| !matches!(byte, b'e' | b'E'));
    let nonzero = mantissa.any(|byte| matches!(byte, b'1'..=b'9'));
    ensure!(value.is_finite() || nonzero, "{} is not a finite number", quoted(cell));
    ensure!(value.is_finite(), "{} is too large for a 64-bit float; rescale the equation", quoted(cell));
    ensure!(
        value != 0.0 || !nonzero,
        "{} is too small for a 64-bit float; rescale it or write 0",
        quoted(cell)
    );
    Ok(value)
}
