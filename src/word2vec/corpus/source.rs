//! Where sentences come from.

use std::path::Path;

use crate::runtime::text::{MAX_WORD_BYTES, TextFile, Token};
use crate::runtime::{Error, Result, require};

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

impl Corpus for &Path {
    fn read(&mut self, visit: &mut dyn FnMut(Token) -> Result<()>) -> Result<()> {
        crate::runtime::text::tokens(TextFile::open(self)?, |token, _| visit(token))
    }

    fn path(&self) -> Option<&Path> {
        Some(self)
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

/// The error for a problem with the corpus as a whole.
pub fn corpus_error(corpus: &dyn Corpus, problem: &str) -> Error {
    match corpus.path() {
        Some(path) => Error::malformed(path, problem),
        None => Error::invalid("sentences", "of no use", format_args!("have words, but {problem}")),
    }
}
