//! A UTF-8 file, plain or gzip, in blocks of whole words.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use lanekit::Error;
use lanekit::bindings::{Content, TryGrow, is_space};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::exception;

/// The bytes of one read.
const BLOCK_BYTES: usize = 1 << 16;

pyo3::create_exception!(
    lanekit._native,
    DamagedGzip,
    PyOSError,
    "A gzip file cannot be inflated. The arguments are the reason and the path."
);

/// Why a file cannot be read any further.
pub enum Failure {
    /// The text from the start of the line, or of the block, in which the bad bytes lie.
    NotUtf8(Vec<u8>),
    Gzip(PathBuf, io::Error),
    Other(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::NotUtf8(line) => Python::attach(|py| {
                let decoded = PyBytes::new(py, &line).call_method0("decode");
                decoded.expect_err("Python and Rust agree on what UTF-8 is")
            }),
            Failure::Gzip(path, error) => {
                DamagedGzip::new_err((error.to_string(), path.into_os_string()))
            }
            Failure::Other(error) => exception(error),
        }
    }
}

/// An open file.
pub struct Blocks {
    path: PathBuf,
    content: Content,
    /// The latest block, and then the start of the word that it has stopped before.
    bytes: Vec<u8>,
    block_len: usize,
    /// Whether anything follows the last line feed so far.
    within_line: bool,
    /// How the file has ended, after the latest block.
    end: Option<Result<(), Failure>>,
}

impl Blocks {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let (content, path) = (Content::open(path)?, path.to_owned());
        Ok(Self { path, content, bytes: vec![], block_len: 0, within_line: false, end: None })
    }

    /// The next block, or `None` at the end. All white space in it is ASCII, and it ends with some.
    /// The last line gets a line feed if it has none. The lines before a failure come before it.
    pub fn next(&mut self) -> Result<Option<&str>, Failure> {
        if let Some(end) = &mut self.end {
            return std::mem::replace(end, Ok(())).map(|()| None);
        }
        self.bytes.drain(..self.block_len);
        self.block_len = self.read_words()?;
        let block = &self.bytes[..self.block_len];
        Ok(Some(str::from_utf8(block).unwrap_or_else(|error| {
            let (lines, rest) = block.split_at(whole_lines(&block[..error.valid_up_to()]));
            let line = rest.split_inclusive(|&byte| byte == b'\n').next().unwrap_or(rest);
            self.end = Some(Err(Failure::NotUtf8(line.to_vec())));
            str::from_utf8(lines).expect("they lie before the first bad byte")
        })))
    }

    /// Reads until there is white space or the file ends, and returns the length of the block.
    fn read_words(&mut self) -> Result<usize, Failure> {
        loop {
            require_short(&self.path, self.bytes.len())?;
            // The latest read may have ended within a space of several bytes.
            let start = self.bytes.len().saturating_sub(2);
            self.bytes.make_room(BLOCK_BYTES + 1)?;
            let read = self.content.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut self.bytes);
            self.within_line = self.bytes.last().map_or(self.within_line, |&last| last != b'\n');
            rare_spaces_to_tabs(&mut self.bytes[start..]);
            match read {
                Ok(0) => {
                    self.bytes.extend(self.within_line.then_some(b'\n'));
                    self.end = Some(Ok(()));
                    return Ok(self.bytes.len());
                }
                Ok(_) => {}
                Err(error) => {
                    self.end = Some(Err(match error.raw_os_error() {
                        Some(_) => Content::failure(&self.path, error).into(),
                        None => Failure::Gzip(self.path.clone(), error),
                    }));
                    return Ok(whole_lines(&self.bytes));
                }
            }
            if let Some(last) = self.bytes[start..].iter().rposition(is_space) {
                return Ok(start + last + 1);
            }
        }
    }
}

/// Refuses to hold more of a file at once than 32-bit offsets reach.
pub fn require_short(path: &Path, bytes: usize) -> lanekit::Result<()> {
    let refusal = |_| format!("{}: a sentence or a job has 4 GiB or more", path.display());
    u32::try_from(bytes).map(drop).map_err(refusal).map_err(Error::Malformed)
}

/// The length up to the last line feed, and with it.
fn whole_lines(bytes: &[u8]) -> usize {
    bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1)
}

/// Overwrites what Python's `str.split` takes for white space, but [`is_space`] does not.
fn rare_spaces_to_tabs(bytes: &mut [u8]) {
    bytes
        .iter_mut()
        .for_each(|byte| *byte = if matches!(byte, 0x1C..=0x1F) { b'\t' } else { *byte });
    for start in (0..bytes.len()).step_by(64) {
        let end = bytes.len().min(start + 64);
        if bytes[start..end].is_ascii() {
            continue;
        }
        for at in start..end {
            let len = match bytes[at..] {
                // U+0085 and U+00A0.
                [0xC2, 0x85 | 0xA0, ..] => 2,
                // U+1680; U+2000 to U+200A, U+2028, U+2029 and U+202F; U+205F; U+3000.
                [0xE1, 0x9A, 0x80, ..]
                | [0xE2, 0x80, 0x80..=0x8A | 0xA8 | 0xA9 | 0xAF, ..]
                | [0xE2, 0x81, 0x9F, ..]
                | [0xE3, 0x80, 0x80, ..] => 3,
                _ => continue,
            };
            bytes[at..at + len].fill(b'\t');
        }
    }
}
