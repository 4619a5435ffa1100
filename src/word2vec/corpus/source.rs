//! Where sentences come from.

use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::SystemTime;

use super::word_list::WordList;
use crate::runtime::text::{MAX_WORD_BYTES, TextFile, TextPiece, Token};
use crate::runtime::{Error, Result, Source, TryGrow, require};

/// A piece of the caller's words ends at either of these.
const COPIED_WORDS: usize = 10_000;
const COPIED_BYTES: usize = 1 << 16;

/// More words than any piece has. In a file, each takes two bytes with its space.
pub const MAX_PIECE_WORDS: usize = MAX_WORD_BYTES / 2 + 8;

/// Sentences that can be read again and again.
pub enum Corpus<'a> {
    /// A UTF-8 file, plain or gzip, with a sentence per line, and white space of any script between
    /// words.
    File(&'a Path),
    /// The caller's own sentences.
    Tokens(&'a mut dyn TokenStream),
}

/// Words, with [`Token::EndOfLine`] after each sentence. Only the calling thread reads them.
pub trait TokenStream {
    /// Goes back to the start. Each pass begins with this.
    fn rewind(&mut self);

    /// The next token, or `None` at the end. A word has at most 65535 bytes.
    fn next(&mut self) -> Result<Option<Token<'_>>>;
}

impl<'a> From<&'a Path> for Corpus<'a> {
    fn from(path: &'a Path) -> Self {
        Self::File(path)
    }
}

impl<'a, T: TokenStream> From<&'a mut T> for Corpus<'a> {
    fn from(tokens: &'a mut T) -> Self {
        Self::Tokens(tokens)
    }
}

/// What can be told about a corpus without reading it all. Two that differ in this are not the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint {
    /// A hash of the first piece.
    start: u64,
    /// A file's length, and when it was last written.
    file: Option<(u64, SystemTime)>,
}

/// A [`Corpus`] as a source of pieces, for one pass after another.
pub struct Passes<'a> {
    corpus: Corpus<'a>,
    /// The file of this pass.
    file: Option<TextFile<'a>>,
    /// Whether the caller's tokens have ended.
    ended: bool,
    /// The first piece of this pass, until it is handed out.
    first: Option<Piece>,
}

impl<'a> Passes<'a> {
    /// No pass has started yet.
    pub fn new(corpus: Corpus<'a>) -> Self {
        Self { corpus, file: None, ended: true, first: None }
    }

    /// The file that holds the sentences.
    pub fn path(&self) -> Option<&'a Path> {
        if let Corpus::File(path) = self.corpus { Some(path) } else { None }
    }

    /// Starts a pass, unless the present one has not been read from.
    pub fn rewind(&mut self) -> Result<Fingerprint> {
        if self.first.is_none() {
            match &mut self.corpus {
                Corpus::File(path) => self.file = Some(TextFile::open(path)?),
                Corpus::Tokens(tokens) => tokens.rewind(),
            }
            let mut first = Piece::default();
            self.ended = false;
            self.read_piece(&mut first)?;
            self.first = Some(first);
        }
        let mut start = DefaultHasher::new();
        self.first.hash(&mut start);
        let file = self.path().and_then(|path| path.metadata().ok());
        let file = file.and_then(|file| Some((file.len(), file.modified().ok()?)));
        Ok(Fingerprint { start: start.finish(), file })
    }

    /// The error for a problem with the corpus as a whole.
    pub fn error(&self, problem: impl Display) -> Error {
        let rule = format_args!("have words, but {problem}");
        let invalid = || Error::invalid("sentences", "of no use", rule);
        self.path().map_or_else(invalid, |path| Error::malformed(path, &problem))
    }

    fn read_piece(&mut self, Piece { text, words, line_ends }: &mut Piece) -> Result<bool> {
        let Corpus::Tokens(tokens) = &mut self.corpus else {
            return self.file.as_mut().map_or(Ok(false), |file| file.read(text));
        };
        if self.ended {
            return Ok(false);
        }
        words.clear();
        line_ends.clear();
        while !self.ended && words.len() < COPIED_WORDS && words.bytes() < COPIED_BYTES {
            match tokens.next()? {
                Some(Token::Word(word)) => words.push(checked_word(word)?)?,
                Some(Token::EndOfLine) if line_ends.last() == Some(&words.len()) => {}
                Some(Token::EndOfLine) => line_ends.try_push(words.len())?,
                None => self.ended = true,
            }
        }
        Ok(true)
    }
}

impl Source for &mut Passes<'_> {
    type Piece = Piece;

    fn read(&mut self, piece: &mut Piece) -> Result<bool> {
        let Some(first) = self.first.take() else { return self.read_piece(piece) };
        *piece = first;
        Ok(true)
    }
}

/// A part of a corpus: either some text of a file, or a copy of some of the caller's words.
#[derive(Default, Hash)]
pub struct Piece {
    text: TextPiece,
    words: WordList,
    /// The number of words before each line end.
    line_ends: Vec<usize>,
}

impl Piece {
    /// Calls `visit` with each token. `path` is that of the corpus.
    #[inline(always)]
    pub fn tokens<'t>(
        &'t self,
        path: Option<&Path>,
        mut visit: impl FnMut(Token<'t>) -> Result<()>,
    ) -> Result<()> {
        if let Some(path) = path {
            return self.text.tokens(path, |token, _| visit(token));
        }
        let (mut words, mut done) = (self.words.iter().map(Token::Word), 0);
        for &end in &self.line_ends {
            words.by_ref().take(end - done).chain([Token::EndOfLine]).try_for_each(&mut visit)?;
            done = end;
        }
        words.try_for_each(visit)
    }
}

/// Refuses a word that is too long to be read back from a vector file.
#[inline]
pub fn checked_word(word: &str) -> Result<&str> {
    let len = word.len();
    require!(
        len <= MAX_WORD_BYTES,
        "word",
        format_args!("{len} bytes long"),
        "have at most {MAX_WORD_BYTES}"
    );
    Ok(word)
}
