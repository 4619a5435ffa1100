//! A model's words in a native table, which needs no GIL and misses the cache less than a dict.

use lanekit::bindings::{self, Numbers, without_mark};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString};

use super::batch::{Batch, UNKNOWN};
use crate::error::exception;

/// The keys of a model that are text.
pub struct Lexicon {
    pub words: bindings::Lexicon,
    /// The model's token for each number of `words`. They differ once a key has been left out.
    tokens: Vec<i32>,
    /// Whether it finds exactly the strings that the dict finds.
    complete: bool,
}

impl Lexicon {
    pub fn new(numbers: &Bound<PyDict>) -> PyResult<Self> {
        let (mut words, mut tokens, mut strings) = (bindings::Lexicon::default(), Vec::new(), 0);
        for (key, token) in numbers {
            if let Some(word) = spelling(&key)
                && words.insert(word).map_err(exception)? as usize == tokens.len()
            {
                tokens.push(token.extract()?);
                strings += usize::from(key.is_exact_instance_of::<PyString>());
            }
        }
        // gensim's scan of a file leaves a byte-order mark on the first word, and our reader does
        // not.
        let marked = words.words().zip(&tokens).filter(|(word, _)| word.starts_with('\u{feff}'));
        let bare =
            Vec::from_iter(marked.map(|(word, &token)| (without_mark(word).to_owned(), token)));
        for (word, token) in bare {
            if words.insert(&word).map_err(exception)? as usize == tokens.len() {
                tokens.push(token);
            }
        }
        Ok(Self { complete: strings == numbers.len() && strings == tokens.len(), words, tokens })
    }

    /// The model's token for a number of `words`, or for a negative one.
    pub fn token(&self, number: i32) -> i32 {
        self.tokens.get(number as usize).copied().unwrap_or(UNKNOWN)
    }

    /// The text of a list of lists of strings. For anything else it is `None`, and nothing has been
    /// consumed.
    pub fn spell(&self, sentences: &Bound<PyAny>) -> Option<Spelt<'_>> {
        let sentences = sentences.cast_exact::<PyList>().ok().filter(|_| self.complete)?;
        let py = sentences.py();
        let (mut text, mut offsets, mut words) = (String::new(), vec![0], 0);
        for sentence in sentences {
            let len = sentence.cast_exact::<PyList>().ok()?.len();
            if len > 0 {
                // Asking each word for its UTF-8 would leave a copy in any that is not ASCII.
                let joined =
                    intern!(py, "\0").call_method1(intern!(py, "join"), (sentence,)).ok()?;
                text.extend([joined.cast::<PyString>().ok()?.to_str().ok()?, "\0"]);
            }
            words += len;
            offsets.push(words as u64);
        }
        // A word with a NUL in it would come apart.
        let intact = text.bytes().filter(|&byte| byte == 0).count() == words;
        intact.then_some(Spelt { lexicon: self, text, offsets })
    }
}

/// Sentences whose words can be looked up without the GIL.
pub struct Spelt<'a> {
    lexicon: &'a Lexicon,
    /// Each word, and a NUL after it.
    text: String,
    offsets: Vec<u64>,
}

impl Spelt<'_> {
    pub fn look_up(self) -> Batch {
        let mut numbers = Numbers::new(&self.lexicon.words);
        self.text.split_terminator('\0').for_each(|word| numbers.push(word));
        let tokens = numbers.all().iter().map(|&number| self.lexicon.token(number));
        Batch::new(tokens.collect(), self.offsets)
    }
}

/// How a key would appear in a UTF-8 file, if it can. gensim matches keys of bytes too.
fn spelling<'a>(key: &'a Bound<PyAny>) -> Option<&'a str> {
    let text = match key.cast::<PyString>() {
        Ok(key) => key.to_str().ok(),
        Err(_) => str::from_utf8(key.cast::<PyBytes>().ok()?.as_bytes()).ok(),
    };
    text.filter(|text| !text.contains('\0'))
}
