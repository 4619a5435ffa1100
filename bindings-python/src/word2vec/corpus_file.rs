//! A `corpus_file` as gensim reads it: any bytes, split into words at ASCII white space and into
//! lines at LF alone.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use lanekit::bindings::word2vec::Numbered;
use lanekit::bindings::{Source, for_each_space, is_space};
use lanekit::{Error, Result};

use super::lexicon::{Lexicon, Tokens};

/// The bytes of one read.
const BLOCK_BYTES: u64 = 1 << 16;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A file from some offset on, as a source of pieces.
pub struct CorpusFile<'a> {
    path: &'a Path,
    file: File,
    /// The start of the word that the latest piece has stopped before.
    unfinished: Vec<u8>,
    /// Whether the current line has had a word.
    within_line: bool,
    ended: bool,
}

/// Whole words. The text ends with a space.
#[derive(Default)]
pub struct Piece {
    text: Vec<u8>,
    /// Whether the first line has had a word in an earlier piece.
    within_line: bool,
}

impl<'a> CorpusFile<'a> {
    pub fn open(path: &'a Path, offset: u64) -> Result<Self> {
        let mut start = Vec::new();
        let opened = File::open(path).and_then(|mut file| {
            (&file).take(2).read_to_end(&mut start)?;
            file.seek(SeekFrom::Start(offset)).map(|_| file)
        });
        let file = opened.map_err(|error| unreadable(path, error))?;
        // Hardly a word of it would be found.
        if matches!(start[..], [0xFF, 0xFE] | [0xFE, 0xFF]) {
            let text = format!("{}: the text is UTF-16; save the file as UTF-8", path.display());
            return Err(Error::Malformed(text));
        }
        Ok(Self { path, file, unfinished: Vec::new(), within_line: false, ended: false })
    }
}

impl Source for CorpusFile<'_> {
    type Piece = Piece;

    fn read(&mut self, Piece { text, within_line }: &mut Piece) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        text.clear();
        text.append(&mut self.unfinished);
        loop {
            let start = text.len();
            text.reserve(BLOCK_BYTES as usize);
            let read = (&self.file).take(BLOCK_BYTES).read_to_end(text);
            if read.map_err(|error| unreadable(self.path, error))? == 0 {
                self.ended = true;
                text.push(b'\n');
            }
            if let Some(last) = text[start..].iter().rposition(is_space) {
                self.unfinished.extend(text.drain(start + last + 1..));
                break;
            }
        }
        *within_line = self.within_line;
        self.within_line = ends_within_line(text).unwrap_or(self.within_line);
        Ok(true)
    }
}

impl Piece {
    /// Replaces the content of `numbered` by the tokens of this piece.
    pub fn look_up(&self, lexicon: &Lexicon, numbered: &mut Numbered) {
        let (mut tokens, line_ends) = (Tokens::new(lexicon), &mut numbered.line_ends);
        let (mut start, mut within_line) = (0, self.within_line);
        line_ends.clear();
        let Ok(()) = for_each_space::<Infallible>(&self.text, |end, space| {
            let mut word = &self.text[start..end];
            start = end + 1;
            // Drop a byte-order mark, unless the model has the word with its mark. That happens if
            // gensim built the vocabulary without lanekit.
            if !within_line && word.starts_with(BYTE_ORDER_MARK) && !lexicon.has(word) {
                while let Some(rest) = word.strip_prefix(BYTE_ORDER_MARK) {
                    word = rest;
                }
            }
            if !word.is_empty() {
                tokens.push(word);
                within_line = true;
            }
            if space == b'\n' {
                line_ends.push(tokens.count());
                within_line = false;
            }
            Ok(())
        });
        numbered.tokens = tokens.take();
    }
}

/// Whether the last line has a word, or `None` if the text has neither a word nor a line end.
fn ends_within_line(mut text: &[u8]) -> Option<bool> {
    loop {
        text = match text.split_last()? {
            (b'\n', _) => return Some(false),
            (last, rest) if is_space(last) => rest,
            _ if text.ends_with(BYTE_ORDER_MARK) => &text[..text.len() - BYTE_ORDER_MARK.len()],
            _ => return Some(true),
        };
    }
}

fn unreadable(path: &Path, source: io::Error) -> Error {
    Error::Io { action: "read", path: path.to_owned(), source }
}
