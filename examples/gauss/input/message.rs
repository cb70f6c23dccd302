//! Phrases that several error messages share.

use anyhow::{Error, anyhow};

/// Quotes input in a form that is short and safe to print on a terminal.
pub fn quoted(text: &str) -> String {
    const SHOWN_CHARACTERS: usize = 40;
    let mut shown = String::new();
    for character in text.chars().take(SHOWN_CHARACTERS) {
        match character {
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    let ellipsis = if text.chars().nth(SHOWN_CHARACTERS).is_some() { "…" } else { "" };
    format!("`{shown}{ellipsis}`")
}

/// "1 row", "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn out_of_memory(rows: usize, columns: usize, is_complex: bool) -> Error {
    let megabytes = rows as f64 * columns as f64 * if is_complex { 16e-6 } else { 8e-6 };
    anyhow!("not enough memory for a {rows} × {columns} matrix ({megabytes:.0} MB)")
}
