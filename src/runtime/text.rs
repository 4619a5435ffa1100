//! Text files as a stream of words and line ends, in constant memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::{Error, Result, TryGrow};
use crate::isa::bytes_at_most;

/// The most bytes in a word.
pub const MAX_WORD_BYTES: usize = 65_535;

/// A piece of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A word, which holds no NUL. In a file it is the text between white space.
    Word(&'a str),
    /// Follows each line that has a word, the last one too.
    EndOfLine,
}

/// What separates words.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spaces {
    /// Space, tab, vertical tab, form feed and the line ends.
    Ascii,
    /// The white space of every script.
    Unicode,
}

/// A UTF-8 file, or a part of one. Lines end in LF, CRLF or CR, and byte-order marks are dropped,
/// those of joined files too.
pub struct TextFile<'a> {
    path: &'a Path,
    bytes: Range<u64>,
    spaces: Spaces,
}

impl<'a> TextFile<'a> {
    /// The whole file, which may be a pipe, with the white space of every script.
    pub fn whole(path: &'a Path) -> Self {
        Self { path, bytes: 0..u64::MAX, spaces: Spaces::Unicode }
    }

    /// One of `shares` parts of about the same length, which together hold each word once. They
    /// meet at line ends, or at a space where a line is very long.
    #[cfg_attr(not(feature = "bindings"), allow(dead_code, reason = "for the Python package"))]
    pub fn share(path: &'a Path, index: usize, shares: usize, spaces: Spaces) -> Result<Self> {
        let find = || {
            let file = File::open(path)?;
            let len = u128::from(file.metadata()?.len());
            let start = |index| boundary(&file, (len * index as u128 / shares as u128) as u64);
            Ok(start(index)?..start(index + 1)?)
        };
        Ok(Self { path, bytes: find().map_err(|error| Error::reading(path, error))?, spaces })
    }

    /// Where the file is.
    pub fn path(&self) -> &'a Path {
        self.path
    }

    /// Calls `visit` with each token and its line number, counted from 1 at the part's start.
    pub fn tokens(&self, mut visit: impl FnMut(Token, u64) -> Result<()>) -> Result<()> {
        let mut buffer = Vec::new();
        buffer.make_room(MAX_WORD_BYTES + char::MAX_LEN_UTF8)?;
        let unreadable = |error| Error::reading(self.path, error);
        let mut file = File::open(self.path).map_err(unreadable)?;
        if self.bytes.start > 0 {
            file.seek(SeekFrom::Start(self.bytes.start)).map_err(unreadable)?;
        }
        let mut file = file.take(self.bytes.end - self.bytes.start).chain(&b"\n"[..]);
        let mut read = |buffer: &mut Vec<u8>, len: usize| {
            file.by_ref().take(len as u64).read_to_end(buffer).map_err(unreadable)
        };
        let mut cursor = Cursor { spaces: self.spaces, line: 1, has_words: false, after_cr: false };
        loop {
            // The buffer starts with the unfinished word of the last round.
            let room = MAX_WORD_BYTES + 1 - buffer.len();
            if read(&mut buffer, room)? == 0 {
                return Ok(());
            }
            if !buffer.iter().any(is_space) {
                // A wide space may follow the longest word.
                let missing = missing_bytes(&buffer);
                read(&mut buffer, missing)?;
            }
            let last =
                buffer.iter().rposition(is_space).or_else(|| self.narrow_a_space(&mut buffer));
            let finished = last.map_or(0, |last| last + 1);
            let (text, fault) = decode(&buffer[..finished]);
            cursor.split(text, &mut visit)?;
            if let Some(problem) = fault {
                return Err(self.fault(cursor.line, problem));
            }
            buffer.drain(..finished);
            if buffer.len() > MAX_WORD_BYTES {
                let problem =
                    format!("more than {MAX_WORD_BYTES} bytes without a space or line end");
                return Err(self.fault(cursor.line, &problem));
            }
        }
    }

    /// Overwrites the wide space or the byte-order mark before the last word, and returns its last
    /// byte.
    #[cold]
    fn narrow_a_space(&self, bytes: &mut [u8]) -> Option<usize> {
        let text = decode(bytes).0;
        let is_wide = |letter: char| self.spaces == Spaces::Unicode && letter.is_whitespace();
        let end = text.len() - without_mark(text.rsplit(is_wide).next()?).len();
        let (start, _) = text[..end].char_indices().next_back()?;
        bytes[start..end].fill(b' ');
        Some(end - 1)
    }

    #[cold]
    fn fault(&self, line: u64, problem: &str) -> Error {
        // Only a reader that starts at the top knows the line's number in the file.
        let from_the_top = || Self { bytes: 0..self.bytes.end, ..*self }.tokens(|_, _| Ok(()));
        let numbered = if self.bytes.start > 0 { from_the_top().err() } else { None };
        numbered.unwrap_or_else(|| Error::malformed_line(self.path, line, problem))
    }
}

