//! A model's words in a native table, which needs no GIL and misses the cache less than a dict.

use std::collections::HashMap;

use lanekit::bindings::word2vec::{self, Lookups};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString};

use super::batch::{Batch, UNKNOWN};
use crate::error::exception;
use crate::readers::Text;

/// The keys of a model that are strings or bytes.
pub struct Lexicon {
    words: word2vec::Lexicon,
    /// The model's token for each word of `words`, unless each is the word's number there. They
    /// differ once a key has been left out.
    tokens: Option<Vec<i32>>,
    /// The tokens of the keys that are not UTF-8, which `words` cannot hold.
    binary: HashMap<Vec<u8>, i32>,
    /// Whether it finds exactly the strings that the dict finds.
    complete: bool,
}

impl Lexicon {
    pub fn new(numbers: &Bound<PyDict>) -> PyResult<Self> {
        let (mut words, mut tokens, mut strings) =
            (word2vec::Lexicon::allowing_nul(), Vec::with_capacity(numbers.len()), 0);
        let mut binary = HashMap::new();
        words.reserve(numbers.len()).map_err(exception)?;
        for (key, token) in numbers {
            let Some(bytes) = key_bytes(&key) else { continue };
            match as_text(bytes) {
                Some(word) => {
                    if words.insert(word).map_err(exception)? as usize == tokens.len() {
                        tokens.push(token.extract()?);
                        strings += usize::from(key.is_exact_instance_of::<PyString>());
                    }
                }
                None => _ = binary.insert(bytes.to_owned(), token.extract()?),
            }
        }
        let tokens = (!tokens.iter().copied().eq(0..words.count() as i32)).then_some(tokens);
        Ok(Self { complete: strings == numbers.len(), words, tokens, binary })
    }

    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// The tokens of text that a reader has split.
    pub fn look_up(&self, text: &Text) -> Batch {
        let mut tokens = Tokens::new(self);
        text.words(0..text.sentences()).for_each(|word| tokens.push(word.as_bytes()));
        let offsets = (0..=text.sentences()).map(|sentence| text.words_before(sentence) as u64);
        Batch::new(tokens.take(), offsets.collect())
    }

    pub fn has(&self, word: &[u8]) -> bool {
        as_text(word).map_or(self.binary.contains_key(word), |word| self.words.find(word).is_some())
    }

    /// Copies the text out of a list of lists of strings. For anything else it returns `None`, and
    /// has consumed no iterator.
    pub fn join(&self, sentences: &Bound<PyAny>) -> Option<JoinedWords<'_>> {
        let sentences = sentences.cast_exact::<PyList>().ok().filter(|_| self.complete)?;
        let py = sentences.py();
        let (mut text, mut offsets, mut words) = (String::new(), vec![0], 0);
        for sentence in sentences {
            let len = sentence.cast_exact::<PyList>().ok()?.len();
            if len > 0 {
                // Join the words first. Asking each for its UTF-8 would make Python cache a copy in
                // every word that is not ASCII.
                let joined =
                    intern!(py, "\0").call_method1(intern!(py, "join"), (sentence,)).ok()?;
                text.extend([joined.cast::<PyString>().ok()?.to_str().ok()?, "\0"]);
            }
            words += len;
            offsets.push(words as u64);
        }
        // A word that holds a NUL would be split in two.
        let intact = text.bytes().filter(|&byte| byte == 0).count() == words;
        intact.then_some(JoinedWords { lexicon: self, text, offsets })
    }
}

/// The words of some sentences, joined into one string, so that they can be looked up without the
/// GIL.
pub struct JoinedWords<'a> {
    lexicon: &'a Lexicon,
    /// Each word, and a NUL after it.
    text: String,
    offsets: Vec<u64>,
}

impl JoinedWords<'_> {
    pub fn look_up(self) -> Batch {
        let mut tokens = Tokens::new(self.lexicon);
        self.text.split_terminator('\0').for_each(|word| tokens.push(word.as_bytes()));
        Batch::new(tokens.take(), self.offsets)
    }
}

/// The model's tokens for a run of words.
pub struct Tokens<'a> {
    lexicon: &'a Lexicon,
    numbers: Lookups<'a>,
    /// The places and tokens of the words that are in `Lexicon::binary`.
    binary: Vec<(usize, i32)>,
}

impl<'a> Tokens<'a> {
    pub fn new(lexicon: &'a Lexicon) -> Self {
        Self { lexicon, numbers: Lookups::new(&lexicon.words), binary: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.numbers.count()
    }

    #[inline]
    pub fn push(&mut self, word: &[u8]) {
        if !self.lexicon.binary.is_empty()
            && let Some(&token) = self.lexicon.binary.get(word)
        {
            self.binary.push((self.count(), token));
        }
        self.numbers.push(word);
    }

    /// Returns the tokens, and starts a new run.
    pub fn take(&mut self) -> Vec<i32> {
        let numbers = self.numbers.finish().drain(..);
        let mut tokens: Vec<i32> = match &self.lexicon.tokens {
            Some(all) => {
                numbers.map(|at| all.get(at as usize).copied().unwrap_or(UNKNOWN)).collect()
            }
            None => numbers.collect(),
        };
        for (place, token) in self.binary.drain(..) {
            tokens[place] = token;
        }
        tokens
    }
}

/// How a key would appear in a file, if it can. gensim matches keys of bytes too.
fn key_bytes<'a>(key: &'a Bound<PyAny>) -> Option<&'a [u8]> {
    match key.cast::<PyString>() {
        Ok(key) => key.to_str().ok().map(str::as_bytes),
        Err(_) => Some(key.cast::<PyBytes>().ok()?.as_bytes()),
    }
}

/// The word, if the library's table can hold it.
fn as_text(word: &[u8]) -> Option<&str> {
    str::from_utf8(word).ok()
}
