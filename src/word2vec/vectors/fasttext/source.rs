//! Reads the parts of a `.bin` file in turn, and knows how much of it is left.

use std::fmt::Display;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use bytemuck::Pod;

use crate::runtime::gzip::Content;
use crate::runtime::{AlignedBuffer, Error, Result, TryGrow, grown};

pub struct Source<'a> {
    path: &'a Path,
    content: BufReader<Content>,
    /// The bytes that have not been read, unless the file is compressed or a pipe.
    pub left: Option<u64>,
    /// The part that is being read, for messages.
    pub part: &'static str,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let content = Content::open(path)?;
        Ok(Self { path, left: content.len(), content: BufReader::new(content), part: "header" })
    }

    pub fn error(&self, problem: impl Display) -> Error {
        Error::malformed(self.path, problem)
    }

    pub fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        match self.content.read_exact(bytes) {
            Ok(()) => self.count(bytes.len()),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Err(self.cut_short()),
            Err(error) => return Err(Content::failure(self.path, error)),
        }
        Ok(())
    }

    pub fn value<T: Pod>(&mut self) -> Result<T> {
        let mut value = T::zeroed();
        self.fill(bytemuck::bytes_of_mut(&mut value)).map(|()| value)
    }

    /// Appends the bytes up to and including the next 0, and returns whether that was among the
    /// first `most`.
    pub fn c_string(&mut self, bytes: &mut Vec<u8>, most: usize) -> Result<bool> {
        bytes.make_room(most)?;
        let read = (&mut self.content).take(most as u64).read_until(0, bytes);
        let len = read.map_err(|error| Content::failure(self.path, error))?;
        self.count(len);
        let is_whole = len > 0 && bytes.last() == Some(&0);
        if is_whole || len == most { Ok(is_whole) } else { Err(self.cut_short()) }
    }

    /// Reads `len` floats. If the file's length is known, the caller has checked that it holds
    /// them. Otherwise memory is taken only as they arrive.
    pub fn floats(&mut self, len: usize) -> Result<AlignedBuffer> {
        /// The floats of one read, which stay in the cache after they are zeroed.
        const STEP: usize = 1 << 14;
        if self.left.is_some() {
            let mut floats = AlignedBuffer::zeroed(len)?;
            floats.prefer_huge_pages();
            return self.fill(bytemuck::cast_slice_mut(&mut floats)).map(|()| floats);
        }
        let mut floats = Vec::<f32>::new();
        while floats.len() < len {
            let (start, end) = (floats.len(), len.min(floats.len() + STEP));
            if end > floats.capacity() {
                let room = len.min(end + start);
                grown::<f32>(floats.try_reserve_exact(room - start), room)?;
            }
            floats.resize(end, 0.0);
            self.fill(bytemuck::cast_slice_mut(&mut floats[start..]))?;
        }
        floats.try_into()
    }

    /// Whether all has been read. This also checks the checksum of gzip.
    pub fn is_at_end(&mut self) -> Result<bool> {
        let rest = self.content.fill_buf().map_err(|error| Content::failure(self.path, error))?;
        Ok(rest.is_empty())
    }

    fn count(&mut self, read: usize) {
        self.left = self.left.map(|left| left.saturating_sub(read as u64));
    }

    fn cut_short(&self) -> Error {
        self.error(format_args!("the file is cut short: it ends within its {}", self.part))
    }
}