/// The first line end from `offset` on if one is near, and else the first space.
fn boundary(mut file: &File, offset: u64) -> io::Result<u64> {
    if offset == 0 {
        return Ok(0);
    }
    let mut ahead = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.chain(&b"\n"[..]).take(MAX_WORD_BYTES as u64 + 1).read_to_end(&mut ahead)?;
    let line_end = ahead.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
    Ok(offset + line_end.or_else(|| ahead.iter().position(is_space)).unwrap_or(0) as u64)
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The bytes that the last character lacks.
fn missing_bytes(bytes: &[u8]) -> usize {
    // A character's first byte tells its length, and the others start with a single one.
    let lengths = bytes.iter().rev().map(|byte| byte.leading_ones() as usize);
    let first = (1..char::MAX_LEN_UTF8).zip(lengths).find(|&(_, len)| len != 1);
    first.map_or(0, |(found, len)| len.min(char::MAX_LEN_UTF8).saturating_sub(found))
}

/// The text up to the first fault, and that fault.
pub fn decode(bytes: &[u8]) -> (&str, Option<&'static str>) {
    let (text, fault) = match str::from_utf8(bytes) {
        Ok(text) => (text, None),
        Err(_) => (
            bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()),
            Some("the text is not UTF-8; save the file in that encoding"),
        ),
    };
    match text.split_once('\0') {
        Some((text, _)) => (
            text,
            Some("the text is not UTF-8: it holds a NUL byte, as UTF-16 and binary files do"),
        ),
        None => (text, fault),
    }
}

/// What one buffer of text has to know of those before it.
struct Cursor {
    spaces: Spaces,
    line: u64,
    has_words: bool,
    after_cr: bool,
}

impl Cursor {
    /// Visits the tokens up to the last space of `text`. Spaces are found 64 bytes at a time, as a
    /// loop over bytes would mispredict the end of every word.
    fn split(
        &mut self,
        text: &str,
        visit: &mut impl FnMut(Token, u64) -> Result<()>,
    ) -> Result<()> {
        let (blocks, rest) = text.as_bytes().as_chunks();
        let mut last = [u8::MAX; 64];
        last[..rest.len()].copy_from_slice(rest);
        let (ascii, mut start) = (text.is_ascii(), 0);
        for (index, block) in blocks.iter().chain([&last]).enumerate() {
            let mut candidates = bytes_at_most(block, b' ');
            while candidates != 0 {
                let place = candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                if is_space(&block[place]) {
                    let end = 64 * index + place;
                    self.piece(&text[start..end], ascii, block[place], visit)?;
                    start = end + 1;
                }
            }
        }
        Ok(())
    }

    /// Visits what lies before an ASCII space, and the line end if that is one.
    #[inline(always)]
    fn piece(
        &mut self,
        piece: &str,
        ascii: bool,
        space: u8,
        visit: &mut impl FnMut(Token, u64) -> Result<()>,
    ) -> Result<()> {
        let mut word = |word: &str| {
            self.has_words |= !word.is_empty();
            if word.is_empty() { Ok(()) } else { visit(Token::Word(word), self.line) }
        };
        if ascii || piece.is_ascii() {
            word(piece)?;
        } else if self.spaces == Spaces::Ascii {
            word(without_mark(piece))?;
        } else {
            piece.split_whitespace().map(without_mark).try_for_each(word)?;
        }
        if space == b'\r' || (space == b'\n' && !(self.after_cr && piece.is_empty())) {
            if std::mem::take(&mut self.has_words) {
                visit(Token::EndOfLine, self.line)?;
            }
            self.line += 1;
        }
        self.after_cr = space == b'\r';
        Ok(())
    }
}

/// The text after any byte-order mark at its start.
pub fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(file: &TextFile) -> Result<Vec<String>> {
        let mut text = String::new();
        file.tokens(|token, _| {
            text += &if let Token::Word(word) = token { format!("{word} ") } else { "\n".into() };
            Ok(())
        })?;
        Ok(text.lines().map(str::to_owned).collect())
    }

    fn shared(content: &[u8], shares: usize) -> Vec<Result<Vec<String>>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        let read = |index| lines(&TextFile::share(file.path(), index, shares, Spaces::Ascii)?);
        (0..shares).map(read).collect()
    }

    #[test]
    fn shares_hold_each_line_once() {
        let content = "\u{feff}a b\r\n\r\nno\u{a0}break \x01\rд е ж\n\nlast";
        for shares in 1..50 {
            let all = shared(content.as_bytes(), shares).into_iter().flat_map(Result::unwrap);
            assert_eq!(Vec::from_iter(all), ["a b ", "no\u{a0}break \x01 ", "д е ж ", "last "]);
        }
    }

    #[test]
    fn shares_divide_a_long_line() {
        let content: String = (0..60_000).map(|number| format!("é{number} ")).collect();
        let parts = shared(content.as_bytes(), 3).into_iter().map(|part| part.unwrap().concat());
        let parts = Vec::from_iter(parts);
        assert!(parts.iter().all(|part| part.len().abs_diff(content.len() / 3) < 20));
        assert_eq!(parts.concat(), content);
    }

    #[test]
    fn a_long_line_needs_no_ascii_space() {
        let (file, words) = (tempfile::NamedTempFile::new().unwrap(), ["東京", "é"].repeat(20_000));
        std::fs::write(&file, words.join("\u{3000}")).unwrap();
        assert_eq!(lines(&TextFile::whole(file.path())).unwrap(), [words.join(" ") + " "]);
    }

    #[test]
    fn a_share_names_the_line_of_the_file() {
        let parts = shared(&[&b"a b\n".repeat(99)[..], b"caf\xE9\n"].concat(), 2);
        assert!(parts[0].is_ok());
        assert!(parts[1].as_ref().unwrap_err().to_string().contains("line 100:"));
    }
}
