//! A model's words in a native table, which needs no GIL and misses the cache less than a dict.

use lanekit::internals::{self, Numbers};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString};

use super::batch::{Batch, UNKNOWN};
use crate::error::exception;

/// The keys of a model that are text.
pub struct Lexicon {
    pub words: internals::Lexicon,
    /// The model's token for each number of `words`. They differ once a key has been left out.
    tokens: Vec<i32>,
    /// Whether it finds exactly the strings that the dict finds.
    complete: bool,
}

impl Lexicon {
    pub fn new(numbers: &Bound<PyDict>) -> PyResult<Self> {
        let (mut words, mut tokens, mut strings) = (internals::Lexicon::default(), Vec::new(), 0);
        for (key, token) in numbers {
            if let Some(word) = spelling(&key)
                && words.insert(word).map_err(exception)? as usize == tokens.len()
            {
                tokens.push(token.extract()?);
                strings += usize::from(key.is_exact_instance_of::<PyString>());
            }
        }
        Ok(Self { words, tokens, complete: strings == numbers.len() })
    }

    /// The model's token for a number of `words`, or for a negative one.
    pub fn token(&self, number: i32) -> i32 {
        self.tokens.get(number as usize).copied().unwrap_or(UNKNOWN)
    }

    /// The tokens of a list of lists of strings. For anything else it is `None`, and nothing has
    /// been consumed.
    pub fn batch(&self, sentences: &Bound<PyAny>) -> Option<Batch> {
        let sentences = sentences.cast_exact::<PyList>().ok().filter(|_| self.complete)?;
        let py = sentences.py();
        let (mut numbers, mut offsets) = (Numbers::new(&self.words), vec![0]);
        for sentence in sentences {
            let end = numbers.count() + sentence.cast_exact::<PyList>().ok()?.len();
            if end > numbers.count() {
                // Asking each word for its UTF-8 would leave a copy in every word that is not
                // ASCII.
                let joined =
                    intern!(py, "\0").call_method1(intern!(py, "join"), (sentence,)).ok()?;
                let joined = joined.cast::<PyString>().ok()?.to_str().ok()?;
                joined.split('\0').for_each(|word| numbers.push(word));
            }
            // A word with a NUL in it has come apart.
            offsets.push((numbers.count() == end).then_some(end as u64)?);
        }
        Some(Batch::new(numbers.all().iter().map(|&number| self.token(number)).collect(), offsets))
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
