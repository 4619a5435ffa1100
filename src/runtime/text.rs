//! Text files as a stream of words and line ends, in constant memory.
//!
//! A corpus may be one line of many gigabytes, so `BufRead::lines` will not do. The file is cut
//! into pieces, which different threads can split into words.

use std::io::{Chain, Read};
use std::path::Path;

use super::gzip::Content;
use super::{Error, Result, Source, TryGrow, cold};
use crate::isa::bytes_at_most;

/// The most bytes in a word.
pub const MAX_WORD_BYTES: usize = 65_535;

/// The bytes that are held at once: the longest word, and any character after it.
const BLOCK_BYTES: usize = MAX_WORD_BYTES + char::MAX_LEN_UTF8;

/// A word, or the end of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A word, which holds no NUL. In a file it is the text between white space.
    Word(&'a str),
    /// Follows each line that has a word, the last one too.
    EndOfLine,
}

/// A UTF-8 file or pipe, plain or gzip. Words are separated by the white space of any script, and
/// lines end in LF, CRLF or CR. Byte-order marks are dropped, those of joined files too.
pub struct TextFile<'a> {
    path: &'a Path,
    /// The added line feed ends the last word and the last line.
    content: Chain<Content, &'static [u8]>,
    commas: bool,
    /// What has been read beyond the latest piece.
    rest: Vec<u8>,
    /// Where `rest` starts.
    place: Place,
}

impl<'a> TextFile<'a> {
    /// Opens the file.
    pub fn open(path: &'a Path) -> Result<Self> {
        let content = Content::open(path)?.chain(&b"\n"[..]);
        let place = Place { line: 1, has_words: false, after_cr: false };
        Ok(Self { path, content, commas: false, rest: vec![], place })
    }

    /// The bytes of the file, if they are known before they are read.
    pub fn bytes(&self) -> Option<u64> {
        self.content.get_ref().0.len()
    }

    /// The same file, in which commas separate words too.
    pub fn with_commas(self) -> Self {
        Self { commas: true, ..self }
    }
}

impl Source for TextFile<'_> {
    type Piece = TextPiece;

    fn read(&mut self, TextPiece { bytes, place }: &mut TextPiece) -> Result<bool> {
        // The spare byte lets `read_to_end` see the end of a block without growing the buffer.
        bytes.clear();
        bytes.make_room(BLOCK_BYTES + 1)?;
        bytes.append(&mut self.rest);
        let mut block = self.content.by_ref().take((BLOCK_BYTES - bytes.len()) as u64);
        block.read_to_end(bytes).map_err(|error| Content::failure(self.path, error))?;
        if self.commas {
            bytes.iter_mut().for_each(|byte| *byte = if *byte == b',' { b' ' } else { *byte });
        }
        let end = end_of_piece(bytes);
        self.rest.make_room(bytes.len() - end)?;
        self.rest.extend(bytes.drain(end..));
        *place = self.place;
        self.place.skip(bytes);
        Ok(!bytes.is_empty())
    }
}

/// Where to cut a block: after its last line end, or else after its last white space. A block that
/// cannot be cut holds an error, and stays whole for [`TextPiece::tokens`] to report that.
fn end_of_piece(block: &[u8]) -> usize {
    let line_end = block.iter().rposition(|byte| matches!(byte, b'\n' | b'\r'));
    if let Some(last) = line_end.or_else(|| block.iter().rposition(is_space)) {
        return last + 1;
    }
    // The block may end within a character, which the next read then completes.
    let (text, _) = decode(block);
    let unfinished = last_word(text).len();
    match block.len() - text.len() {
        char::MAX_LEN_UTF8.. => block.len(),
        _ if unfinished > MAX_WORD_BYTES => text.len(),
        _ => text.len() - unfinished,
    }
}

/// What follows the last white space.
fn last_word(text: &str) -> &str {
    without_mark(text.rsplit(char::is_whitespace).next().unwrap_or(text))
}

/// A part of a [`TextFile`] that ends between words. It holds whole lines, unless one is very long.
#[derive(Default, Hash)]
pub struct TextPiece {
    bytes: Vec<u8>,
    /// Where it starts.
    place: Place,
}

impl TextPiece {
    /// Its text, of which the words are parts.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether its first word is the first of a line.
    pub fn starts_line(&self) -> bool {
        !self.place.has_words
    }

