//! Text files as a stream of words and line ends, in constant memory.

use std::io::Read;
use std::path::Path;

use super::gzip::Content;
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

/// A UTF-8 file, plain or gzip. Words are separated by the white space of any script, and lines end
/// in LF, CRLF or CR. Byte-order marks are dropped, those of joined files too.
pub struct TextFile<'a> {
    path: &'a Path,
    commas: bool,
}

impl<'a> TextFile<'a> {
    /// The whole file, which may be a pipe.
    pub fn whole(path: &'a Path) -> Self {
        Self { path, commas: false }
    }

    /// The same file, in which commas separate words too.
    pub fn with_commas(self) -> Self {
        Self { commas: true, ..self }
    }

    /// Where the file is.
    pub fn path(&self) -> &'a Path {
        self.path
    }

    /// Calls `visit` with each token and its line number, counted from 1.
    pub fn tokens(&self, mut visit: impl FnMut(Token, u64) -> Result<()>) -> Result<()> {
        let mut buffer = Vec::new();
        buffer.make_room(MAX_WORD_BYTES + char::MAX_LEN_UTF8)?;
        let unreadable = |error| Content::failure(self.path, error);
        let mut file = Content::open(self.path)?.chain(&b"\n"[..]);
        let mut read = |buffer: &mut Vec<u8>, len: usize| {
            let read = file.by_ref().take(len as u64).read_to_end(buffer).map_err(unreadable);
            if self.commas {
                buffer.iter_mut().for_each(|byte| *byte = if *byte == b',' { b' ' } else { *byte });
            }
            read
        };
        let mut cursor = Cursor { line: 1, has_words: false, after_cr: false };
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
                buffer.iter().rposition(is_space).or_else(|| Self::narrow_a_space(&mut buffer));
            let finished = last.map_or(0, |last| last + 1);
            let (text, fault) = decode(&buffer[..finished]);
            cursor.split(text, &mut visit)?;
            if let Some(problem) = fault {
                return Err(Error::malformed_line(self.path, cursor.line, problem));
            }
            buffer.drain(..finished);
            if buffer.len() > MAX_WORD_BYTES {
                let problem =
                    format!("more than {MAX_WORD_BYTES} bytes without a space or line end");
                return Err(Error::malformed_line(self.path, cursor.line, &problem));
            }
        }
    }

    /// Overwrites the wide space or the byte-order mark before the last word, and returns its last
    /// byte.
    #[cold]
    fn narrow_a_space(bytes: &mut [u8]) -> Option<usize> {
        let text = decode(bytes).0;
        let end = text.len() - without_mark(text.rsplit(char::is_whitespace).next()?).len();
        let (start, _) = text[..end].char_indices().next_back()?;
        bytes[start..end].fill(b' ');
        Some(end - 1)
    }
}

/// Whether it is ASCII white space, the vertical tab included.
#[inline]
pub fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Calls `visit` with the index and the value of each ASCII space, up to its first error. Spaces
/// are found 64 bytes at a time, as a loop over bytes would mispredict the end of every word.
#[inline(always)]
pub fn for_each_space<E>(
    text: &[u8],
    mut visit: impl FnMut(usize, u8) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let (blocks, rest) = text.as_chunks();
    let mut last = [u8::MAX; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (index, block) in blocks.iter().chain([&last]).enumerate() {
        let mut candidates = bytes_at_most(block, b' ');
        while candidates != 0 {
            let place = candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            if is_space(&block[place]) {
                visit(64 * index + place, block[place])?;
            }
        }
    }
    Ok(())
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
    line: u64,
    has_words: bool,
    after_cr: bool,
}

impl Cursor {
    /// Visits the tokens up to the last space of `text`.
    fn split(
        &mut self,
        text: &str,
        visit: &mut impl FnMut(Token, u64) -> Result<()>,
    ) -> Result<()> {
        let (ascii, mut start) = (text.is_ascii(), 0);
        for_each_space(text.as_bytes(), |end, space| {
            self.piece(&text[start..end], ascii, space, visit)?;
            start = end + 1;
            Ok(())
        })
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

    #[test]
    fn a_long_line_needs_no_ascii_space() {
        let (file, words) = (tempfile::NamedTempFile::new().unwrap(), ["東京", "é"].repeat(20_000));
        std::fs::write(&file, words.join("\u{3000}")).unwrap();
        assert_eq!(lines(&TextFile::whole(file.path())).unwrap(), [words.join(" ") + " "]);
    }
}
