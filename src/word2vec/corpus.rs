//! Where sentences come from, and how they are gathered into batches.

use std::path::Path;

use arrayvec::ArrayVec;

use super::lexicon::Search;
use super::{Lexicon, Sentences};
use crate::runtime::text::{MAX_WORD_BYTES, TextFile, Token};
use crate::runtime::{Error, Result, TryGrow, require, try_copy};

/// The most words of a batch, and so of a sentence. A longer one is cut.
pub const BATCH_WORDS: usize = 10_000;

/// Sentences that can be read again and again. A `&Path` is one: a UTF-8 file with a sentence per
/// line, and white space of any script between words.
pub trait Corpus {
    /// Calls `visit` with each word from the start, and with [`Token::EndOfLine`] after each
    /// sentence. It stops at the first error, and returns it. A word has at most 65535 bytes.
    fn read(&mut self, visit: &mut dyn FnMut(Token) -> Result<()>) -> Result<()>;

    /// The file that holds the sentences, for messages.
    fn path(&self) -> Option<&Path> {
        None
    }
}

impl Corpus for TextFile<'_> {
    fn read(&mut self, visit: &mut dyn FnMut(Token) -> Result<()>) -> Result<()> {
        self.tokens(|token, _| visit(token))
    }

    fn path(&self) -> Option<&Path> {
        Some(TextFile::path(self))
    }
}

impl Corpus for &Path {
    fn read(&mut self, visit: &mut dyn FnMut(Token) -> Result<()>) -> Result<()> {
        TextFile::whole(self).read(visit)
    }

    fn path(&self) -> Option<&Path> {
        Some(self)
    }
}

/// The word, unless it is too long for a vector file to be read back.
#[inline]
pub fn checked_word(word: &str) -> Result<&str> {
    let len = word.len();
    require!(
        len <= MAX_WORD_BYTES,
        "word",
        format!("{len} bytes long"),
        "have at most {MAX_WORD_BYTES}"
    );
    Ok(word)
}

/// A fault of the corpus as a whole.
pub fn fault(corpus: &dyn Corpus, problem: &str) -> Error {
    match corpus.path() {
        Some(path) => Error::malformed(path, problem),
        None => Error::InvalidArgument(format!("the sentences: {problem}")),
    }
}

/// Calls `visit` with as many whole sentences as fit a batch, until the corpus ends. No batch is
/// empty.
pub fn for_each_batch(
    corpus: &mut dyn Corpus,
    lexicon: &Lexicon,
    mut visit: impl FnMut(Sentences) -> Result<()>,
) -> Result<()> {
    // The batch's sentences, and after them the start of the next one.
    let (mut words, mut offsets, mut finished) = (Numbers::new(lexicon), try_copy(&[0])?, 0);
    words.all().make_room(BATCH_WORDS)?;
    offsets.make_room(BATCH_WORDS)?;
    corpus.read(&mut |token| {
        if let Token::Word(word) = token {
            if words.count() == BATCH_WORDS {
                let tokens = words.all();
                visit(Sentences { tokens, offsets: &offsets })?;
                tokens.drain(..std::mem::take(&mut finished));
                offsets.truncate(1);
            }
            words.push(word.as_bytes());
        }
        let len = words.count() - finished;
        if len == BATCH_WORDS || (len > 0 && matches!(token, Token::EndOfLine)) {
            finished = words.count();
            offsets.push(finished as u64);
        }
        Ok(())
    })?;
    let tokens = words.all();
    if tokens.len() > finished {
        offsets.push(tokens.len() as u64);
    }
    if tokens.is_empty() { Ok(()) } else { visit(Sentences { tokens, offsets: &offsets }) }
}

/// The numbers of words, -1 for unknown ones. The latest searches wait for their cache misses.
pub struct Numbers<'a> {
    lexicon: &'a Lexicon,
    found: Vec<i32>,
    waiting: ArrayVec<Search, 128>,
}

impl<'a> Numbers<'a> {
    /// Without any word.
    pub fn new(lexicon: &'a Lexicon) -> Self {
        Self { lexicon, found: vec![], waiting: ArrayVec::new() }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.found.len() + self.waiting.len()
    }

    /// Appends the number of a word, which may be any bytes.
    #[inline]
    pub fn push(&mut self, word: &[u8]) {
        if self.waiting.is_full() {
            self.all();
        }
        self.waiting.push(self.lexicon.begin(word));
    }

    /// Finishes the searches.
    pub fn all(&mut self) -> &mut Vec<i32> {
        let number = |&search| self.lexicon.finish(search).map_or(-1, |number| number as i32);
        self.found.extend(self.waiting.iter().map(number));
        self.waiting.clear();
        &mut self.found
    }
}