    /// Calls `visit` with each token and its line number, counted from 1. `path` is for messages.
    #[inline]
    pub fn tokens<'t>(
        &'t self,
        path: &Path,
        mut visit: impl FnMut(Token<'t>, u64) -> Result<()>,
    ) -> Result<()> {
        let (text, problem) = decode(&self.bytes);
        let unfinished = problem.map_or("", |_| last_word(text));
        let mut cursor = Cursor { path, place: self.place };
        cursor.split(&text[..text.len() - unfinished.len()], &mut visit)?;
        problem.map_or(Ok(()), |it| Err(Error::malformed_line(path, cursor.place.line, it)))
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

/// A place in a file.
#[derive(Clone, Copy, Default, Hash)]
struct Place {
    line: u64,
    /// Whether this line has had a word.
    has_words: bool,
    /// Whether the latest byte was CR, so that an LF now belongs to the same line end.
    after_cr: bool,
}

impl Place {
    /// Moves to the end of a piece, without splitting it into words.
    fn skip(&mut self, piece: &[u8]) {
        let [first, ..] = *piece else { return };
        let ends_line = |after_cr: bool, byte| (byte == b'\r') | ((byte == b'\n') & !after_cr);
        self.line += u64::from(ends_line(self.after_cr, first));
        // Sums that fit a byte are vectorised best.
        for (before, bytes) in piece.chunks(128).zip(piece[1..].chunks(128)) {
            let ends = before.iter().zip(bytes).map(|(&old, &new)| ends_line(old == b'\r', new));
            self.line += u64::from(ends.fold(0, |sum: u8, end| sum.wrapping_add(end.into())));
        }
        let last = piece[piece.len() - 1];
        let has_words =
            || decode(piece).0.split_whitespace().any(|it| !without_mark(it).is_empty());
        self.has_words = !matches!(last, b'\n' | b'\r') && (self.has_words || has_words());
        self.after_cr = last == b'\r';
    }
}

/// The place up to which a piece has been split into words.
struct Cursor<'a> {
    path: &'a Path,
    place: Place,
}

impl Cursor<'_> {
    /// Visits the tokens of `text`, which does not end within a word.
    fn split<'t>(
        &mut self,
        text: &'t str,
        visit: &mut impl FnMut(Token<'t>, u64) -> Result<()>,
    ) -> Result<()> {
        let (ascii, mut start) = (text.is_ascii(), 0);
        for_each_space(text.as_bytes(), |end, space| {
            self.between_spaces(&text[start..end], ascii, space, visit)?;
            start = end + 1;
            Ok(())
        })?;
        // What is left ends in white space that is not ASCII, or in a byte-order mark.
        if start < text.len() {
            self.between_spaces(&text[start..], false, b' ', visit)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn check_length(&self, word: &str) -> Result<()> {
        if word.len() <= MAX_WORD_BYTES {
            return Ok(());
        }
        Err(cold(|| {
            let problem =
                format_args!("more than {MAX_WORD_BYTES} bytes without a space or line end");
            Error::malformed_line(self.path, self.place.line, problem)
        }))
    }

    /// Visits the words between two ASCII spaces, and a line end if the second, `space`, is one.
    /// `ascii` says that the whole piece is ASCII, which saves looking at each word.
    #[inline(always)]
    fn between_spaces<'t>(
        &mut self,
        text: &'t str,
        ascii: bool,
        space: u8,
        visit: &mut impl FnMut(Token<'t>, u64) -> Result<()>,
    ) -> Result<()> {
        let mut word = |word: &'t str| {
            self.check_length(word)?;
            self.place.has_words |= !word.is_empty();
            if word.is_empty() { Ok(()) } else { visit(Token::Word(word), self.place.line) }
        };
        if ascii || text.is_ascii() {
            word(text)?;
        } else {
            text.split_whitespace().map(without_mark).try_for_each(word)?;
        }
        if space == b'\r' || (space == b'\n' && !(self.place.after_cr && text.is_empty())) {
            if std::mem::take(&mut self.place.has_words) {
                visit(Token::EndOfLine, self.place.line)?;
            }
            self.place.line += 1;
        }
        self.place.after_cr = space == b'\r';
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

    fn read(path: &Path, mut visit: impl FnMut(Token, u64) -> Result<()>) -> Result<()> {
        let (mut file, mut piece) = (TextFile::open(path)?, TextPiece::default());
        while file.read(&mut piece)? {
            piece.tokens(path, &mut visit)?;
        }
        Ok(())
    }

    fn lines(path: &Path) -> Result<Vec<String>> {
        let mut text = String::new();
        read(path, |token, _| {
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
            let outcome = read(file.path(), |token, line| {
                let word = if let Token::Word(word) = token { word } else { "end" };
                tokens.push(format!("{line}:{}", if word == long { "long" } else { word }));
                Ok(())
            });
            outcome.unwrap();
            assert_eq!(tokens.join(" "), "1:long 1:東😀 1:é 1:end 3:b 3:end 4:c 4:end", "{len}");
        }
    }

    #[test]
    fn a_long_line_needs_no_ascii_space() {
        let (file, words) = (tempfile::NamedTempFile::new().unwrap(), ["東京", "é"].repeat(20_000));
        std::fs::write(&file, words.join("\u{3000}")).unwrap();
        assert_eq!(lines(file.path()).unwrap(), [words.join(" ") + " "]);
    }
}
