//! Streams an input as numbered lines of text.

use std::io::{BufRead, BufReader, Read};
use std::mem;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::limits::{MAX_BYTES_WITHOUT_DATA, MAX_LINE_BYTES, MIB};

/// A cursor over lines that end in LF, CRLF or CR. It holds one line at a time.
pub struct Lines<'a> {
    utf8: BufReader<DecodeReaderBytes<&'a mut dyn Read, Vec<u8>>>,
    text: String,
    number: usize,
    after_carriage_return: bool,
    bytes_without_data: usize,
}

impl<'a> Lines<'a> {
    pub fn new(bytes: &'a mut dyn Read) -> Self {
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(bytes);
        Self {
            utf8: BufReader::new(decoder),
            text: String::new(),
            number: 0,
            after_carriage_return: false,
            bytes_without_data: 0,
        }
    }

    /// The current line, without its line end.
    pub fn text(&self) -> &str {
        // Joined files carry a byte-order mark in the middle, and DOS programs end a file with Ctrl-Z.
        self.text.trim_start_matches('\u{feff}').trim_end_matches('\x1a')
    }

    /// The number of the current line, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Records that the current line held data, which starts the allowance for other lines afresh.
    pub fn mark_data(&mut self) {
        self.bytes_without_data = 0;
    }

    /// Moves to the next line, or returns false at the end of the input.
    pub fn advance(&mut self) -> Result<bool> {
        ensure!(
            self.bytes_without_data <= MAX_BYTES_WITHOUT_DATA,
            "line {}: more than {} MiB of text without data, which is the limit",
            self.number,
            MAX_BYTES_WITHOUT_DATA / MIB
        );
        let mut line = mem::take(&mut self.text).into_bytes();
        line.clear();
        if !self.read_line(&mut line)? {
            return Ok(false);
        }
        self.number += 1;
        self.bytes_without_data += line.len() + 1;
        self.text = String::from_utf8(line)?;
        Ok(true)
    }

    fn read_line(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        let number = self.number + 1;
        loop {
            let buffer = self.utf8.fill_buf().context("cannot read")?;
            if buffer.is_empty() {
                return Ok(!line.is_empty());
            }
            if mem::take(&mut self.after_carriage_return) && buffer[0] == b'\n' {
                self.utf8.consume(1);
                continue;
            }
            let length = memchr::memchr3(b'\n', b'\r', b'\0', buffer).unwrap_or(buffer.len());
            ensure!(
                line.len() + length <= MAX_LINE_BYTES,
                "line {number}: longer than {} MiB, which is the limit",
                MAX_LINE_BYTES / MIB
            );
            line.extend_from_slice(&buffer[..length]);
            let Some(&end) = buffer.get(length) else {
                self.utf8.consume(length);
                continue;
            };
            ensure!(
                end != b'\0',
                "line {number}: has a NUL byte, so this is not plain text; unpack it, or save it as UTF-8 CSV"
            );
            self.after_carriage_return = end == b'\r';
            self.utf8.consume(length + 1);
            return Ok(true);
        }
    }
}
