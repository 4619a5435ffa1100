//! Text files as a stream of words and line ends, in constant memory.
//!
//! A corpus may be one line of many gigabytes, so `BufRead::lines` will not do. The file is read in
//! blocks, and each is decoded up to its last space.

use std::io::Read;
use std::path::Path;

use super::gzip::Content;
use super::{Error, Result, TryGrow, cold};
use crate::isa::bytes_at_most;

/// The most bytes in a word.
pub const MAX_WORD_BYTES: usize = 65_535;

/// The bytes that are held at once: the longest word, and any character after it.
const BLOCK_BYTES: usize = MAX_WORD_BYTES + char::MAX_LEN_UTF8;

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
        // The spare byte lets `read_to_end` see the end of a block without growing the buffer.
        let mut buffer = Vec::new();
        buffer.make_room(BLOCK_BYTES + 1)?;
        // The added line feed ends the last word and the last line.
        let mut file = Content::open(self.path)?.chain(&b"\n"[..]);
        let mut cursor = Cursor { path: self.path, line: 1, has_words: false, after_cr: false };
        loop {
            // The buffer starts with whatever followed the last space of the previous block.
            let mut block = file.by_ref().take((BLOCK_BYTES - buffer.len()) as u64);
            if block.read_to_end(&mut buffer).map_err(|e| Content::failure(self.path, e))? == 0 {
                return Ok(());
            }
            if self.commas {
                buffer.iter_mut().for_each(|byte| *byte = if *byte == b',' { b' ' } else { *byte });
            }
            // A block that is cut at an ASCII space ends with a whole character. One without any
            // such space may end within a character, which the next read then completes.
            let last_space = buffer.iter().rposition(is_space);
            let (text, problem) = decode(&buffer[..last_space.map_or(buffer.len(), |at| at + 1)]);
            let may_go_on = last_space.is_none() && buffer.len() - text.len() < char::MAX_LEN_UTF8;

            let unfinished = without_mark(text.rsplit(char::is_whitespace).next().unwrap_or(text));
            let finished = text.len() - unfinished.len();
            cursor.split(&text[..finished], &mut visit)?;
            if let Some(problem) = problem.filter(|_| !may_go_on) {
                return Err(Error::malformed_line(self.path, cursor.line, problem));
            }
            cursor.check_length(unfinished)?;
            buffer.drain(..finished);
        }
    }
}

/// Whether it is ASCII white space, the vertical tab included.
#[inline]
pub fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Calls `visit` with the index and the value of each ASCII space, until it fails. Spaces are found
/// 64 bytes at a time, as a loop over bytes would mispredict the end of every word.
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

/// The text up to the first byte that is NUL or not UTF-8, and what is wrong there.
pub fn decode(bytes: &[u8]) -> (&str, Option<&'static str>) {
    let (text, problem) = match str::from_utf8(bytes) {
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
        None => (text, problem),
    }
}

/// The place in a file, which is carried from one block to the next.
struct Cursor<'a> {
    path: &'a Path,
    line: u64,
    /// Whether this line has had a word.
    has_words: bool,
    /// Whether the latest byte was CR, so that an LF now belongs to the same line end.
    after_cr: bool,
}

impl Cursor<'_> {
    /// Visits the tokens of `text`, which does not end within a word.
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
        })?;
        // What is left ends in white space that is not ASCII, or in a byte-order mark.
        if start < text.len() { self.piece(&text[start..], false, b' ', visit) } else { Ok(()) }
    }

    #[inline(always)]
    fn check_length(&self, word: &str) -> Result<()> {
        if word.len() <= MAX_WORD_BYTES {
            return Ok(());
        }
        Err(cold(|| {
            let problem =
                format_args!("more than {MAX_WORD_BYTES} bytes without a space or line end");
            Error::malformed_line(self.path, self.line, problem)
        }))
    }

    /// Visits the words between two ASCII spaces, and a line end if the second, `space`, is one.
    /// `ascii` says that the whole block is ASCII, which saves looking at each piece.
    #[inline(always)]
    fn piece(
        &mut self,
        piece: &str,
        ascii: bool,
        space: u8,
        visit: &mut impl FnMut(Token, u64) -> Result<()>,
    ) -> Result<()> {
        let mut word = |word: &str| {
            self.check_length(word)?;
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
    fn any_byte_may_be_the_last_of_a_block() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let tail = "\u{3000}\u{feff}東😀\u{a0}é\r\u{feff}\nb\r\nc";
        for len in BLOCK_BYTES - tail.len() - 1..=MAX_WORD_BYTES {
            let (long, mut tokens) = ("x".repeat(len), Vec::new());
            std::fs::write(&file, format!("{long}{tail}")).unwrap();
            let read = TextFile::whole(file.path()).tokens(|token, line| {
                let word = if let Token::Word(word) = token { word } else { "end" };
                tokens.push(format!("{line}:{}", if word == long { "long" } else { word }));
                Ok(())
            });
            read.unwrap();
            assert_eq!(tokens.join(" "), "1:long 1:東😀 1:é 1:end 3:b 3:end 4:c 4:end", "{len}");
        }
    }

    #[test]
    fn a_long_line_needs_no_ascii_space() {
        let (file, words) = (tempfile::NamedTempFile::new().unwrap(), ["東京", "é"].repeat(20_000));
        std::fs::write(&file, words.join("\u{3000}")).unwrap();
        assert_eq!(lines(&TextFile::whole(file.path())).unwrap(), [words.join(" ") + " "]);
    }
}
