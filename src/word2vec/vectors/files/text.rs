//! The entries of a text file.

use super::entry::Entry;
use super::lines::Lines;
use super::split::{self, Split};
use crate::runtime::{Result, TryGrow, excerpt};

/// How far a file without a header is searched for a line that gives the size of a vector.
const PEEK_BYTES: usize = 1 << 20;

pub struct TextReader<'a> {
    pub lines: Lines<'a>,
    /// The floats in a vector, once that is known.
    pub size: Option<usize>,
}

impl TextReader<'_> {
    /// Reads the next entry, or returns false at the end of the file.
    pub fn next(&mut self, entry: &mut Entry) -> Result<bool> {
        if !self.lines.advance()? {
            return Ok(false);
        }
        let size = match self.size {
            Some(size) => size,
            None => self.first_size()?,
        };
        // Allocate first. Otherwise running out of memory in `parse` would look like a wrong split.
        entry.vector.clear();
        entry.vector.make_room(size)?;
        let line = &self.lines.line;
        let mut fits = |&(_, numbers): &Split| {
            self.parse(numbers, &mut entry.vector).is_ok() && entry.vector.len() == size
        };
        // Take the first way to split the line that gives a vector of the right size.
        let found = (split::at_space(line).filter(&mut fits))
            .or_else(|| Some(split::at_number(line)).filter(&mut fits))
            .or_else(|| split::at_size(line, size).filter(&mut fits));
        let (word, numbers) = found.unwrap_or_else(|| split::at_number(line));
        entry.set_word(word).map_err(|problem| self.lines.error(problem))?;
        if found.is_none() {
            self.parse(numbers, &mut entry.vector)?;
            return Err(self.lines.error(format_args!(
                "{:?} has {} numbers, but the size of a vector is {size}",
                excerpt(word),
                entry.vector.len()
            )));
        }
        self.size = Some(self.lines.checked_size(size as u64)?);
        Ok(true)
    }

    #[cold]
    fn first_size(&mut self) -> Result<usize> {
        let ahead = self.lines.input.peek(PEEK_BYTES)?;
        let mut others = ahead.split(|byte| matches!(byte, b'\n' | b'\r'));
        if ahead.len() == PEEK_BYTES {
            // The last of these lines may be incomplete.
            others.next_back();
        }
        let others = others.filter_map(|line| str::from_utf8(line.trim_ascii_end()).ok());
        Ok(split::vector_size(&self.lines.line, others))
    }

    fn parse(&self, numbers: &str, vector: &mut Vec<f32>) -> Result<()> {
        vector.clear();
        numbers.split_ascii_whitespace().try_for_each(|number| {
            // Digits that are too large would parse as infinity.
            let fits = |value: &f32| value.is_finite() || !number.contains(char::is_numeric);
            let not_one = || {
                self.lines
                    .error(format_args!("{:?} is not a number that a float holds", excerpt(number)))
            };
            vector.try_push(number.parse().ok().filter(fits).ok_or_else(not_one)?)
        })
    }
}
