//! The lines of a text file, and the header of a binary one.

use std::fmt::Display;

use super::entry::decode_with_cut_letter;
use super::format::MAX_SIZE;
use super::input::Input;
use crate::runtime::text::without_mark;
use crate::runtime::{Error, Result, TryGrow};

/// Room for the longest word and the longest vector, at many more digits than a float has.
const MAX_LINE_BYTES: usize = 128 * MAX_SIZE;

pub struct Lines<'a> {
    pub input: Input<'a>,
    /// The latest line without the white space at its end, and its number from 1.
    pub line: String,
    number: u64,
    /// Whether the lines so far end in a lone CR. In other files, a CR may be part of a word.
    cr_ends_lines: bool,
}

impl<'a> Lines<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, line: String::new(), number: 0, cr_ends_lines: true }
    }

    /// Reads the next line that is not blank, unless the file ends.
    pub fn advance(&mut self) -> Result<bool> {
        if self.number == 0 {
            self.cr_ends_lines = self.first_line_ends_in_cr()?;
        }
        while let len @ 1.. = self.next_len()? {
            self.number += 1;
            if len > MAX_LINE_BYTES {
                return Err(self.error(format_args!("the line has over {MAX_LINE_BYTES} bytes")));
            }
            let (bytes, mut spare) = (self.input.peek(len)?, Vec::new());
            let first_gap = || bytes.iter().position(|byte| b" \t".contains(byte)).unwrap_or(0);
            let line = match (decode_with_cut_letter(bytes, first_gap, &mut spare)?, self.number) {
                ((line, None), 1) => without_mark(line.trim_ascii_end()),
                ((line, None), _) => line.trim_ascii_end(),
                ((_, Some(problem)), 1) => return Err(self.error(problem)),
                _ => {
                    return Err(self.error("the text is not UTF-8, or the file has another format"));
                }
            };
            self.line.clear();
            self.line.make_room(line.len())?;
            self.line.push_str(line);
            self.cr_ends_lines &= line.is_empty() || !bytes.ends_with(b"\n");
            self.input.consume(len);
            if !self.line.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a lone CR ends the first line that has a number. A CR before that number may be part
    /// of the word.
    fn first_line_ends_in_cr(&mut self) -> Result<bool> {
        let mut has_number = false;
        for at in 0..MAX_LINE_BYTES {
            match self.input.peek(at + 2)?[at..] {
                [] => break,
                [b' ' | b'\t', next] => has_number |= !next.is_ascii_whitespace(),
                [b'\n', ..] | [b'\r', b'\n'] if has_number => break,
                [b'\r', ..] if has_number => return Ok(true),
                _ => {}
            }
        }
        Ok(false)
    }

    /// The length of the next line with its line end. Counting stops just past [`MAX_LINE_BYTES`].
    fn next_len(&mut self) -> Result<usize> {
        if !self.cr_ends_lines {
            return self.input.distance(b'\n', MAX_LINE_BYTES + 1);
        }
        let mut len = 0;
        while len <= MAX_LINE_BYTES {
            match self.input.peek(len + 2)?[len..] {
                [] => break,
                [b'\r', b'\n'] => return Ok(len + 2),
                [b'\r' | b'\n', ..] => return Ok(len + 1),
                _ => len += 1,
            }
        }
        Ok(len)
    }

    /// Refuses a vector size that is out of range, as an error in the latest line.
    pub fn checked_size(&self, size: u64) -> Result<usize> {
        if (1..=MAX_SIZE as u64).contains(&size) {
            return Ok(size as usize);
        }
        Err(self
            .error(format_args!("the size of a vector is {size}; it must lie in 1 to {MAX_SIZE}")))
    }

    pub fn error(&self, problem: impl Display) -> Error {
        Error::malformed_line(self.input.path, self.number, problem)
    }
}
