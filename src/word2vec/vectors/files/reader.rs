//! Reads the entries of a vector file in any format, and checks their number against the header.

use std::fmt::Display;

use super::binary::{BinaryReader, Position};
use super::entry::Entry;
use super::format::Word2VecFormat;
use super::input::Input;
use super::lines::Lines;
use super::text::TextReader;
use crate::runtime::{Error, Result, excerpt};

pub struct Reader<'a> {
    body: Body<'a>,
    /// The entries that the header promises, if there is a header.
    pub promised: Option<u64>,
    /// The entries that have been read.
    count: u64,
}

enum Body<'a> {
    Text(TextReader<'a>),
    Binary(BinaryReader<'a>),
}

impl<'a> Reader<'a> {
    /// Reads the header. `len` is the length of the file in bytes, if that is known.
    pub fn new(input: Input<'a>, len: Option<u64>, format: Word2VecFormat) -> Result<Self> {
        let mut lines = Lines::new(input);
        if format == Word2VecFormat::Headerless {
            let body = Body::Text(TextReader { lines, size: None });
            return Ok(Self { body, promised: None, count: 0 });
        }
        let (words, size) = header(&mut lines)?;
        let is_binary = format == Word2VecFormat::Binary;
        let least = if is_binary { 4 * size + 1 } else { 2 * size };
        if let Some(len) = len.filter(|&len| len < words.saturating_mul(least as u64)) {
            return Err(lines.error(format_args!(
                "the header promises {words} words of size {size}, which is more than the file's \
                 {len} bytes can hold"
            )));
        }
        let body = if is_binary {
            Body::Binary(BinaryReader::new(lines.input, size))
        } else {
            Body::Text(TextReader { lines, size: Some(size) })
        };
        Ok(Self { body, promised: Some(words), count: 0 })
    }

    /// Reads the next entry, or returns false at the end of the file. `is_known` says whether an
    /// earlier entry has a word.
    pub fn next(&mut self, entry: &mut Entry, is_known: impl Fn(&str) -> bool) -> Result<bool> {
        let (found, hint) = match &mut self.body {
            Body::Text(text) => (text.next(entry)?, ""),
            Body::Binary(binary) => {
                let number = self.count + 1;
                let is_last = self.promised.is_some_and(|promised| number >= promised);
                let found = binary.next(entry, Position { number, is_last }, is_known)?;
                (found, ", or an earlier word holds a space")
            }
        };
        self.count += u64::from(found);
        match (self.count, self.promised) {
            (count, Some(promised)) if count > promised => {
                Err(self.error(format_args!("the header promises only {promised} words{hint}")))
            }
            (count, Some(promised)) if count < promised && !found => Err(self.error(format_args!(
                "the file ends after {count} words, but its header promises {promised}"
            ))),
            _ => Ok(found),
        }
    }

    fn error(&self, problem: impl Display) -> Error {
        match &self.body {
            Body::Text(text) => text.lines.error(problem),
            Body::Binary(binary) => binary.error(self.count.max(1), problem),
        }
    }
}

/// The number of words and the size of a vector.
fn header(lines: &mut Lines) -> Result<(u64, usize)> {
    if !lines.advance()? {
        return Err(Error::malformed(lines.input.path, "there is no word"));
    }
    let line = &lines.line;
    let numbers: Vec<_> = line.split_ascii_whitespace().take(3).map(str::parse::<u64>).collect();
    let &[Ok(words), Ok(size)] = &numbers[..] else {
        return Err(lines.error(format_args!(
            "{:?} is not a header: the number of words and the size of a vector",
            excerpt(line)
        )));
    };
    Ok((words, lines.checked_size(size)?))
}
