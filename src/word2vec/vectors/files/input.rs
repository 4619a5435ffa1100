//! A buffered reader that can look any distance ahead, which `BufReader` cannot.

use std::io::{BufRead, ErrorKind, Read};
use std::path::Path;

use crate::runtime::gzip::Content;
use crate::runtime::{Result, TryGrow};

/// The least that one read asks for.
const READ_BYTES: usize = 1 << 16;

pub struct Input<'a> {
    pub path: &'a Path,
    source: &'a mut dyn Read,
    /// `buffer[start..end]` has been read but not consumed.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    at_end: bool,
}

impl<'a> Input<'a> {
    pub fn new(path: &'a Path, source: &'a mut dyn Read) -> Self {
        Self { path, source, buffer: vec![], start: 0, end: 0, at_end: false }
    }

    /// The next `len` bytes, or fewer if the file ends. They are not consumed.
    #[inline]
    pub fn peek(&mut self, len: usize) -> Result<&[u8]> {
        if self.end - self.start < len && !self.at_end {
            self.refill(len)?;
        }
        Ok(&self.buffer[self.start..self.end.min(self.start + len)])
    }

    /// Moves past `len` bytes that have been peeked at.
    pub fn consume(&mut self, len: usize) {
        self.start += len;
    }

    /// The number of bytes up to and including the next byte `end`. The search also stops at the
    /// end of the file, and after `most` bytes.
    #[inline]
    pub fn distance(&mut self, end: u8, most: usize) -> Result<usize> {
        let mut len = 0;
        loop {
            let at_hand = (self.end - self.start).max(len + 1);
            let bytes = self.peek(at_hand.min(most))?;
            let more = (&bytes[len..]).skip_until(end).expect("a slice can be read");
            len += more;
            if more == 0 || bytes[len - 1] == end {
                return Ok(len);
            }
        }
    }

    fn refill(&mut self, len: usize) -> Result<()> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if let Some(more) = (len + READ_BYTES).checked_sub(self.buffer.len()) {
            self.buffer.make_room(more)?;
            self.buffer.resize(len + READ_BYTES, 0);
        }
        while self.end < len && !self.at_end {
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.at_end = true,
                Ok(read) => self.end += read,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Content::failure(self.path, error)),
            }
        }
        Ok(())
    }
}
